package dev.walguard.domain.generation;

import dev.walguard.domain.MessageText;
import dev.walguard.domain.refusal.GuardErrors;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.refusal.RefusalPolicy;
import dev.walguard.model.Holder;
import dev.walguard.model.Holders;
import dev.walguard.model.ImmutableHolders;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileId;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.process.Descriptor;
import dev.walguard.ports.process.OpenFileScanner;
import dev.walguard.ports.runtime.Time;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds the processes that have a database's files open, including files that were deleted or
 * replaced.
 *
 * <p>A holder of such a retired file is reported only if it is still there in a later scan. A
 * connection that closes cleanly holds its deleted {@code -shm} for an instant, and a program that
 * was copying the WAL at that moment may hold a deleted file briefly too.
 */
public final class HolderSearch {
  static final Duration TIMEOUT = Duration.ofSeconds(2);
  private static final Duration PAUSE = Duration.ofMillis(20);

  /**
   * What a search is for. An open depends only on the holders of files that have lost their path.
   */
  private enum Purpose {
    OPEN,
    JOB,
    LIST
  }

  private final DescriptorLeases descriptorLeases;
  private final LockReader lockReader;
  private final RenamedFiles renamedFiles;
  private final FileLookup lookup;
  private final Time time;
  private final OpenFileScanner openFileScanner;
  private final ScanCache scanCache;

  public HolderSearch(
      DescriptorLeases descriptorLeases,
      LockReader lockReader,
      RenamedFiles renamedFiles,
      FileLookup lookup,
      Time time,
      OpenFileScanner openFileScanner,
      ScanCache scanCache) {
    this.scanCache = scanCache;
    this.descriptorLeases = descriptorLeases;
    this.lockReader = lockReader;
    this.renamedFiles = renamedFiles;
    this.lookup = lookup;
    this.time = time;
    this.openFileScanner = openFileScanner;
  }

  /**
   * Finds the holders for a check or a job. Processes that cannot be inspected are mentioned in the
   * notes only if they may be using the database.
   */
  public Holders find(DatabaseFiles db) throws Refusal, IOException {
    return search(db, Purpose.JOB);
  }

  /**
   * Finds the holders for a user who asks who has the database open. Unlike {@link #find}, it
   * allows for idle rollback-journal connections, which hold no lock, in processes that cannot be
   * inspected.
   */
  public Holders list(DatabaseFiles db) throws Refusal, IOException {
    return search(db, Purpose.LIST);
  }

  private Holders search(DatabaseFiles db, Purpose purpose) throws Refusal, IOException {
    if (lookup.stat(db.main()).filter(main -> main.kind() != FileFacts.Kind.FILE).isPresent()) {
      throw GuardErrors.notAFile(db);
    }
    descriptorLeases.sweep();
    LockReader.Locks before = lockReader.read(db);
    ScanCache.PendingScan pending =
        purpose == Purpose.OPEN ? scanCache.beforeScan(db) : unused -> {};
    OpenFileScanner.Scan scan =
        purpose == Purpose.OPEN
            ? openFileScanner.scan(db.name(), linkedFileIds(db))
            : openFileScanner.scanAllHolders(db, linkedFileIds(db));
    List<Holder> first = classifyAndConfirm(db, scan.descriptors());
    if (scan.failure().isEmpty() && first.stream().noneMatch(Holder::retired)) {
      pending.wasClean(first.isEmpty() && !before.held());
    }
    List<Holder> holders = withoutTransient(db, first);
    LockReader.Locks after = before.held() ? lockReader.read(db) : before;
    boolean retiredSidecarSeen =
        holders.stream().anyMatch(holder -> holder.retired() && holder.role() != Holder.Role.MAIN);
    boolean unseen =
        after.held() && holders.stream().noneMatch(holder -> holder.role() == Holder.Role.MAIN);
    boolean ruledOut =
        scan.uninspected().isEmpty()
            || (!unseen
                && (after.walMode() || purpose != Purpose.LIST)
                && locksRuleOut(scan.uninspected(), after));
    return ImmutableHolders.builder()
        .database(db.main())
        .holders(holders)
        .uninspected(scan.uninspected())
        .unseenHolder(unseen)
        .unseenSplit(!retiredSidecarSeen && after.withoutSidecars() && staysWithoutSidecars(db))
        .notes(notes(scan, unseen, ruledOut, holders.stream().allMatch(Holder::own)))
        .build();
  }

