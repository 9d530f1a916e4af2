package dev.walguard.domain.recording;

import dev.walguard.domain.MessageText;
import dev.walguard.domain.history.HistoryKeys;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.history.CommitRecord;
import dev.walguard.ports.history.HistoryRecords;
import dev.walguard.ports.history.PageTable;
import dev.walguard.ports.history.WalCommits;
import dev.walguard.ports.runtime.Time;
import dev.walguard.ports.store.RepairRecords;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** The history that this process records: its writer, its spool and its shipper. */
public final class ActiveHistory {
  /** The spool stops growing before it takes the disk's last space from the application. */
  private static final long MIN_FREE_BYTES = 64 << 20;

  /** Supplies the collaborators, so that a caller passes only its own arguments. */
  public interface Factory {
    ActiveHistory create(RecordedDatabase database, Ownership ownership, boolean fresh)
        throws IOException;
  }

  private final HistoryWriter.Factory writerFactory;
  private final RepairRecords repairRecords;
  private final FileLookup lookup;
  private final RecordedDatabase database;
  private final Outbox outbox;
  private final Shipper shipper;
  private HistoryWriter writer;

  /**
   * Continues the history that the side folder names. A new one begins if there is none, if its
   * state is lost, if the database has moved or the destination is another, or if {@code fresh} is
   * set.
   */
  public ActiveHistory(
      HistoryRecords records,
      HistoryWriter.Factory writerFactory,
      Shipper.Factory shipperFactory,
      RepairRecords repairRecords,
      FileLookup lookup,
      Time time,
      RecordedDatabase database,
      Ownership ownership,
      boolean fresh)
      throws IOException {
    this.writerFactory = writerFactory;
    this.repairRecords = repairRecords;
    this.lookup = lookup;
    this.database = database;
    DatabaseFiles db = database.db();
    String destination = database.settings().destination();
    Optional<String> known =
        records
            .link(db)
            .filter(
                link ->
                    !fresh
                        && link.destination().equals(destination)
                        && link.database().equals(db.main()))
            .map(HistoryRecords.Link::id);
    Optional<HistoryRecords.State> saved =
        known.isPresent() ? records.open(db, ownership, known.get()).load() : Optional.empty();
    String id = saved.isPresent() ? known.orElseThrow() : UUID.randomUUID().toString();
    HistoryRecords.Local local = records.open(db, ownership, id);
    HistoryRecords.State state =
        saved.orElseGet(
            () ->
                new HistoryRecords.State(
                    CommitRecord.NONE,
                    WalCommits.Position.start(0),
                    Optional.empty(),
                    "",
                    HistoryRecords.ImageAge.NONE,
                    List.of(),
                    new PageTable()));
    if (saved.isEmpty()) {
      local.save(state);
      records.setLink(db, ownership, new HistoryRecords.Link(destination, id, db.main()));
    }
    this.outbox = new Outbox(time, local, new HistoryKeys(id), state.head().number());
    this.writer = writerFactory.create(outbox, state, database.settings());
    this.shipper = shipperFactory.create(database, ownership, outbox);
  }

  HistoryWriter writer() {
    return writer;
  }

  Outbox outbox() {
    return outbox;
  }

  Shipper shipper() {
    return shipper;
  }

  /**
   * Goes back to the saved state if a failure has left the writer between two commits. Returns
   * false if that state is gone.
   */
  boolean mendWriter() throws IOException {
    if (writer.isBroken()) {
      writer.close();
      Optional<HistoryRecords.State> saved = outbox.local().load();
      if (saved.isEmpty() || saved.get().head().number() != writer.saved().head().number()) {
        return false;
      }
      outbox.local().spool().delete(outbox.keys().segment(saved.get().head().number() + 1));
      writer = writerFactory.create(outbox, saved.get(), database.settings());
    }
    return true;
  }

  /**
   * Returns, once, whether a repair, restore or merge has replaced the content since the history
   * last heard of one.
   */
  boolean takeInstallation() {
    String token;
    try {
      token =
          repairRecords.undoPoint(database.db()).map(point -> point.copy().toString()).orElse("");
    } catch (IOException e) {
      return false;
    }
    writer.setInstallation(token);
    return !token.equals(writer.saved().installation());
  }

  /** Throws if nothing more may be put into the spool. */
  void requireRoom() throws IOException {
    if (outbox.bytes() > database.settings().spoolLimit()) {
      throw new IOException(
          "the "
              + MessageText.bytes(database.settings().spoolLimit())
              + " that may wait in the .walguard folder are used up");
    }
    if (outbox.bytes() > 0
        && lookup
            .space(database.db().folder())
            .filter(space -> space.free() < MIN_FREE_BYTES)
            .isPresent()) {
      throw new IOException("the database's disk is nearly full");
    }
  }

  void close() {
    writer.close();
    shipper.stop();
  }
}
