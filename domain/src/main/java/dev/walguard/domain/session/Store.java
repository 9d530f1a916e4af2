package dev.walguard.domain.session;

import dev.walguard.domain.MessageText;
import dev.walguard.domain.generation.MainFileHeaders;
import dev.walguard.domain.refusal.GuardErrors;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.snapshot.LiveDatabaseReader;
import dev.walguard.domain.snapshot.Workspace;
import dev.walguard.domain.snapshot.WorkspaceOpener;
import dev.walguard.model.Cause;
import dev.walguard.model.Progress;
import dev.walguard.model.sessions.Hit;
import dev.walguard.model.sessions.ImmutableSession;
import dev.walguard.model.sessions.ImportReport;
import dev.walguard.model.sessions.Message;
import dev.walguard.model.sessions.Search;
import dev.walguard.model.sessions.Session;
import dev.walguard.ports.engine.EngineFailure;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.runtime.Time;
import dev.walguard.ports.sessions.SessionFiles;
import dev.walguard.ports.sessions.SessionRows;
import dev.walguard.ports.sessions.Spool;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Implements the session store's operations on sessions and messages, so that a failure of the
 * database or its search index does not lose a message.
 *
 * <p>If the database is halted, an append is saved to the spool, a folder of pending messages, and
 * is replayed later. If the search index fails, it is detached and searches scan the messages
 * instead.
 */
public final class Store {
  /** The causes after which the database refuses writes, so that appends go to the spool. */
  private static final Set<Cause> HALTING_CAUSES =
      EnumSet.of(Cause.DELETED_WAL, Cause.REPLACED, Cause.CORRUPT);

  /**
   * The causes with which a damaged search index can fail. Even a constraint failure may come from
   * the index, because the store checks its own rules before SQLite does.
   */
  private static final Set<Cause> POSSIBLE_INDEX_FAILURES =
      EnumSet.of(
          Cause.FTS_INDEX, Cause.CORRUPT, Cause.CONSTRAINT, Cause.MISSING_EXTENSION, Cause.UNKNOWN);

  /** Thrown when an append failed and its messages were saved to the spool. */
  public static final class Spooled extends IOException {
    private static final long serialVersionUID = 1;

    private final String file;

    Spooled(IOException halt, Path file) {
      super(halt.getMessage(), halt);
      this.file = file.toString();
    }

    public String file() {
      return file;
    }
  }

  /** Supplies the collaborators, so that a caller passes only its own arguments. */
  public interface Factory {
    Store create(DatabaseFiles db, StoreDatabase database, Consumer<String> onDetached);
  }

  private final MainFileHeaders mainFileHeaders;
  private final WorkspaceOpener workspaceOpener;
  private final LiveDatabaseReader.Factory liveDatabaseReaderFactory;
  private final FileLookup lookup;
  private final Time time;
  private final SessionFiles sessionFiles;
  private final Spool spool;
  private final DatabaseFiles db;
  private final StoreDatabase database;
  private final Consumer<String> onDetached;

  /**
   * Creates the store for one database.
   *
   * @param onDetached is called with the reason when the search index is detached
   */
  public Store(
      MainFileHeaders mainFileHeaders,
      WorkspaceOpener workspaceOpener,
      LiveDatabaseReader.Factory liveDatabaseReaderFactory,
      FileLookup lookup,
      Time time,
      SessionFiles sessionFiles,
      Spool spool,
      DatabaseFiles db,
      StoreDatabase database,
      Consumer<String> onDetached) {
    this.mainFileHeaders = mainFileHeaders;
    this.workspaceOpener = workspaceOpener;
    this.liveDatabaseReaderFactory = liveDatabaseReaderFactory;
    this.lookup = lookup;
    this.time = time;
    this.sessionFiles = sessionFiles;
    this.spool = spool;
    this.db = db;
    this.database = database;
    this.onDetached = onDetached;
  }

  public static boolean isHalt(Cause cause) {
    return HALTING_CAUSES.contains(cause);
  }

