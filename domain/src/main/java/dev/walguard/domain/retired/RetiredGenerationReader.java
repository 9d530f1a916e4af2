package dev.walguard.domain.retired;

import dev.walguard.domain.CaptureLocator;
import dev.walguard.domain.capture.WalCapturer;
import dev.walguard.domain.generation.CheckpointEvidence;
import dev.walguard.domain.generation.DescriptorCache;
import dev.walguard.domain.generation.DescriptorLeases;
import dev.walguard.domain.generation.OpenSidecars;
import dev.walguard.domain.generation.SidecarOpener;
import dev.walguard.domain.generation.WalInspector;
import dev.walguard.model.Cause;
import dev.walguard.model.Holder;
import dev.walguard.model.Holders;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileId;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.FileStamp;
import dev.walguard.ports.store.CaptureManifest;
import dev.walguard.ports.store.CaptureStore;
import dev.walguard.ports.store.ImmutableCaptureManifest;
import dev.walguard.ports.store.SidecarLinkStore;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Lists a database's retired generations from its hard links and captures, and classifies each
 * against the current main file. It changes no file.
 */
public final class RetiredGenerationReader {
  private final CaptureLocator captureLocator;
  private final WalInspector walInspector;
  private final ReplayClassifier.Factory replayClassifierFactory;
  private final DescriptorLeases descriptorLeases;
  private final SidecarOpener sidecarOpener;
  private final FileLookup lookup;
  private final SidecarLinkStore linkStore;

  public RetiredGenerationReader(
      CaptureLocator captureLocator,
      WalInspector walInspector,
      ReplayClassifier.Factory replayClassifierFactory,
      DescriptorLeases descriptorLeases,
      SidecarOpener sidecarOpener,
      FileLookup lookup,
      SidecarLinkStore linkStore) {
    this.captureLocator = captureLocator;
    this.walInspector = walInspector;
    this.replayClassifierFactory = replayClassifierFactory;
    this.descriptorLeases = descriptorLeases;
    this.sidecarOpener = sidecarOpener;
    this.lookup = lookup;
    this.linkStore = linkStore;
  }

  /** The hard links in the side folder whose WAL is no longer at the {@code -wal} path. */
  public List<SidecarLinkStore.LinkPair> retiredLinks(DatabaseFiles db) throws IOException {
    List<SidecarLinkStore.LinkPair> all = linkStore.list(db);
    Optional<FileId> atPath = all.isEmpty() ? Optional.empty() : lookup.identity(db.wal());
    return all.stream().filter(linkPair -> !atPath.equals(Optional.of(linkPair.wal()))).toList();
  }

  /**
   * Whether any retired link or waiting capture exists. Returns false if the side folder cannot be
   * read: doctor reports that, and it must not block an open.
   */
  public boolean anythingWaits(DatabaseFiles db) {
    try {
      return !retiredLinks(db).isEmpty()
          || captureLocator.list(db, /* verify= */ false).stream()
              .anyMatch(capture -> capture.status().state().waits());
    } catch (IOException e) {
      return false;
    }
  }

  /** Reads and verifies all captures, and reads the links whose WAL no process holds. */
  public RetiredGenerations readVerified(DatabaseFiles db, Holders holders) throws IOException {
    Set<Optional<String>> held =
        holders.holders().stream().map(Holder::identity).collect(Collectors.toSet());
    return read(
        db,
        retiredLinks(db).stream()
            .filter(linkPair -> !held.contains(Optional.of(linkPair.wal().toString())))
            .toList(),
        List.of(),
        /* verify= */ true);
  }

  /**
   * Reads the generations without searching for holders or verifying the captures. Returns an empty
   * list of generations if the side folder cannot be read.
   */
  public RetiredGenerations readUnverified(DatabaseFiles db) throws IOException {
    try {
      return read(db, retiredLinks(db), List.of(), /* verify= */ false);
    } catch (IOException e) {
      return none(db);
    }
  }

