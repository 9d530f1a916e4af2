package dev.walguard.domain.rescue;

import dev.walguard.domain.Ports;
import dev.walguard.domain.Words;
import dev.walguard.domain.generation.Capturing;
import dev.walguard.domain.generation.Imprint;
import dev.walguard.domain.generation.Keeper;
import dev.walguard.domain.generation.Sidecars;
import dev.walguard.domain.repair.Outside;
import dev.walguard.model.Cause;
import dev.walguard.model.Finding;
import dev.walguard.model.Holder;
import dev.walguard.model.Holders;
import dev.walguard.ports.CaptureManifest;
import dev.walguard.ports.Captures;
import dev.walguard.ports.Copies;
import dev.walguard.ports.DatabaseFiles;
import dev.walguard.ports.FileId;
import dev.walguard.ports.FileStamp;
import dev.walguard.ports.Frames;
import dev.walguard.ports.Headers;
import dev.walguard.ports.ImmutableCaptureManifest;
import dev.walguard.ports.Links;
import dev.walguard.ports.OpenFile;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The retired generations in a side folder. Reading it changes nothing. */
public final class Backlog {
  private final Ports ports;
  private final Keeper keeper;
  private final DatabaseFiles db;
  private final Optional<FileStamp> main;
  private OptionalLong born = OptionalLong.empty();
  private final List<Retired> generations = new ArrayList<>();
  private final Map<Path, Finding> damage = new HashMap<>();
  private final List<Path> inPart = new ArrayList<>();
  private final List<Captures.Stored> untrusted = new ArrayList<>();

  private Backlog(Ports ports, Keeper keeper, DatabaseFiles db) throws IOException {
    this.ports = ports;
    this.keeper = keeper;
    this.db = db;
    this.main = ports.lookup().stat(db.main()).map(FileStamp::of);
  }

  /** The kept links whose WAL is not the one at the path. */
  public static List<Links.Kept> retiredLinks(Ports ports, DatabaseFiles db) throws IOException {
    List<Links.Kept> all = ports.links().list(db);
    Optional<FileId> atPath = all.isEmpty() ? Optional.empty() : ports.lookup().identity(db.wal());
    return all.stream().filter(kept -> !atPath.equals(Optional.of(kept.wal()))).toList();
  }

  /** Everything that nobody holds, with the captures checked against their manifests. */
  public static Backlog beside(Ports ports, Keeper keeper, DatabaseFiles db, Holders holders)
      throws IOException {
    Set<Optional<String>> held =
        holders.holders().stream().map(Holder::identity).collect(Collectors.toSet());
    return read(
        ports,
        keeper,
        db,
        retiredLinks(ports, db).stream()
            .filter(kept -> !held.contains(Optional.of(kept.wal().toString())))
            .toList(),
        List.of(),
        true);
  }

  /**
   * Without looking for holders, or reading captures whole. A side folder that cannot be read has
   * nothing.
   */
  public static Backlog unheld(Ports ports, Keeper keeper, DatabaseFiles db) throws IOException {
    try {
      return read(ports, keeper, db, retiredLinks(ports, db), List.of(), false);
    } catch (IOException e) {
      return new Backlog(ports, keeper, db);
    }
  }

  /**
   * The captures that wait, with these links and further copies. A clean close or a heal may be
   * removing some just now.
   */
  static Backlog read(
      Ports ports,
      Keeper keeper,
      DatabaseFiles db,
      List<Links.Kept> links,
      List<Retired> further,
      boolean verify)
      throws IOException {
    List<Captures.Stored> captures = ports.captures().list(db, verify);
    try {
      return judge(ports, keeper, db, links, captures, further);
    } catch (IOException e) {
      List<Links.Kept> left = ports.links().list(db).stream().filter(links::contains).toList();
      List<Path> folders =
          ports.captures().list(db, false).stream().map(Captures.Stored::folder).toList();
      if (left.size() == links.size()
          && captures.stream().allMatch(capture -> folders.contains(capture.folder()))) {
        throw e;
      }
      return read(ports, keeper, db, left, further, verify);
    }
  }

