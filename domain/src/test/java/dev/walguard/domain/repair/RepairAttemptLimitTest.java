package dev.walguard.domain.repair;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.walguard.domain.World;
import dev.walguard.fakes.ArrayBytes;
import dev.walguard.fakes.Disk;
import dev.walguard.model.Cause;
import dev.walguard.ports.store.RepairRecords;
import java.io.IOException;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RepairAttemptLimitTest extends RepairCase {
  private static final int PAGE = 4096;

  private RepairAttemptLimit attemptLimit(byte[] main) throws IOException {
    return new RepairAttemptLimit(
        app.get(RepairRecords.class), db, Disk.OWNER, new ArrayBytes(main));
  }

  private byte[] failedThreeTimes() throws Exception {
    byte[] main = new byte[9 * PAGE];
    for (int attempt = 0; attempt < 3; attempt++) {
      attemptLimit(main).refuseIfExhausted(false);
      attemptLimit(main).recordFailure();
    }
    return main;
  }

  @ParameterizedTest
  @ValueSource(ints = {24, 39, 92, 99, 512, PAGE + 1, 9 * PAGE - 1})
  void ordinaryWriteLeavesItTheSameDamage(int offset) throws Exception {
    byte[] main = failedThreeTimes();
    main[offset] = 1;

    World.assertRefused(Cause.CORRUPT, () -> attemptLimit(main).refuseIfExhausted(false));
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 23, 40, 91, 100, 511, PAGE, 4 * PAGE, 8 * PAGE})
  void changeOfTheHeaderOrOfAPagesTypeIsOtherDamage(int offset) throws Exception {
    byte[] main = failedThreeTimes();
    main[offset] = 1;

    assertThatCode(() -> attemptLimit(main).refuseIfExhausted(false)).doesNotThrowAnyException();
  }

  @Test
  void otherDamageIsCountedFromOne() throws Exception {
    attemptLimit(Arrays.copyOf(failedThreeTimes(), 9 * PAGE + 1)).recordFailure();

    assertThat(app.get(RepairRecords.class).attempts(db).orElseThrow().failures()).isEqualTo(1);
  }
}