  /**
   * Reads the waiting captures, together with the given links and further copies. A clean close or
   * a heal may remove some of them during the read, which is then repeated without them.
   */
  public RetiredGenerations read(
      DatabaseFiles db,
      List<SidecarLinkStore.LinkPair> links,
      List<RetiredGeneration> extraCopies,
      boolean verify)
      throws IOException {
    List<CaptureStore.Stored> captures = captureLocator.list(db, verify);
    try {
      return classify(db, links, captures, extraCopies);
    } catch (IOException e) {
      List<SidecarLinkStore.LinkPair> remainingLinks =
          linkStore.list(db).stream().filter(links::contains).toList();
      List<Path> folders =
          captureLocator.list(db, /* verify= */ false).stream()
              .map(CaptureStore.Stored::folder)
              .toList();
      if (remainingLinks.size() == links.size()
          && captures.stream().allMatch(capture -> folders.contains(capture.folder()))) {
        throw e;
      }
      return read(db, remainingLinks, extraCopies, verify);
    }
  }

  private RetiredGenerations classify(
      DatabaseFiles db,
      List<SidecarLinkStore.LinkPair> links,
      List<CaptureStore.Stored> captures,
      List<RetiredGeneration> extraCopies)
      throws IOException {
    RetiredGenerations found = none(db);
    List<RetiredGeneration> copies = new ArrayList<>(extraCopies);
    for (SidecarLinkStore.LinkPair linkPair : links) {
      copies.add(ofLinks(db, linkPair));
    }
    OptionalLong mainCreationTime =
        captures.stream().anyMatch(capture -> capture.status().state().waits())
            ? readMainCreationTime(db)
            : OptionalLong.empty();
    for (CaptureStore.Stored capture : captures) {
      if (capture.status().state().waits()) {
        ofCapture(found, mainCreationTime, capture).ifPresent(copies::add);
      } else if (capture.status().state() == CaptureStore.State.MERGED_IN_PART) {
        found.addPartlyMerged(capture.folder());
      }
    }
    // Longest copy first. Among equals a link stays first: it can be put back without copying.
    copies.sort(Comparator.comparingLong(copy -> -copy.manifest().frames()));
    for (RetiredGeneration copy : copies) {
      addOrJoin(found, copy);
    }
    ReplayClassifier classifier = replayClassifierFactory.create(db, found.main());
    for (int i = 0; i < found.all().size(); i++) {
      RetiredGeneration retired = rebaseIfMovedBack(found, mainCreationTime, found.all().get(i));
      noteDamage(db, found, retired);
      found
          .all()
          .set(
              i,
              classifyAfterStop(db, found, retired.with(classifier.classify(retired)), classifier));
    }
    found.all().sort(Comparator.comparing(retired -> retired.manifest().time()));
    if (found.main().filter(file -> file.size() > 0).isEmpty()) {
      for (RetiredGeneration retired : found.waiting()) {
        // A WAL alone has every page after a VACUUM, and before a database's first checkpoint.
        if (retired.main().isPresent() || walInspector.hasEveryPage(retired.wal())) {
          found.setDeletedDatabaseToRestore(retired);
        }
      }
    }
    return found;
  }

  private RetiredGenerations none(DatabaseFiles db) throws IOException {
    return new RetiredGenerations(captureLocator, db, lookup.stat(db.main()).map(FileStamp::of));
  }

