package dev.walguard.fakes;

import dev.walguard.model.sessions.Message;
import dev.walguard.model.sessions.Search;
import dev.walguard.model.sessions.Session;
import dev.walguard.model.sessions.SessionSummary;
import dev.walguard.model.sessions.StoreStats;
import dev.walguard.ports.sessions.SessionFiles;
import dev.walguard.ports.sessions.SessionRows;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A session store's tables. Its search knows phrases and prefixes, and finds the oldest first. */
public final class FakeRows implements SessionRows {
  private record Stored(Message message, long position, String words) {}

  public int applicationId;
  public int version;
  public int newestKnown = 2;
  public boolean empty = true;

  /** While it is set, whatever uses the attached index fails with this. A rebuild clears it. */
  public Optional<IOException> indexFault = Optional.empty();

  private final Map<String, Session> sessions = new HashMap<>();
  private final List<Stored> messages = new ArrayList<>();
  private final Set<String> replayed = new HashSet<>();
  private boolean attached;

  /** For a transaction, which is rolled back by dropping the copy. */
  public FakeRows copy() {
    FakeRows copy = new FakeRows();
    copy.applicationId = applicationId;
    copy.version = version;
    copy.newestKnown = newestKnown;
    copy.empty = empty;
    copy.indexFault = indexFault;
    copy.sessions.putAll(sessions);
    copy.messages.addAll(messages);
    copy.replayed.addAll(replayed);
    copy.attached = attached;
    return copy;
  }

  /** Makes the file at that path a store with these rows, for {@link SessionFiles#read}. */
  public void saveAs(Disk disk, Path store) throws IOException {
    if (!disk.exists(store)) {
      disk.write(store, Tables.of("CREATE TABLE sessions(id)").sheets().bytes());
    }
    disk.patch(store, FakeSessionFiles.SLOT, Tokens.of(copy()));
  }

  @Override
  public Format format() {
    return new Format(applicationId, version, empty, newestKnown);
  }

  @Override
  public void migrateTo(int next) {
    if (next != version + 1 || next > newestKnown) {
      throw new AssertionError("there is no step from " + version + " to " + next);
    }
    version = next;
    applicationId = APPLICATION_ID;
    empty = false;
  }

  @Override
  public Optional<Session> session(String id) {
    return Optional.ofNullable(sessions.get(id));
  }

  @Override
  public void put(Session session) {
    sessions.put(session.id(), session);
  }

  @Override
  public List<SessionSummary> list(int limit, long offset) {
    List<SessionSummary> all = new ArrayList<>();
    for (Session session : oldestFirst()) {
      List<Message> own = transcript(session.id(), Optional.empty(), Integer.MAX_VALUE);
      String preview =
          Stream.concat(own.stream().filter(message -> message.role().equals("user")), own.stream())
              .findFirst()
              .map(Message::content)
              .orElse("");
      all.add(
          0,
          new SessionSummary(
              session,
              own.size(),
              preview,
              own.isEmpty() ? session.started() : own.get(own.size() - 1).time()));
    }
    return all.stream().skip(offset).limit(limit).toList();
  }

  @Override
  public List<String> idleSince(Instant time, boolean endedOnly) {
    return oldestFirst().stream()
        .filter(
            session ->
                session.started().isBefore(time)
                    && session.ended().map(time::isAfter).orElse(!endedOnly))
        .map(Session::id)
        .filter(id -> of(id).allMatch(stored -> stored.message.time().isBefore(time)))
        .toList();
  }

  @Override
  public void delete(String session) throws IOException {
    useIndex();
    messages.removeIf(stored -> stored.message.session().equals(session));
    sessions.remove(session);
  }

  @Override
  public Optional<Message> message(String id) {
    return messages.stream()
        .map(Stored::message)
        .filter(message -> message.id().equals(id))
        .findFirst();
  }

  @Override
  public long lastPosition(String session) {
    return of(session).mapToLong(Stored::position).max().orElse(0);
  }

