package dev.walguard.domain.session;

import static dev.walguard.domain.session.StoreFixture.THEN;
import static dev.walguard.domain.session.StoreFixture.message;
import static dev.walguard.domain.session.StoreFixture.session;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.walguard.model.sessions.ImmutableMessage;
import dev.walguard.model.sessions.ImmutableSession;
import dev.walguard.model.sessions.Message;
import dev.walguard.model.sessions.Session;
import dev.walguard.ports.sessions.SessionFiles;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EntryValidatorTest {
  private static final ImmutableMessage MESSAGE = message("m", "s", "");
  private static final ImmutableSession SESSION = session("s");
  private static final Instant FIRST = Instant.parse("0001-01-01T00:00:00Z");
  private static final Instant LAST = Instant.parse("9999-12-31T23:59:59Z");

  private static void assertRejected(String why, Message... messages) {
    for (Message message : messages) {
      assertThatThrownBy(() -> EntryValidator.checked(message))
          .isInstanceOf(SessionFiles.BadInput.class)
          .hasMessageContaining(why);
    }
  }

  private static void assertRejected(String why, Session... sessions) {
    for (Session session : sessions) {
      assertThatThrownBy(() -> EntryValidator.checked(session))
          .isInstanceOf(SessionFiles.BadInput.class)
          .hasMessageContaining(why);
    }
  }

  @Test
  void valuesAtTheLimitsAreKeptAsTheyAre() throws IOException {
    for (Message message :
        List.of(
            MESSAGE.withId("i".repeat(1024)),
            MESSAGE.withTokens(0),
            MESSAGE.withTokens(Integer.MAX_VALUE),
            MESSAGE.withTime(FIRST),
            MESSAGE.withTime(LAST),
            MESSAGE.withContent("\"\\\n\t\0é語😀"))) {
      assertThat(EntryValidator.checked(message)).isEqualTo(message);
    }
  }

  @Test
  void timesAreKeptToTheMicrosecond() throws IOException {
    Instant fine = THEN.plusNanos(1_999);
    Instant kept = THEN.plusNanos(1_000);

    assertThat(EntryValidator.checked(MESSAGE.withTime(fine))).isEqualTo(MESSAGE.withTime(kept));
    assertThat(EntryValidator.checked(SESSION.withStarted(fine).withEnded(fine)))
        .isEqualTo(SESSION.withStarted(kept).withEnded(kept));
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1025})
  void aNameIsNeitherEmptyNorOverlong(int length) {
    String name = "n".repeat(length);

    assertRejected("the id is", MESSAGE.withId(name));
    assertRejected("the session is", MESSAGE.withSession(name));
    assertRejected("the role is", MESSAGE.withRole(name));
    assertRejected("the id is", SESSION.withId(name));
    assertRejected("the source is", SESSION.withSource(name));
  }

  @ParameterizedTest
  @ValueSource(chars = {Character.MIN_SURROGATE, Character.MAX_SURROGATE})
  void halfASurrogatePairIsRejectedInEveryField(char half) {
    String text = "a" + half;

    assertRejected(
        "surrogate",
        MESSAGE.withId(text),
        MESSAGE.withContent(text),
        MESSAGE.withToolName(text),
        MESSAGE.withToolCalls(text),
        MESSAGE.withToolCallId(text));
    assertRejected(
        "surrogate",
        SESSION.withSource(text),
        SESSION.withTitle(text),
        SESSION.withModel(text),
        SESSION.withParent(text));
  }

  @Test
  void absurdCountsAndTimesAreRejected() {
    assertRejected("token count", MESSAGE.withTokens(-1), MESSAGE.withTokens(1L << 31));
    assertRejected(
        "years 1 to 9999",
        MESSAGE.withTime(FIRST.minusNanos(1)),
        MESSAGE.withTime(LAST.plusSeconds(1)));
    assertRejected(
        "years 1 to 9999", SESSION.withStarted(Instant.MIN), SESSION.withEnded(Instant.MAX));
  }

  @Test
  void aPairIsNotMadeOfTheEndOfOneFieldAndTheStartOfTheNext() {
    String pair = Character.toString(0x1F600);
    assertRejected("", SESSION.withId("a" + pair.charAt(0)).withSource(pair.charAt(1) + "b"));
  }

  @Test
  void aNumberedIdStaysWithinTheLimitAndKeepsCharactersWhole() {
    assertThat(EntryValidator.numbered("a", 2)).isEqualTo("a#2");
    assertThat(EntryValidator.numbered("a".repeat(1024), 10)).isEqualTo("a".repeat(1021) + "#10");
    assertThat(EntryValidator.numbered("a".repeat(1021) + Character.toString(0x1F600), 2))
        .isEqualTo("a".repeat(1021) + "#2");
  }

  @Test
  void aMessageMayFillAnExportedLineButNotExceedIt() throws IOException {
    Map<Integer, List<Integer>> charactersByBytesInJson =
        Map.of(
            1, List.of(0x20, 0x7e),
            2, List.of((int) '"', (int) '\\', (int) '\n', (int) '\t', 0xa0, 0x7ff),
            3, List.of(0x800, 0x2027, 0x206a),
            4, List.of(0x1f600),
            6, List.of(0x7f, 0x2028, 0x2069));
    StringBuilder content = new StringBuilder();
    int room = SessionFiles.MAX_LINE_LENGTH - 512 - "m s user".length();
    for (Map.Entry<Integer, List<Integer>> group : charactersByBytesInJson.entrySet()) {
      group.getValue().forEach(content::appendCodePoint);
      room -= group.getKey() * group.getValue().size();
    }
    Message full =
        MESSAGE.withContent(content + "a".repeat(room % 6)).withToolCalls("\0".repeat(room / 6));

    assertThat(EntryValidator.checked(full).content()).isEqualTo(full.content());
    assertRejected("over 64 MiB", Message.builder().from(full).toolName("a").build());
  }
}
