package dev.walguard.windows;

import dev.walguard.support.HeaderCheck;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Checks the Windows adapter's numbers against the MinGW headers. */
class WindowsHeadersTest {
  private static final Map<String, String> IN_C =
      Map.of(
          "FILE_END_OF_FILE_INFO_CLASS", "FileEndOfFileInfo",
          "OVERLAPPED_SIZE", "sizeof(OVERLAPPED)",
          "OVERLAPPED_OFFSET", "offsetof(OVERLAPPED, Offset)",
          "RM_PROCESS_INFO_SIZE", "sizeof(RM_PROCESS_INFO)",
          "RM_PROCESS_INFO_PID", "offsetof(RM_PROCESS_INFO, Process.dwProcessId)",
          "RM_PROCESS_INFO_NAME", "offsetof(RM_PROCESS_INFO, strAppName)");

  @ParameterizedTest
  @ValueSource(strings = {"aarch64-windows-gnu", "x86_64-windows-gnu"})
  void everyOffsetAndConstantIsThatOfWindows(String target, @TempDir Path folder) throws Exception {
    HeaderCheck.assertMatches(
        Layout.class, IN_C, target, List.of("stddef", "windows", "restartmanager"), folder);
  }
}
