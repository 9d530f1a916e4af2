package dev.walguard.domain.rescue;

import dev.walguard.domain.Ports;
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
import dev.walguard.ports.FileFacts;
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
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;

/** The retired generations in a side folder. Reading it changes nothing. */
public final class Backlog {
  private final Ports ports;
  private final Keeper descriptorCache;
  private final DatabaseFiles db;
  private final Optional<FileStamp> main;
  private OptionalLong born = OptionalLong.empty();
  private final List<Retired> generations = new ArrayList<>();
  private final Map<Path, Finding> damage = new HashMap<>();
  private final List<Path> inPart = new ArrayList<>();
  private final List<Captures.Stored> untrusted = new ArrayList<>();
  private final Set<Path> stoppedUnobserved = new HashSet<>();
  private Optional<Retired> toPutBack = Optional.empty();

  private Backlog(Ports ports, Keeper descriptorCache, DatabaseFiles db) throws IOException {
    this.ports = ports;
    this.descriptorCache = descriptorCache;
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
  public static Backlog readVerified(
      Ports ports, Keeper descriptorCache, DatabaseFiles db, Holders holders) throws IOException {
    Set<Optional<String>> held =
        holders.holders().stream().map(Holder::identity).collect(Collectors.toSet());
    return read(
        ports,
        descriptorCache,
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
  public static Backlog readUnverified(Ports ports, Keeper descriptorCache, DatabaseFiles db)
      throws IOException {
    try {
      return read(ports, descriptorCache, db, retiredLinks(ports, db), List.of(), false);
    } catch (IOException e) {
      return new Backlog(ports, descriptorCache, db);
    }
  }

  /**
   * The captures that wait, with these links and further copies. A clean close or a heal may be
   * removing some just now.
   */
  static Backlog read(
      Ports ports,
      Keeper descriptorCache,
      DatabaseFiles db,
      List<Links.Kept> links,
      List<Retired> further,
      boolean verify)
      throws IOException {
    List<Captures.Stored> captures = ports.captures().list(db, verify);
    try {
      return classify(ports, descriptorCache, db, links, captures, further);
    } catch (IOException e) {
      List<Links.Kept> left = ports.links().list(db).stream().filter(links::contains).toList();
      List<Path> folders =
          ports.captures().list(db, false).stream().map(Captures.Stored::folder).toList();
      if (left.size() == links.size()
          && captures.stream().allMatch(capture -> folders.contains(capture.folder()))) {
        throw e;
      }
      return read(ports, descriptorCache, db, left, further, verify);
    }
  }

  private static Backlog classify(
      Ports ports,
      Keeper descriptorCache,
      DatabaseFiles db,
      List<Links.Kept> links,
      List<Captures.Stored> captures,
      List<Retired> further)
      throws IOException {
    Backlog retiredGenerations = new Backlog(ports, descriptorCache, db);
    List<Retired> copies = new ArrayList<>(further);
    for (Links.Kept kept : links) {
      copies.add(retiredGenerations.ofLinks(kept));
    }
    for (Captures.Stored capture : captures) {
      if (capture.status().state().waits()) {
        retiredGenerations.born =
            retiredGenerations.born.isPresent()
                ? retiredGenerations.born
                : retiredGenerations.birthOfMain();
        retiredGenerations.ofCapture(capture).ifPresent(copies::add);
      } else if (capture.status().state() == Captures.State.MERGED_IN_PART) {
        retiredGenerations.inPart.add(capture.folder());
      }
    }
    // The longest comes first, and of equals a link, which can be put back without copying.
    copies.sort(Comparator.comparingLong(copy -> -copy.manifest().frames()));
    for (Retired copy : copies) {
      retiredGenerations.add(copy);
    }
    Verdict verdict = new Verdict(ports, descriptorCache, db, retiredGenerations.main);
    for (int i = 0; i < retiredGenerations.generations.size(); i++) {
      Retired retired = retiredGenerations.unlessMovedBack(retiredGenerations.generations.get(i));
      retiredGenerations.noteDamage(retired);
      retiredGenerations.generations.set(
          i,
          retiredGenerations.classifyAfterStop(retired.with(verdict.classify(retired)), verdict));
    }
    retiredGenerations.generations.sort(Comparator.comparing(retired -> retired.manifest().time()));
    if (retiredGenerations.main.filter(file -> file.size() > 0).isEmpty()) {
      for (Retired retired : retiredGenerations.waiting()) {
        retiredGenerations.toPutBack =
            retiredGenerations.isWholeDatabase(retired)
                ? Optional.of(retired)
                : retiredGenerations.toPutBack;
      }
    }
    return retiredGenerations;
  }

  /** Oldest first, without those that the database has all of. */
  public List<Retired> waiting() {
    return generations.stream()
        .filter(retired -> retired.replayStatus() != Retired.Fate.APPLIED)
        .toList();
  }

  List<Retired> applied() {
    return generations.stream()
        .filter(retired -> retired.replayStatus() == Retired.Fate.APPLIED)
        .toList();
  }

  /** The captures that do not match their manifests. */
  public List<Captures.Stored> untrusted() {
    return List.copyOf(untrusted);
  }

  /** A note for each capture that is kept although nothing more can be brought back from it. */
  public List<Finding> notes() {
    return inPart.stream()
        .map(
            folder ->
                Finding.note(
                    Finding.Kind.CAPTURE_WAITING,
                    "The capture "
                        + folder
                        + " may hold changes that could not be brought back. It is kept until you run: "
                        + ports.captures().rescueCommand(db, folder, "--discard")))
        .toList();
  }

  /** What is wrong with the generations that need not be brought back. */
  public List<Finding> doubtsAboutApplied() {
    return applied().stream().flatMap(retired -> damageOf(retired).stream()).toList();
  }

  /** The newest saved database, if the path has no file or an empty one. */
  Optional<Retired> toPutBack() {
    return toPutBack;
  }

  /**
   * Whether its holder stopped while nobody followed it, and other programs may have committed
   * meanwhile.
   */
  boolean stoppedUnobserved(Retired retired) {
    return stoppedUnobserved.contains(retired.wal());
  }

  /** For a job that reads the database without them: a sentence for each generation that is due. */
  public List<String> lacking() {
    return waiting().stream().filter(this::isDue).map(this::describeWithAdvice).toList();
  }

  /** Says if its WAL is damaged, or if its holder stopped while nobody followed it. */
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
    return retired.replayStatus() != Retired.Fate.WAITING
        || retired.belongsOn(main)
        || toPutBack.equals(Optional.of(retired))
        || (retired.isOf(main) && retired.ancestorCopy().isPresent())
        || (retired.isOf(main)
            && retired.manifest().witnessed()
            && (!stoppedUnobserved(retired) || hasSavedAncestor(retired)));
  }

  public boolean anyDue() {
    return waiting().stream().anyMatch(this::isDue);
  }

  /** The command that brings it back. */
  public String command(Retired retired) {
    return isDue(retired)
        ? ports.captures().rescueCommand(db, retired.folder())
        : ports.captures().rescueCommand(db, retired.folder(), "--generation", retired.name());
  }

  /** What it is, in a sentence. */
  public String describe(Retired retired) {
    return wording(retired).describe();
  }

  /** What it is, and what to run. */
  public String describeWithAdvice(Retired retired) {
    return describe(retired) + " " + advice(retired);
  }

  /** What to run, and for a generation that is not due, how to choose. */
  String advice(Retired retired) {
    return wording(retired).advice(command(retired));
  }

  private GenerationMessages wording(Retired retired) {
    GenerationMessages.Situation situation = GenerationMessages.Situation.POSSIBLY_UNWANTED;
    if (toPutBack.equals(Optional.of(retired))) {
      situation = GenerationMessages.Situation.DELETED_DATABASE;
    } else if (isDue(retired)) {
      situation = GenerationMessages.Situation.DUE;
    } else if (retired.main().isEmpty() && main.filter(file -> file.size() > 0).isEmpty()) {
      situation = GenerationMessages.Situation.WITHOUT_MAIN_FILE;
    } else if (stoppedUnobserved(retired)) {
      situation = GenerationMessages.Situation.POSSIBLY_APPLIED;
    }
    return new GenerationMessages(ports.captures(), db, retired, situation);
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
    } else if (retired.manifest().lostFrames() > 0) {
      damage.put(retired.wal(), RescueWords.truncatedWal(db));
    }
  }

  /** A saved main file is not needed if the file itself has been moved back unchanged. */
  private Retired unlessMovedBack(Retired retired) {
    boolean movedBack =
        main.isPresent()
            && born.isPresent()
            && born.equals(retired.manifest().born())
            && retired.manifest().cause().equals(Cause.REPLACED.code())
            && retired
                .main()
                .map(Retired.SavedMain::stamp)
                .filter(
                    saved ->
                        saved.inode() == main.get().inode()
                            && saved.size() == main.get().size()
                            && saved.modified() == main.get().modified())
                .isPresent();
    return movedBack ? retired.basedOn(main.get()) : retired;
  }

  /**
   * A holder that went on after its WAL was last saved has checkpointed it if it stopped cleanly.
   * Merging the capture would then bring old rows back. Any other program would have created
   * sidecars, and so have changed the folder.
   */
  private Retired classifyAfterStop(Retired retired, Verdict verdict) throws IOException {
    if (!retired.manifest().stillHeld()
        || !retired.isOf(main)
        || retired.replayStatus().blocksUse()
        || retired.belongsOn(main)
        || main.equals(Optional.of(retired.manifest().main()))
        || retired.ancestorCopy().isPresent()
        || Verdict.current(ports, db).salts() == retired.manifest().salts()) {
      return retired;
    }

    long saved = ports.lookup().stat(retired.wal()).map(FileFacts::modified).orElse(Long.MIN_VALUE);
    boolean alone =
        ports.lookup().stat(db.wal()).isEmpty()
            && ports
                .lookup()
                .stat(db.folder())
                .filter(folder -> folder.modified() <= saved)
                .isPresent();
    if (!alone) {
      stoppedUnobserved.add(retired.wal());
      damage.put(retired.wal(), RescueWords.stoppedUnobserved(db, retired));
    }
    if (verdict.isUnsound()) {
      // The holder's last checkpoint has failed, as it does on a full disk, or has met another
      // program's.
      return retired.with(Retired.Fate.UNFINISHED);
    }
    if (alone && retired.replayStatus() != Retired.Fate.APPLIED) {
      damage.put(retired.wal(), RescueWords.checkpointedUnobserved(db, retired));
    }
    return alone ? retired.with(Retired.Fate.APPLIED) : retired;
  }

  private boolean hasSavedAncestor(Retired retired) {
    return generations.stream()
        .flatMap(other -> other.main().stream())
        .anyMatch(saved -> retired.base().equals(Optional.of(saved.stamp())));
  }

  /** A WAL has every page after a VACUUM, and before a database's first checkpoint. */
  private boolean isWholeDatabase(Retired retired) throws IOException {
    if (retired.main().isPresent()) {
      return true;
    }
    try (OpenFile wal = ports.files().open(retired.wal(), false)) {
      return ports
          .tools()
          .overlays()
          .ofWal(wal)
          .filter(all -> all.pages().size() == all.size() / all.pageSize())
          .isPresent();
    }
  }

  private boolean isOfAnEarlierFile(CaptureManifest manifest) {
    return born.isPresent() && manifest.born().isPresent() && !born.equals(manifest.born());
  }

  private OptionalLong birthOfMain() {
    try (Keeper.Lease file = descriptorCache.lease(ports, db.main(), false)) {
      return file.file().born();
    } catch (IOException e) {
      return OptionalLong.empty();
    }
  }

  private Retired ofLinks(Links.Kept kept) throws IOException {
    Optional<Links.Baseline> baseline = ports.links().baseline(kept);
    try (Sidecars files = Sidecars.ofLinks(ports, descriptorCache, kept)) {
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
      Retired known = generations.get(i);
      if (continues(known, copy)) {
        generations.set(i, known.joinedWith(copy, main));
        return;
      }
      if (known.supersedes(copy) || copy.supersedes(known)) {
        generations.set(
            i, known.supersedes(copy) ? known.withCapturesOf(copy) : copy.withCapturesOf(known));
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
}
