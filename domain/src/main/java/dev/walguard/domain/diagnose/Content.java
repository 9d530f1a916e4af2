package dev.walguard.domain.diagnose;

import dev.walguard.domain.Ports;
import dev.walguard.model.Finding;
import dev.walguard.ports.DatabaseFiles;
import dev.walguard.ports.Headers;
import dev.walguard.ports.Inspector;
import dev.walguard.ports.OpenFile;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** Checks what is in a database, choosing a way of reading that leaves no trace. */
final class Content {
  /** {@code checked} is false if the content could not be looked at. */
  record Result(boolean checked, List<Finding> findings) {}

  private final Ports ports;
  private final DatabaseFiles db;
  private final OpenFile main;
  private final boolean split;

  Content(Ports ports, DatabaseFiles db, OpenFile main, boolean split) {
    this.ports = ports;
    this.db = db;
    this.main = main;
    this.split = split;
  }

  Result check() throws IOException {
    Optional<Headers.DatabaseHeader> header = ports.headers().database(main);
    if (header.isEmpty()) {
      return new Result(
          true,
          List.of(Finding.problem(Finding.Kind.NOT_A_DATABASE, "This is not a SQLite database.")));
    }
    Inspector.Inspection found =
        ports
            .inspector()
            .inspect(
                db.main(),
                header.get().wal() || split
                    ? Inspector.Reading.MAIN_FILE_ONLY
                    : Inspector.Reading.SHARED);
    return new Result(
        true,
        found.complaints().stream()
            .map(text -> Finding.problem(Finding.Kind.STRUCTURE, text))
            .toList());
  }
}
