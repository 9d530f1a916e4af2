package dev.walguard.domain.session;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ToolCallTextTest {
  @Test
  void namesAndArgumentsAreKeptAndEscapesAreDecodedAtBothLevels() {
    String calls =
        """
      [{"id": "call_1", "type": "function", "function": {"name": "terminal",
        "arguments": "{\\"command\\": \\"ls\\\\ngrep \\\\u4eac C:\\\\\\\\temp\\", \\"id\\": 30}"}}]""";
    assertThat(ToolCallText.of(calls)).isEqualTo("terminal command ls grep 京 C:\\temp id 30");
  }

  @Test
  void argumentsMayBeAnObject() {
    assertThat(ToolCallText.of("[{\"name\":\"get\",\"arguments\":{\"id\":\"a7\"}}]"))
        .isEqualTo("get id a7");
  }

  @Test
  void anythingElseIsReadAsFarAsItGoes() {
    assertThat(ToolCallText.of("run(a, b)")).isEqualTo("run(a, b)");
    assertThat(ToolCallText.of("[]")).isEmpty();
    assertThat(ToolCallText.of("[cut off, \"here\\u12")).isEqualTo("cut off hereu12");
    assertThat(ToolCallText.of("[".repeat(100_000) + "\"deep\\")).isEqualTo("deep\\");
  }
}
