package dev.walguard.domain.guard;

import dev.walguard.domain.BestEffort;
import dev.walguard.domain.catalog.EmptiedDatabaseWarning;
import dev.walguard.domain.check.StructuralDamage;
import dev.walguard.domain.generation.DescriptorLeases;
import dev.walguard.domain.refusal.GuardErrors;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.model.Cause;
import dev.walguard.model.Event;
import dev.walguard.model.Progress;
import dev.walguard.ports.engine.ConnectionProbe;
import dev.walguard.ports.engine.IntegrityChecker;
import dev.walguard.ports.engine.SchemaMap;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.fs.OpenFiles;
import dev.walguard.ports.runtime.Time;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Checks a database's files before and after one connection's statements, and refuses those that
 * would be unsafe. The JDBC driver calls it at each step. The state that the connections to one
 * database share is in {@link DatabaseGuard}.
 */
public final class ConnectionGuard {
  private static final long READ_CHECK_INTERVAL_NANOS = Duration.ofMillis(10).toNanos();

  /** A call into SQLite, such as one that closes the connection. */
  public interface SqliteCall<X extends Exception> {
    void close() throws X;
  }

  private interface Check {
    void run() throws Refusal, IOException;
  }

  /** Supplies the collaborators, so that a caller passes only its own arguments. */
  public interface Factory {
    ConnectionGuard create(
        DatabaseGuard guard, OpenMode openMode, Consumer<Event> listener, Runnable onLastClose);
  }

  private final GuardRecords guardRecords;
  private final EmptiedDatabaseWarning emptiedDatabaseWarning;
  private final DescriptorLeases descriptorLeases;
  private final OpenPreconditions openPreconditions;
  private final OpenFiles openFiles;
  private final Time time;
  private final IntegrityChecker integrityChecker;
  private final DatabaseGuard guard;
  private final WriteLockTracker lock;
  private final boolean writable;
  private final OpenMode openMode;
  private final Consumer<Event> listener;
  private final Runnable onLastClose;
  private volatile boolean leavingWal;
  private volatile boolean exclusive;
  private boolean recordedAsDamaged;
  private volatile long lastWalSearch;
  private volatile Optional<Integer> cookieWhenDamaged = Optional.empty();

  public ConnectionGuard(
      GuardRecords guardRecords,
      EmptiedDatabaseWarning emptiedDatabaseWarning,
      DescriptorLeases descriptorLeases,
      OpenPreconditions openPreconditions,
      OpenFiles openFiles,
      Time time,
      IntegrityChecker integrityChecker,
      DatabaseGuard guard,
      OpenMode openMode,
      Consumer<Event> listener,
      Runnable onLastClose) {
    this.guardRecords = guardRecords;
    this.emptiedDatabaseWarning = emptiedDatabaseWarning;
    this.descriptorLeases = descriptorLeases;
    this.openPreconditions = openPreconditions;
    this.openFiles = openFiles;
    this.time = time;
    this.integrityChecker = integrityChecker;
    this.guard = guard;
    this.lock = new WriteLockTracker(time, guard, openMode.writable());
    this.lastWalSearch = time.nanos();
    this.writable = openMode.writable();
    this.openMode = openMode;
    this.leavingWal = openMode.needsExclusiveAccess();
    this.listener = listener;
    this.onLastClose = onLastClose;
  }

  public DatabaseFiles files() {
    return guard.files();
  }

  /**
   * Called before SQLite opens the file. The file identity that is seen now must still be at the
   * path afterwards.
   */
  void beforeOpen() throws Refusal {
    runCheck(this::checkAndRefuseIfRetired);
    recordedAsDamaged = writable && guardRecords.isRecordedAsDamaged(files());
  }

