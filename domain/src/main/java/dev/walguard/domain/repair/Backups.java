package dev.walguard.domain.repair;

import dev.walguard.domain.Ports;
import dev.walguard.domain.generation.Admission;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.rescue.Backlog;
import dev.walguard.domain.rescue.Settlement;
import dev.walguard.model.CopyReport;
import dev.walguard.model.Event;
import dev.walguard.model.Finding;
import dev.walguard.ports.Copies;
import dev.walguard.ports.DatabaseFiles;
import dev.walguard.ports.Ownership;
import dev.walguard.ports.Scratches;
import dev.walguard.ports.pages.Images;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Takes verified snapshots of a database that may be in use. */
public final class Backups {
  private static final String CONSEQUENCE = "no backup was made, and the older ones are kept";

  private final Job job;

  Backups(Job job) {
    this.job = job;
  }

  /** Empty too if the side folder cannot be read. */
  public static Optional<Path> newest(Ports ports, DatabaseFiles db) {
    try {
      return ports.tools().copies().list(db.sideFolder(), Copies.Shelf.BACKUPS).stream()
          .reduce((older, newer) -> newer);
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  CopyReport toSideFolder() throws Refusal, IOException {
    Ownership ownership = job.mainFile().ownership();
    if (job.options.dryRun()) {
      return toFile(job.db.sideFolder(), job.temporaryFolder());
    }
    refuseSplit();
    return JobLock.acquire(
            job.ports, job.db, ownership, JobLock.Kind.JOBS, job.options.lockWait(), job.watch)
        .during(() -> shelve(ownership));
  }

  private CopyReport shelve(Ownership ownership) throws Refusal, IOException {
    try (Scratches.Scratch scratch =
        job.ports.tools().scratches().inSideFolder(job.db.sideFolder(), ownership)) {
      Room.require(job.ports, Map.of(job.db.folder(), 2 * job.size()), job.options.headroom());
      Outside.Sound snapshot =
          job.outside(job.bench(scratch)).soundSnapshot(job.db.main(), CONSEQUENCE);
      Copies copies = job.ports.tools().copies();
      Path copy;
      try (Images.Image image = job.ports.tools().images().open(snapshot.file())) {
        copy =
            copies.save(
                new Copies.Place(job.db.sideFolder(), Copies.Shelf.BACKUPS, ownership),
                job.ports.time().now(),
                Map.of(Copies.MAIN, image),
                job.watch);
      }
      List<Path> older =
          copies.list(job.db.sideFolder(), Copies.Shelf.BACKUPS).stream()
              .filter(other -> !other.equals(copy))
              .toList();
      // A snapshot that lacks a retired generation's commits may be worse than an older one.
      List<String> lacking = Backlog.unheld(job.ports, job.keeper, job.db).lacking();
      int toRemove = lacking.isEmpty() ? older.size() + 1 - job.options.keepBackups() : 0;
      for (Path surplus : older.subList(0, Math.max(0, toRemove))) {
        copies.remove(surplus);
      }
      return done(copy, snapshot, lacking);
    }
  }

  CopyReport toFile(Path wanted) throws Refusal, IOException {
    job.mainFile();
    Path output = job.vacant(wanted);
    return toFile(output, new DatabaseFiles(output).folder());
  }

  private CopyReport toFile(Path output, Path scratchFolder) throws Refusal, IOException {
    refuseSplit();
    List<String> lacking = Backlog.unheld(job.ports, job.keeper, job.db).lacking();
    try (Scratches.Scratch scratch = job.scratchIn(scratchFolder, job.size())) {
      Outside.Sound snapshot =
          job.outside(job.bench(scratch)).soundSnapshot(job.db.main(), CONSEQUENCE);
      if (!job.options.dryRun()) {
        scratch.publish(snapshot.file(), output, job.mainFile().ownership());
      }
      return done(output, snapshot, lacking);
    }
  }

  /**
   * During a split, or after half a checkpoint, the files at the path lack commits although they
   * look sound.
   */
  private void refuseSplit() throws Refusal, IOException {
    new Admission(job.ports, job.keeper).checkHolders(job.db);
    new Settlement(job.ports, job.keeper, job.db, event -> {}).check(false);
  }

  private CopyReport done(Path copy, Outside.Sound snapshot, List<String> lacking) {
    if (!job.options.dryRun()) {
      job.announce(Event.Type.BACKED_UP, "Backed up " + job.db.main() + ".", Optional.of(copy));
    }
    return new CopyReport(
        job.db.main(),
        copy,
        Optional.empty(),
        job.options.dryRun(),
        Stream.concat(
                snapshot.notes().stream(),
                lacking.stream().map(what -> Finding.note(Finding.Kind.CAPTURE_WAITING, what)))
            .toList());
  }
}
