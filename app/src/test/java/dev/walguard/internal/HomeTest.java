package dev.walguard.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@EnabledOnOs(OS.LINUX)
class HomeTest {

  @ParameterizedTest
  @CsvSource({
    "WALGUARD_HOME,/chosen,Linux,/chosen",
    "WALGUARD_HOME,'',Linux,/user/.local/state/walguard",
    "XDG_STATE_HOME,/state,Linux,/state/walguard",
    "XDG_STATE_HOME,relative,Linux,/user/.local/state/walguard",
    "HOME,/other,Mac OS X,/other/Library/Application Support/walguard",
    "LOCALAPPDATA,/local,Windows 11,/local/walguard"
  })
  void theDefaultIsTheSystemsStateFolder(
      String variable, String value, String os, String expected) {
    assertThat(Home.resolve(Map.of(variable, value), os, "/user")).isEqualTo(Path.of(expected));
  }
}
