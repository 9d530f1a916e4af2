package dev.walguard.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.walguard.support.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@EnabledOnOs(OS.LINUX)
class PrivateFoldersTest {
  @TempDir Path root;
  private Path temporary;

  @BeforeEach
  void createAFolderThatAllMayWriteTo() throws IOException {
    temporary = Files.createDirectory(root.resolve("tmp"));
    Rig.shell("chmod", "1777", temporary.toString());
  }

  private Path choose(Path base) {
    return PrivateFolders.ofThisUser()
        .choose(base.resolve("state/walguard"), base, List.of(root.resolve("missing"), temporary));
  }

  @Test
  void aHomeOfOnesOwnIsUsedAndNotCreatedYet() {
    assertThat(choose(root)).isEqualTo(root.resolve("state/walguard")).doesNotExist();
  }

  @ParameterizedTest
  @ValueSource(strings = {"?", "", "/dev/null"})
  void withoutAHomeTheSamePrivateFolderIsFoundEachTime(Path home) throws IOException {
    Path chosen = choose(home);

    assertThat(chosen).hasParent(temporary).isEqualTo(choose(home));
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(chosen)))
        .isEqualTo("rwx------");
  }

  @Test
  void aLinkInTheFoldersPlaceIsPassedOver() throws IOException {
    Path first = choose(Path.of("?"));
    Files.delete(first);
    Files.createSymbolicLink(first, root);

    assertThat(choose(Path.of("?"))).isNotEqualTo(first).hasParent(temporary).isEmptyDirectory();
  }

  @Test
  void whatAnotherUserHasPreparedIsPassedOver() throws IOException {
    Path usual = choose(temporary);
    Path fallback = choose(Path.of("?"));
    assertThat(usual).isEqualTo(temporary.resolve("state/walguard"));
    assumeTrue(
        Rig.succeeds("chown", "54321", usual.getParent().toString(), fallback.toString()),
        "only root can give a folder away");

    assertThat(choose(temporary)).isNotIn(usual, fallback).hasParent(temporary);
  }
}
