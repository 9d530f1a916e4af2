package dev.walguard.domain.guard;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.App;
import dev.walguard.domain.World;
import dev.walguard.ports.store.SidecarLinkStore;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a guard puts off for a program without a pool, and until when. */
class DeferredWorkTest extends GuardTestBase {
  private AtomicLong clock;

  private App.Guarded reopenedQuickly() throws Exception {
    clock = stopTheClock();
    inWalMode().close();
    app.open().close();
    app.open().close();
    return app.open();
  }

  private List<SidecarLinkStore.LinkPair> links() throws IOException {
    return app.get(SidecarLinkStore.class).list(db);
  }

  @Test
  void theLinksWaitForTheFirstWrite() throws Exception {
    App.Guarded connection = reopenedQuickly();
    assertThat(links()).isEmpty();
    connection.write(World.note("b"));
    assertThat(links()).hasSize(1);
  }

  @Test
  void onlyABusyConnectionSubscribesToTheChangeNotifier() throws Exception {
    reopenedQuickly().close();
    List<App.Guarded> opened = new ArrayList<>();
    List<String> ofShortUse =
        callsDuring(
            () -> {
              opened.add(app.open());
              opened.get(0).write(World.note("b"));
            });
    List<String> ofLongerUse =
        callsDuring(
            () -> {
              for (int i = 0; i < 10; i++) {
                opened.get(0).write(World.note("c"));
              }
            });

    assertThat(ofShortUse).doesNotContain("FileChangeNotifier.watch");
    assertThat(ofLongerUse).containsOnlyOnce("FileChangeNotifier.watch");
  }

  @Test
  void aConnectionThatStaysOpenGetsItsLinksInTheBackground() throws Exception {
    reopenedQuickly();
    assertThat(app.deferrals).hasPositiveValue();
    app.guards.finishDeferredWork();
    assertThat(links()).hasSize(1);
  }

  @Test
  void anotherProgramsCommitIsLinkedAtTheNextCheck() throws Exception {
    reopenedQuickly();
    world.outsideWrites(World.note("b"));
    app.guards.state(db.main());
    assertThat(links()).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void nothingIsPutOffAfterALongConnectionOrALongPause(boolean pause) throws Exception {
    App.Guarded connection = reopenedQuickly();
    clock.addAndGet(pause ? 0 : Duration.ofMillis(100).toNanos());
    connection.close();
    clock.addAndGet(pause ? Duration.ofSeconds(1).toNanos() : 0);
    app.open();
    assertThat(links()).hasSize(1);
  }
}
