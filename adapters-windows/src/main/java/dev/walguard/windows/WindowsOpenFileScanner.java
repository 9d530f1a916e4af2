package dev.walguard.windows;

import com.sun.jna.WString;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileId;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.process.Descriptor;
import dev.walguard.ports.process.OpenFileScanner;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Finds the processes that have a database's files open on Windows, through the Restart Manager.
 * Windows cannot delete or rename a file that SQLite has open, so there is never a holder of a lost
 * file to search for.
 */
public final class WindowsOpenFileScanner implements OpenFileScanner {
  private static final Scan NOTHING = new Scan(List.of(), List.of(), Optional.empty());
  private static final int MAX_TRIES = 8;
  private static final int NAME_BYTES = 512;

  private final Supplier<RestartApi> restartApi;
  private final FileLookup lookup;

  /** {@code restartApi} is called only for a search, and may throw a {@link LinkageError}. */
  public WindowsOpenFileScanner(Supplier<RestartApi> restartApi, FileLookup lookup) {
    this.restartApi = restartApi;
    this.lookup = lookup;
  }

  @Override
  public Scan scan(String name, Set<FileId> known) {
    return NOTHING;
  }

  @Override
  public Scan scanOwn(String name, Set<FileId> known) {
    return NOTHING;
  }

  @Override
  public Scan scanAllHolders(DatabaseFiles database, Set<FileId> known) {
    try {
      RestartApi api = restartApi.get();
      List<Descriptor> found = new ArrayList<>();
      for (Path file : List.of(database.main(), database.wal(), database.shm())) {
        found.addAll(descriptorsOn(api, file));
      }
      return found.isEmpty() && !seesThisProcess(api)
          ? Scan.failed("this system's Restart Manager does not report open files")
          : new Scan(found, List.of(), Optional.empty());
    } catch (IOException e) {
      return Scan.failed(String.valueOf(e.getMessage()));
    } catch (LinkageError e) {
      return Scan.failed("this system has no Restart Manager");
    }
  }

  @Override
  public Optional<Set<Long>> lockers(FileId file) {
    return Optional.empty();
  }

  /** A Windows lock belongs to one handle, so closing another handle never drops SQLite's locks. */
  @Override
  public OptionalInt countOwn(FileId file) {
    return OptionalInt.of(0);
  }

  private List<Descriptor> descriptorsOn(RestartApi api, Path file) throws IOException {
    Optional<FileId> id = lookup.identity(file);
    if (id.isEmpty()) {
      return List.of();
    }
    String path = file.toString().replace('\\', '/');
    List<Descriptor> found = new ArrayList<>();
    processesWith(api, file)
        .forEach(
            (pid, name) ->
                found.add(
                    new Descriptor(
                        pid,
                        name,
                        pid == ProcessHandle.current().pid(),
                        /* writable= */ true,
                        file,
                        path,
                        id,
                        Optional.empty())));
    return found;
  }

  /**
   * Asks about a file that every JVM keeps open. Wine's Restart Manager reports success and an
   * empty list for every file, which must not be taken to mean that there are no holders.
   */
  private static boolean seesThisProcess(RestartApi api) throws IOException {
    return processesWith(api, Path.of(System.getProperty("java.home"), "lib", "modules"))
        .containsKey(ProcessHandle.current().pid());
  }

  /** Returns the names of the processes that have the file open, by pid. */
  private static Map<Long, String> processesWith(RestartApi api, Path file) throws IOException {
    int[] session = new int[1];
    require(api.RmStartSession(session, 0, new char[Layout.CCH_RM_SESSION_KEY + 1]));
    try {
      require(
          api.RmRegisterResources(
              session[0], 1, new WString[] {new WString(file.toString())}, 0, 0, 0, 0));
      int[] needed = {1};
      // More processes may open the file between two calls.
      for (int tries = 1; ; tries++) {
        int[] count = {needed[0]};
        byte[] list = new byte[count[0] * Layout.RM_PROCESS_INFO_SIZE];
        int result = api.RmGetList(session[0], needed, count, list, new int[1]);
        if (result != Layout.ERROR_MORE_DATA || tries == MAX_TRIES) {
          require(result);
          return decode(list, count[0]);
        }
      }
    } finally {
      api.RmEndSession(session[0]);
    }
  }

  private static Map<Long, String> decode(byte[] list, int count) {
    Map<Long, String> processes = new LinkedHashMap<>();
    for (int at = 0; at < count * Layout.RM_PROCESS_INFO_SIZE; at += Layout.RM_PROCESS_INFO_SIZE) {
      String name =
          new String(list, at + Layout.RM_PROCESS_INFO_NAME, NAME_BYTES, StandardCharsets.UTF_16LE);
      processes.put(
          Integer.toUnsignedLong(Layout.fields(list).getInt(at + Layout.RM_PROCESS_INFO_PID)),
          name.split("\0", 2)[0]);
    }
    return processes;
  }

  private static void require(int result) throws IOException {
    if (result != Layout.ERROR_SUCCESS) {
      throw new IOException("the Restart Manager failed with Windows error " + result);
    }
  }
}
