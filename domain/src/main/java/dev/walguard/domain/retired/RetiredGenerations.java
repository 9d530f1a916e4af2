package dev.walguard.domain.retired;

import dev.walguard.domain.Ports;
import dev.walguard.domain.capture.WalCapturer;
import dev.walguard.domain.generation.CheckpointEvidence;
import dev.walguard.domain.generation.DescriptorCache;
import dev.walguard.domain.generation.OpenSidecars;
import dev.walguard.model.Cause;
import dev.walguard.model.Finding;
import dev.walguard.model.Holder;
import dev.walguard.model.Holders;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileId;
import dev.walguard.ports.fs.FileStamp;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.store.CaptureManifest;
import dev.walguard.ports.store.CaptureStore;
import dev.walguard.ports.store.ImmutableCaptureManifest;
import dev.walguard.ports.store.SidecarLinkStore;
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

/**
 * Lists a database's retired generations from its hard links and captures, and classifies each
 * against the current main file. Reading the list changes no file.
 */
public final class RetiredGenerations {
  private final Ports ports;
  private final DescriptorCache descriptorCache;
  private final DatabaseFiles db;
  private final Optional<FileStamp> main;
  private OptionalLong mainCreationTime = OptionalLong.empty();
  private final List<RetiredGeneration> generations = new ArrayList<>();
  private final Map<Path, Finding> damage = new HashMap<>();
  private final List<Path> partlyMergedCaptures = new ArrayList<>();
  private final List<CaptureStore.Stored> untrusted = new ArrayList<>();
  private final Set<Path> stoppedUnobserved = new HashSet<>();
  private Optional<RetiredGeneration> deletedDatabaseToRestore = Optional.empty();

  private RetiredGenerations(Ports ports, DescriptorCache descriptorCache, DatabaseFiles db)
      throws IOException {
    this.ports = ports;
    this.descriptorCache = descriptorCache;
    this.db = db;
    this.main = ports.lookup().stat(db.main()).map(FileStamp::of);
  }

  /** The hard links in the side folder whose WAL is no longer at the {@code -wal} path. */
  public static List<SidecarLinkStore.LinkPair> retiredLinks(Ports ports, DatabaseFiles db)
      throws IOException {
    List<SidecarLinkStore.LinkPair> all = ports.links().list(db);
    Optional<FileId> atPath = all.isEmpty() ? Optional.empty() : ports.lookup().identity(db.wal());
    return all.stream().filter(linkPair -> !atPath.equals(Optional.of(linkPair.wal()))).toList();
  }

  /** Reads and verifies all captures, and reads the links whose WAL no process holds. */
  public static RetiredGenerations readVerified(
      Ports ports, DescriptorCache descriptorCache, DatabaseFiles db, Holders holders)
      throws IOException {
    Set<Optional<String>> held =
        holders.holders().stream().map(Holder::identity).collect(Collectors.toSet());
    return read(
        ports,
        descriptorCache,
        db,
        retiredLinks(ports, db).stream()
            .filter(linkPair -> !held.contains(Optional.of(linkPair.wal().toString())))
            .toList(),
        List.of(),
        true);
  }

  /**
   * Reads the generations without searching for holders or verifying the captures. Returns an empty
   * list of generations if the side folder cannot be read.
   */
  public static RetiredGenerations readUnverified(
      Ports ports, DescriptorCache descriptorCache, DatabaseFiles db) throws IOException {
    try {
      return read(ports, descriptorCache, db, retiredLinks(ports, db), List.of(), false);
    } catch (IOException e) {
      return new RetiredGenerations(ports, descriptorCache, db);
    }
  }

  /**
   * Reads the waiting captures, together with the given links and further copies. A clean close or
   * a heal may remove some of them during the read, which is then repeated without them.
   */
  public static RetiredGenerations read(
      Ports ports,
      DescriptorCache descriptorCache,
      DatabaseFiles db,
      List<SidecarLinkStore.LinkPair> links,
      List<RetiredGeneration> extraCopies,
      boolean verify)
      throws IOException {
    List<CaptureStore.Stored> captures = ports.captures().list(db, verify);
    try {
      return classify(ports, descriptorCache, db, links, captures, extraCopies);
    } catch (IOException e) {
      List<SidecarLinkStore.LinkPair> remainingLinks =
          ports.links().list(db).stream().filter(links::contains).toList();
      List<Path> folders =
          ports.captures().list(db, false).stream().map(CaptureStore.Stored::folder).toList();
      if (remainingLinks.size() == links.size()
          && captures.stream().allMatch(capture -> folders.contains(capture.folder()))) {
        throw e;
      }
      return read(ports, descriptorCache, db, remainingLinks, extraCopies, verify);
    }
  }

