package dev.walguard.windows;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.sun.jna.WString;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileId;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.process.Descriptor;
import dev.walguard.ports.process.OpenFileScanner;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Runs the scanner over a stand-in for the Restart Manager, whose offsets are written out. */
@SuppressWarnings("checkstyle:MethodName")
class WindowsOpenFileScannerTest implements RestartApi {
  private static final long SELF = ProcessHandle.current().pid();
  private final DatabaseFiles db = new DatabaseFiles(Path.of("app.db").toAbsolutePath());
  private final Map<String, List<Long>> holders = new HashMap<>();
  private String registered = "";
  private int sessions;
  private int failure;

  private OpenFileScanner.Scan scan() {
    FileLookup lookup =
        (FileLookup)
            java.lang.reflect.Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {FileLookup.class},
                (proxy, method, arguments) -> Optional.of(new FileId(1, arguments[0].hashCode())));
    return new WindowsOpenFileScanner(() -> this, lookup).scanAllHolders(db, Set.of());
  }

  @Test
  void eachFilesProcessesAreNamed() {
    holders.put("app.db", List.of(40L, 44L, SELF));
    holders.put("app.db-wal", List.of(44L));

    assertThat(scan().descriptors())
        .extracting(Descriptor::name, Descriptor::pid, Descriptor::command, Descriptor::own)
        .containsExactly(
            tuple("app.db", 40L, "Program 40", false),
            tuple("app.db", 44L, "Program 44", false),
            tuple("app.db", SELF, "Program " + SELF, true),
            tuple("app.db-wal", 44L, "Program 44", false));
    assertThat(sessions).isZero();
  }

  @Test
  void anEmptyListIsBelievedOnlyIfThisProcessCanBeSeen() {
    assertThat(scan().failure()).isPresent();
    holders.put("modules", List.of(SELF));
    assertThat(scan().failure()).isEmpty();
  }

  @Test
  void anErrorIsAFailureAndEndsTheSession() {
    failure = 121;
    assertThat(scan().failure()).hasValueSatisfying(reason -> assertThat(reason).contains("121"));
    assertThat(sessions).isZero();
  }

  @Override
  public int RmStartSession(int[] session, int flags, char[] key) {
    sessions++;
    return 0;
  }

  @Override
  public int RmRegisterResources(
      int session,
      int fileCount,
      WString[] files,
      int applicationCount,
      long applications,
      int serviceCount,
      long services) {
    registered = Path.of(files[0].toString()).getFileName().toString();
    return failure;
  }

  @Override
  public int RmGetList(
      int session, int[] needed, int[] count, byte[] processes, int[] rebootReasons) {
    List<Long> pids = holders.getOrDefault(registered, List.of());
    needed[0] = pids.size();
    if (count[0] < pids.size()) {
      return 234;
    }
    count[0] = pids.size();
    for (int i = 0; i < pids.size(); i++) {
      Layout.fields(processes)
          .putInt(668 * i, pids.get(i).intValue())
          .put(668 * i + 12, ("Program " + pids.get(i)).getBytes(StandardCharsets.UTF_16LE));
    }
    return 0;
  }

  @Override
  public int RmEndSession(int session) {
    sessions--;
    return 0;
  }
}
