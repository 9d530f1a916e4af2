package dev.walguard.domain;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ShellTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      C:\\data\\app.db    | C:\\data\\app.db
      C:\\My Data\\a&b.db | "C:\\My Data\\a&b.db"
      C:\\My Data\\       | "C:\\My Data\\\\"
      it's.db             | "it's.db"
      %TEMP%.db           | ""^%"TEMP"^%".db"
      """)
  void aWindowsWordIsQuotedForTheCommandPrompt(String text, String word) {
    assertThat(Shell.WINDOWS.quote(text)).isEqualTo(word);
  }

  @Test
  void eachShellSetsAVariableInItsOwnWay() {
    assertThat(Shell.POSIX.withVariable("A", "/x y", "run")).isEqualTo("A='/x y' run");
    assertThat(Shell.WINDOWS.withVariable("A", "C:\\x y", "run"))
        .isEqualTo("set \"A=C:\\x y\" && run");
  }

  @Test
  void windowsHasNoRoot() {
    assertThat(Shell.WINDOWS.asAdministrator()).isEqualTo("as an administrator");
    assertThat(Shell.POSIX.asAdministrator()).isEqualTo("as root");
  }
}