  /**
   * Called after SQLite has opened the file. It takes hold of the WAL, rechecks a database that was
   * found damaged, and records the schema.
   */
  public void opened(ConnectionProbe probe, boolean inExclusiveMode) throws Refusal {
    leavingWal = false;
    exclusive = inExclusiveMode;
    runCheck(
        () -> {
          checkAndRefuseIfRetired();
          // Make SQLite open the WAL now: if it first did so after a deletion, it would start a
          // second WAL. The order of the two tests matters, because another connection can adopt
          // the WAL between them.
          if (guard.lacksWal() && probe.joinWal(/* patient= */ false)) {
            guard.adoptWal();
          } else if (guard.holdsWal()) {
            probe.touchWal();
          }
          checkAndRefuseIfRetired();
          if (guard.hasUncheckedHolders()) {
            joinWalIfNeeded(probe);
            checkAndRefuseIfRetired();
          }
          if (suspectsDamage()) {
            recheckIntegrity(probe);
          }
          if (guard.schema.recorded().isEmpty()
              && !guard.schema.inherit(
                  guard.reopening.storedSchema(guard.mainId()), probe, holdsWal())) {
            emptiedDatabaseWarning.check(files(), probe, writable, guard.isLast(), listener);
            recordSchema(probe);
          }
        });
  }

  /**
   * Whether this connection is writable and the database was found damaged, so that it must be
   * checked before any write. It is meant to be called during the open.
   */
  public boolean suspectsDamage() {
    return writable && (guard.corrupt() || recordedAsDamaged);
  }

  /**
   * Records the schema for a later repair. Called outside a transaction, after a statement that may
   * have changed the schema. Returns false if it has to be called again after a later statement.
   */
  public boolean recordSchema(ConnectionProbe probe) {
    return !writable || guard.retired() || guard.schema.recordIfDue(probe);
  }

  /**
   * Called after a read. If another connection has switched the database to WAL mode, the read has
   * made SQLite open the WAL, and the guard must take hold of it too.
   */
  public void afterRead() {
    try {
      if (!guard.holdsWal() && time.nanos() - lastWalSearch > READ_CHECK_INTERVAL_NANOS) {
        lastWalSearch = time.nanos();
        guard.adoptOwnWal();
        guard.checkFiles();
      }
    } catch (IOException e) {
      // The next write checks the files again, and can report the failure.
    }
  }

  public WriteLockTracker lock() {
    return lock;
  }

  /**
   * Called before a statement that cannot commit. Outside WAL mode it checks the files too, because
   * SQLite would roll the hot journal of a replacement back into the file that it has open.
   */
  public void beforeRead() throws Refusal {
    if (!guard.holdsWal() && !guard.wasCheckedJustNow()) {
      // A check that fails does not fail the read. The next write checks again, and reports that.
      BestEffort.run(guard::checkFiles);
    }
    if (guard.retired()) {
      runCheck(this::refuseIfRetired);
    }
  }

  /** Called before any statement that can commit or checkpoint. */
  public void beforeWrite(ConnectionProbe probe) throws Refusal {
    runCheck(
        () -> {
          checkFilesAndJoinWal(probe);
          if (guard.corrupt() && schemaChangedSinceDamage(probe)) {
            recheckIntegrity(probe);
          }
          if (guard.corrupt()) {
            throw GuardErrors.corrupt(files());
          }
        });
  }

  /**
   * Like {@link #beforeWrite}, for a write that is allowed while the database is halted as corrupt.
   */
  public void beforeWriteDespiteDamage(ConnectionProbe probe) throws Refusal {
    runCheck(() -> checkFilesAndJoinWal(probe));
  }

  public boolean haltedAsCorrupt() {
    return guard.corrupt();
  }

  /**
   * Called after the application has tried to repair the damage itself. It runs SQLite's integrity
   * check, and accepts writes again if that passes.
   */
  public void liftHaltIfSound(ConnectionProbe probe) {
    if (guard.corrupt()) {
      recheckIntegrity(probe);
      guard.publishEvents(listener);
    }
  }

  /**
   * Called before the journal mode is set. On a corrupt database, setting the mode that it already
   * has counts as a read, because applications set it on every connection and must still be able to
   * read.
   */
  public void beforeJournalChange(ConnectionProbe probe, boolean toWal) throws Refusal {
    if (guard.corrupt() && toWal == guard.holdsWal()) {
      beforeRead();
    } else {
      beforeWrite(probe);
    }
  }

