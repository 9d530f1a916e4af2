package dev.walguard.domain.install;

import dev.walguard.domain.BestEffort;
import dev.walguard.domain.CaptureLocator;
import dev.walguard.domain.Ports;
import dev.walguard.domain.generation.DescriptorCache;
import dev.walguard.domain.generation.ExclusiveLock;
import dev.walguard.domain.generation.HolderSearch;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.refusal.RepairErrors;
import dev.walguard.domain.snapshot.DatabaseFileSet;
import dev.walguard.domain.snapshot.DiskSpaceCheck;
import dev.walguard.domain.snapshot.SnapshotSource;
import dev.walguard.domain.snapshot.Workspace;
import dev.walguard.model.Finding;
import dev.walguard.model.Holder;
import dev.walguard.model.Holders;
import dev.walguard.model.Progress;
import dev.walguard.model.RepairOptions;
import dev.walguard.ports.format.FileHeader;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileId;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.store.CopyStore;
import dev.walguard.ports.store.RepairRecords;
import dev.walguard.ports.store.ScratchSpace;
import dev.walguard.ports.store.SidecarLinkStore;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * Holds exclusive access to a database from before its snapshot is taken until new content has been
 * installed. It takes SQLite's own exclusive lock without using SQLite, so it also works when the
 * header cannot be read.
 */
public final class LockedDatabase implements SnapshotSource, AutoCloseable {
  private static final Duration READER_TIMEOUT = Duration.ofMillis(500);

  /**
   * How long to wait if the only holders are walguard's own readers. A watcher keeps the file open
   * for a moment after the program that it followed has exited.
   */
  private static final Duration WATCHER_TIMEOUT = Duration.ofSeconds(10);

  private static final int MAX_FORENSIC_COPIES = 3;

  /** The facts about a file that change when it is written to or replaced. */
  private record ContentStamp(FileId id, long size, long modified) {}

  private final Ports ports;
  private final DatabaseFiles db;
  private final RepairOptions options;
  private final DescriptorCache.Lease main;
  private final DatabaseFileSet fileSet;
  private final Ownership ownership;
  private final List<Optional<FileFacts>> factsWhenLocked;
  private final List<String> notes;
  private SidecarState sidecarState = SidecarState.NOTHING;

  private LockedDatabase(
      Ports ports,
      DatabaseFiles db,
      RepairOptions options,
      DescriptorCache.Lease main,
      List<String> notes)
      throws IOException {
    this.ports = ports;
    this.db = db;
    this.options = options;
    this.main = main;
    this.notes = notes;
    this.ownership = main.file().facts().ownership();
    this.factsWhenLocked = statFiles();
    this.fileSet = new DatabaseFileSet(ports, main.file(), db.wal(), db.journal());
  }

  /**
   * Locks the database, or refuses if another process uses it. The caller must hold the job lock.
   */
  public static LockedDatabase take(
      Ports ports, DescriptorCache descriptorCache, DatabaseFiles db, RepairOptions options)
      throws Refusal, IOException {
    Holders holders = requireNoHolders(ports, descriptorCache, db);
    DescriptorCache.Lease main = descriptorCache.lease(ports, db.main(), true);
    try {
      if (!ExclusiveLock.tryAcquire(READER_TIMEOUT, ports, main.file())) {
        throw RepairErrors.lockedByHiddenProcess(db);
      }
      return new LockedDatabase(ports, db, options, main, holders.notes());
    } catch (Refusal | IOException e) {
      release(main);
      throw e;
    }
  }

  /**
   * Creates an empty main file so that a missing database can be locked. It first checks for
   * holders and disk space, so that those refusals leave no file behind. The caller must hold the
   * job lock.
   */
  public static void createEmpty(
      Ports ports,
      DescriptorCache descriptorCache,
      DatabaseFiles db,
      RepairOptions options,
      Ownership ownership,
      long incoming)
      throws Refusal, IOException {
    requireNoHolders(ports, descriptorCache, db);
    requireRoom(ports, db, options, ports.lookup().size(db), incoming);
    try (ScratchSpace.Scratch scratch = ports.tools().scratchSpace().in(db.folder())) {
      scratch.publish(scratch.newFile(), db.main(), ownership);
    }
  }

  @Override
  public Path take(Workspace workspace, boolean withSidecars) throws IOException {
    sidecarState = fileSet.sidecarState(main.file().facts(), false);
    return workspace.scratch().copyOf(fileSet.content(withSidecars), workspace.progress());
  }

