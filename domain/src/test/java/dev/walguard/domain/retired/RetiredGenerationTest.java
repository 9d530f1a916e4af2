package dev.walguard.domain.retired;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.ports.fs.FileStamp;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.store.CaptureManifest;
import dev.walguard.ports.store.ImmutableCaptureManifest;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests how several copies of a lost WAL or main file are combined into one generation. */
class RetiredGenerationTest {
  private static final Ownership OWNER = new Ownership(1, 2, 0600);

  private static ImmutableCaptureManifest.Builder manifest(long modified) {
    return CaptureManifest.builder()
        .time(Instant.EPOCH)
        .cause("replaced")
        .witnessed(true)
        .main(new FileStamp(1, 512, modified, modified))
        .salts(0)
        .frames(0)
        .commits(0);
  }

  private static RetiredGeneration copy(
      ImmutableCaptureManifest.Builder builder, boolean withMain) {
    CaptureManifest manifest = builder.build();
    return new RetiredGeneration(
        manifest,
        Path.of("/capture/wal"),
        Optional.of(new RetiredGeneration.SavedMain(Path.of("/capture/main"), manifest.main()))
            .filter(unused -> withMain),
        List.of(),
        Optional.empty(),
        RetiredGeneration.ReplayStatus.WAITING);
  }

  @ParameterizedTest
  @CsvSource({
    "0, false, 0, false, true",
    "0, false, 0, true, true",
    "0, true, 0, true, true",
    "0, true, 0, false, false",
    "1, true, 0, false, true",
    "1, false, 1, true, false"
  })
  void aCopyOfTheSameContentSupersedesOneThatAddsNothing(
      long frames, boolean held, long otherFrames, boolean otherHeld, boolean supersedes)
      throws Exception {
    assertThat(
            copy(manifest(5).frames(frames).stillHeld(held), true)
                .supersedes(copy(manifest(5).frames(otherFrames).stillHeld(otherHeld), true)))
        .isEqualTo(supersedes);
  }

  @ParameterizedTest
  @CsvSource({"6, 0, false, true", "6, 1, true, true", "6, 1, false, false", "4, 0, false, false"})
  void aLaterCopySupersedesOneWhoseCommitsItMustHave(
      long modified, long otherFrames, boolean otherHeld, boolean supersedes) throws Exception {
    assertThat(
            copy(manifest(modified).born(1), true)
                .supersedes(
                    copy(manifest(5).born(1).frames(otherFrames).stillHeld(otherHeld), true)))
        .isEqualTo(supersedes);
  }

  @Test
  void copiesThatMayBeOfDifferentFilesDoNotSupersedeEachOther() throws Exception {
    RetiredGeneration plain = copy(manifest(5), true);
    assertThat(
            List.of(
                copy(manifest(5), false),
                copy(manifest(6), true),
                copy(manifest(5).born(1), true),
                copy(manifest(5).cause("deleted_wal"), true),
                copy(manifest(5).main(new FileStamp(2, 512, 5, 5)), true)))
        .noneMatch(plain::supersedes)
        .noneMatch(other -> other.supersedes(plain));
  }

  @Test
  void theOwnersOfFoldersAreTakenFromASupersededCopyOnlyIfTheyAreUnknown() throws Exception {
    RetiredGeneration older = copy(manifest(5).addFolders(OWNER), true);
    assertThat(copy(manifest(6), true).withCapturesOf(older).manifest().folders())
        .containsExactly(OWNER);
    assertThat(
            copy(manifest(6).addFolders(Ownership.PRIVATE), true)
                .withCapturesOf(older)
                .manifest()
                .folders())
        .containsExactly(Ownership.PRIVATE);
  }

  @ParameterizedTest
  @CsvSource({"false, true, true", "true, true, false", "false, false, false"})
  void theOwnerComesFromTheCopyThatSuppliesTheMainFile(
      boolean longerHasMain, boolean shorterHasMain, boolean taken) throws Exception {
    RetiredGeneration joined =
        copy(manifest(5), longerHasMain)
            .joinedWith(copy(manifest(5).owner(OWNER), shorterHasMain), Optional.empty());
    assertThat(joined.manifest().owner().isPresent()).isEqualTo(taken);
  }

  @ParameterizedTest
  @CsvSource({"true, false", "false, true", "false, false"})
  void concurrentWritesAreRememberedIfEitherCopySawThem(boolean longer, boolean shorter)
      throws Exception {
    RetiredGeneration joined =
        copy(manifest(5).concurrent(longer), false)
            .joinedWith(copy(manifest(5).concurrent(shorter), false), Optional.empty());
    assertThat(joined.manifest().concurrent()).isEqualTo(longer || shorter);
  }

  @ParameterizedTest
  @CsvSource({"true, true", "true, false", "false, true"})
  void aGenerationIsStillHeldOnlyIfBothCopiesSaySo(boolean longer, boolean shorter)
      throws Exception {
    RetiredGeneration joined =
        copy(manifest(5).stillHeld(longer), false)
            .joinedWith(copy(manifest(5).stillHeld(shorter), false), Optional.empty());
    assertThat(joined.manifest().stillHeld()).isEqualTo(longer && shorter);
  }

  @ParameterizedTest
  @CsvSource({"deleted_wal, 1, true", "deleted_wal, 2, false", "replaced, 1, false"})
  void aGenerationIsOfTheFileWithItsInodeUnlessAnyCopySawItReplaced(
      String cause, long inode, boolean expected) throws Exception {
    RetiredGeneration joined =
        copy(manifest(5).cause("deleted_wal"), false)
            .joinedWith(copy(manifest(5).cause(cause), false), Optional.empty());
    assertThat(joined.isOfFile(Optional.of(new FileStamp(inode, 0, 9, 9)))).isEqualTo(expected);
  }
}