  private static RetiredGenerations classify(
      Ports ports,
      DescriptorCache descriptorCache,
      DatabaseFiles db,
      List<SidecarLinkStore.LinkPair> links,
      List<CaptureStore.Stored> captures,
      List<RetiredGeneration> extraCopies)
      throws IOException {
    RetiredGenerations retiredGenerations = new RetiredGenerations(ports, descriptorCache, db);
    List<RetiredGeneration> copies = new ArrayList<>(extraCopies);
    for (SidecarLinkStore.LinkPair linkPair : links) {
      copies.add(retiredGenerations.ofLinks(linkPair));
    }
    for (CaptureStore.Stored capture : captures) {
      if (capture.status().state().waits()) {
        retiredGenerations.mainCreationTime =
            retiredGenerations.mainCreationTime.isPresent()
                ? retiredGenerations.mainCreationTime
                : retiredGenerations.readMainCreationTime();
        retiredGenerations.ofCapture(capture).ifPresent(copies::add);
      } else if (capture.status().state() == CaptureStore.State.MERGED_IN_PART) {
        retiredGenerations.partlyMergedCaptures.add(capture.folder());
      }
    }
    // Longest copy first. Among equals a link stays first: it can be put back without copying.
    copies.sort(Comparator.comparingLong(copy -> -copy.manifest().frames()));
    for (RetiredGeneration copy : copies) {
      retiredGenerations.addOrJoin(copy);
    }
    ReplayClassifier classifier =
        new ReplayClassifier(ports, descriptorCache, db, retiredGenerations.main);
    for (int i = 0; i < retiredGenerations.generations.size(); i++) {
      RetiredGeneration retired =
          retiredGenerations.rebaseIfMovedBack(retiredGenerations.generations.get(i));
      retiredGenerations.noteDamage(retired);
      retiredGenerations.generations.set(
          i,
          retiredGenerations.classifyAfterStop(
              retired.with(classifier.classify(retired)), classifier));
    }
    retiredGenerations.generations.sort(Comparator.comparing(retired -> retired.manifest().time()));
    if (retiredGenerations.main.filter(file -> file.size() > 0).isEmpty()) {
      for (RetiredGeneration retired : retiredGenerations.waiting()) {
        retiredGenerations.deletedDatabaseToRestore =
            retiredGenerations.isWholeDatabase(retired)
                ? Optional.of(retired)
                : retiredGenerations.deletedDatabaseToRestore;
      }
    }
    return retiredGenerations;
  }

  /** The generations whose commits the database may lack, oldest first. */
  public List<RetiredGeneration> waiting() {
    return generations.stream()
        .filter(retired -> retired.replayStatus() != RetiredGeneration.ReplayStatus.APPLIED)
        .toList();
  }

  public List<RetiredGeneration> applied() {
    return generations.stream()
        .filter(retired -> retired.replayStatus() == RetiredGeneration.ReplayStatus.APPLIED)
        .toList();
  }

  /** The captures that do not match their manifests. */
  public List<CaptureStore.Stored> untrusted() {
    return List.copyOf(untrusted);
  }

