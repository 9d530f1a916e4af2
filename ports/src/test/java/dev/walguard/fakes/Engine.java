package dev.walguard.fakes;

import dev.walguard.ports.engine.ConnectionProbe;
import dev.walguard.ports.engine.EngineFailure;
import dev.walguard.ports.engine.IntegrityChecker;
import dev.walguard.ports.engine.SchemaMap;
import dev.walguard.ports.format.FileHeader;
import dev.walguard.ports.format.JournalReader;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.LockRange;
import dev.walguard.ports.fs.OpenFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A connection of a SQLite in miniature, at {@code synchronous=FULL}. It takes SQLite's locks and
 * keeps its WAL protocol, and so has its flaw: it goes by paths, and never asks whether they still
 * name its files.
 */
public final class Engine implements ConnectionProbe, AutoCloseable {
  /** The miniature cannot lose a shadow table, so a test says so. */
  public boolean lacksFullTextTables;

  /** Nor can it attach a database. */
  public boolean hasOtherFiles;

  private final FakeFormats formats = new FakeFormats();
  private final Program program;
  private final Disk disk;
  private final DatabaseFiles db;
  private final Handle main;
  private Handle wal;
  private Handle shm;

  Engine(Program program, DatabaseFiles db, boolean writable) throws IOException {
    this.program = program;
    this.disk = program.machine.disk;
    this.db = db;
    this.main = open(db.main(), writable);
  }

  /** One transaction of {@link Tables#run}. */
  public void run(String script) throws IOException {
    byte[] before = content();
    Tables tables = Tables.read(before);
    tables.run(script);
    if (wal == null) {
      commitInPlace(tables);
    } else {
      append(before, tables.sheets().bytes(), tables.header.pageSize());
    }
  }

  public List<String> rows(String table) throws IOException {
    return Tables.read(content()).rows(table);
  }

  /** Takes the write lock, as BEGIN IMMEDIATE does. The next {@link #run} ends the transaction. */
  public void begin() throws IOException {
    content();
    lock(
        wal == null ? main : shm,
        wal == null ? LockRange.RESERVED : LockRange.WRITER,
        OpenFile.Lock.WRITE);
  }

  /** Says whether it got the locks. */
  public boolean checkpoint() throws IOException {
    return checkpoint(Integer.MAX_VALUE);
  }

  /** One that stops after so many pages, as if it had been killed. */
  public boolean checkpoint(int pages) throws IOException {
    content();
    try {
      if (wal == null
          || !shm.node.tryLock(shm, LockRange.CHECKPOINT, OpenFile.Lock.WRITE)
          || !shm.node.tryLock(shm, LockRange.MAIN_FILE_READER, OpenFile.Lock.WRITE)) {
        return false;
      }
      backfill(pages);
      return true;
    } finally {
      if (shm != null) {
        shm.unlock(LockRange.CHECKPOINT);
        shm.unlock(LockRange.MAIN_FILE_READER);
      }
    }
  }

  /** Takes one of SQLite's locks in the {@code -shm}, to stand for a step that is under way. */
  public void hold(LockRange range) throws IOException {
    lock(shm, range, OpenFile.Lock.WRITE);
  }

  public void release(LockRange range) {
    shm.unlock(range);
  }

  /** The first step of joining a WAL. */
  public void lockShared() throws IOException {
    lock(main, LockRange.PENDING, OpenFile.Lock.READ);
    main.unlock(LockRange.PENDING);
    lock(main, LockRange.SHARED, OpenFile.Lock.READ);
  }

  /** Goes back to a rollback journal, which takes the database to itself. */
  public void leaveWal() throws IOException {
    content();
    if (!retireWal()) {
      throw busy();
    }
    Tables tables = Tables.read(main.node.bytes);
    tables.run("PRAGMA journal_mode = DELETE");
    commitInPlace(tables);
  }

  @Override
  public boolean joinWal(boolean patient) {
    try {
      content();
    } catch (IOException e) {
      return false;
    }
    return wal != null;
  }

