package dev.walguard.domain.generation;

import dev.walguard.domain.Events;
import dev.walguard.domain.Ports;
import dev.walguard.domain.Words;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.refusal.Refusals;
import dev.walguard.model.Cause;
import dev.walguard.model.Event;
import dev.walguard.model.Holder;
import dev.walguard.ports.Bytes;
import dev.walguard.ports.Captures;
import dev.walguard.ports.DatabaseFiles;
import dev.walguard.ports.FileFacts;
import dev.walguard.ports.FileId;
import dev.walguard.ports.Frames;
import dev.walguard.ports.Headers;
import dev.walguard.ports.ImmutableCaptureManifest;
import dev.walguard.ports.Links;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;

/** Saves the commits of a generation that lost its path, and keeps it from harming the next. */
final class Retirement {
  /** Enough to tell that a WAL has not changed since it was saved. */
  private record Extent(
      long size, long modified, Optional<Headers.WalIndex> index, Optional<Links.Baseline> base) {}

  private final Ports ports;
  private final DatabaseFiles db;
  private final HeldFiles held;
  private final Consumer<Event> outbox;
  private final List<Path> captures = new ArrayList<>();
  private final Set<Long> savedSalts = new HashSet<>();
  private Standing standing;
  private boolean readable = true;
  private Optional<Extent> saved = Optional.empty();
  private Optional<IOException> failure = Optional.empty();
  private Optional<Path> setAside = Optional.empty();

  Retirement(
      Ports ports, DatabaseFiles db, HeldFiles held, Standing standing, Consumer<Event> outbox) {
    this.ports = ports;
    this.db = db;
    this.held = held;
    this.standing = standing;
    this.outbox = outbox;
  }

  Cause cause() {
    return standing instanceof Standing.Replaced ? Cause.REPLACED : Cause.DELETED_WAL;
  }

  List<Path> captures() {
    return List.copyOf(captures);
  }

  Optional<IOException> failure() {
    return failure;
  }

  Refusal refusal() {
    String outcome = "";
    if (failure.isPresent()) {
      outcome =
          "Its WAL could not be saved yet ("
              + Words.reason(failure.get())
              + "): keep this process running until that is fixed. ";
    } else if (!captures.isEmpty()) {
      outcome = "The commits in its WAL are saved in " + captures.get(captures.size() - 1) + ". ";
    }
    if (standing instanceof Standing.Replaced replaced) {
      return Refusals.replaced(db, replaced.how().words, outcome);
    }
    boolean onlyShm = standing.equals(new Standing.SidecarLost(Holder.Role.SHM));
    return Refusals.sidecarLost(db, onlyShm ? db.shm() : db.wal(), outcome);
  }

  /** Saves whatever is not saved yet. It can be called again; {@link #failure} has the result. */
  void secure() {
    Optional<Sidecars> sidecars = held.sidecars();
    try {
      held.freeze();
      noticeReplacement();
      if (sidecars.isEmpty() && standing.equals(new Standing.Replaced(Standing.How.COPIED_OVER))) {
        held.emptyOwnJournal();
      } else if (sidecars.isPresent() && movedWhole(sidecars.get())) {
        held.lifeline().abandon();
      } else if (sidecars.isPresent()) {
        saveAndWithdraw(sidecars.get());
      }
      failure = Optional.empty();
    } catch (IOException e) {
      if (failure.isEmpty()) {
        outbox.accept(
            new Events(ports)
                .of(Event.Type.CAPTURE_FAILED, db.main(), Refusals.captureFailed(db, cause(), e)));
      }
      failure = Optional.of(e);
    }
  }

  /** Whether everything committed so far will outlive this process. */
  boolean commitsAreKept() throws IOException {
    return cause() == Cause.DELETED_WAL
        && readable
        && (failure.isEmpty() || held.lifeline().present().isPresent());
  }

  /** After a heal, any process's captures of this WAL hold nothing that the database lacks. */
  void removeCaptures() throws IOException {
    if (held.sidecars().isPresent()) {
      ports.headers().walSalts(held.sidecars().get().wal()).ifPresent(savedSalts::add);
    }
    for (Captures.Stored capture : ports.captures().list(db, false)) {
      if (!capture.hasMain()
          && capture.mark().equals(Captures.Mark.NEW)
          && capture
              .manifest()
              .filter(manifest -> savedSalts.contains(manifest.salts()))
              .isPresent()) {
        ports.captures().remove(capture.folder());
      }
    }
  }

  /** A database whose WAL was lost is often restored from a backup next. */
  private void noticeReplacement() throws IOException {
    if (!(standing instanceof Standing.Replaced)
        && held.standing() instanceof Standing.Replaced replaced) {
      standing = replaced;
    }
  }

