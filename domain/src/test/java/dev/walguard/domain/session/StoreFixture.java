package dev.walguard.domain.session;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.App;
import dev.walguard.domain.World;
import dev.walguard.domain.classify.Classifier;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.fakes.FakeRows;
import dev.walguard.model.Cause;
import dev.walguard.model.sessions.ImmutableMessage;
import dev.walguard.model.sessions.ImmutableSession;
import dev.walguard.model.sessions.Message;
import dev.walguard.model.sessions.Search;
import dev.walguard.model.sessions.Session;
import dev.walguard.ports.engine.EngineFailure;
import dev.walguard.ports.sessions.SessionFiles;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A session store for tests, whose database is a set of fake rows that can be made to fail. */
final class StoreFixture implements StoreDatabase {
  static final Instant THEN = Instant.parse("2025-06-01T12:00:00Z");

  final World world = new World();
  final App app = world.app();
  final List<String> detachments = new ArrayList<>();
  final Store store = app.get(Store.Factory.class).create(world.db, this, detachments::add);
  FakeRows rows = new FakeRows();
  Optional<IOException> writeFault = Optional.empty();
  Optional<IOException> nextReadFault = Optional.empty();

  static ImmutableSession session(String id) {
    return Session.builder().id(id).source("cli").started(THEN).build();
  }

  static ImmutableMessage message(String id, String session, String content) {
    return Message.builder()
        .id(id)
        .session(session)
        .role("user")
        .content(content)
        .time(THEN)
        .build();
  }

  static EngineFailure failure(int code, String text) {
    return new EngineFailure(code, text, new IOException(text));
  }

  static Refusal refusalOf(org.assertj.core.api.ThrowableAssert.ThrowingCallable work) {
    Throwable thrown = org.assertj.core.api.Assertions.catchThrowable(work);
    assertThat(thrown).isInstanceOf(Refused.class);
    return ((Refused) thrown).refusal();
  }

  /** Appends to the session "s" a message for each text, which is also its id. */
  List<Message> appendTexts(String... texts) throws IOException {
    return store.append(
        List.of(session("s")),
        Stream.of(texts).<Message>map(text -> message(text, "s", text)).toList());
  }

  List<String> ids(String session) throws IOException {
    return store.transcript(session, Optional.empty(), 100).stream().map(Message::id).toList();
  }

  List<String> found(String typed, boolean indexSuspect) throws IOException {
    return store.search(Search.of(typed).build(), indexSuspect).stream()
        .map(hit -> hit.message().id())
        .toList();
  }

  @Override
  public <T> T write(SessionFiles.Work<T> work) throws IOException {
    if (writeFault.isPresent()) {
      throw writeFault.get();
    }
    FakeRows transaction = rows.copy();
    T result = work.run(transaction);
    rows = transaction;
    return result;
  }

  /** Runs repeatable work twice, to show that it can be repeated. */
  @Override
  public <T> T read(boolean repeatable, SessionFiles.Work<T> work) throws IOException {
    Optional<IOException> fault = nextReadFault;
    nextReadFault = Optional.empty();
    if (fault.isPresent()) {
      throw fault.get();
    }
    if (repeatable) {
      work.run(rows.copy());
    }
    return work.run(rows.copy());
  }

  @Override
  public Cause causeOf(IOException failure) {
    return failure instanceof Refused refused
        ? refused.refusal().kind()
        : Classifier.ofSystemFailure(failure);
  }
}