  /**
   * Called before a further write inside a transaction. A recent file check is enough here, because
   * the commit is checked again.
   */
  public void beforeUncommittedWrite(ConnectionProbe probe) throws Refusal {
    if (guard.retired() || guard.corrupt() || !guard.wasCheckedJustNow()) {
      beforeWrite(probe);
    }
  }

  /**
   * Called from SQLite's commit hook. The commit can no longer be refused, but if the files were
   * lost during a long statement, the checkpoint that may follow the commit can still be blocked.
   */
  public void committing() {
    try {
      if (!guard.wasCheckedJustNow()) {
        guard.checkFiles();
      }
    } catch (IOException e) {
      // afterCommit checks the files again, and can report the failure.
    }
  }

  /** Throws unless what was just committed will outlive this process. */
  public void afterCommit(ConnectionProbe probe) throws Refusal {
    try {
      if (guard.lacksWal() && !guard.adoptOwnWal() && probe.joinWal(/* patient= */ true)) {
        guard.adoptWal();
      }
      guard.checkFilesAfterCommit();
      if (guard.retired() && guard.halt(openMode.heals()).isPresent() && !guard.commitsAreSafe()) {
        // Report the loss itself. The refusal from halt may be about healing, and would wrongly say
        // that nothing was done.
        Optional<Refusal> loss = guard.saveRetiredFiles();
        if (loss.isPresent()) {
          throw loss.get().afterCommit();
        }
      }
    } catch (IOException e) {
      throw GuardErrors.couldNotCheckAfterCommit(files().main(), e);
    } finally {
      guard.publishEvents(listener);
    }
  }

  public boolean holdsWal() {
    return guard.holdsWal();
  }

  /** Makes every commit so far durable. Any thread may call it, even after the close. */
  public void syncWal() throws IOException {
    if (!guard.syncWal()) {
      // A WAL that the guard has released is either at its path, or its commits are durable
      // elsewhere.
      try (OpenFile wal = openFiles.open(files().wal(), /* writable= */ true)) {
        wal.sync();
      } catch (NoSuchFileException e) {
        // The last close has checkpointed it.
      }
    }
  }

  /** How many frames the WAL holds. */
  public long walFrames() {
    try {
      return guard.walFrames();
    } catch (IOException e) {
      return 0;
    }
  }

  /**
   * Sets whether this connection is leaving WAL mode. The pin (the guard's read lock on the main
   * file) would prevent that, so it is released meanwhile.
   */
  public void leavingWal(boolean leaving) throws Refusal {
    leavingWal = leaving;
    runCheck(guard::adoptOwnWal);
  }

  boolean leavingWal() {
    return leavingWal;
  }

  /**
   * Sets whether this connection is in exclusive locking mode. The pin would prevent that mode, so
   * it is released meanwhile.
   */
  public void exclusive(boolean inExclusiveMode) throws Refusal {
    exclusive = inExclusiveMode;
    runCheck(guard::updatePin);
  }

  boolean exclusive() {
    return exclusive;
  }

  /**
   * Called after SQLite has reported an error. It checks the files first, because a lost or
   * replaced file often shows up as corruption.
   *
   * @param onlyFileUsed whether the statement used no other database file; otherwise the damage may
   *     be in another file, and this one is checked before it is halted
   */
  public void afterFailure(Cause cause, boolean onlyFileUsed, ConnectionProbe probe)
      throws Refusal {
    if (!EnumSet.of(Cause.CORRUPT, Cause.IO, Cause.REPLACED, Cause.READ_ONLY).contains(cause)) {
      return;
    }
    boolean damaged =
        cause == Cause.CORRUPT
            && (onlyFileUsed ? !probe.lacksFullTextTables() : isThisFileDamaged(probe));
    runCheck(
        () -> {
          guard.checkFiles();
          refuseIfRetired();
          if (damaged) {
            haltAsCorrupt(probe);
          }
        });
  }

