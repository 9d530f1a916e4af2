package dev.walguard.contracts;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.history.HistoryStore;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * {@link HistoryStore}. It needs no {@link Ground}, so that a store in another module can be tested
 * alone.
 */
public interface HistoryStoreContract {
  /** Returns the same store, which starts empty, for each call within a test. */
  HistoryStore store() throws IOException;

  private String textAt(String key, long offset) throws IOException {
    try (InputStream in = store().read(key, offset)) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }

  @Test
  default void anObjectIsCreatedOnceAndCanBeReadFromAnyOffset() throws IOException {
    assertThat(store().create("a/log/1", Bytes.of("first".getBytes(UTF_8)))).isTrue();
    assertThat(store().create("a/log/1", Bytes.of("other".getBytes(UTF_8)))).isFalse();

    assertThat(List.of(textAt("a/log/1", 0), textAt("a/log/1", 3))).containsExactly("first", "st");
    assertThatThrownBy(() -> textAt("a/log/2", 0)).isInstanceOf(NoSuchFileException.class);
  }

  @Test
  default void aListingHasOnlyTheObjectsDirectlyInItsFolder() throws IOException {
    assertThat(store().folders()).isEmpty();
    for (String key : List.of("a/log/2", "a/log/1", "a/logs", "b/log/3")) {
      store().create(key, Bytes.of(new byte[key.endsWith("1") ? 0 : 3]));
    }
    assertThat(store().folders()).containsExactly("a", "b");
    assertThat(store().list("a")).containsExactly(new HistoryStore.Entry("a/logs", 3));
    assertThat(store().list("a/log"))
        .containsExactly(
            new HistoryStore.Entry("a/log/1", 0), new HistoryStore.Entry("a/log/2", 3));

    store().delete("a/log/1");
    store().delete("a/log/1");
    assertThat(store().list("a/log")).hasSize(1);
    assertThat(store().list("c")).isEmpty();
  }

  @Test
  default void aLargeObjectComesBackWhole() throws IOException {
    byte[] content = new byte[5_000_001];
    new Random(1).nextBytes(content);
    store().create("a/large", Bytes.of(content));
    try (InputStream in = store().read("a/large", 0)) {
      assertThat(Arrays.mismatch(in.readAllBytes(), content)).isEqualTo(-1);
    }
  }

  @Test
  default void ofFourRivalsForAKeyExactlyOneWins() throws Exception {
    ExecutorService threads = Executors.newFixedThreadPool(4);
    try {
      for (int race = 0; race < 10; race++) {
        String key = "a/race/" + race;
        List<Callable<String>> rivals =
            Stream.of("w", "x", "y", "z")
                .<Callable<String>>map(
                    name -> () -> store().create(key, Bytes.of(name.getBytes(UTF_8))) ? name : "")
                .toList();
        StringBuilder winners = new StringBuilder();
        for (Future<String> result : threads.invokeAll(rivals)) {
          winners.append(result.get());
        }
        assertThat(winners).hasToString(textAt(key, 0));
      }
    } finally {
      threads.shutdown();
    }
  }
}
