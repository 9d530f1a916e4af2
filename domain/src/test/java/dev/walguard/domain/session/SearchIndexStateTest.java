package dev.walguard.domain.session;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.model.Cause;
import dev.walguard.model.Event;
import java.io.IOException;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests which events make a store distrust its search index, and allow it to be rebuilt. */
class SearchIndexStateTest {
  private final StoreFixture fixture = new StoreFixture();
  private final SearchIndexState state = new SearchIndexState();

  @BeforeEach
  void createStore() throws IOException {
    fixture.appendTexts("a");
  }

  private void announce(Event.Type type, Optional<Cause> cause) {
    state.accept(
        new Event(StoreFixture.THEN, type, fixture.world.db.main(), cause, "", Optional.empty()));
  }

  private void findDamageInTheIndex() {
    fixture.rows.indexFault = Optional.of(StoreFixture.failure(267, "broken"));
    announce(Event.Type.DAMAGE_FOUND, Optional.of(Cause.FTS_INDEX));
  }

  @Test
  void damageInTheIndexAloneMakesItSuspectUntilItIsRebuilt() throws IOException {
    findDamageInTheIndex();
    assertThat(state.isSuspect()).isTrue();

    state.rebuildIfSafe(fixture.store);
    assertThat(state.isSuspect()).isFalse();
    assertThat(fixture.rows.indexFault).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"DAMAGE_FOUND, CORRUPT", "FAILED, FTS_INDEX"})
  void anIndexIsNotRebuiltInAFileThatMayBeDamaged(Event.Type type, Cause cause) throws IOException {
    fixture.rows.detachIndex();
    announce(type, Optional.of(cause));
    state.rebuildIfSafe(fixture.store);

    assertThat(state.isSuspect()).isFalse();
    assertThat(fixture.rows.indexAttached()).isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"CHECKED", "REPAIRED"})
  void aSoundFileEndsTheSuspicionAndAllowsOneRebuild(Event.Type type) throws IOException {
    findDamageInTheIndex();
    fixture.rows.detachIndex();
    announce(type, Optional.empty());
    assertThat(state.isSuspect()).isFalse();

    state.rebuildIfSafe(fixture.store);
    assertThat(fixture.rows.indexAttached()).isTrue();

    fixture.rows.detachIndex();
    state.rebuildIfSafe(fixture.store);
    assertThat(fixture.rows.indexAttached()).isFalse();
  }

  @Test
  void aRequestedRebuildEndsTheSuspicion() throws IOException {
    findDamageInTheIndex();
    state.rebuild(fixture.store);

    assertThat(state.isSuspect()).isFalse();
    assertThat(fixture.rows.indexFault).isEmpty();
  }
}
