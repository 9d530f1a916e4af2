package dev.walguard.sqlite.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.ports.format.WalReader.WalIndex;
import dev.walguard.ports.fs.FileStamp;
import dev.walguard.ports.store.SidecarLinkStore.Baseline;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class BaselineFileTest {
  @TempDir Path folder;

  private static Baseline baseline(long number) {
    return new Baseline(
        new FileStamp(number, number, number, number),
        Optional.of(new WalIndex(number, number, number, number)));
  }

  private Path fileWith(String content) throws IOException {
    return Files.writeString(folder.resolve("record"), content);
  }

  @Test
  void theLongestRecordIsOverwrittenByAShortOne() throws IOException {
    Path file = fileWith(BaselineFile.encode(baseline(Long.MIN_VALUE)));
    assertThat(BaselineFile.read(file)).contains(baseline(Long.MIN_VALUE));

    assertThat(BaselineFile.overwrite(file, BaselineFile.encode(baseline(1)))).isTrue();
    assertThat(BaselineFile.read(file)).contains(baseline(1));
  }

  @Test
  void aMixtureOfTwoVersionsIsNeverReadAsAThird() throws IOException {
    String older = BaselineFile.encode(baseline(1111));
    String newer = BaselineFile.encode(baseline(2222));
    for (int cut = 0; cut < older.length(); cut++) {
      assertThat(BaselineFile.read(fileWith(newer.substring(0, cut) + older.substring(cut))))
          .isIn(Optional.empty(), Optional.of(baseline(1111)), Optional.of(baseline(2222)));
    }
  }

  @Test
  void anotherFileOfTheSameSizeIsNotOverwritten() throws IOException {
    Path file = fileWith("x".repeat(512));

    assertThat(BaselineFile.overwrite(file, BaselineFile.encode(baseline(1)))).isFalse();
    assertThat(file).hasContent("x".repeat(512));
  }

  @Test
  @DisabledOnOs(OS.WINDOWS)
  void aSymbolicLinkIsNotFollowed() throws IOException {
    Path file = fileWith(BaselineFile.encode(baseline(1)));
    Path link = Files.createSymbolicLink(folder.resolve("link"), file);

    assertThat(BaselineFile.overwrite(link, BaselineFile.encode(baseline(2)))).isFalse();
    assertThat(BaselineFile.read(file)).contains(baseline(1));
  }
}