  private Optional<RetiredGeneration> ofCapture(
      RetiredGenerations found, OptionalLong mainCreationTime, CaptureStore.Stored capture) {
    if (capture.fault().isPresent()) {
      found.addUntrusted(capture);
      return Optional.empty();
    }
    return capture
        .manifest()
        .map(
            manifest ->
                new RetiredGeneration(
                    isOfAnEarlierFile(mainCreationTime, manifest)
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

  private void noteDamage(DatabaseFiles db, RetiredGenerations found, RetiredGeneration retired)
      throws IOException {
    long commits = walInspector.commitsBehindDamage(retired.wal());
    if (commits > 0) {
      found.addDamage(retired, RescueMessages.damagedWal(db, commits));
    } else if (retired.manifest().lostFrames() > 0) {
      found.addDamage(retired, RescueMessages.truncatedWal(db));
    }
  }

  /**
   * Treats the generation as a deleted WAL if its main file has been moved back unchanged. The
   * saved copy of the main file is then not needed.
   */
  private RetiredGeneration rebaseIfMovedBack(
      RetiredGenerations found, OptionalLong mainCreationTime, RetiredGeneration retired) {
    boolean movedBack =
        found.main().isPresent()
            && mainCreationTime.isPresent()
            && mainCreationTime.equals(retired.manifest().born())
            && retired.manifest().cause().equals(Cause.REPLACED.code())
            && retired
                .main()
                .map(RetiredGeneration.SavedMain::stamp)
                .filter(
                    saved ->
                        saved.inode() == found.main().get().inode()
                            && saved.size() == found.main().get().size()
                            && saved.modified() == found.main().get().modified())
                .isPresent();
    return movedBack ? retired.basedOn(found.main().get()) : retired;
  }

  /**
   * Corrects the status of a generation whose holder was still running when the WAL was last saved.
   * If the holder then stopped cleanly, it checkpointed the WAL, and merging the capture would
   * bring outdated rows back. The holder is known to be the only writer if the database's folder is
   * unchanged, because any other program would have created sidecars there.
   */
  private RetiredGeneration classifyAfterStop(
      DatabaseFiles db,
      RetiredGenerations found,
      RetiredGeneration retired,
      ReplayClassifier classifier)
      throws IOException {
    if (!retired.manifest().stillHeld()
        || !retired.isOfFile(found.main())
        || retired.replayStatus().blocksUse()
        || retired.belongsOn(found.main())
        || found.main().equals(Optional.of(retired.manifest().main()))
        || retired.ancestorCopy().isPresent()
        || walInspector.readAtPath(db).salts() == retired.manifest().salts()) {
      return retired;
    }

    long saved = lookup.stat(retired.wal()).map(FileFacts::modified).orElse(Long.MIN_VALUE);
    boolean holderWasOnlyUser =
        lookup.stat(db.wal()).isEmpty()
            && lookup.stat(db.folder()).filter(folder -> folder.modified() <= saved).isPresent();
    if (!holderWasOnlyUser) {
      found.markStoppedUnobserved(retired);
      found.addDamage(retired, RescueMessages.stoppedUnobserved(db, retired));
    }
    if (classifier.hasStructuralDamage()) {
      // The holder's last checkpoint failed, as it does on a full disk, or collided with another
      // program's checkpoint.
      return retired.with(RetiredGeneration.ReplayStatus.UNFINISHED);
    }
    if (holderWasOnlyUser && retired.replayStatus() != RetiredGeneration.ReplayStatus.APPLIED) {
      found.addDamage(retired, RescueMessages.checkpointedUnobserved(db, retired));
    }
    return holderWasOnlyUser ? retired.with(RetiredGeneration.ReplayStatus.APPLIED) : retired;
  }

  /** Whether creation times show that the capture is of an earlier file with the same inode. */
  private boolean isOfAnEarlierFile(OptionalLong mainCreationTime, CaptureManifest manifest) {
    return mainCreationTime.isPresent()
        && manifest.born().isPresent()
        && !mainCreationTime.equals(manifest.born());
  }

  private OptionalLong readMainCreationTime(DatabaseFiles db) {
    try (DescriptorCache.Lease file = descriptorLeases.lease(db.main(), /* writable= */ false)) {
      return file.file().born();
    } catch (IOException e) {
      return OptionalLong.empty();
    }
  }

  private RetiredGeneration ofLinks(DatabaseFiles db, SidecarLinkStore.LinkPair linkPair)
      throws IOException {
    Optional<SidecarLinkStore.Baseline> baseline = linkStore.baseline(linkPair);
    try (OpenSidecars files = sidecarOpener.ofLinks(linkPair)) {
      WalReader.Log log = files.log();
      // A -shm that stayed at its path may have been reset for another WAL.
      Optional<WalReader.WalIndex> index =
          files
              .index()
              .filter(
                  read ->
                      read.salts() == log.salts()
                          || CheckpointEvidence.checkpointed(log.salts(), Long.MAX_VALUE, read))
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
      if (!linkStore.list(db).contains(linkPair)) {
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

  private void addOrJoin(RetiredGenerations found, RetiredGeneration copy) throws IOException {
    for (int i = 0; i < found.all().size(); i++) {
      RetiredGeneration known = found.all().get(i);
      if (extendsWal(known, copy)) {
        found.all().set(i, known.joinedWith(copy, found.main()));
        return;
      }
      if (known.supersedes(copy) || copy.supersedes(known)) {
        found
            .all()
            .set(
                i,
                known.supersedes(copy) ? known.withCapturesOf(copy) : copy.withCapturesOf(known));
        return;
      }
    }
    found.all().add(copy);
  }

  private boolean extendsWal(RetiredGeneration longer, RetiredGeneration shorter)
      throws IOException {
    return longer.manifest().salts() == shorter.manifest().salts()
        && shorter.manifest().frames() > 0
        && (longer.links().isEmpty() || shorter.links().isEmpty())
        && walInspector.startsWith(longer.wal(), shorter.wal());
  }
}