  private static Backlog judge(
      Ports ports,
      Keeper keeper,
      DatabaseFiles db,
      List<Links.Kept> links,
      List<Captures.Stored> captures,
      List<Retired> further)
      throws IOException {
    Backlog backlog = new Backlog(ports, keeper, db);
    List<Retired> copies = new ArrayList<>(further);
    for (Links.Kept kept : links) {
      copies.add(backlog.ofLinks(kept));
    }
    for (Captures.Stored capture : captures) {
      if (capture.mark().state().waits()) {
        backlog.born = backlog.born.isPresent() ? backlog.born : backlog.birthOfMain();
        backlog.ofCapture(capture).ifPresent(copies::add);
      } else if (capture.mark().state() == Captures.State.MERGED_IN_PART) {
        backlog.inPart.add(capture.folder());
      }
    }
    // The longest comes first, and of equals a link, which can be put back without copying.
    copies.sort(Comparator.comparingLong(copy -> -copy.manifest().frames()));
    for (Retired copy : copies) {
      backlog.add(copy);
    }
    Verdict verdict = new Verdict(ports, keeper, db, backlog.main);
    for (int i = 0; i < backlog.generations.size(); i++) {
      backlog.noteDamage(backlog.generations.get(i));
      backlog.generations.set(
          i, backlog.generations.get(i).with(verdict.on(backlog.generations.get(i))));
    }
    backlog.generations.sort(Comparator.comparing(retired -> retired.manifest().time()));
    return backlog;
  }

  /** Oldest first, without those that the database has all of. */
  public List<Retired> waiting() {
    return generations.stream().filter(retired -> retired.fate() != Retired.Fate.APPLIED).toList();
  }

  List<Retired> applied() {
    return generations.stream().filter(retired -> retired.fate() == Retired.Fate.APPLIED).toList();
  }

  /** The captures that do not match their manifests. */
  public List<Captures.Stored> untrusted() {
    return List.copyOf(untrusted);
  }

  /** A note for each capture that a merge could not empty. */
  public List<Finding> notes() {
    return inPart.stream()
        .map(
            folder ->
                Finding.note(
                    Finding.Kind.CAPTURE_WAITING,
                    "The capture "
                        + folder
                        + " was merged, but has something that a merge cannot bring over. It stays until: "
                        + Words.command("rescue", db.main())
                        + " --discard"))
        .toList();
  }

  /** For a job that reads the database without them: a sentence for each generation that is due. */
  public List<String> lacking() {
    return waiting().stream()
        .filter(this::isDue)
        .map(retired -> describe(retired) + " Run: " + command(retired))
        .toList();
  }

  /** A problem if its WAL is damaged, and has commits behind that place. */
  Optional<Finding> damageOf(Retired retired) {
    return Optional.ofNullable(damage.get(retired.wal()));
  }

  /** The main file as it was when the generations were judged. */
  Optional<FileStamp> main() {
    return main;
  }

  /**
   * Whether it is brought back unasked. An unseen loss may be no loss: an outsider can checkpoint a
   * WAL without leaving proof, and a backup can have been restored on purpose.
   */
  public boolean isDue(Retired retired) {
    return retired.fate() != Retired.Fate.WAITING
        || retired.belongsOn(main)
        || (retired.isOf(main) && retired.manifest().witnessed());
  }

  public boolean anyDue() {
    return waiting().stream().anyMatch(this::isDue);
  }

  /** The command that brings it back. */
  public String command(Retired retired) {
    return Words.command("rescue", db.main())
        + (isDue(retired) ? "" : " --generation " + retired.name());
  }

  /** What it is, in a sentence. */
  public String describe(Retired retired) {
    String what =
        "Generation %s of %s, with %s,"
            .formatted(
                retired.name(), db.main(), Words.count(retired.manifest().commits(), "commit"));
    return retired.fate().blocksUse()
        ? what
            + " lost its WAL before a checkpoint had finished, so the file is not whole without it."
        : what
            + " waits in "
            + retired.folder()
            + (isDue(retired)
                ? "; the database lacks them."
                : "; the database may lack them, or may have been replaced on purpose.");
  }

  /**
   * A saved copy of the main file that its frames belong on. One with a part of a commit will not
   * do: a merge would take that part for old, and repeat only the rest.
   */
  Optional<Path> savedAncestor(Retired retired) throws IOException {
    Optional<Path> file =
        generations.stream()
            .flatMap(other -> other.main().stream())
            .filter(saved -> retired.base().equals(Optional.of(saved.stamp())))
            .map(Retired.SavedMain::file)
            .findFirst();
    if (file.isEmpty()) {
      file = forensicAncestor(retired);
    }
    if (file.isEmpty()) {
      return file;
    }
    try (OpenFile saved = ports.files().open(file.get(), false);
        OpenFile wal = ports.files().open(retired.wal(), false)) {
      return retired.isHalfIn(saved, ports.frames().read(wal)) ? Optional.empty() : file;
    }
  }

