package dev.walguard.domain.session;

import static dev.walguard.domain.session.StagedStore.THEN;
import static dev.walguard.domain.session.StagedStore.failure;
import static dev.walguard.domain.session.StagedStore.message;
import static dev.walguard.domain.session.StagedStore.refusalOf;
import static dev.walguard.domain.session.StagedStore.session;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.walguard.domain.refusal.Refusal;
import dev.walguard.fakes.FakeRows;
import dev.walguard.model.Setback;
import dev.walguard.model.sessions.Message;
import dev.walguard.model.sessions.Search;
import dev.walguard.model.sessions.Session;
import dev.walguard.ports.sessions.SessionFiles;
import dev.walguard.ports.sessions.SessionRows;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StoreTest {
  private final StagedStore staged = new StagedStore();
  private final Store store = staged.store;

  @Test
  void anEmptyFileBecomesAStoreOnlyWhenOpenedForWriting() throws IOException {
    assertThat(refusalOf(() -> store.prepare(false)))
        .hasMessageStartingWith("[read_only] /data/app.db is empty or of an older version")
        .hasMessageEndingWith("walguard doctor /data/app.db");
    assertThat(staged.rows.empty).isTrue();

    store.prepare(true);

    assertThat(staged.rows.format())
        .isEqualTo(new SessionRows.Format(SessionRows.APPLICATION_ID, 1, false, 1));
    assertThat(staged.rows.indexAttached()).isTrue();
  }

  @Test
  void anOlderStoreIsMigratedWithItsMessages() throws IOException {
    staged.say("a");
    staged.rows.newestKnown = 3;

    store.prepare(true);

    assertThat(staged.rows.version).isEqualTo(3);
    assertThat(staged.ids("s")).containsExactly("a");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anotherProgramsDatabaseAndANewerStoreAreLeftAlone(boolean writable) {
    staged.rows.empty = false;
    Refusal foreign = refusalOf(() -> store.prepare(writable));
    assertThat(foreign.setback()).isEqualTo(Setback.BAD_INPUT);
    assertThat(foreign)
        .hasMessageContaining("is not a session store")
        .hasMessageEndingWith("walguard sessions import /data/app.db");

    staged.rows.applicationId = SessionRows.APPLICATION_ID;
    staged.rows.version = 2;
    assertThat(refusalOf(() -> store.prepare(writable)))
        .hasMessageContaining("of version 2, and this walguard knows up to 1");
  }

  @Test
  void aSessionIsCreatedOnce() throws IOException {
    assertThat(store.create(session("s").withStarted(THEN.plusNanos(999)))).isEqualTo(session("s"));

    assertThat(refusalOf(() -> store.create(session("s").withTitle("other"))))
        .hasMessage("[constraint] Another session has the id s. Nothing was added.");
    assertThat(staged.rows.session("s")).contains(session("s"));
    assertThat(staged.detachments).isEmpty();
  }

  @Test
  void aChangeKeepsTheOtherFieldsAndNeedsTheSession() throws IOException {
    store.create(session("s").withModel("m"));
    Session renamed = session("s").withModel("m").withTitle("Trip");

    assertThat(store.change("s", fields -> fields.title("Trip"))).isEqualTo(renamed);

    assertThatThrownBy(() -> store.change("s", fields -> fields.source("")))
        .isInstanceOf(SessionFiles.BadInput.class);
    assertThat(refusalOf(() -> store.change("x", fields -> fields)))
        .hasMessageContaining("has no session x");
    assertThat(staged.rows.session("s")).contains(renamed);
  }

  @Test
  void deletingTakesTheMessagesAndSaysWhetherThereWasASession() throws IOException {
    staged.say("a");

    assertThat(store.delete("s")).isTrue();
    assertThat(store.delete("s")).isFalse();
    assertThat(staged.rows.message("a")).isEmpty();
  }

  @Test
  void pruningRemovesIdleSessionsAndOpenOnesOnlyIfAsked() throws IOException {
    Instant limit = THEN.plusSeconds(60);
    store.create(session("ended").withEnded(THEN));
    store.create(session("open"));
    store.create(session("recent").withStarted(limit));

    assertThat(store.prune(limit, true)).containsExactly("ended");
    assertThat(store.prune(limit, false)).containsExactly("open");
    assertThat(staged.rows.list(9, 0))
        .extracting(summary -> summary.session().id())
        .containsExactly("recent");
  }

  @Test
  void aTranscriptIsInTheOrderOfAppendingAndCanBeReadInParts() throws IOException {
    assertThat(staged.say("c", "a"))
        .containsExactly(message("c", "s", "c"), message("a", "s", "a"));
    staged.say("b");

    assertThat(staged.ids("s")).containsExactly("c", "a", "b");
    assertThat(store.transcript("s", Optional.of("c"), 1)).containsExactly(message("a", "s", "a"));
  }

  @Test
  void aTranscriptNeedsItsSessionAndAMessageOfThatSessionToStartAfter() throws IOException {
    staged.say("a");
    store.create(session("t"));

    assertThat(refusalOf(() -> staged.ids("x"))).hasMessageContaining("has no session x");
    assertThat(refusalOf(() -> store.transcript("t", Optional.of("a"), 9)))
        .hasMessageContaining("Session t has no message a.");
    assertThat(refusalOf(() -> store.transcript("s", Optional.of("z"), 9)))
        .hasMessageContaining("Session s has no message z.");
  }

  @Test
  void aPositionIsTheMicrosecondOfTheAppendUnlessTheClockWentBack() throws IOException {
    FakeRows rows = new FakeRows();

    new MessageAppender(rows, Instant.ofEpochSecond(7, 5_999)).add(message("a", "s", ""));
    assertThat(rows.lastPosition("s")).isEqualTo(7_000_005);

    new MessageAppender(rows, Instant.ofEpochSecond(3)).add(message("b", "s", ""));
    assertThat(rows.lastPosition("s")).isEqualTo(7_000_006);
  }

  @Test
  void aRetriedAppendAddsNothingEvenWithANewTime() throws IOException {
    staged.say("a");

    store.append(
        List.of(session("s").withTitle("new")),
        List.of(message("a", "s", "a").withTime(THEN.plusSeconds(1))));

    assertThat(store.transcript("s", Optional.empty(), 9)).containsExactly(message("a", "s", "a"));
    assertThat(staged.rows.session("s")).contains(session("s"));
  }

  @Test
  void oneBadMessageKeepsItsWholeBatchOut() throws IOException {
    staged.say("a");
    Message good = message("b", "s", "b");

    assertThat(refusalOf(() -> store.append(List.of(), List.of(good, message("a", "s", "other")))))
        .hasMessage("[constraint] Another message has the id a. Nothing was added.");
    assertThat(refusalOf(() -> store.append(List.of(), List.of(good, message("c", "x", "")))))
        .hasMessageContaining("has no session x");
    assertThat(staged.ids("s")).containsExactly("a");
    assertThat(store.spooled()).isEmpty();
  }

  @Test
  void aSearchUsesTheIndexUnlessItIsSuspectAndThenFindsTheNewestFirst() throws IOException {
    staged.say("Café ☕", "tea", "cafe two");

    assertThat(staged.found("CAFE", false)).containsExactly("Café ☕", "cafe two");
    assertThat(staged.found("CAFE", true)).containsExactly("cafe two", "Café ☕");
  }

  @Test
  void punctuationIsFoundByAScanAndNothingByABlank() throws IOException {
    staged.say("a -> b", "a b");

    assertThat(staged.found("->", false)).containsExactly("a -> b");
    assertThat(staged.found("  ", false)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, -1})
  void aSearchForNoHitsDoesNotEvenRead(int limit) throws IOException {
    assertThat(store.search(Search.of("a").limit(limit).build(), false)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 11, 19, 257, 267})
  void aFailingIndexCostsNeitherASearchNorAMessage(int code) throws IOException {
    staged.say("x 1", "y", "x 2");
    staged.rows.indexFault = Optional.of(failure(code, "the index broke"));

    assertThat(staged.found("x", false)).containsExactly("x 2", "x 1");
    assertThat(staged.detachments).isEmpty();

    assertThat(staged.say("x 3")).containsExactly(message("x 3", "s", "x 3"));
    assertThat(staged.detachments).containsExactly("the index broke");
    assertThat(staged.rows.indexAttached()).isFalse();
    assertThat(staged.found("x", false)).containsExactly("x 3", "x 2", "x 1");
  }

  @ParameterizedTest
  @ValueSource(ints = {5, 8, 10, 13})
  void aFailureThatNoIndexCausesIsPassedOnAndTheIndexStays(int code) throws IOException {
    staged.say("a");
    IOException fault = failure(code, "not now");
    staged.rows.indexFault = Optional.of(fault);

    assertThatThrownBy(() -> staged.say("b")).isSameAs(fault);
    assertThatThrownBy(() -> staged.found("a", false)).isSameAs(fault);
    assertThat(staged.rows.indexAttached()).isTrue();
    assertThat(store.spooled()).isEmpty();
  }

  @Test
  void aScanThatMeetsDamageIsNotTriedAgain() throws IOException {
    staged.say("a");
    IOException damage = failure(11, "database disk image is malformed");
    staged.nextReadFault = Optional.of(damage);

    assertThatThrownBy(() -> staged.found("a", true)).isSameAs(damage);
  }

  @Test
  void anAttachedIndexIsRebuiltOnlyOnDemandAndADetachedOneAlways() throws IOException {
    staged.say("a");
    staged.rows.indexFault = Optional.of(failure(267, "broken"));

    store.rebuildIndex(false);
    assertThat(staged.rows.indexFault).isPresent();
    store.rebuildIndex(true);
    assertThat(staged.rows.indexFault).isEmpty();

    staged.rows.detachIndex();
    store.rebuildIndex(false);
    assertThat(staged.rows.indexAttached()).isTrue();
  }
}
