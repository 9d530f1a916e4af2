package dev.walguard.domain.retired;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.model.Holder;
import dev.walguard.ports.fs.DatabaseFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** Tests which processes the messages of a rescue name. */
class RescueMessagesTest {
  private static String cannotSave(Holder... holders) {
    return RescueMessages.cannotSave(
            new DatabaseFiles(Path.of("/a.db")),
            List.of(holders),
            new IOException("broken"),
            Path.of("/other"))
        .explanation();
  }

  private static Holder holder(String command, boolean writable) {
    return new Holder(
        7, command, false, writable, Holder.Role.WAL, true, Optional.empty(), Path.of("fd"));
  }

  @Test
  void aFailureToSaveNamesAReaderOnlyIfThereIsNoWriter() {
    assertThat(cannotSave(holder("reader", false), holder("writer", true)))
        .startsWith("The data that pid 7 (writer) still has");
    assertThat(cannotSave(holder("reader", false)))
        .startsWith("The data that pid 7 (reader) still has");
  }
}
