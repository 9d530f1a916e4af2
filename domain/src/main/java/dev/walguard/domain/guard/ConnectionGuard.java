package dev.walguard.domain.guard;

import dev.walguard.domain.Ports;
import dev.walguard.domain.catalog.EmptiedAtOpen;
import dev.walguard.domain.catalog.EmptiedDatabase;
import dev.walguard.domain.event.EventPublisher;
import dev.walguard.domain.refusal.GuardErrors;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.model.Cause;
import dev.walguard.model.Event;
import dev.walguard.model.Progress;
import dev.walguard.ports.engine.ConnectionProbe;
import dev.walguard.ports.engine.IntegrityChecker;
import dev.walguard.ports.engine.SchemaMap;
import dev.walguard.ports.fs.DatabaseFiles;
import java.io.IOException;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Optional;
import java.util.function.Consumer;

/** One connection's place at a database's guard. The connection asks here before it acts. */
public final class ConnectionGuard {

  private static final long READ_CHECK_INTERVAL_NANOS = Duration.ofMillis(10).toNanos();

  /** Closes the SQLite connection. */
  public interface Closing<X extends Exception> {
    void close() throws X;
  }

  private interface Check {
    void run() throws Refusal, IOException;
  }

  private final Ports ports;
  private final OpenPreconditions preconditions;
  private final DatabaseGuard guard;
  private final WriteLockTracker lock;
  private final boolean writable;
  private final boolean heals;
  private final boolean savesDeleted;
  private final Consumer<Event> listener;
  private final Runnable onLastClose;
  private volatile boolean leavingWal;
  private volatile boolean exclusive;
  private boolean recordedAsDamaged;
  private volatile Optional<Integer> cookieWhenDamaged = Optional.empty();

  ConnectionGuard(
      Ports ports,
      OpenPreconditions preconditions,
      DatabaseGuard guard,
      OpenMode openMode,
      Consumer<Event> listener,
      Runnable onLastClose) {
    this.ports = ports;
    this.preconditions = preconditions;
    this.guard = guard;
    this.lock = new WriteLockTracker(ports.time(), guard, openMode.writable());
    this.writable = openMode.writable();
    this.heals = openMode.heals();
    this.savesDeleted = openMode.savesDeleted();
    this.leavingWal = openMode.needsSoleUse();
    this.listener = listener;
    this.onLastClose = onLastClose;
  }

  public DatabaseFiles files() {
    return guard.files();
  }

  /** Before SQLite opens the file: the identity seen now is the one that must stay. */
  void beforeOpen() throws Refusal {
    runCheck(this::checkAndRefuseIfRetired);
    recordedAsDamaged = writable && recordedAsDamaged();
  }