  @Override
  public void insert(Message message, long position, Optional<String> terms) throws IOException {
    useIndex();
    if (message(message.id()).isPresent()) {
      throw Tables.constraint("messages");
    }
    messages.add(stored(message, position, terms));
  }

  @Override
  public void setTermsOfToolCalls(Function<Message, Optional<String>> terms) throws IOException {
    if (messages.stream().anyMatch(old -> old.message.toolCalls().isPresent())) {
      useIndex();
    }
    messages.replaceAll(
        old ->
            old.message.toolCalls().isEmpty()
                ? old
                : stored(old.message, old.position, terms.apply(old.message)));
  }

  private static Stored stored(Message message, long position, Optional<String> terms) {
    return new Stored(
        message,
        position,
        " "
            + terms
                .orElse(message.content())
                .toLowerCase(Locale.ROOT)
                .replaceAll("[\\p{Punct}\\s]+", " ")
            + " ");
  }

  @Override
  public List<Message> transcript(String session, Optional<String> after, int limit) {
    return of(session)
        .sorted(Comparator.comparingLong(Stored::position))
        .map(Stored::message)
        .dropWhile(message -> after.isPresent() && !message.id().equals(after.get()))
        .skip(after.isPresent() ? 1 : 0)
        .limit(limit)
        .toList();
  }

  @Override
  public void everything(Sink<Session> eachSession, Sink<Message> eachMessage) throws IOException {
    for (Session session : oldestFirst()) {
      eachSession.accept(session);
      for (Message message : transcript(session.id(), Optional.empty(), Integer.MAX_VALUE)) {
        eachMessage.accept(message);
      }
    }
  }

  @Override
  public List<Message> match(String expression, Search search) throws IOException {
    if (!attached || !expression.matches("(\"[^\"]+\"\\*? ?)+")) {
      throw new AssertionError("the index is detached, or cannot take " + expression);
    }
    useIndex();
    List<String> phrases =
        Pattern.compile("\"([^\"]+)\"(\\*?)")
            .matcher(expression)
            .results()
            .map(phrase -> " " + phrase.group(1) + (phrase.group(2).isEmpty() ? " " : ""))
            .toList();
    return within(
        search,
        messages.stream().filter(stored -> phrases.stream().allMatch(stored.words::contains)));
  }

  @Override
  public List<Message> scan(Predicate<Message> test, Search search) {
    return within(
        search,
        IntStream.range(0, messages.size())
            .mapToObj(i -> messages.get(messages.size() - 1 - i))
            .filter(stored -> test.test(stored.message)));
  }

  @Override
  public boolean indexAttached() {
    return attached;
  }

  @Override
  public void detachIndex() {
    attached = false;
  }

  @Override
  public void rebuildIndex() {
    attached = true;
    indexFault = Optional.empty();
  }

  @Override
  public boolean noteReplayed(String batch) {
    return replayed.add(batch);
  }

  @Override
  public StoreStats stats() {
    return new StoreStats(
        sessions.size(),
        messages.size(),
        messages.stream().mapToLong(stored -> stored.message.tokens().orElse(0)).sum(),
        messages.stream().mapToLong(stored -> stored.words.length()).sum());
  }

  private void useIndex() throws IOException {
    if (attached && indexFault.isPresent()) {
      throw indexFault.get();
    }
  }

  private Stream<Stored> of(String session) {
    return messages.stream().filter(stored -> stored.message.session().equals(session));
  }

  private List<Session> oldestFirst() {
    return sessions.values().stream()
        .sorted(Comparator.comparing(Session::started).thenComparing(Session::id))
        .toList();
  }

  private static List<Message> within(Search search, Stream<Stored> found) {
    return found
        .map(Stored::message)
        .filter(
            message ->
                search.session().map(message.session()::equals).orElse(true)
                    && search.role().map(message.role()::equals).orElse(true))
        .filter(
            message ->
                !message.time().isBefore(search.since().orElse(Instant.MIN))
                    && message.time().isBefore(search.before().orElse(Instant.MAX)))
        .limit(search.limit())
        .toList();
  }
}
