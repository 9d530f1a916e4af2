package dev.walguard.fakes;

import dev.walguard.model.Progress;
import dev.walguard.ports.engine.IntegrityChecker;
import dev.walguard.ports.engine.RowCounter;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Counts the rows of a fake database. */
public final class FakeRowCounter implements RowCounter {
  private final Disk disk;

  FakeRowCounter(Disk disk) {
    this.disk = disk;
  }

  @Override
  public Outline outline(Path database, IntegrityChecker.Reading reading) throws IOException {
    byte[] content = content(database, reading);
    Tables tables = Tables.read(content);
    return new Outline(
        tables.header.schemaCookie(),
        content.length,
        tables.header.largestRoot() != 0,
        List.copyOf(tables.schema));
  }

  @Override
  public Map<String, Long> count(
      Path database, IntegrityChecker.Reading reading, List<String> names, Progress progress)
      throws IOException {
    Tables tables = Tables.read(content(database, reading));
    Map<String, Long> rows = new LinkedHashMap<>();
    for (String name : names) {
      rows.put(name, (long) tables.entries(name).size());
    }
    return rows;
  }

  private byte[] content(Path database, IntegrityChecker.Reading reading) throws IOException {
    return reading == IntegrityChecker.Reading.SHARED
        ? Tables.content(disk, database)
        : disk.read(database);
  }
}
