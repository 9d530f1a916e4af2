package dev.walguard.domain.session;

import static dev.walguard.domain.session.StagedStore.THEN;
import static dev.walguard.domain.session.StagedStore.failure;
import static dev.walguard.domain.session.StagedStore.message;
import static dev.walguard.domain.session.StagedStore.refusalOf;
import static dev.walguard.domain.session.StagedStore.session;
import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.World;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.fakes.Disk;
import dev.walguard.model.Cause;
import dev.walguard.model.Setback;
import dev.walguard.model.sessions.Message;
import dev.walguard.model.sessions.Session;
import dev.walguard.ports.fs.Ownership;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SpoolingTest {
  private static final IOException DAMAGE = failure(11, "database disk image is malformed");

  private final StagedStore staged = new StagedStore();
  private final Store store = staged.store;
  private final World world = staged.world;

  private Path spool(List<Session> sessions, Message... messages) {
    staged.writeFault = Optional.of(DAMAGE);
    Throwable thrown =
        org.assertj.core.api.Assertions.catchThrowable(
            () -> store.append(sessions, List.of(messages)));
    staged.writeFault = Optional.empty();
    assertThat(thrown)
        .isInstanceOf(Store.Spooled.class)
        .hasMessage(DAMAGE.getMessage())
        .hasCause(DAMAGE);
    return Path.of(((Store.Spooled) thrown).file());
  }

  private Path spoolOne() {
    return spool(List.of(session("s")), message("late", "s", "late"));
  }

  private Ownership ownershipOf(Path file) throws IOException {
    return staged.app.ports.lookup().stat(file).orElseThrow().ownership();
  }

  @Test
  void onlyALostWalAReplacedFileAndDamageHalt() {
    assertThat(Stream.of(Cause.values()).filter(Store::isHalt))
        .containsExactly(Cause.DELETED_WAL, Cause.REPLACED, Cause.CORRUPT);
  }

  @Test
  void theNextAppendFirstAddsWhatAHaltedStoreSpooled() throws IOException {
    Path file =
        spool(
            List.of(session("s").withTitle("Trip")), message("b", "s", ""), message("a", "s", ""));
    assertThat(store.spooled()).containsExactly(file);
    assertThat(staged.detachments).isEmpty();

    staged.say("c");

    assertThat(staged.ids("s")).containsExactly("b", "a", "c");
    assertThat(staged.rows.session("s")).contains(session("s").withTitle("Trip"));
    assertThat(store.spooled()).isEmpty();
  }

  @Test
  void spooledMessagesTakeThePlaceOfTheirTime() throws IOException {
    staged.say("before");
    world.machine.pass(Duration.ofSeconds(1));
    spoolOne();
    world.machine.pass(Duration.ofSeconds(1));
    new MessageAppender(staged.rows, world.machine.now()).add(message("after", "s", ""));

    store.replaySpool();

    assertThat(staged.ids("s")).containsExactly("before", "late", "after");
  }

  @Test
  void aSpooledMessageIsKeptThoughItsIdIsTakenOrItsSessionGone() throws IOException {
    staged.say("a", "a#2");
    world.machine.pass(Duration.ofSeconds(1));
    spool(List.of(), message("a", "s", "other"), message("b", "gone", ""));

    store.replaySpool();

    assertThat(staged.ids("s")).containsExactly("a", "a#2", "a#3");
    assertThat(staged.rows.message("a#3")).contains(message("a#3", "s", "other"));
    assertThat(staged.rows.session("gone")).contains(session("gone").withSource("unknown"));
    assertThat(staged.ids("gone")).containsExactly("b");
  }

  @Test
  void theSpoolDoesNotBringBackADeletedSessionEvenIfItsFileStays() throws IOException {
    Path file = spoolOne();
    staged.app.program.fail("Spool.remove", new IOException("busy"));

    assertThat(store.delete("s")).isTrue();
    store.replaySpool();

    assertThat(store.spooled()).containsExactly(file);
    assertThat(staged.rows.session("s")).isEmpty();
  }

  @Test
  void pruningCountsSpooledMessagesAsActivity() throws IOException {
    staged.say("a");
    spool(List.of(), message("b", "s", "").withTime(THEN.plusSeconds(90)));

    assertThat(store.prune(THEN.plusSeconds(60), false)).isEmpty();
    assertThat(staged.ids("s")).containsExactly("a", "b");
  }

  @Test
  void anUnreadableBatchStaysAndDoesNotHoldUpTheOthers() throws IOException {
    Path junk = spoolOne().resolveSibling("0");
    world.disk.write(junk, new byte[] {1});

    store.replaySpool();

    assertThat(staged.ids("s")).containsExactly("late");
    assertThat(store.spooled()).containsExactly(junk);
  }

  @Test
  void aSpoolThatCannotBeListedDoesNotStopAnAppend() throws IOException {
    staged.app.program.fail("Spool.list", new IOException("denied"));

    staged.say("a");

    assertThat(staged.ids("s")).containsExactly("a");
  }

  @Test
  void aBatchIsAsPrivateAsTheStoreOrElseItsUsersAlone() throws IOException {
    assertThat(ownershipOf(spoolOne())).isEqualTo(new Ownership(1000, 1000, 0600));

    world.create(World.NOTES);
    assertThat(ownershipOf(spoolOne())).isEqualTo(Disk.OWNER);
  }

  @Test
  void aMessageThatCannotBeSpooledIsSaidToBeSavedNowhere() {
    staged.writeFault = Optional.of(DAMAGE);
    world.disk.delete(world.db.folder());

    Refusal refusal = refusalOf(() -> staged.say("a"));

    assertThat(refusal.setback()).isEqualTo(Setback.FAILED);
    assertThat(refusal)
        .hasMessageStartingWith("[corrupt] ")
        .hasMessageContaining("(/data is gone), so it is saved nowhere")
        .hasCause(DAMAGE);
  }
}