  /** A copy with a journal holds pages that the journal takes out again. */
  private Optional<Path> forensicAncestor(Retired retired) throws IOException {
    Optional<Path> copy = retired.ancestorCopy();
    return copy.isPresent()
            && Outside.isWhole(ports, copy.get())
            && ports.lookup().size(copy.get().resolve(Copies.JOURNAL)) == 0
        ? Optional.of(copy.get().resolve(Copies.MAIN))
        : Optional.empty();
  }

  private Optional<Retired> ofCapture(Captures.Stored capture) {
    if (capture.fault().isPresent()) {
      untrusted.add(capture);
      return Optional.empty();
    }
    return capture
        .manifest()
        .map(
            manifest ->
                new Retired(
                    isOfAnEarlierFile(manifest)
                        ? CaptureManifest.builder()
                            .from(manifest)
                            .cause(Cause.REPLACED.code())
                            .build()
                        : manifest,
                    capture.wal(),
                    Optional.of(new Retired.SavedMain(capture.main(), manifest.main()))
                        .filter(unused -> capture.hasMain()),
                    List.of(capture),
                    Optional.empty(),
                    Retired.Fate.WAITING));
  }

  private void noteDamage(Retired retired) throws IOException {
    long commits = Capturing.commitsBehindDamage(ports, retired.wal());
    if (commits > 0) {
      damage.put(retired.wal(), RescueWords.damagedWal(db, commits));
    }
  }

  private boolean isOfAnEarlierFile(CaptureManifest manifest) {
    return born.isPresent() && manifest.born().isPresent() && !born.equals(manifest.born());
  }

  private OptionalLong birthOfMain() {
    try (Keeper.Lease file = keeper.lease(ports, db.main(), false)) {
      return file.file().born();
    } catch (IOException e) {
      return OptionalLong.empty();
    }
  }

  private Retired ofLinks(Links.Kept kept) throws IOException {
    Optional<Links.Baseline> baseline = ports.links().baseline(kept);
    try (Sidecars files = Sidecars.ofLinks(ports, keeper, kept)) {
      Frames.Log log = ports.frames().read(files.wal());
      // A -shm that stayed at its path may have been reset for another WAL.
      Optional<Headers.WalIndex> index =
          files
              .index()
              .filter(
                  found ->
                      found.salts() == log.salts()
                          || Imprint.checkpointed(log.salts(), Long.MAX_VALUE, found))
              .or(() -> baseline.flatMap(Links.Baseline::index));
      ImmutableCaptureManifest.Builder manifest =
          CaptureManifest.builder()
              .time(Instant.EPOCH.plusNanos(files.wal().facts().modified()))
              .cause(Cause.DELETED_WAL.code())
              .witnessed(false)
              .main(baseline.map(Links.Baseline::main).orElse(new FileStamp(0, 0, 0, 0)))
              .base(baseline)
              .index(index);
      // What was read means nothing if the links were being removed meanwhile.
      if (!ports.links().list(db).contains(kept)) {
        throw new IOException(kept.folder() + " is gone");
      }
      return new Retired(
          Capturing.describe(manifest, log),
          kept.walLink(),
          Optional.empty(),
          List.of(),
          Optional.of(kept),
          Retired.Fate.WAITING);
    }
  }

  private void add(Retired copy) throws IOException {
    for (int i = 0; i < generations.size(); i++) {
      if (continues(generations.get(i), copy)) {
        generations.set(i, join(generations.get(i), copy));
        return;
      }
    }
    generations.add(copy);
  }

  private boolean continues(Retired longer, Retired start) throws IOException {
    return longer.manifest().salts() == start.manifest().salts()
        && start.manifest().frames() > 0
        && (longer.links().isEmpty() || start.links().isEmpty())
        && Imprint.startsWith(ports, longer.wal(), start.wal());
  }

  private Retired join(Retired longer, Retired start) {
    CaptureManifest other = start.manifest();
    ImmutableCaptureManifest.Builder manifest =
        CaptureManifest.builder()
            .from(longer.manifest())
            .witnessed(longer.manifest().witnessed() || other.witnessed());
    manifest.stillHeld(longer.manifest().stillHeld() && other.stillHeld());
    if (other.cause().equals(Cause.REPLACED.code())) {
      manifest.cause(other.cause());
    }
    if (other.base().isPresent() && (longer.base().isEmpty() || start.base().equals(main))) {
      manifest.base(other.base()).main(other.main());
    }
    return new Retired(
        manifest.build(),
        longer.wal(),
        longer.main().or(start::main),
        Stream.concat(longer.captures().stream(), start.captures().stream()).toList(),
        longer.links().or(start::links),
        longer.fate());
  }
}
