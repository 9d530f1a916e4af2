package dev.walguard.domain.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.walguard.domain.World;
import dev.walguard.domain.repair.RepairCase;
import dev.walguard.fakes.Engine;
import dev.walguard.model.Event;
import dev.walguard.ports.store.BackupRecords;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the warning that is published when a connection opens an emptied database. */
class EmptiedDatabaseWarningTest extends RepairCase {
  private List<Event> eventsOfOpen(boolean writable, boolean onlyConnection) throws IOException {
    List<Event> events = new ArrayList<>();
    try (Engine connection = world.outsider()) {
      app.get(EmptiedDatabaseWarning.class)
          .check(db, connection, writable, onlyConnection, events::add);
    }
    return events;
  }

  private Path backUpAndEmpty() throws Exception {
    notes(1);
    Path backup = backUp();
    world.outsideWrites("DROP TABLE notes");
    return backup;
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void everyConnectionIsWarnedButOnlyAWritableOneRecordsTheLoss(boolean writable) throws Exception {
    Path backup = backUpAndEmpty();
    assertThat(eventsOfOpen(writable, /* onlyConnection= */ false))
        .extracting(Event::type, Event::location)
        .containsExactly(tuple(Event.Type.EMPTIED, Optional.of(backup)));
    assertThat(app.get(BackupRecords.class).emptied(db).isPresent()).isEqualTo(writable);
  }

  @ParameterizedTest
  @CsvSource({"true, 1", "false, 0"})
  void recordedWarningIsRepeatedOnlyForTheFirstConnectionOfAProcess(
      boolean onlyConnection, int warnings) throws Exception {
    backUpAndEmpty();
    eventsOfOpen(/* writable= */ true, /* onlyConnection= */ true);
    assertThat(eventsOfOpen(/* writable= */ true, onlyConnection)).hasSize(warnings);
  }

  @Test
  void tablesThatAnotherProcessCreatesDuringTheCheckRaiseNoWarning() throws Exception {
    world.create("PRAGMA user_version = 1");
    app.program.before(
        "SchemaMaps.read",
        1,
        () -> {
          world.outsideWrites(World.NOTES);
          rememberSchema();
        });
    assertThat(eventsOfOpen(/* writable= */ true, /* onlyConnection= */ true)).isEmpty();
  }
}