  @Override
  public IntegrityChecker.Inspection inspect() {
    try {
      return FakeIntegrityChecker.check(Tables.read(content()));
    } catch (IOException e) {
      return new IntegrityChecker.Inspection(
          List.of(
              new IntegrityChecker.Complaint(
                  IntegrityChecker.Topic.PAGES, "", String.valueOf(e.getMessage()))),
          List.of(),
          false);
    }
  }

  @Override
  public boolean lacksFullTextTables() {
    return lacksFullTextTables;
  }

  @Override
  public boolean hasOneFile() {
    return !hasOtherFiles;
  }

  @Override
  public boolean hasNoTables() {
    try {
      return Tables.read(content()).schema.isEmpty();
    } catch (IOException e) {
      return false;
    }
  }

  @Override
  public Optional<SchemaMap> schemaMap() {
    try {
      Tables tables = Tables.read(content());
      FileHeader header = tables.header;
      return Optional.of(
              new SchemaMap(
                  header.schemaCookie(),
                  header.encoding(),
                  header.userVersion(),
                  header.applicationId(),
                  wal != null,
                  List.copyOf(tables.schema)))
          .filter(map -> map.cookie() > 0);
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  /** The last one to close checkpoints, and unlinks whatever has the sidecars' names. */
  @Override
  public void close() throws IOException {
    program.requireAlive();
    try {
      if (wal != null && main.writable) {
        retireWal();
      }
    } finally {
      Stream.of(shm, wal, main).filter(Objects::nonNull).forEach(Handle::close);
      wal = null;
    }
  }

  private void commitInPlace(Tables tables) throws IOException {
    tables.header =
        tables.header.toBuilder().changeCounter(tables.header.changeCounter() + 1).build();
    overwrite(tables.sheets().bytes());
  }

  private boolean retireWal() throws IOException {
    if (!main.node.tryLock(main, LockRange.DATABASE, OpenFile.Lock.WRITE)) {
      return false;
    }
    backfill(Integer.MAX_VALUE);
    shm.close();
    disk.delete(db.shm());
    wal.close();
    disk.delete(db.wal());
    wal = null;
    shm = null;
    main.unlock(LockRange.DATABASE);
    return true;
  }

  private byte[] content() throws IOException {
    program.requireAlive();
    if (wal == null) {
      lockShared();
      Optional<JournalReader.Overlay> hot =
          disk.exists(db.journal())
              ? formats.ofJournal(new ArrayBytes(disk.read(db.journal())))
              : Optional.empty();
      if (hot.isPresent() && main.lockedByAnother(LockRange.RESERVED).isEmpty()) {
        overwrite(FakeFormats.under(hot, main.node.bytes));
        disk.delete(db.journal());
        return content();
      }
      if (main.size() == 0) {
        disk.delete(db.wal());
      }
      if (Sheets.header(main).readVersion() != 2
          && disk.find(db.wal()).filter(file -> file.bytes.length > 0).isEmpty()) {
        main.unlock(LockRange.SHARED);
        return main.node.bytes;
      }
      join();
    }
    return FakeFormats.under(formats.ofWal(indexed()), main.node.bytes);
  }

  private void join() throws IOException {
    wal = open(db.wal(), true);
    shm = open(db.shm(), true);
    if (shm.lockedByAnother(LockRange.IN_USE).isEmpty() || formats.walIndex(shm).isEmpty()) {
      WalReader.Log log = formats.read(wal);
      index(new WalReader.WalIndex(log.salts(), log.committed().size(), 0, log.committed().size()));
    }
    lock(shm, LockRange.IN_USE, OpenFile.Lock.READ);
  }

  /** The part of the WAL that the index knows, which must be there. */
  private Bytes indexed() throws IOException {
    WalReader.Log log = formats.read(wal);
    long frames = index().frames();
    if (frames > log.committed().size() || (frames > 0 && log.salts() != index().salts())) {
      throw new EngineFailure(522, "disk I/O error", new IOException());
    }
    return new ArrayBytes(
        wal.read(
            0,
            FakeFormats.WAL_HEADER + (int) frames * (FakeFormats.FRAME_HEADER + log.pageSize())));
  }

  private void append(byte[] before, byte[] after, int pageSize) throws IOException {
    lock(shm, LockRange.WRITER, OpenFile.Lock.WRITE);
    try {
      WalReader.WalIndex index = index();
      if (index.frames() == index.backfilled()) {
        long salts =
            index.salts() == 0
                ? program.machine.tick() * 0x9e3779b97f4a7c15L
                : index.salts() + (1L << Integer.SIZE) + 7;
        index = new WalReader.WalIndex(salts, 0, 0, 0);
        wal.write(0, FakeFormats.walHeader(salts, pageSize), FakeFormats.WAL_HEADER);
      }
      List<Integer> changed =
          IntStream.range(0, after.length / pageSize)
              .map(page -> page * pageSize)
              .filter(
                  at ->
                      at >= before.length
                          || !Arrays.equals(before, at, at + pageSize, after, at, at + pageSize))
              .boxed()
              .toList();
      long frames = index.frames();
      long sum =
          frames == 0
              ? index.salts()
              : formats.read(wal).committed().get((int) frames - 1).checksum();
      for (int at : changed) {
        boolean last = at == changed.get(changed.size() - 1);
        byte[] frame =
            FakeFormats.frame(
                index.salts(),
                sum,
                at / pageSize + 1,
                last ? after.length / pageSize : 0,
                Arrays.copyOfRange(after, at, at + pageSize));
        sum = ByteBuffer.wrap(frame).getLong(16);
        wal.write(FakeFormats.WAL_HEADER + frames++ * frame.length, frame, frame.length);
      }
      wal.sync();
      index(new WalReader.WalIndex(index.salts(), frames, index.backfilled(), index.attempted()));
    } finally {
      shm.unlock(LockRange.WRITER);
    }
  }

  private void backfill(int most) throws IOException {
    WalReader.WalIndex index = index();
    if (index.backfilled() == index.frames()) {
      return;
    }
    JournalReader.Overlay overlay = formats.ofWal(indexed()).orElseThrow();
    index(
        new WalReader.WalIndex(index.salts(), index.frames(), index.backfilled(), index.frames()));
    for (long page : overlay.pages().stream().limit(most).toList()) {
      main.write((page - 1) * overlay.pageSize(), overlay.page(page), overlay.pageSize());
    }
    if (most >= overlay.pages().size()) {
      main.resize(overlay.size());
      main.sync();
      index(new WalReader.WalIndex(index.salts(), index.frames(), index.frames(), index.frames()));
    }
  }

  private void overwrite(byte[] content) throws IOException {
    lock(main, LockRange.DATABASE, OpenFile.Lock.WRITE);
    main.write(0, content, content.length);
    main.resize(content.length);
    main.sync();
    main.unlock(LockRange.DATABASE);
  }

  private WalReader.WalIndex index() throws IOException {
    return formats
        .walIndex(shm)
        .orElseThrow(() -> new EngineFailure(15, "locking protocol", new IOException()));
  }

  /** Through a mapping, which changes no time. */
  private void index(WalReader.WalIndex index) {
    shm.node.bytes = FakeFormats.index(index);
    shm.node.synced = shm.node.bytes;
  }

  private Handle open(Path path, boolean writable) throws IOException {
    if (writable && !disk.exists(path)) {
      disk.create(path, Disk.OWNER);
    }
    Handle handle = program.handle(path, writable);
    handle.sqlite = true;
    return handle;
  }

  private static void lock(Handle file, LockRange range, OpenFile.Lock lock) throws EngineFailure {
    if (!file.node.tryLock(file, range, lock)) {
      throw busy();
    }
  }

  private static EngineFailure busy() {
    return new EngineFailure(5, "database is locked", new IOException());
  }
}
