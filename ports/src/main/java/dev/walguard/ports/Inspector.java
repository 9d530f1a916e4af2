package dev.walguard.ports;

import java.nio.file.Path;
import java.util.List;

/** Has SQLite check a database that it may only read. */
public interface Inspector {
  Inspection inspect(Path database, Reading reading);

  /** The two ways to read without creating anything. */
  enum Reading {
    /** As any reader does. A WAL database must have its sidecars already. */
    SHARED,
    /** The main file alone, without locks. The result is void if the file changes meanwhile. */
    MAIN_FILE_ONLY
  }

  /**
   * What SQLite said.
   *
   * @param unchecked what it could not check, and why
   */
  record Inspection(List<String> complaints, List<String> fullText, List<String> unchecked) {}
}
