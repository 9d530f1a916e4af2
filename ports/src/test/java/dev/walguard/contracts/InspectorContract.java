package dev.walguard.contracts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.walguard.ports.Catalog;
import dev.walguard.ports.Inspector;
import dev.walguard.ports.Watch;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** {@link Inspector}. */
public interface InspectorContract extends Contract {
  @Test
  default void aSoundFileGetsNoComplaintAndAZeroedRootGetsOneEvenFromAProbe() throws IOException {
    Inspector integrityChecker = port(Inspector.class);
    Path file = copy(NOTES + notes(1, 2));
    assertThat(integrityChecker.inspect(file, Inspector.Reading.COPY, Watch.NONE))
        .isEqualTo(new Inspector.Inspection(List.of(), List.of(), false));
    setPage(file, root(file, "notes"), new byte[512]);
    assertThat(
            integrityChecker.inspect(file, Inspector.Reading.COPY, Watch.NONE).structuralDamage())
        .isTrue();
    assertThat(integrityChecker.probe(file, Inspector.Reading.COPY).structuralDamage()).isTrue();
    assertThat(
            integrityChecker
                .inspect(file("text", "text ".repeat(200)), Inspector.Reading.COPY, Watch.NONE)
                .structuralDamage())
        .isTrue();
  }

  @Test
  default void aStaleIndexIsNamedAndReadingTheMainFileAloneCreatesNothing() throws IOException {
    behindTheBackOf(database(db().main(), WAL + NOTES), "by_body", notes(1, 1));
    assertThat(
            port(Inspector.class)
                .inspect(db().main(), Inspector.Reading.MAIN_FILE_ONLY, Watch.NONE)
                .complaints())
        .extracting(Inspector.Complaint::topic, Inspector.Complaint::object)
        .containsExactly(tuple(Inspector.Topic.INDEX, "by_body"));
    assertThat(List.of(db().wal(), db().shm())).noneMatch(ground()::exists);
  }

  @Test
  default void onlyTheFullTextCheckSeesAnIndexThatLacksItsContent() throws IOException {
    Path file =
        copy(
            NOTES + "CREATE VIRTUAL TABLE search USING fts5(body, content = notes);" + notes(1, 2));
    assertThat(port(Inspector.class).inspect(file, Inspector.Reading.COPY, Watch.NONE))
        .isEqualTo(new Inspector.Inspection(List.of(), List.of(), true));
    List<Catalog.VirtualTable> tables =
        ((Catalog.Described) port(Catalog.class).describe(file)).virtualTables();
    assertThat(port(Inspector.class).inspectFullText(file, tables, Watch.NONE).complaints())
        .extracting(Inspector.Complaint::topic, Inspector.Complaint::object)
        .containsExactly(tuple(Inspector.Topic.FULL_TEXT, "search"));
  }
}
