package dev.walguard.history;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.io.MoreFiles;
import dev.walguard.WalGuardException;
import dev.walguard.domain.history.HistoryKeys;
import dev.walguard.model.Setback;
import dev.walguard.support.Cli;
import dev.walguard.support.Ledger;
import dev.walguard.support.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Finding a history, and restoring from one that may be damaged. */
class RestoringTest extends HistoryFixture {
  @BeforeEach
  void create() throws SQLException {
    Ledger.create(rig.db, "");
  }

  @Test
  void aNewMachineNeedsOnlyTheDestinationAndContinuesTheHistory() throws Exception {
    record(10);
    MoreFiles.deleteRecursively(rig.folder);
    rig.db = Files.createDirectory(rig.root.resolve("elsewhere")).resolve("app.db");

    assertThat(Cli.inProcess("restore", rig.db, "--history", destination()).status()).isZero();
    record(2);

    ledger.assertLatest(rig.db);
    assertThat(commits()).hasSize(14);
    ledger.assertLatest(restoredLatest());
  }

  @Test
  void twoDatabasesOfOneNameAreListedAndChosenById() throws Exception {
    record(3);
    String id = verify().id();
    rig.db = Files.createDirectory(rig.root.resolve("second")).resolve("app.db");
    rig.create("WAL");
    recording("").close();
    rig.db = Files.createDirectory(rig.root.resolve("third")).resolve("app.db");

    assertThatThrownBy(this::restoredLatest).hasMessageContainingAll("--id", id);
    ledger.assertLatest(restored(options().id(id.substring(0, 8)).build()));
  }

  @Test
  void undoReversesARestore() throws Exception {
    record(10);

    assertThat(Cli.inProcess("restore", rig.db, "--commit", 4, "--dry-run").status()).isZero();
    ledger.assertLatest(rig.db);
    assertThat(Cli.inProcess("restore", rig.db, "--commit", 4).status()).isZero();
    assertThat(ledger.verifiedClock(rig.db)).isEqualTo(3);
    assertThat(Cli.inProcess("undo", rig.db).status()).isZero();
    ledger.assertLatest(rig.db);
  }

  @Test
  void aTimeChoosesTheLastCommitBeforeIt() throws Exception {
    record(3);
    record(3);
    Instant between = commits().get(4).time().minusMillis(1);

    assertThat(ledger.verifiedClock(restored(options().at(between).build()))).isEqualTo(3);
    assertThatThrownBy(() -> restored(options().at(Instant.EPOCH).build()))
        .hasMessageContaining("It runs from commit 1");
  }

  @Test
  void aMissingSegmentLeavesTheCommitsBeforeItAndSaysWhich() throws Exception {
    record(3);
    record(3);
    record(3);
    Files.delete(destination().resolve(new HistoryKeys(verify().id()).segment(5)));

    assertThatThrownBy(this::restoredLatest).hasMessageContaining("can be restored: 1 to 4");
    assertThat(Cli.inProcess("history", rig.db, "--verify").status()).isEqualTo(1);
    assertThat(ledger.verifiedClock(restored(4))).isEqualTo(3);
  }

  @Test
  void damageToAnyStoredFileIsFoundAndNeverGivesWrongContent() throws Exception {
    record(5);
    record(5);
    Random random = new Random(1);
    List<Path> files =
        storedFiles().stream().filter(file -> !file.endsWith("database.json")).toList();
    for (int round = 0; round < 120; round++) {
      Path file = files.get(round % files.size());
      byte[] original = Files.readAllBytes(file);
      Files.write(file, damaged(original, random, files, file));

      assertThat(verify().whole()).as("round " + round).isFalse();
      int commit = 1 + random.nextInt(11);
      try {
        assertThat(ledger.verifiedClock(restored(commit))).isEqualTo(commit - 1);
      } catch (WalGuardException refusal) {
        assertThat(refusal.setback()).as(refusal.getMessage()).isEqualTo(Setback.REFUSED);
      }
      Files.write(file, original);
    }
  }

  private static byte[] damaged(byte[] original, Random random, List<Path> files, Path own)
      throws IOException {
    byte[] bytes = original.clone();
    switch (random.nextInt(4)) {
      case 0 -> bytes = Arrays.copyOf(bytes, random.nextInt(bytes.length));
      case 1 -> bytes = Files.readAllBytes(files.get((files.indexOf(own) + 1) % files.size()));
      case 2 -> bytes[bytes.length - 1 - random.nextInt(60)] ^= (byte) (1 << random.nextInt(8));
      default -> bytes[random.nextInt(bytes.length)] ^= (byte) (1 << random.nextInt(8));
    }
    return bytes;
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"s3://key:secret@bucket/prefix", "s3://bucket?key=secret", "ftp://secret"})
  void aDestinationWithASecretIsRefusedWithoutRepeatingIt(String destination) {
    Cli result = Cli.inProcess("history", rig.db, "--history", destination);

    assertThat(result.status()).isEqualTo(2);
    assertThat(result.out()).doesNotContain("secret");
  }

  @Test
  @EnabledIfEnvironmentVariable(
      named = "WALGUARD_TEST_S3",
      matches = ".+",
      disabledReason = "it needs an S3 server; run it through .ci/s3")
  void aDeletedFolderComesBackFromS3() throws Exception {
    String bucket = "s3://" + System.getenv("WALGUARD_TEST_S3") + "/" + UUID.randomUUID();
    try (Connection connection = rig.guarded("?history=" + bucket)) {
      ledger.work(Ledger.on(connection), 20);
    }
    assertThat(
            Rig.succeeds("grep", "-r", System.getenv("AWS_SECRET_ACCESS_KEY"), rig.root.toString()))
        .isFalse();
    MoreFiles.deleteDirectoryContents(rig.folder);

    assertThat(Cli.inProcess("history", rig.db, "--history", bucket, "--verify").status()).isZero();
    assertThat(Cli.inProcess("restore", rig.db, "--history", bucket).status()).isZero();
    ledger.assertLatest(rig.db);
  }
}
