package dev.walguard.domain.watch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.event.EventPublisher;
import dev.walguard.fakes.FakeFormats;
import dev.walguard.ports.runtime.Time;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Tests how the watcher responds to a live WAL that was truncated or overwritten in place. */
class WalDamageResponseTest extends WatchFixture {
  private void corruptTheFirstFrame() throws IOException {
    disk.patch(db.wal(), FakeFormats.WAL_HEADER + FakeFormats.FRAME_HEADER + 100, new byte[] {7});
  }

  @Test
  void aTruncatedWalIsSavedAndReportedOnceUntilItsProgramHasGone() throws Exception {
    connect(gateway, "a");
    Watcher watcher = started();
    disk.truncate(db.wal(), 0);
    assertRound(watcher, false, "damaged_wal");
    assertThat(last.message())
        .contains(captures().get(0).folder().toString())
        .endsWith("Now stop pid 101 (gateway). Then run: walguard rescue /data/app.db");
    pass(1000);
    assertRound(watcher, false);
    assertThat(captures()).hasSize(1);
    gateway.kill();
    assertThat(round(watcher)).startsWith("cleared");
  }

  @Test
  void theEndOfTheDamagedWalsUseCallsForOneCheck() throws Exception {
    WalDamageResponse response = response();
    connect(gateway, "a", "b");
    assertThat(response.respond()).isFalse();
    corruptTheFirstFrame();
    pass(1);
    assertThat(List.of(response.respond(), response.respond())).containsOnly(false);
    assertThat(response.isDamaged()).isTrue();
    gateway.kill();
    assertThat(List.of(response.respond(), response.respond())).containsExactly(true, false);
    assertThat(response.isDamaged()).isFalse();
  }

  @Test
  void checksumsAreVerifiedForAHundredthOfTheTimeAtMost() throws Exception {
    // The real reader finds the last commit without verifying checksums, which the fake cannot.
    app.program.hook(call -> call.name().equals("WalReader.hasCommitAt") ? true : call.proceed());
    WalDamageResponse response = response();
    connect(gateway, "a", "b");
    app.program.before("WalReader.read", 1, () -> pass(10));
    response.respond();
    corruptTheFirstFrame();
    pass(990);
    response.respond();
    assertReported();
    pass(20);
    response.respond();
    assertReported("damaged_wal");
  }

  @Test
  void aTruncationIsFoundWithoutWaitingForTheNextVerification() throws Exception {
    WalDamageResponse response = response();
    connect(gateway, "a");
    app.program.before("WalReader.read", 1, () -> pass(10));
    response.respond();
    disk.truncate(db.wal(), 0);
    response.respond();
    assertReported("damaged_wal");
  }

  @Test
  void aWalThatHasNotChangedIsNotReadAgain() throws Exception {
    WalDamageResponse response = response();
    connect(gateway, "a");
    response.respond();
    app.program.fail("OpenFiles.open", broken);
    pass(MINUTE);
    assertThat(response.respond()).isFalse();
  }

  private WalDamageResponse response() {
    return app.get(WalDamageResponse.Factory.class)
        .create(
            db,
            new WatchEvents(
                app.get(EventPublisher.class), app.get(Time.class), db.main(), notices::add));
  }
}
