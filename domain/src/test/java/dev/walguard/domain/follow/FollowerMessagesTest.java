package dev.walguard.domain.follow;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.refusal.Refusal;
import java.io.IOException;
import org.junit.jupiter.api.Test;

/** Tests what the user is told about a follower's captures and the processes to stop. */
class FollowerMessagesTest extends FollowerFixture {
  private String advice() throws Refusal, IOException {
    follow();
    return FollowerMessages.savedAndWhatToStop(db, follower, follower.findHolders());
  }

  @Test
  void aProgramThatOnlyReadsNeedNotBeStopped() throws Exception {
    holderOfADeletedWal();
    other.open(db.main(), false);
    assertThat(advice())
        .isEqualTo(
            "Saved 1 commit from the deleted WAL of /data/app.db. Now stop pid 101 (gateway).");
    assertThat(FollowerMessages.savedAndWhoHoldsIt(db, follower, follower.findHolders()))
        .endsWith("/data/app.db. It is still in use by pid 101 (gateway).");
  }

  @Test
  void theProgramOnTheNewWalMustBeStoppedToo() throws Exception {
    holderOfADeletedWal();
    connect(other, "b");
    assertThat(advice())
        .endsWith("Now stop pid 101 (gateway), and pid 102 (other), which uses the new file.");
  }

  @Test
  void aDeletedShmIsToldApartFromADeletedWal() throws Exception {
    connect(gateway, "a");
    delete("shm");
    assertThat(advice())
        .startsWith("The -shm of /data/app.db was deleted. Its WAL is still in place.");
  }

  @Test
  void aReplacedDatabaseIsSaidToBeSavedWhole() throws Exception {
    holderOfADeletedWal();
    renameOver();
    connect(other);
    assertThat(advice())
        .startsWith("Saved the deleted, moved or replaced database /data/app.db.")
        .endsWith("Now stop pid 101 (gateway), and pid 102 (other), which uses the new file.");
  }
}