  /** Once SQLite has opened the file. */
  public void opened(ConnectionProbe probe, boolean inExclusiveMode) throws Refusal {
    leavingWal = false;
    exclusive = inExclusiveMode;
    runCheck(
        () -> {
          checkAndRefuseIfRetired();
          // A connection that first met the WAL after its deletion would start a second one.
          // The order matters: another connection can adopt the WAL between the two questions.
          if (guard.lacksWal() && probe.joinWal(false)) {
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
          if (!guard.schemaRecorded()) {
            new EmptiedAtOpen(
                    EmptiedDatabase.of(ports, files()),
                    ports.lookup(),
                    new EventPublisher(ports),
                    files())
                .check(probe, writable, guard.isLast(), listener);
            recordSchema(probe);
          }
        });
  }

  /**
   * While it opens: whether the database has been found damaged, and may not be written until it is
   * checked.
   */
  public boolean suspectsDamage() {
    return writable && (guard.corrupt() || recordedAsDamaged);
  }

  /** Outside a transaction, after something that may have changed the schema. */
  public void recordSchema(ConnectionProbe probe) {
    if (writable && !guard.retired()) {
      probe.schemaMap().ifPresent(guard::recordSchema);
    }
  }

  /** A read opens the WAL by itself if another connection has switched the database to it. */
  public void afterRead() {
    try {
      if (!guard.holdsWal() && guard.nanosSinceLastCheck() > READ_CHECK_INTERVAL_NANOS) {
        guard.adoptOwnWal();
        guard.checkFiles();
      }
    } catch (IOException e) {
      // The next write looks again, and can throw.
    }
  }

  public WriteLockTracker lock() {
    return lock;
  }

  public void beforeRead() throws Refusal {
    if (guard.retired()) {
      runCheck(this::refuseIfRetired);
    }
  }

  /** Before anything that can commit or checkpoint. */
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

  /** The same for a write that a {@code corrupt} halt must not stop. */
  public void beforeWriteDespiteDamage(ConnectionProbe probe) throws Refusal {
    runCheck(() -> checkFilesAndJoinWal(probe));
  }

  public boolean haltedAsCorrupt() {
    return guard.corrupt();
  }

  /** After the application has tried to mend the damage by itself. It runs SQLite's full check. */
  public void liftHaltIfSound(ConnectionProbe probe) {
    if (guard.corrupt()) {
      recheckIntegrity(probe);
      guard.publishEvents(listener);
    }
  }

  /** Applications set their journal mode on every connection, and must still get to read. */
  public void beforeJournalChange(ConnectionProbe probe, boolean toWal) throws Refusal {
    if (guard.corrupt() && toWal == guard.holdsWal()) {
      beforeRead();
    } else {
      beforeWrite(probe);
    }
  }

  /** Before a further write in a transaction, whose commit will be checked in its turn. */
  public void beforeUncommittedWrite(ConnectionProbe probe) throws Refusal {
    if (guard.retired() || guard.corrupt() || !guard.wasCheckedJustNow()) {
      beforeWrite(probe);
    }
  }

  /**
   * From inside SQLite, as a commit begins. It cannot be refused any more, but after a long
   * statement the checkpoint that may follow it can still be stopped.
   */
  public void committing() {
    try {
      if (!guard.wasCheckedJustNow()) {
        guard.checkFiles();
      }
    } catch (IOException e) {
      // afterCommit looks again, and can throw.
    }
  }

  /** Throws unless what was just committed will outlive this process. */
  public void afterCommit(ConnectionProbe probe) throws Refusal {
    try {
      if (guard.lacksWal() && !guard.adoptOwnWal() && probe.joinWal(true)) {
        guard.adoptWal();
      }
      guard.checkFilesAfterCommit();
      if (guard.retired() && guard.halt(heals).isPresent() && !guard.commitsAreSafe()) {
        // An obstacle to healing would say that nothing was done.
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
    guard.syncWal();
  }

  /** How many frames the WAL holds. */
  public long walFrames() {
    try {
      return guard.walFrames();
    } catch (IOException e) {
      return 0;
    }
  }

  /** The pin would stop SQLite from leaving WAL mode, so it steps aside while this is set. */
  public void leavingWal(boolean leaving) throws Refusal {
    leavingWal = leaving;
    runCheck(guard::adoptOwnWal);
  }

  boolean leavingWal() {
    return leavingWal;
  }

  /** The pin would stop SQLite's exclusive locking mode too. */
  public void exclusive(boolean inExclusiveMode) throws Refusal {
    exclusive = inExclusiveMode;
    runCheck(guard::updatePin);
  }

  boolean exclusive() {
    return exclusive;
  }

  /**
   * After SQLite failed. A lost or replaced file often shows as damage first. Unless the statement
   * used this file {@code onlyFileUsed}, the damage may be another's.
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

  /** SQLite cleans up a WAL only through a connection that has it open. */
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
      if (guard.holdsWal()) {
        probe.touchWal();
      }
      recordSchema(probe);
    }
  }

  /** Closes the connection, unless it is the last and its retired WAL cannot be saved. */
  public <X extends Exception> void close(Closing<X> connection) throws Refusal, X {
    try {
      if (guard.close(this, connection)) {
        onLastClose.run();
      }
    } finally {
      guard.publishEvents(listener);
    }
  }

  boolean writable() {
    return writable;
  }

  boolean savesDeleted() {
    return savesDeleted;
  }

  Consumer<Event> listener() {
    return listener;
  }

  /** Another connection may have switched the database to WAL. */
  private boolean joinWalIfNeeded(ConnectionProbe probe) throws Refusal, IOException {
    if (!guard.lacksWal() && !guard.hasUncheckedHolders()) {
      return false;
    }
    guard.adoptOwnWal();
    checkAndRefuseIfRetired();
    preconditions.recheckHolders(files(), guard.opens.previouslyRetiredLinks());
    guard.markHoldersChecked();
    if (guard.lacksWal() && probe.joinWal(true)) {
      guard.adoptWal();
    }
    return true;
  }

  private boolean recordedAsDamaged() {
    try {
      return ports.damage().exists(files());
    } catch (IOException e) {
      return false;
    }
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

  /** One database's malformed schema fails every statement of a connection, this check included. */
  private boolean isThisFileDamaged(ConnectionProbe probe) {
    if (!probe.findsStructuralDamage()) {
      return false;
    }
    if (probe.hasOneFile() || probe.schemaMap().isPresent()) {
      return true;
    }
    try {
      return ports
          .tools()
          .integrityChecker()
          .inspect(files().main(), IntegrityChecker.Reading.SHARED, Progress.NONE)
          .structuralDamage();
    } catch (IOException e) {
      return true;
    }
  }

  private void checkFilesAndJoinWal(ConnectionProbe probe) throws Refusal, IOException {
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
    Optional<Refusal> refusal = guard.retired() ? guard.halt(heals) : Optional.empty();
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