  /**
   * Checks that the database is a session store of a known version. If {@code writable} is set, it
   * also creates or migrates the schema.
   */
  public void prepare(boolean writable) throws IOException {
    if (!writable) {
      read(/* repeatable= */ true, rows -> true);
    } else if (!database.read(
        /* repeatable= */ true, rows -> Migrations.isCurrent(rows.format(), db.main()))) {
      write(rows -> true);
    }
  }

  public Session create(Session given) throws IOException {
    Session session = EntryValidator.checked(given);
    return write(
        rows -> {
          if (rows.session(session.id()).isPresent()) {
            throw idTaken("session", session.id());
          }
          rows.put(session);
          return session;
        });
  }

  public Session change(String id, UnaryOperator<ImmutableSession.Builder> change)
      throws IOException {
    return write(
        rows -> {
          Session changed =
              EntryValidator.checked(
                  change.apply(Session.builder().from(require(rows, id))).build());
          rows.put(changed);
          return changed;
        });
  }

  /**
   * Deletes a session, and returns whether it existed. The spool is replayed first, so that its
   * messages cannot bring the session back later.
   */
  public boolean delete(String id) throws IOException {
    replaySpool();
    return write(
        rows -> {
          boolean there = rows.session(id).isPresent();
          rows.delete(id);
          return there;
        });
  }

  public List<String> prune(Instant before, boolean endedOnly) throws IOException {
    replaySpool();
    return write(
        rows -> {
          List<String> idle = rows.idleSince(before, endedOnly);
          for (String id : idle) {
            rows.delete(id);
          }
          return idle;
        });
  }

  /** Appends all the messages or none, and creates the given sessions unless they exist. */
  public List<Message> append(List<Session> givenSessions, List<Message> given) throws IOException {
    Spool.Batch batch = new Spool.Batch(time.now(), new ArrayList<>(), new ArrayList<>());
    for (Session session : givenSessions) {
      batch.sessions().add(EntryValidator.checked(session));
    }
    for (Message message : given) {
      batch.messages().add(EntryValidator.checked(message));
    }
    try {
      replaySpool();
      return write(rows -> append(rows, batch));
    } catch (IOException e) {
      throw isHalt(database.causeOf(e)) ? spool(batch, e) : e;
    }
  }

  /**
   * Appends the spooled batches. Each is marked as replayed in the transaction that adds it, so it
   * is added only once, however many processes try.
   */
  public void replaySpool() throws IOException {
    for (Path file : spooled()) {
      Spool.Batch batch;
      try {
        batch = spool.read(file);
      } catch (IOException e) {
        // Either another process has replayed and removed the file, or it is unreadable. Then it
        // stays, and is still counted as spooled.
        continue;
      }
      write(
          rows -> rows.noteReplayed(String.valueOf(file.getFileName())) && addSpooled(rows, batch));
      try {
        spool.remove(file);
      } catch (IOException e) {
        // The batch is marked as replayed, so a leftover file adds nothing again.
      }
    }
  }

  /**
   * Lists the spooled batches. A spool that cannot be listed counts as empty, because it must not
   * stop an append.
   */
  public List<Path> spooled() {
    try {
      return spool.list(db);
    } catch (IOException e) {
      return List.of();
    }
  }

  public List<Message> transcript(String session, Optional<String> after, int limit)
      throws IOException {
    return read(
        /* repeatable= */ true,
        rows -> {
          require(rows, session);
          if (after.isPresent()
              && rows.message(after.get())
                  .filter(message -> message.session().equals(session))
                  .isEmpty()) {
            throw new StoreDatabase.Refused(
                Refusal.badInput("Session " + session + " has no message " + after.get() + "."));
          }
          return rows.transcript(session, after, limit);
        });
  }