  /** Whether it is known, without a scan, that no process holds a lost file of the database. */
  public boolean isKnownClean(DatabaseFiles db) throws IOException {
    return scanCache.isClean(db);
  }

  /** Returns this process's own holders from a single scan, without waiting. */
  public List<Holder> findOwn(DatabaseFiles db) throws IOException {
    return classify(db, openFileScanner.scanOwn(db.name(), linkedFileIds(db)).descriptors());
  }

  /** Returns the holders in all processes from a single scan, without waiting. */
  public List<Holder> scanOnce(DatabaseFiles db) throws IOException {
    descriptorLeases.sweep();
    return classifyAndConfirm(db, openFileScanner.scan(db.name(), linkedFileIds(db)).descriptors());
  }

  /**
   * Whether SQLite's locks show, at this instant, a WAL connection whose sidecars are not at their
   * paths. This needs no scan of the processes.
   */
  public boolean locksShowDeletedSidecar(DatabaseFiles db) throws IOException {
    return lockReader.read(db).withoutSidecars();
  }

  private Set<FileId> linkedFileIds(DatabaseFiles db) {
    return lockReader.linkPairs(db).stream()
        .flatMap(links -> Stream.concat(Stream.of(links.wal()), links.shm().stream()))
        .collect(Collectors.toSet());
  }

  /**
   * Classifies the descriptors, and confirms those that look retired. A scan takes long enough for
   * a connection to close and delete its WAL, and for the next connection to get the same
   * descriptor and inode number. A file therefore counts as retired only if it is still open
   * between two moments at which it is not at its path.
   */
  private List<Holder> classifyAndConfirm(DatabaseFiles db, List<Descriptor> scanned)
      throws IOException {
    List<Holder> before = classifyWithRenamed(db, scanned);
    if (before.stream().noneMatch(Holder::retired)) {
      return before;
    }
    return classifyWithRenamed(db, scanned.stream().filter(openFileScanner::isStillOpen).toList())
        .stream()
        .filter(holder -> !holder.retired() || before.contains(holder))
        .toList();
  }

  private List<Holder> classifyWithRenamed(DatabaseFiles db, List<Descriptor> descriptors)
      throws IOException {
    List<Holder> known = classify(db, descriptors);
    return Stream.concat(known.stream(), renamedFiles.findAmong(descriptors, known).stream())
        .toList();
  }

  private List<Holder> classify(DatabaseFiles db, List<Descriptor> descriptors) throws IOException {

    return new HolderClassifier(
            db, lookup.identity(db.folder()), Generation.at(db, lookup), lockReader.linkPairs(db))
        .holders(descriptors);
  }

  /** Scans again, for up to {@link #TIMEOUT}, and leaves out the retired holders that go away. */
  private List<Holder> withoutTransient(DatabaseFiles db, List<Holder> first) throws IOException {
    Set<Holder> stillRetired =
        first.stream().filter(Holder::retired).collect(Collectors.toCollection(HashSet::new));
    List<Holder> holders = first;
    long start = time.nanos();
    for (boolean again = !stillRetired.isEmpty(); again; ) {
      time.pause(PAUSE);
      holders = scanOnce(db);
      stillRetired.retainAll(holders);
      again = mayBeTransient(stillRetired, holders) && time.nanos() - start < TIMEOUT.toNanos();
    }
    return holders.stream()
        .filter(holder -> !holder.retired() || stillRetired.contains(holder))
        .toList();
  }

