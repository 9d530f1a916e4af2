package dev.walguard.ports.format;

import dev.walguard.ports.fs.Bytes;
import java.io.IOException;
import java.util.Optional;

/** Reads the header of a database's main file without SQLite. */
public interface HeaderReader {
  /** Empty if the file does not start like a SQLite database. */
  Optional<FileHeader> database(Bytes main) throws IOException;
}
