package dev.walguard.domain.session;

import static dev.walguard.domain.session.StoreFixture.THEN;
import static dev.walguard.domain.session.StoreFixture.failure;
import static dev.walguard.domain.session.StoreFixture.message;
import static dev.walguard.domain.session.StoreFixture.refusalOf;
import static dev.walguard.domain.session.StoreFixture.session;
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
  private final StoreFixture fixture = new StoreFixture();
  private final Store store = fixture.store;

  @Test
  void anEmptyFileBecomesAStoreOnlyWhenOpenedForWriting() throws IOException {
    assertThat(refusalOf(() -> store.prepare(false)))
        .hasMessageStartingWith("[read_only] /data/app.db is empty")
        .hasMessageEndingWith("walguard doctor /data/app.db");
    assertThat(fixture.rows.empty).isTrue();

    store.prepare(true);

    assertThat(fixture.rows.format())
        .isEqualTo(new SessionRows.Format(SessionRows.APPLICATION_ID, 2, false, 2));
    assertThat(fixture.rows.indexAttached()).isTrue();
  }

  @Test
  void anOlderStoreIsMigratedWithItsMessages() throws IOException {
    fixture.appendTexts("a");
    fixture.rows.newestKnown = 3;

    store.prepare(true);

    assertThat(fixture.rows.version).isEqualTo(3);
    assertThat(fixture.ids("s")).containsExactly("a");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anotherProgramsDatabaseAndANewerStoreAreLeftAlone(boolean writable) {
    fixture.rows.empty = false;
    Refusal foreign = refusalOf(() -> store.prepare(writable));
    assertThat(foreign.setback()).isEqualTo(Setback.BAD_INPUT);
    assertThat(foreign)
        .hasMessageContaining("is not a session store")
        .hasMessageEndingWith("walguard sessions import /data/app.db");

    fixture.rows.applicationId = SessionRows.APPLICATION_ID;
    fixture.rows.version = 3;
    assertThat(refusalOf(() -> store.prepare(writable)))
        .hasMessageContaining("of version 3, and this walguard knows up to 2");
  }

  @Test
  void aSessionIsCreatedOnce() throws IOException {
    assertThat(store.create(session("s").withStarted(THEN.plusNanos(999)))).isEqualTo(session("s"));

    assertThat(refusalOf(() -> store.create(session("s").withTitle("other"))))
        .hasMessage("[constraint] Another session has the id s. Nothing was added.");
    assertThat(fixture.rows.session("s")).contains(session("s"));
    assertThat(fixture.detachments).isEmpty();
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
    assertThat(fixture.rows.session("s")).contains(renamed);
  }

  @Test
  void deletingTakesTheMessagesAndSaysWhetherThereWasASession() throws IOException {
    fixture.appendTexts("a");

    assertThat(store.delete("s")).isTrue();
    assertThat(store.delete("s")).isFalse();
    assertThat(fixture.rows.message("a")).isEmpty();
  }

  @Test
  void pruningRemovesIdleSessionsAndOpenOnesOnlyIfAsked() throws IOException {
    Instant limit = THEN.plusSeconds(60);
    store.create(session("ended").withEnded(THEN));
    store.create(session("open"));
    store.create(session("recent").withStarted(limit));

    assertThat(store.prune(limit, true)).containsExactly("ended");
    assertThat(store.prune(limit, false)).containsExactly("open");
    assertThat(fixture.rows.list(9, 0))
        .extracting(summary -> summary.session().id())
        .containsExactly("recent");
  }

  @Test
  void aTranscriptIsInTheOrderOfAppendingAndCanBeReadInParts() throws IOException {
    assertThat(fixture.appendTexts("c", "a"))
        .containsExactly(message("c", "s", "c"), message("a", "s", "a"));
    fixture.appendTexts("b");

    assertThat(fixture.ids("s")).containsExactly("c", "a", "b");
    assertThat(store.transcript("s", Optional.of("c"), 1)).containsExactly(message("a", "s", "a"));
  }

  @Test
  void aTranscriptNeedsItsSessionAndAMessageOfThatSessionToStartAfter() throws IOException {
    fixture.appendTexts("a");
    store.create(session("t"));

    assertThat(refusalOf(() -> fixture.ids("x"))).hasMessageContaining("has no session x");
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
    fixture.appendTexts("a");

    store.append(
        List.of(session("s").withTitle("new")),
        List.of(message("a", "s", "a").withTime(THEN.plusSeconds(1))));

    assertThat(store.transcript("s", Optional.empty(), 9)).containsExactly(message("a", "s", "a"));
    assertThat(fixture.rows.session("s")).contains(session("s"));
  }

  @Test
  void oneBadMessageKeepsItsWholeBatchOut() throws IOException {
    fixture.appendTexts("a");
    Message good = message("b", "s", "b");

    assertThat(refusalOf(() -> store.append(List.of(), List.of(good, message("a", "s", "other")))))
        .hasMessage("[constraint] Another message has the id a. Nothing was added.");
    assertThat(refusalOf(() -> store.append(List.of(), List.of(good, message("c", "x", "")))))
        .hasMessageContaining("has no session x");
    assertThat(fixture.ids("s")).containsExactly("a");
    assertThat(store.spooled()).isEmpty();
  }

  @Test
  void aSearchUsesTheIndexUnlessItIsSuspectAndThenFindsTheNewestFirst() throws IOException {
    fixture.appendTexts("Café ☕", "tea", "cafe two");

    assertThat(fixture.found("CAFE", false)).containsExactly("Café ☕", "cafe two");
    assertThat(fixture.found("CAFE", true)).containsExactly("cafe two", "Café ☕");
  }

  @Test
  void punctuationIsFoundByAScanAndNothingByABlank() throws IOException {
    fixture.appendTexts("a -> b", "a b");

    assertThat(fixture.found("->", false)).containsExactly("a -> b");
    assertThat(fixture.found("  ", false)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, -1})
  void aSearchForNoHitsDoesNotEvenRead(int limit) throws IOException {
    assertThat(store.search(Search.of("a").limit(limit).build(), false)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 11, 19, 257, 267})
  void aFailingIndexCostsNeitherASearchNorAMessage(int code) throws IOException {
    fixture.appendTexts("x 1", "y", "x 2");
    fixture.rows.indexFault = Optional.of(failure(code, "the index broke"));

    assertThat(fixture.found("x", false)).containsExactly("x 2", "x 1");
    assertThat(fixture.detachments).isEmpty();

    assertThat(fixture.appendTexts("x 3")).containsExactly(message("x 3", "s", "x 3"));
    assertThat(fixture.detachments).containsExactly("the index broke");
    assertThat(fixture.rows.indexAttached()).isFalse();
    assertThat(fixture.found("x", false)).containsExactly("x 3", "x 2", "x 1");
  }

  @ParameterizedTest
  @ValueSource(ints = {5, 8, 10, 13})
  void aFailureThatNoIndexCausesIsPassedOnAndTheIndexStays(int code) throws IOException {
    fixture.appendTexts("a");
    IOException fault = failure(code, "not now");
    fixture.rows.indexFault = Optional.of(fault);

    assertThatThrownBy(() -> fixture.appendTexts("b")).isSameAs(fault);
    assertThatThrownBy(() -> fixture.found("a", false)).isSameAs(fault);
    assertThat(fixture.rows.indexAttached()).isTrue();
    assertThat(store.spooled()).isEmpty();
  }

  @Test
  void aScanThatMeetsDamageIsNotTriedAgain() throws IOException {
    fixture.appendTexts("a");
    IOException damage = failure(11, "database disk image is malformed");
    fixture.nextReadFault = Optional.of(damage);

    assertThatThrownBy(() -> fixture.found("a", true)).isSameAs(damage);
  }

  @Test
  void anAttachedIndexIsRebuiltOnlyOnDemandAndADetachedOneAlways() throws IOException {
    fixture.appendTexts("a");
    fixture.rows.indexFault = Optional.of(failure(267, "broken"));

    store.rebuildIndex(false);
    assertThat(fixture.rows.indexFault).isPresent();
    store.rebuildIndex(true);
    assertThat(fixture.rows.indexFault).isEmpty();

    fixture.rows.detachIndex();
    store.rebuildIndex(false);
    assertThat(fixture.rows.indexAttached()).isTrue();
  }
}