  /**
   * Called before the connection closes. The last connection is made to open the WAL, because
   * SQLite checkpoints and deletes a WAL only through a connection that has it open.
   */
  public void beforeClose(ConnectionProbe probe) {
    try {
      guard.adoptOwnWal();
      if (!guard.isLast()) {
        return;
      }
      guard.checkFilesIfNeeded();
    } catch (IOException e) {
      return;
    }
    if (!guard.retired() && !guard.corrupt()) {
      if (writable) {
        // This reads the database, and so opens the WAL too.
        guard.schema.recordAtClose(probe, holdsWal());
      } else if (guard.holdsWal()) {
        probe.touchWal();
      }
    }
  }

  /** Closes the connection, unless it is the last and its retired WAL cannot be saved. */
  public <X extends Exception> void close(SqliteCall<X> connection) throws Refusal, X {
    try {
      if (guard.close(this, connection)) {
        descriptorLeases.sweep();
        onLastClose.run();
      }
    } finally {
      guard.publishEvents(listener);
    }
  }

  public OpenMode openMode() {
    return openMode;
  }

  Consumer<Event> listener() {
    return listener;
  }

  /**
   * Takes hold of the WAL, after checking its holders, if another connection has switched the
   * database to WAL mode. Returns whether there was anything to do.
   */
  private boolean joinWalIfNeeded(ConnectionProbe probe) throws Refusal, IOException {
    if (!guard.lacksWal() && !guard.hasUncheckedHolders()) {
      return false;
    }
    guard.adoptOwnWal();
    checkAndRefuseIfRetired();
    openPreconditions.recheckHolders(files(), guard.opens.previouslyRetiredLinks());
    guard.markHoldersChecked();
    if (guard.lacksWal() && probe.joinWal(/* patient= */ true)) {
      guard.adoptWal();
    }
    return true;
  }

  private void recheckIntegrity(ConnectionProbe probe) {
    if (isThisFileDamaged(probe)) {
      haltAsCorrupt(probe);
    } else {
      guard.markSound();
    }
  }

  private void haltAsCorrupt(ConnectionProbe probe) {
    cookieWhenDamaged = probe.schemaMap().map(SchemaMap::cookie);
    guard.markCorrupt();
  }

  /** A restore through SQLite's backup API, or by another process, changes the schema cookie. */
  private boolean schemaChangedSinceDamage(ConnectionProbe probe) {
    return cookieWhenDamaged.isPresent()
        && probe.schemaMap().filter(map -> map.cookie() != cookieWhenDamaged.get()).isPresent();
  }

  /**
   * Whether the damage is in this file and not in another attached one. A malformed schema in one
   * database fails every statement of a connection, including the integrity check, so in that case
   * the file is checked through a separate connection.
   */
  private boolean isThisFileDamaged(ConnectionProbe probe) {
    if (!StructuralDamage.isIn(probe.inspect())) {
      return false;
    }
    if (probe.hasOneFile() || probe.schemaMap().isPresent()) {
      return true;
    }
    try {
      return StructuralDamage.isIn(
          integrityChecker.inspect(files().main(), IntegrityChecker.Reading.SHARED, Progress.NONE));
    } catch (IOException e) {
      return true;
    }
  }

  private void checkFilesAndJoinWal(ConnectionProbe probe) throws Refusal, IOException {
    guard.requireLinks();
    checkAndRefuseIfRetired();
    if (joinWalIfNeeded(probe)) {
      checkAndRefuseIfRetired();
    }
  }

  private void checkAndRefuseIfRetired() throws Refusal, IOException {
    guard.checkFilesIfNeeded();
    refuseIfRetired();
  }

  private void refuseIfRetired() throws Refusal {
    Optional<Refusal> refusal = guard.retired() ? guard.halt(openMode.heals()) : Optional.empty();
    if (refusal.isPresent()) {
      throw refusal.get();
    }
  }

  private void runCheck(Check check) throws Refusal {
    try {
      check.run();
    } catch (IOException e) {
      throw GuardErrors.couldNotCheck(files().main(), e);
    } finally {
      guard.publishEvents(listener);
    }
  }
}