  /** Returns a note for each capture that is kept although nothing more can be merged from it. */
  public List<Finding> notes() {
    return partlyMergedCaptures.stream()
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

  /** The findings about generations that count as applied, and so need no replay or merge. */
  public List<Finding> doubtsAboutApplied() {
    return applied().stream().flatMap(retired -> damageOf(retired).stream()).toList();
  }

  /** The newest generation that is a whole database, if the path has no file or an empty one. */
  public Optional<RetiredGeneration> deletedDatabaseToRestore() {
    return deletedDatabaseToRestore;
  }

  /**
   * Whether the generation's holder stopped while walguard was not following it, and other programs
   * may have committed in that time.
   */
  public boolean stoppedUnobserved(RetiredGeneration retired) {
    return stoppedUnobserved.contains(retired.wal());
  }

  /**
   * Returns a warning for each generation that is {@linkplain #isDue due}, for jobs that read the
   * database without those commits.
   */
  public List<String> missingCommitWarnings() {
    return waiting().stream().filter(this::isDue).map(this::describeWithAdvice).toList();
  }

  /** Reports a damaged WAL, or a holder that stopped while walguard was not following it. */
  public Optional<Finding> damageOf(RetiredGeneration retired) {
    return Optional.ofNullable(damage.get(retired.wal()));
  }

  /** The stamp of the main file when the generations were classified. */
  public Optional<FileStamp> main() {
    return main;
  }

  /**
   * Whether a rescue restores this generation without {@code --generation}. A loss that walguard
   * did not witness may be no loss at all: another program can checkpoint a WAL without leaving
   * proof, and the user may have restored a backup on purpose.
   */
  public boolean isDue(RetiredGeneration retired) {
    return retired.replayStatus() != RetiredGeneration.ReplayStatus.WAITING
        || retired.belongsOn(main)
        || deletedDatabaseToRestore.equals(Optional.of(retired))
        || (retired.isOfFile(main) && retired.ancestorCopy().isPresent())
        || (retired.isOfFile(main)
            && retired.manifest().witnessed()
            && (!stoppedUnobserved(retired) || capturedAncestor(retired).isPresent()));
  }

  public boolean anyDue() {
    return waiting().stream().anyMatch(this::isDue);
  }

  /** The rescue command that restores this generation. */
  public String command(RetiredGeneration retired) {
    return isDue(retired)
        ? ports.captures().rescueCommand(db, retired.folder())
        : ports.captures().rescueCommand(db, retired.folder(), "--generation", retired.name());
  }

  /** Describes the generation for the user. */
  public String describe(RetiredGeneration retired) {
    return messagesFor(retired).describe();
  }

  /** Describes the generation for the user, and says which command to run. */
  public String describeWithAdvice(RetiredGeneration retired) {
    return describe(retired) + " " + advice(retired);
  }

  /** Says which command to run and, if the generation is not due, when to discard it instead. */
  String advice(RetiredGeneration retired) {
    return messagesFor(retired).advice(command(retired));
  }

  private GenerationMessages messagesFor(RetiredGeneration retired) {
    GenerationMessages.Situation situation = GenerationMessages.Situation.POSSIBLY_UNWANTED;
    if (deletedDatabaseToRestore.equals(Optional.of(retired))) {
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

  /** A saved copy of the main file that is this generation's base, if any capture has one. */
  public Optional<Path> capturedAncestor(RetiredGeneration retired) {
    return generations.stream()
        .flatMap(other -> other.main().stream())
        .filter(saved -> retired.base().equals(Optional.of(saved.stamp())))
        .map(RetiredGeneration.SavedMain::file)
        .findFirst();
  }

  private Optional<RetiredGeneration> ofCapture(CaptureStore.Stored capture) {
    if (capture.fault().isPresent()) {
      untrusted.add(capture);
      return Optional.empty();
    }
    return capture
        .manifest()
        .map(
            manifest ->
                new RetiredGeneration(
                    isOfAnEarlierFile(manifest)
                        ? CaptureManifest.builder()
                            .from(manifest)
                            .cause(Cause.REPLACED.code())
                            .build()
                        : manifest,
                    capture.wal(),
                    Optional.of(new RetiredGeneration.SavedMain(capture.main(), manifest.main()))
                        .filter(unused -> capture.hasMain()),
                    List.of(capture),
                    Optional.empty(),
                    RetiredGeneration.ReplayStatus.WAITING));
  }

  private void noteDamage(RetiredGeneration retired) throws IOException {
    long commits = WalCapturer.commitsBehindDamage(ports, retired.wal());
    if (commits > 0) {
      damage.put(retired.wal(), RescueMessages.damagedWal(db, commits));
    } else if (retired.manifest().lostFrames() > 0) {
      damage.put(retired.wal(), RescueMessages.truncatedWal(db));
    }
  }

  /**
   * Treats the generation as a deleted WAL if its main file has been moved back unchanged. The
   * saved copy of the main file is then not needed.
   */
  private RetiredGeneration rebaseIfMovedBack(RetiredGeneration retired) {
    boolean movedBack =
        main.isPresent()
            && mainCreationTime.isPresent()
            && mainCreationTime.equals(retired.manifest().born())
            && retired.manifest().cause().equals(Cause.REPLACED.code())
            && retired
                .main()
                .map(RetiredGeneration.SavedMain::stamp)
                .filter(
                    saved ->
                        saved.inode() == main.get().inode()
                            && saved.size() == main.get().size()
                            && saved.modified() == main.get().modified())
                .isPresent();
    return movedBack ? retired.basedOn(main.get()) : retired;
  }

  /**
   * Corrects the status of a generation whose holder was still running when the WAL was last saved.
   * If the holder then stopped cleanly, it checkpointed the WAL, and merging the capture would
   * bring outdated rows back. The holder is known to be the only writer if the database's folder is
   * unchanged, because any other program would have created sidecars there.
   */
  private RetiredGeneration classifyAfterStop(
      RetiredGeneration retired, ReplayClassifier classifier) throws IOException {
    if (!retired.manifest().stillHeld()
        || !retired.isOfFile(main)
        || retired.replayStatus().blocksUse()
        || retired.belongsOn(main)
        || main.equals(Optional.of(retired.manifest().main()))
        || retired.ancestorCopy().isPresent()
        || ReplayClassifier.readWalAtPath(ports, db).salts() == retired.manifest().salts()) {
      return retired;
    }

    long saved = ports.lookup().stat(retired.wal()).map(FileFacts::modified).orElse(Long.MIN_VALUE);
    boolean holderWasOnlyUser =
        ports.lookup().stat(db.wal()).isEmpty()
            && ports
                .lookup()
                .stat(db.folder())
                .filter(folder -> folder.modified() <= saved)
                .isPresent();
    if (!holderWasOnlyUser) {
      stoppedUnobserved.add(retired.wal());
      damage.put(retired.wal(), RescueMessages.stoppedUnobserved(db, retired));
    }
    if (classifier.hasStructuralDamage()) {
      // The holder's last checkpoint failed, as it does on a full disk, or collided with another
      // program's checkpoint.
      return retired.with(RetiredGeneration.ReplayStatus.UNFINISHED);
    }
    if (holderWasOnlyUser && retired.replayStatus() != RetiredGeneration.ReplayStatus.APPLIED) {
      damage.put(retired.wal(), RescueMessages.checkpointedUnobserved(db, retired));
    }
    return holderWasOnlyUser ? retired.with(RetiredGeneration.ReplayStatus.APPLIED) : retired;
  }

  /**
   * Whether the generation has every page of the database. A WAL alone has them after a VACUUM, and
   * before a database's first checkpoint.
   */
  private boolean isWholeDatabase(RetiredGeneration retired) throws IOException {
    if (retired.main().isPresent()) {
      return true;
    }
    try (OpenFile wal = ports.files().open(retired.wal(), false)) {
      return ports
          .walReader()
          .ofWal(wal)
          .filter(all -> all.pages().size() == all.size() / all.pageSize())
          .isPresent();
    }
  }

  /** Whether creation times show that the capture is of an earlier file with the same inode. */
  private boolean isOfAnEarlierFile(CaptureManifest manifest) {
    return mainCreationTime.isPresent()
        && manifest.born().isPresent()
        && !mainCreationTime.equals(manifest.born());
  }

  private OptionalLong readMainCreationTime() {
    try (DescriptorCache.Lease file = descriptorCache.lease(ports, db.main(), false)) {
      return file.file().born();
    } catch (IOException e) {
      return OptionalLong.empty();
    }
  }

  private RetiredGeneration ofLinks(SidecarLinkStore.LinkPair linkPair) throws IOException {
    Optional<SidecarLinkStore.Baseline> baseline = ports.links().baseline(linkPair);
    try (OpenSidecars files = OpenSidecars.ofLinks(ports, descriptorCache, linkPair)) {
      WalReader.Log log = ports.walReader().read(files.wal());
      // A -shm that stayed at its path may have been reset for another WAL.
      Optional<WalReader.WalIndex> index =
          files
              .index()
              .filter(
                  found ->
                      found.salts() == log.salts()
                          || CheckpointEvidence.checkpointed(log.salts(), Long.MAX_VALUE, found))
              .or(() -> baseline.flatMap(SidecarLinkStore.Baseline::index));
      ImmutableCaptureManifest.Builder manifest =
          CaptureManifest.builder()
              .time(Instant.EPOCH.plusNanos(files.wal().facts().modified()))
              .cause(Cause.DELETED_WAL.code())
              .witnessed(false)
              .main(baseline.map(SidecarLinkStore.Baseline::main).orElse(new FileStamp(0, 0, 0, 0)))
              .base(baseline)
              .index(index);
      // If the links were being removed during the read, the result cannot be trusted.
      if (!ports.links().list(db).contains(linkPair)) {
        throw new IOException(linkPair.folder() + " is gone");
      }
      return new RetiredGeneration(
          WalCapturer.describe(manifest, log),
          linkPair.walLink(),
          Optional.empty(),
          List.of(),
          Optional.of(linkPair),
          RetiredGeneration.ReplayStatus.WAITING);
    }
  }

  private void addOrJoin(RetiredGeneration copy) throws IOException {
    for (int i = 0; i < generations.size(); i++) {
      RetiredGeneration known = generations.get(i);
      if (extendsWal(known, copy)) {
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

  private boolean extendsWal(RetiredGeneration longer, RetiredGeneration shorter)
      throws IOException {
    return longer.manifest().salts() == shorter.manifest().salts()
        && shorter.manifest().frames() > 0
        && (longer.links().isEmpty() || shorter.links().isEmpty())
        && CheckpointEvidence.startsWith(ports, longer.wal(), shorter.wal());
  }
}