  /**
   * Whether the retired holders may go away by themselves. SQLite closes a WAL before it deletes
   * it, so a connection that has a deleted WAL open for writing is not merely closing.
   */
  private static boolean mayBeTransient(Set<Holder> stillRetired, List<Holder> all) {
    boolean certain =
        stillRetired.stream()
            .anyMatch(
                s ->
                    s.role() == Holder.Role.WAL
                        && s.writable()
                        && all.stream()
                            .anyMatch(h -> h.pid() == s.pid() && h.role() == Holder.Role.MAIN));
    return !certain
        && stillRetired.stream().anyMatch(suspect -> suspect.role() != Holder.Role.MAIN);
  }

  /**
   * Whether the locks keep showing a connection without sidecars until the timeout. One reading is
   * not enough, because a connection that is opening takes its lock before it creates its sidecars.
   */
  private boolean staysWithoutSidecars(DatabaseFiles db) throws IOException {
    for (long start = time.nanos(); time.nanos() - start < TIMEOUT.toNanos(); ) {
      time.pause(PAUSE);
      if (!lockReader.read(db).withoutSidecars()) {
        return false;
      }
    }
    return true;
  }

  /** Whether SQLite's locks show that none of these processes uses the database. */
  private boolean locksRuleOut(List<Long> processes, LockReader.Locks locks) {
    return locks.file().isPresent()
        && (!locks.held()
            || openFileScanner
                .lockers(locks.file().get())
                .filter(lockers -> Collections.disjoint(lockers, processes))
                .isPresent());
  }

  private List<String> notes(
      OpenFileScanner.Scan scan, boolean unseen, boolean ruledOut, boolean noneSeen) {
    List<String> notes = new ArrayList<>();
    scan.failure()
        .ifPresent(
            why ->
                notes.add(
                    "Could not look for processes that have the database open: " + why + "."));
    if (!ruledOut) {
      notes.add(
          "Could not inspect "
              + MessageText.count(scan.uninspected().size(), "process")
              + ", for lack of permission.");
    }
    if (unseen) {
      notes.add(
          "SQLite's locks show a holder that cannot be seen from here: another user's process, or one in another container.");
    } else if (noneSeen && openFileScanner.isConfined()) {
      notes.add(
          "This is a pid namespace, such as a container's. Processes outside it cannot be seen from here. If the application runs outside it, run walguard on the host, or in a container started with --pid host.");
    }
    return notes;
  }

  /** Refuses while any process holds a deleted WAL, or the WAL of a replaced main file. */
  public void refuseSplit(DatabaseFiles db) throws Refusal, IOException {
    // The locks are read every time, because they also show processes that no scan can see.
    if (!scanCache.isClean(db) || locksShowDeletedSidecar(db)) {
      searchForSplit(db);
    }
  }

  /**
   * Does the same as {@link #refuseSplit}, but may leave its descriptor on the main file open, for
   * the guard to use. If no guard follows, call {@link #closeUnusedDescriptors}.
   */
  public void refuseSplitAndKeepDescriptor(DatabaseFiles db) throws Refusal, IOException {
    if (!scanCache.isClean(db) || lockReader.readAndKeepDescriptor(db).withoutSidecars()) {
      searchForSplit(db);
    }
  }

  /** Closes the cached descriptors that can safely be closed. */
  public void closeUnusedDescriptors() {
    descriptorLeases.sweep();
  }

  private void searchForSplit(DatabaseFiles db) throws Refusal, IOException {
    Optional<Refusal> refusal = RefusalPolicy.reasonToRefuse(db, search(db, Purpose.OPEN));
    if (refusal.isPresent()) {
      throw refusal.get();
    }
  }

  /** The holders that can still write to a file that has lost its path. */
  public static List<Holder> retiredWriters(List<Holder> holders) {
    return holders.stream().filter(holder -> holder.retired() && holder.writable()).toList();
  }
}