  @Override
  public SidecarState sidecarState() {
    return sidecarState;
  }

  public DatabaseFileSet fileSet() {
    return fileSet;
  }

  public Ownership ownership() {
    return ownership;
  }

  public List<Finding> notes() {
    return notes.stream().map(note -> Finding.note(Finding.Kind.UNCHECKED, note)).toList();
  }

  /**
   * Clears leftover temporary files, opens a temporary folder, and refuses if the job would not fit
   * on the disk. The folder holds at most a copy, the next copy, and that copy's journal. The
   * installation's journal goes on the database's own volume.
   *
   * @param incoming the size of any content that comes from elsewhere, such as a backup
   */
  public ScratchSpace.Scratch openScratch(long incoming) throws Refusal, IOException {
    Path work = options.workDir().orElse(db.folder());
    if (ports.lookup().stat(work).isEmpty()) {
      throw RepairErrors.noSuchFolder(work);
    }
    ScratchSpace.Scratch scratch;
    try {
      ports.tools().scratchSpace().inSideFolder(db.sideFolder(), ownership).close();
      scratch = ports.tools().scratchSpace().inSideFolder(copiesFolder(), ownership);
    } catch (IOException e) {
      throw RepairErrors.scratchUnusable(e);
    }
    try {
      requireRoom(ports, db, options, fileSet.content(true).size(), incoming);
      return scratch;
    } catch (Refusal | IOException e) {
      scratch.close();
      throw e;
    }
  }

  private static void requireRoom(
      Ports ports, DatabaseFiles db, RepairOptions options, long content, long incoming)
      throws Refusal, IOException {
    long files = ports.lookup().size(db);
    long size = Math.max(files, content);
    long largest = Math.max(size, incoming);
    long installationBytes = size + largest - ports.lookup().size(db.main());
    Map<Path, Long> needs = new LinkedHashMap<>();
    needs.put(options.workDir().orElse(db.folder()), files + 3 * largest);
    needs.merge(db.folder(), options.workDir().isPresent() ? installationBytes : 0, Long::sum);
    DiskSpaceCheck.require(ports, needs, options.headroom());
  }

  /**
   * Saves a forensic copy: the exact bytes of the main file and its sidecars. Then removes the
   * oldest forensic copies, except those that an undo may need.
   */
  public Path forensicCopy(Progress progress) throws IOException {
    CopyStore copies = ports.tools().copies();
    Path copy =
        copies.save(
            new CopyStore.Place(copiesFolder(), CopyStore.CopyKind.FORENSIC, ownership),
            ports.time().now(),
            fileSet.files(),
            progress);
    List<Path> removable =
        new ArrayList<>(copies.list(copiesFolder(), CopyStore.CopyKind.FORENSIC));
    int surplus = removable.size() - MAX_FORENSIC_COPIES;
    removable.remove(copy);
    recordedUndoPoint()
        .ifPresent(
            point -> {
              removable.remove(point.copy());
              point.earlier().ifPresent(removable::remove);
            });
    for (Path old : removable.subList(0, Math.max(0, surplus))) {
      copies.remove(old);
    }
    return copy;
  }

  /** Saves a copy of the sidecars. Unlike a forensic copy, it is never removed automatically. */
  public Path setWalAside(Progress progress) throws IOException {
    Map<String, Bytes> sidecars = fileSet.files();
    sidecars.remove(CopyStore.MAIN);
    return ports
        .tools()
        .copies()
        .save(
            new CopyStore.Place(copiesFolder(), CopyStore.CopyKind.SET_ASIDE, ownership),
            ports.time().now(),
            sidecars,
            progress);
  }

  /**
   * Sets the result's change counter and schema cookie above the database's, so that connections
   * that were idle during the job discard their cached pages and schema.
   */
  public void raiseHeaderCounters(Path result) throws IOException {
    PageFiles pageFiles = ports.tools().pageFiles();
    FileHeader old = pageFiles.header(fileSet.content(true));
    try (PageFiles.PageFile image = pageFiles.open(result)) {
      FileHeader header = pageFiles.header(image);
      int counter = old.changeCounter() + 1;
      pageFiles.writeHeader(
          result,
          header.toBuilder()
              .changeCounter(counter)
              .validFor(counter)
              .schemaCookie(old.schemaCookie() + 1)
              .pageCount(
                  header.pageCountIsCurrent()
                      ? header.pageCount()
                      : (int) (image.size() / header.pageSize()))
              .build());
    }
  }

