package dev.walguard.s3;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.walguard.contracts.HistoryStoreContract;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.history.HistoryStore;
import java.io.IOException;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

@EnabledIfEnvironmentVariable(
    named = "WALGUARD_TEST_S3",
    matches = ".+",
    disabledReason = "it needs an S3 service; run it under .ci/s3")
class S3HistoryStoreTest implements HistoryStoreContract {
  private final HistoryStore store =
      open("s3://" + System.getenv("WALGUARD_TEST_S3") + "/contract/" + UUID.randomUUID());

  private static HistoryStore open(String destination) {
    return new S3Stores().open(destination, Ownership.PRIVATE);
  }

  @Override
  public HistoryStore store() {
    return store;
  }

  @AfterEach
  void close() {
    store.close();
  }

  @Test
  void aListingGoesOnPastItsFirstPage() throws IOException {
    IntStream.range(0, 1005)
        .parallel()
        .forEach(
            i ->
                assertThatCode(() -> store.create("a/" + i, Bytes.NONE))
                    .doesNotThrowAnyException());
    assertThat(store.list("a")).hasSize(1005);
  }

  @Test
  void aRefusalNamesItsCauseButNoCredentials() {
    System.setProperty("aws.accessKeyId", "unknown-key");
    System.setProperty("aws.secretAccessKey", "wrong-secret");
    try (HistoryStore refused = open("s3://" + System.getenv("WALGUARD_TEST_S3"))) {
      assertThatThrownBy(refused::folders)
          .isInstanceOf(IOException.class)
          .hasMessageContaining("403")
          .hasMessageNotContainingAny("unknown-key", "wrong-secret")
          .hasNoCause();
    } finally {
      System.clearProperty("aws.accessKeyId");
      System.clearProperty("aws.secretAccessKey");
    }
  }
}
