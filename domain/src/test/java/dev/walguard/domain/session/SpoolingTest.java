package dev.walguard.domain.session;

import static dev.walguard.domain.session.StoreFixture.THEN;
import static dev.walguard.domain.session.StoreFixture.failure;
import static dev.walguard.domain.session.StoreFixture.message;
import static dev.walguard.domain.session.StoreFixture.refusalOf;
import static dev.walguard.domain.session.StoreFixture.session;
import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.World;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.fakes.Disk;
import dev.walguard.model.Cause;
import dev.walguard.model.Setback;
import dev.walguard.model.sessions.Message;
import dev.walguard.model.sessions.Session;
import dev.walguard.ports.fs.FileLookup;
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

  private final StoreFixture fixture = new StoreFixture();
  private final Store store = fixture.store;
  private final World world = fixture.world;

  private Path spool(List<Session> sessions, Message... messages) {
    fixture.writeFault = Optional.of(DAMAGE);
    Throwable thrown =
        org.assertj.core.api.Assertions.catchThrowable(
            () -> store.append(sessions, List.of(messages)));
    fixture.writeFault = Optional.empty();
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
    return fixture.app.get(FileLookup.class).stat(file).orElseThrow().ownership();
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
    assertThat(fixture.detachments).isEmpty();

    fixture.appendTexts("c");

    assertThat(fixture.ids("s")).containsExactly("b", "a", "c");
    assertThat(fixture.rows.session("s")).contains(session("s").withTitle("Trip"));
    assertThat(store.spooled()).isEmpty();
  }

  @Test
  void spooledMessagesTakeThePlaceOfTheirTime() throws IOException {
    fixture.appendTexts("before");
    world.machine.pass(Duration.ofSeconds(1));
    spoolOne();
    world.machine.pass(Duration.ofSeconds(1));
    new MessageAppender(fixture.rows, world.machine.now()).add(message("after", "s", ""));

    store.replaySpool();

    assertThat(fixture.ids("s")).containsExactly("before", "late", "after");
  }

  @Test
  void aSpooledMessageIsKeptThoughItsIdIsTakenOrItsSessionGone() throws IOException {
    fixture.appendTexts("a", "a#2");
    world.machine.pass(Duration.ofSeconds(1));
    spool(List.of(), message("a", "s", "other"), message("b", "gone", ""));

    store.replaySpool();

    assertThat(fixture.ids("s")).containsExactly("a", "a#2", "a#3");
    assertThat(fixture.rows.message("a#3")).contains(message("a#3", "s", "other"));
    assertThat(fixture.rows.session("gone")).contains(session("gone").withSource("unknown"));
    assertThat(fixture.ids("gone")).containsExactly("b");
  }

  @Test
  void theSpoolDoesNotBringBackADeletedSessionEvenIfItsFileStays() throws IOException {
    Path file = spoolOne();
    fixture.app.program.fail("Spool.remove", new IOException("busy"));

    assertThat(store.delete("s")).isTrue();
    store.replaySpool();

    assertThat(store.spooled()).containsExactly(file);
    assertThat(fixture.rows.session("s")).isEmpty();
  }

  @Test
  void pruningCountsSpooledMessagesAsActivity() throws IOException {
    fixture.appendTexts("a");
    spool(List.of(), message("b", "s", "").withTime(THEN.plusSeconds(90)));

    assertThat(store.prune(THEN.plusSeconds(60), false)).isEmpty();
    assertThat(fixture.ids("s")).containsExactly("a", "b");
  }

  @Test
  void anUnreadableBatchStaysAndDoesNotHoldUpTheOthers() throws IOException {
    Path junk = spoolOne().resolveSibling("0");
    world.disk.write(junk, new byte[] {1});

    store.replaySpool();

    assertThat(fixture.ids("s")).containsExactly("late");
    assertThat(store.spooled()).containsExactly(junk);
  }

  @Test
  void aSpoolThatCannotBeListedDoesNotStopAnAppend() throws IOException {
    fixture.app.program.fail("Spool.list", new IOException("denied"));

    fixture.appendTexts("a");

    assertThat(fixture.ids("s")).containsExactly("a");
  }

  @Test
  void aBatchIsAsPrivateAsTheStoreOrElseItsUsersAlone() throws IOException {
    assertThat(ownershipOf(spoolOne())).isEqualTo(new Ownership(1000, 1000, 0600));

    world.create(World.NOTES);
    assertThat(ownershipOf(spoolOne())).isEqualTo(Disk.OWNER);
  }

  @Test
  void aMessageThatCannotBeSpooledIsSaidToBeSavedNowhere() {
    fixture.writeFault = Optional.of(DAMAGE);
    world.disk.delete(world.db.folder());

    Refusal refusal = refusalOf(() -> fixture.appendTexts("a"));

    assertThat(refusal.setback()).isEqualTo(Setback.FAILED);
    assertThat(refusal)
        .hasMessageStartingWith("[corrupt] ")
        .hasMessageContaining("(/data is gone), so it is saved nowhere")
        .hasCause(DAMAGE);
  }
}