  /**
   * Replaces the database's content with the file {@code result}. The start of this call is the
   * last point at which the job can be cancelled.
   *
   * @param replaced the forensic copy that an undo will put back
   */
  public void install(Path result, Path replaced, boolean keepSidecars, Progress progress)
      throws Refusal, IOException {
    try (PageFiles.PageFile content = ports.tools().pageFiles().open(result)) {
      installContent(content, replaced, keepSidecars, progress);
    }
  }

  /** Does what {@link #install} does, for content that need not be a single file. */
  public InPlaceInstaller installContent(
      Bytes content, Path replaced, boolean keepSidecars, Progress progress)
      throws Refusal, IOException {
    progress.step("installing", 0, 0);
    if (!sameContent(statFiles(), factsWhenLocked)) {
      throw RepairErrors.changedMeanwhile(db);
    }
    // The WAL at the path is in the forensic copy and is about to be removed. Remove its hard links
    // too, or they would make it look like a lost WAL.
    for (SidecarLinkStore.LinkPair links : ports.links().list(db)) {
      if (ports.lookup().names(db.wal(), links.wal())) {
        ports.links().remove(links);
      }
    }
    Optional<Path> earlier = undoPoint();
    InPlaceInstaller installationBytes = new InPlaceInstaller(ports, db, main.file(), ownership);
    try {
      ports
          .tools()
          .records()
          .setUndoPoint(db, ownership, Optional.of(new RepairRecords.UndoPoint(replaced, earlier)));
      installationBytes.install(fileSet, keepSidecars, content);
    } catch (IOException e) {
      finalizeUndoPoint(earlier);
      throw e;
    }
    finalizeUndoPoint(Optional.of(replaced));
    return installationBytes;
  }

  /** The forensic copy that an undo would put back, if there is one. */
  public Optional<Path> undoPoint() throws IOException {
    Optional<RepairRecords.UndoPoint> point = recordedUndoPoint();
    return point.isPresent()
        ? Optional.of(UndoPoints.chosen(ports, point.get(), fileSet))
        : Optional.empty();
  }

  @Override
  public void close() {
    fileSet.close();
    release(main);
  }

  private void finalizeUndoPoint(Optional<Path> copy) {
    BestEffort.run(
        () ->
            ports
                .tools()
                .records()
                .setUndoPoint(
                    db,
                    ownership,
                    copy.map(path -> new RepairRecords.UndoPoint(path, Optional.empty()))));
  }

  private Optional<RepairRecords.UndoPoint> recordedUndoPoint() {
    try {
      return ports.tools().records().undoPoint(db);
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  private Path copiesFolder() throws IOException {
    if (options.workDir().isEmpty()) {
      return db.sideFolder();
    }
    return CaptureLocator.rootIn(ports.lookup().resolve(options.workDir().get()), db);
  }

  private List<Optional<FileFacts>> statFiles() throws IOException {
    return List.of(
        ports.lookup().stat(db.main()),
        ports.lookup().stat(db.wal()),
        ports.lookup().stat(db.journal()));
  }

  private static boolean sameContent(
      List<Optional<FileFacts>> now, List<Optional<FileFacts>> then) {
    Function<Optional<FileFacts>, Optional<ContentStamp>> stamp =
        facts -> facts.map(file -> new ContentStamp(file.id(), file.size(), file.modified()));
    return now.stream().map(stamp).toList().equals(then.stream().map(stamp).toList());
  }

  private static Holders requireNoHolders(
      Ports ports, DescriptorCache descriptorCache, DatabaseFiles db) throws Refusal, IOException {
    for (long start = ports.time().nanos(); ; ports.time().pause(READER_TIMEOUT.dividedBy(5))) {
      Holders holders = new HolderSearch(ports, descriptorCache).find(db);
      Optional<Refusal> split = HolderSearch.reasonToRefuse(db, holders);
      if (split.isPresent()) {
        throw split.get();
      }
      List<Holder> current =
          holders.holders().stream().filter(holder -> !holder.retired()).toList();
      if (current.isEmpty()) {
        return holders;
      }
      Duration timeout =
          current.stream().allMatch(Holder::isWalguardReading) ? WATCHER_TIMEOUT : READER_TIMEOUT;
      if (ports.time().nanos() - start > timeout.toNanos()) {
        throw RepairErrors.held(db, current);
      }
    }
  }

  private static void release(DescriptorCache.Lease main) {
    try (main) {
      ExclusiveLock.release(main.file());
    }
  }
}