  /**
   * Searches the messages, by scanning them if the index cannot be used.
   *
   * @param indexSuspect whether an integrity check has found a problem in the index
   */
  public List<Hit> search(Search search, boolean indexSuspect) throws IOException {
    SearchQuery terms = new SearchQuery(search.text());
    if (terms.blank() || search.limit() <= 0) {
      return List.of();
    }
    Optional<String> expression = terms.expression().filter(unused -> !indexSuspect);
    Predicate<Message> matches = message -> terms.matches(SearchQuery.textOf(message));
    List<Message> found;
    try {
      found =
          read(
              /* repeatable= */ true,
              rows ->
                  expression.isPresent() && rows.indexAttached()
                      ? match(rows, expression.get(), matches, search)
                      : rows.scan(matches, search));
    } catch (IOException e) {
      if (expression.isEmpty() || !mayBeIndexFailure(e)) {
        throw e;
      }
      found = read(/* repeatable= */ true, rows -> rows.scan(matches, search));
    }
    return found.stream().map(terms::hit).toList();
  }

  /**
   * Searches the index. A store that has not been migrated is also scanned for the tool calls that
   * its index lacks.
   */
  private static List<Message> match(
      SessionRows rows, String expression, Predicate<Message> matches, Search search)
      throws IOException {
    List<Message> indexed = rows.match(expression, search);
    if (indexed.size() == search.limit() || Migrations.indexesToolCalls(rows.format())) {
      return indexed;
    }
    List<Message> calls =
        rows.scan(message -> message.toolCalls().isPresent() && matches.test(message), search);
    return Stream.concat(indexed.stream(), calls.stream())
        .distinct()
        .limit(search.limit())
        .toList();
  }

  /**
   * Rebuilds the search index if it is detached, or always if {@code evenIfAttached} is set. Call
   * it only after a check has found the rest of the file sound.
   */
  public void rebuildIndex(boolean evenIfAttached) throws IOException {
    if (evenIfAttached || !read(/* repeatable= */ true, SessionRows::indexAttached)) {
      write(
          rows -> {
            // A rescue may have brought in messages that were written at schema version 1.
            rows.detachIndex();
            rows.setTermsOfToolCalls(SearchQuery::termsOf);
            rows.rebuildIndex();
            return true;
          });
    }
  }

  public void export(SessionRows.Sink<String> lines) throws IOException {
    read(
        /* repeatable= */ false,
        rows -> {
          rows.everything(
              session -> lines.accept(sessionFiles.line(session)),
              message -> lines.accept(sessionFiles.line(message)));
          return true;
        });
  }

  public ImportReport importFrom(Path file) throws IOException, Refusal {
    FileFacts facts = lookup.stat(file).orElseThrow(() -> GuardErrors.noSuchFile(file));
    if (facts.kind() == FileFacts.Kind.FOLDER) {
      throw Refusal.badInput(file + " is a folder. Name the file to import.");
    }
    try (Workspace workspace =
        workspaceOpener.open(workspaceOpener.temporaryFolder(), Progress.NONE)) {
      // Copy a pipe to a file before the transaction starts, so that a slow pipe does not keep
      // other writers waiting.
      boolean pipe = facts.kind() != FileFacts.Kind.FILE;
      Path source = pipe ? workspace.scratch().newFile() : lookup.resolve(file);
      if (pipe) {
        sessionFiles.drain(file, source);
      }
      boolean hermes = mainFileHeaders.read(source).isPresent();
      Path stable =
          hermes
              ? liveDatabaseReaderFactory
                  .create(new DatabaseFiles(source))
                  .take(workspace, /* withSidecars= */ true)
              : source;
      return write(
          rows -> {
            if (hermes) {
              HermesImport entries = new HermesImport(rows, time.now());
              sessionFiles.readHermes(stable, entries);
              return entries.finish();
            }
            SessionImport entries = new SessionImport(rows, time.now());
            sessionFiles.readLines(stable, entries);
            return entries.finish();
          });
    } catch (SessionFiles.BadInput e) {
      throw Refusal.badInput(file + ", " + e.getMessage() + ". Nothing was imported.");
    }
  }

