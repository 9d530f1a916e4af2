package dev.walguard.sqlite.store;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.store.WatchRecords;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/**
 * Keeps {@code watch.json}. A process is known by its id and its start, because ids are used again.
 */
public final class WatchFile implements WatchRecords {
  private static final String NAME = "watch.json";

  /** Linux derives a process's start from its own boot time, which can shift a little. */
  private static final Duration START_TOLERANCE = Duration.ofSeconds(5);

  @Override
  public Optional<Watch> read(DatabaseFiles database) {
    try {
      return Optional.of(SideFolder.read(database.sideFolder().resolve(NAME), WatchFile::decode));
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  @Override
  public void write(DatabaseFiles database, Ownership ownership, Optional<Check> lastCheck)
      throws IOException {
    JsonObject record = SideFolder.newRecord();
    record.addProperty("pid", ProcessHandle.current().pid());
    record.addProperty("started", startOf(ProcessHandle.current()).toString());
    lastCheck.ifPresent(check -> record.addProperty("checked", check.time().toString()));
    lastCheck.flatMap(Check::problem).ifPresent(problem -> record.addProperty("problem", problem));
    new SideFolder(database.sideFolder(), ownership, /* syncs= */ false)
        .set(NAME, Optional.of(record));
  }

  private static Watch decode(JsonObject record) {
    Instant started = Instant.parse(record.get("started").getAsString());
    Optional<String> problem =
        Optional.ofNullable(record.get("problem")).map(JsonElement::getAsString);
    return new Watch(
        ProcessHandle.of(record.get("pid").getAsLong())
            .filter(
                process ->
                    Duration.between(started, startOf(process)).abs().compareTo(START_TOLERANCE)
                        < 0)
            .isPresent(),
        Optional.ofNullable(record.get("checked"))
            .map(time -> new Check(Instant.parse(time.getAsString()), problem)));
  }

  private static Instant startOf(ProcessHandle process) {
    return process.info().startInstant().orElse(Instant.EPOCH);
  }
}
