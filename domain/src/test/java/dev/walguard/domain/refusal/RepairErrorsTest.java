package dev.walguard.domain.refusal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.MessageText;
import dev.walguard.model.Cause;
import dev.walguard.model.Finding;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** Tests the causes and the advice in the errors of repair and the other jobs. */
class RepairErrorsTest {
  private static final Path DB = Path.of("/srv/a.db");

  @Test
  void aLackOfSpaceStatesTheSumOfTheWorkAndTheHeadroom() throws Exception {
    assertThat(RepairErrors.notEnoughSpace(DB.getParent(), 300, 200, 100))
        .hasMessageContaining("needs " + MessageText.bytes(500) + " free");
  }

  @Test
  void aFileThatIsLeftAloneIsCalledCorruptOnlyIfAProblemWasFound() throws Exception {
    assertThat(RepairErrors.leftAlone(DB, Finding.problem(Finding.Kind.DAMAGED_WAL, "Why.")).kind())
        .isEqualTo(Cause.CORRUPT);
    assertThat(RepairErrors.leftAlone(DB, Finding.note(Finding.Kind.DAMAGED_WAL, "Why.")).kind())
        .isEqualTo(Cause.UNKNOWN);
  }

  @Test
  void aCancelledJobIsToldFromOneThatFailed() throws Exception {
    assertThat(RepairErrors.failed(DB, new InterruptedIOException()))
        .hasMessageContaining("was cancelled");
    assertThat(RepairErrors.failed(DB, new IOException("broken")))
        .hasMessageContaining("The work failed (broken)");
  }

  @Test
  void theRecoverCommandAcceptsLossOnlyForPlainSqlite() throws Exception {
    assertThat(RepairErrors.recoverCommand(DB, Path.of("/b.db")))
        .isEqualTo("walguard recover /srv/a.db --output /b.db");
    assertThat(RepairErrors.repairWouldSpoilReservedBytes(DB, Path.of("/b.db")))
        .hasMessageEndingWith("walguard recover /srv/a.db --output /b.db --accept-loss");
  }
}
