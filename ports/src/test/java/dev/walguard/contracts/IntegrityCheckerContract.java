package dev.walguard.contracts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.walguard.model.Progress;
import dev.walguard.ports.engine.IntegrityChecker;
import dev.walguard.ports.engine.SchemaReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** {@link IntegrityChecker}. */
public interface IntegrityCheckerContract extends Contract {
  @Test
  default void aSoundFileGetsNoComplaintAndAZeroedRootGetsOneEvenFromAProbe() throws IOException {
    IntegrityChecker integrityChecker = port(IntegrityChecker.class);
    Path file = copy(NOTES + notes(1, 2));
    assertThat(integrityChecker.inspect(file, IntegrityChecker.Reading.COPY, Progress.NONE))
        .isEqualTo(new IntegrityChecker.Inspection(List.of(), List.of(), false));
    setPage(file, root(file, "notes"), new byte[512]);
    assertThat(
            integrityChecker
                .inspect(file, IntegrityChecker.Reading.COPY, Progress.NONE)
                .complaints())
        .anyMatch(complaint -> complaint.topic() == IntegrityChecker.Topic.PAGES);
    assertThat(integrityChecker.probe(file, IntegrityChecker.Reading.COPY).complaints())
        .anyMatch(complaint -> complaint.topic() == IntegrityChecker.Topic.PAGES);
    assertThat(
            integrityChecker
                .inspect(
                    file("text", "text ".repeat(200)), IntegrityChecker.Reading.COPY, Progress.NONE)
                .complaints())
        .anyMatch(complaint -> complaint.topic() == IntegrityChecker.Topic.PAGES);
  }

  @Test
  default void aStaleIndexIsNamedAndReadingTheMainFileAloneCreatesNothing() throws IOException {
    behindTheBackOf(database(db().main(), WAL + NOTES), "by_body", notes(1, 1));
    assertThat(
            port(IntegrityChecker.class)
                .inspect(db().main(), IntegrityChecker.Reading.MAIN_FILE_ONLY, Progress.NONE)
                .complaints())
        .extracting(IntegrityChecker.Complaint::topic, IntegrityChecker.Complaint::object)
        .containsExactly(tuple(IntegrityChecker.Topic.INDEX, "by_body"));
    assertThat(List.of(db().wal(), db().shm())).noneMatch(ground()::exists);
  }

  @Test
  default void onlyTheFullTextCheckSeesAnIndexThatLacksItsContent() throws IOException {
    Path file =
        copy(
            NOTES + "CREATE VIRTUAL TABLE search USING fts5(body, content = notes);" + notes(1, 2));
    assertThat(
            port(IntegrityChecker.class)
                .inspect(file, IntegrityChecker.Reading.COPY, Progress.NONE))
        .isEqualTo(new IntegrityChecker.Inspection(List.of(), List.of(), true));
    List<SchemaReader.VirtualTable> tables =
        ((SchemaReader.Described) port(SchemaReader.class).describe(file)).virtualTables();
    assertThat(
            port(IntegrityChecker.class).inspectFullText(file, tables, Progress.NONE).complaints())
        .extracting(IntegrityChecker.Complaint::topic, IntegrityChecker.Complaint::object)
        .containsExactly(tuple(IntegrityChecker.Topic.FULL_TEXT, "search"));
  }
}