  public <T> T read(boolean repeatable, SessionFiles.Work<T> work) throws IOException {
    return database.read(
        repeatable,
        rows -> {
          if (!Migrations.isReadable(rows.format(), db.main())) {
            throw new StoreDatabase.Refused(
                new Refusal(
                    Cause.READ_ONLY,
                    db.main()
                        + " is empty, and has to be opened for writing once. Nothing was changed. If it had messages, run: "
                        + MessageText.command("doctor", db.main())));
          }
          return work.run(rows);
        });
  }

  private List<Message> append(SessionRows rows, Spool.Batch batch) throws IOException {
    MessageAppender appender = new MessageAppender(rows, time.now());
    for (Session session : batch.sessions()) {
      appender.addIfMissing(session);
    }
    for (String session : batch.messages().stream().map(Message::session).distinct().toList()) {
      require(rows, session);
    }
    for (Message message : batch.messages()) {
      if (appender.add(message) == MessageAppender.Result.ID_TAKEN) {
        throw idTaken("message", message.id());
      }
    }
    return List.copyOf(batch.messages());
  }

  /**
   * Adds a spooled batch. Its caller is no longer there to get an error, so a message is kept even
   * if its id is taken or its session is gone.
   */
  private static boolean addSpooled(SessionRows rows, Spool.Batch batch) throws IOException {
    MessageAppender appender = new MessageAppender(rows, batch.time());
    for (Session session : batch.sessions()) {
      appender.addIfMissing(session);
    }
    for (int i = 0; i < batch.messages().size(); i++) {
      Message message = batch.messages().get(i);
      appender.addIfMissing(MessageAppender.placeholderSessionFor(message));
      appender.addSpooled(message, i);
    }
    return true;
  }

  private IOException spool(Spool.Batch batch, IOException halt) throws IOException {
    try {
      Optional<FileFacts> main = lookup.stat(db.main());
      Ownership owner =
          (main.isPresent() ? main : lookup.stat(db.folder()))
              .orElseThrow(() -> new IOException(db.folder() + " is gone"))
              .ownership();
      return new Spooled(
          halt,
          spool.add(
              db,
              main.isPresent() ? owner : new Ownership(owner.user(), owner.group(), 0600),
              batch));
    } catch (IOException e) {
      return new StoreDatabase.Refused(
          Refusal.failure(
              database.causeOf(halt),
              "The store is halted, and the message could not be spooled either ("
                  + MessageText.reason(e)
                  + "), so it is saved nowhere. "
                  + halt.getMessage(),
              halt));
    }
  }

  /**
   * Runs the work, and retries it with the search index detached if the index may have caused its
   * failure. If the retry succeeds, the index was the cause.
   */
  private <T> T write(SessionFiles.Work<T> work) throws IOException {
    try {
      return writeOnce(work, /* detachIndex= */ false);
    } catch (IOException e) {
      if (!mayBeIndexFailure(e)) {
        throw e;
      }
      T result = writeOnce(work, /* detachIndex= */ true);
      onDetached.accept(String.valueOf(e.getMessage()));
      return result;
    }
  }

  private <T> T writeOnce(SessionFiles.Work<T> work, boolean detachIndex) throws IOException {
    return database.write(
        rows -> {
          // This comes first, because a migration writes to the index too.
          if (detachIndex) {
            rows.detachIndex();
          }
          Migrations.bringUpToDate(rows, db.main());
          return work.run(rows);
        });
  }

  private boolean mayBeIndexFailure(IOException failure) {
    return failure instanceof EngineFailure
        && POSSIBLE_INDEX_FAILURES.contains(database.causeOf(failure));
  }

  private Session require(SessionRows rows, String id) throws IOException {
    return rows.session(id)
        .orElseThrow(
            () ->
                new StoreDatabase.Refused(
                    Refusal.badInput(
                        db.main() + " has no session " + id + ". Nothing was changed.")));
  }

  private static IOException idTaken(String what, String id) {
    return new StoreDatabase.Refused(
        new Refusal(
            Cause.CONSTRAINT, "Another " + what + " has the id " + id + ". Nothing was added."));
  }
}