  /** When the files, or their folder, were moved together, they are still a whole database. */
  private boolean movedWhole(Sidecars sidecars) throws IOException {
    Optional<Path> moved = held.main().currentPath().filter(path -> !path.equals(db.main()));
    return moved.isPresent()
        && ports.lookup().names(new DatabaseFiles(moved.get()).wal(), sidecars.walId());
  }

  private void saveAndWithdraw(Sidecars sidecars) throws IOException {
    if (!(standing instanceof Standing.Replaced replaced)) {
      save(sidecars);
      return;
    }
    if (!walWasOverwrittenToo(sidecars)) {
      saveOrSetAside(sidecars);
      if (replaced.how() == Standing.How.COPIED_OVER && sidecars.wal().size() > 0) {
        // Otherwise another holder would checkpoint it into the new content as it exits.
        sidecars.wal().resize(0);
        sidecars.wal().sync();
      }
      removeIfOurs(setAside.orElse(db.wal()), Optional.of(sidecars.walId()));
    }
    removeIfOurs(db.shm(), sidecars.shmId());
  }

  /** Our WAL must not lie beside the replacement, and a rename needs no free space. */
  private void saveOrSetAside(Sidecars sidecars) throws IOException {
    try {
      save(sidecars);
    } catch (IOException e) {
      if (ports.lookup().names(db.wal(), sidecars.walId())) {
        Path aside =
            db.wal()
                .resolveSibling(db.name() + "-wal.retired-" + ports.time().now().toEpochMilli());
        ports.paths().rename(db.wal(), aside);
        setAside = Optional.of(aside);
        removeIfOurs(db.shm(), sidecars.shmId());
      }
      throw e;
    }
  }

  /** A backup's own WAL, copied over ours along with its main file, belongs where it is. */
  private boolean walWasOverwrittenToo(Sidecars sidecars) throws IOException {
    OptionalLong salts = ports.headers().walSalts(sidecars.wal());
    Optional<Long> indexed = sidecars.index().map(Headers.WalIndex::salts);
    return salts.isPresent()
        && indexed.isPresent()
        && salts.getAsLong() != indexed.get()
        && !held.lastSalts().equals(Optional.of(salts.getAsLong()));
  }

  private void save(Sidecars sidecars) throws IOException {
    FileFacts wal = sidecars.wal().facts();
    Optional<Headers.WalIndex> index = sidecars.index();
    Optional<Links.Baseline> base =
        standing instanceof Standing.Replaced ? Optional.empty() : held.provenBase();
    Optional<Extent> extent = Optional.of(new Extent(wal.size(), wal.modified(), index, base));
    if (extent.equals(saved)) {
      return;
    }
    // With only the -wal lost, another program can move the shared index to a WAL of its own.
    Frames.Log log = ports.frames().read(sidecars.wal());
    readable =
        index
                .filter(
                    found ->
                        found.salts() == log.salts()
                            ? found.frames() > log.committed().size()
                            : found.frames() > 0)
                .isEmpty()
            || !sidecars.index().equals(index);
    FileFacts main = held.main().facts();
    ImmutableCaptureManifest.Builder manifest =
        new Capturing(ports, db)
            .manifest(cause(), held.main())
            .base(base)
            .index(index)
            // A WAL that has kept its path may yet be checkpointed there, without a trace.
            .witnessed(!ports.lookup().names(db.wal(), sidecars.walId()));
    store(main, manifest, sidecars.wal()).ifPresent(this::record);
    saved = extent;
  }

  /** A main file without a name dies with us, and the WAL means little without it. */
  private Optional<Capturing.Saved> store(
      FileFacts main, ImmutableCaptureManifest.Builder manifest, Bytes wal) throws IOException {
    Capturing capturing = new Capturing(ports, db);
    if (main.links() == 0 && !ports.frames().read(wal).committed().isEmpty()) {
      try {
        return capturing.save(main.ownership(), manifest, wal, Optional.of(held.main()));
      } catch (IOException e) {
        // It may be far larger than the WAL, which may still fit.
      }
    }
    return capturing.save(main.ownership(), manifest, wal, Optional.empty());
  }

  private void record(Capturing.Saved content) {
    Path capture = content.folder();
    savedSalts.add(content.salts());
    if (!captures.contains(capture)) {
      captures.add(capture);
      String message =
          "Saved "
              + Words.count(content.commits(), "commit")
              + " from the retired WAL of "
              + db.main()
              + ".";
      outbox.accept(
          new Events(ports).of(Event.Type.CAPTURED, db.main(), message, Optional.of(capture)));
    }
  }

  private void removeIfOurs(Path path, Optional<FileId> ours) throws IOException {
    if (ours.isPresent() && ports.lookup().names(path, ours.get())) {
      ports.paths().remove(path);
    }
  }
}
