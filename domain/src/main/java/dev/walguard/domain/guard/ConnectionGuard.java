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

  private static final long READS_UNWATCHED_NANOS = Duration.ofMillis(10).toNanos();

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
    checked(this::checkAndRefuseIfRetired);
    recordedAsDamaged = writable && recordedAsDamaged();
  }

  /** Once SQLite has opened the file. */
  public void opened(ConnectionProbe session, boolean inExclusiveMode) throws Refusal {
    leavingWal = false;
    exclusive = inExclusiveMode;
    checked(
        () -> {
          checkAndRefuseIfRetired();
          // A connection that first met the WAL after its deletion would start a second one.
          // The order matters: another connection can adopt the WAL between the two questions.
          if (guard.lacksWal() && session.joinWal(false)) {
            guard.adoptWal();
          } else if (guard.holdsWal()) {
            session.touchWal();
          }
          checkAndRefuseIfRetired();
          if (guard.hasUncheckedHolders()) {
            followIntoWal(session);
            checkAndRefuseIfRetired();
          }
          if (suspectsDamage()) {
            recheck(session);
          }
          if (!guard.schemaRecorded()) {
            new EmptiedAtOpen(
                    EmptiedDatabase.of(ports, files()),
                    ports.lookup(),
                    new EventPublisher(ports),
                    files())
                .check(session, writable, guard.isLast(), listener);
            recordSchema(session);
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
  public void recordSchema(ConnectionProbe session) {
    if (writable && !guard.retired()) {
      session.schemaMap().ifPresent(guard::recordSchema);
    }
  }

  /** A read opens the WAL by itself if another connection has switched the database to it. */
  public void afterRead() {
    try {
      if (!guard.holdsWal() && guard.nanosSinceLastCheck() > READS_UNWATCHED_NANOS) {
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
      checked(this::refuseIfRetired);
    }
  }

  /** Before anything that can commit or checkpoint. */
  public void beforeWrite(ConnectionProbe session) throws Refusal {
    checked(
        () -> {
          checkFilesAndFollowWal(session);
          if (guard.corrupt() && schemaChangedSinceDamage(session)) {
            recheck(session);
          }
          if (guard.corrupt()) {
            throw GuardErrors.corrupt(files());
          }
        });
  }

  /** The same for a write that a {@code corrupt} halt must not stop. */
  public void beforeWriteDespiteDamage(ConnectionProbe session) throws Refusal {
    checked(() -> checkFilesAndFollowWal(session));
  }

  public boolean haltedAsCorrupt() {
    return guard.corrupt();
  }

  /** After the application has tried to mend the damage by itself. It runs SQLite's full check. */
  public void liftHaltIfSound(ConnectionProbe session) {
    if (guard.corrupt()) {
      recheck(session);
      guard.announce(listener);
    }
  }

  /** Applications set their journal mode on every connection, and must still get to read. */
  public void beforeJournalChange(ConnectionProbe session, boolean toWal) throws Refusal {
    if (guard.corrupt() && toWal == guard.holdsWal()) {
      beforeRead();
    } else {
      beforeWrite(session);
    }
  }

  /** Before a further write in a transaction, whose commit will be checked in its turn. */
  public void beforeUncommittedWrite(ConnectionProbe session) throws Refusal {
    if (guard.retired() || guard.corrupt() || !guard.wasCheckedJustNow()) {
      beforeWrite(session);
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
  public void afterCommit(ConnectionProbe session) throws Refusal {
    try {
      if (guard.lacksWal() && !guard.adoptOwnWal() && session.joinWal(true)) {
        guard.adoptWal();
      }
      guard.checkFilesAfterCommit();
      if (guard.retired() && guard.halt(heals).isPresent() && !guard.commitsAreKept()) {
        // An obstacle to healing would say that nothing was done.
        Optional<Refusal> loss = guard.saveRetiredFiles();
        if (loss.isPresent()) {
          throw loss.get().afterCommit();
        }
      }
    } catch (IOException e) {
      throw GuardErrors.couldNotCheckAfterCommit(files().main(), e);
    } finally {
      guard.announce(listener);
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
    checked(guard::adoptOwnWal);
  }

  boolean leavingWal() {
    return leavingWal;
  }

  /** The pin would stop SQLite's exclusive locking mode too. */
  public void exclusive(boolean inExclusiveMode) throws Refusal {
    exclusive = inExclusiveMode;
    checked(guard::applyPin);
  }

  boolean exclusive() {
    return exclusive;
  }

  /**
   * After SQLite failed. A lost or replaced file often shows as damage first. Unless the statement
   * used this file {@code alone}, the damage may be another's.
   */
  public void afterFailure(Cause cause, boolean alone, ConnectionProbe session) throws Refusal {
    if (!EnumSet.of(Cause.CORRUPT, Cause.IO, Cause.REPLACED, Cause.READ_ONLY).contains(cause)) {
      return;
    }
    boolean damaged =
        cause == Cause.CORRUPT
            && (alone ? !session.lacksFullTextTables() : isDamagedItself(session));
    checked(
        () -> {
          guard.checkFiles();
          refuseIfRetired();
          if (damaged) {
            haltAsCorrupt(session);
          }
        });
  }

  /** SQLite cleans up a WAL only through a connection that has it open. */
  public void beforeClose(ConnectionProbe session) {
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
        session.touchWal();
      }
      recordSchema(session);
    }
  }

  /** Closes the connection, unless it is the last and its retired WAL cannot be saved. */
  public <X extends Exception> void close(Closing<X> connection) throws Refusal, X {
    try {
      if (guard.close(this, connection)) {
        onLastClose.run();
      }
    } finally {
      guard.announce(listener);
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
  private boolean followIntoWal(ConnectionProbe session) throws Refusal, IOException {
    if (!guard.lacksWal() && !guard.hasUncheckedHolders()) {
      return false;
    }
    guard.adoptOwnWal();
    checkAndRefuseIfRetired();
    preconditions.recheckHolders(files(), guard.opens.passedLinks());
    guard.markHoldersChecked();
    if (guard.lacksWal() && session.joinWal(true)) {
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

  private void recheck(ConnectionProbe session) {
    if (isDamagedItself(session)) {
      haltAsCorrupt(session);
    } else {
      guard.markSound();
    }
  }

  private void haltAsCorrupt(ConnectionProbe session) {
    cookieWhenDamaged = session.schemaMap().map(SchemaMap::cookie);
    guard.markCorrupt();
  }

  /** A restore through SQLite's backup API, or by another process, changes the schema cookie. */
  private boolean schemaChangedSinceDamage(ConnectionProbe session) {
    return cookieWhenDamaged.isPresent()
        && session.schemaMap().filter(map -> map.cookie() != cookieWhenDamaged.get()).isPresent();
  }

  /** One database's malformed schema fails every statement of a connection, this check included. */
  private boolean isDamagedItself(ConnectionProbe session) {
    if (!session.findsStructuralDamage()) {
      return false;
    }
    if (session.hasOneFile() || session.schemaMap().isPresent()) {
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

  private void checkFilesAndFollowWal(ConnectionProbe session) throws Refusal, IOException {
    checkAndRefuseIfRetired();
    if (followIntoWal(session)) {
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

  private void checked(Check check) throws Refusal {
    try {
      check.run();
    } catch (IOException e) {
      throw GuardErrors.couldNotCheck(files().main(), e);
    } finally {
      guard.announce(listener);
    }
  }
}
