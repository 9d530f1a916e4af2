package dev.walguard.sqlite.engine;

import dev.walguard.model.Progress;
import dev.walguard.ports.engine.EngineFailure;
import dev.walguard.ports.engine.IntegrityChecker;
import dev.walguard.ports.engine.SchemaReader;
import dev.walguard.ports.format.SqlValue;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.sqlite.SQLiteErrorCode;

/** Runs SQLite's integrity checks, each on a new connection of walguard's own. */
public final class SqliteIntegrityChecker implements IntegrityChecker {
  private static final Pattern MISSING =
      Pattern.compile(
          "(?i)no such (tokenizer|module|function|collation|column)|unknown (tokenizer|function)");

  private final Connections connections;

  public SqliteIntegrityChecker(Connections connections) {
    this.connections = connections;
  }

  @Override
  public Inspection inspect(Path database, Reading reading, Progress progress) throws IOException {
    return check(database, reading, progress, IntegrityCheck::checkAll);
  }

  @Override
  public Inspection probe(Path database, Reading reading) throws IOException {
    return check(database, reading, Progress.NONE, IntegrityCheck::probe);
  }

  @Override
  public Inspection inspectFullText(
      Path copy, List<SchemaReader.VirtualTable> tables, Progress progress) throws IOException {
    return connections.writing(
        copy,
        progress,
        sql -> {
          Inspection found =
              new Inspection(new ArrayList<>(), new ArrayList<>(), /* hasVirtualTables= */ true);
          for (SchemaReader.VirtualTable table : tables) {
            try {
              FullTextTables.check(sql, table);
            } catch (SQLException e) {
              recordFailure(e, table, found);
            }
          }
          return found;
        });
  }

  @Override
  public int version() throws IOException {
    String version = connections.inMemory(sql -> sql.text("SELECT sqlite_version()"));
    return Stream.of(version.split("\\.", -1))
        .limit(3)
        .mapToInt(Integer::parseInt)
        .reduce(0, (number, part) -> number * 1000 + part);
  }

  @Override
  public Set<Long> documentsWith(
      Path copy, SchemaReader.VirtualTable table, Predicate<SqlValue> test, Progress progress)
      throws IOException {
    return connections.reading(
        copy, Reading.COPY, progress, sql -> new FullTextDocuments(sql, table).matching(test));
  }

  @Override
  public Optional<Set<Long>> differingDocuments(
      Path copy, Path rebuilt, SchemaReader.VirtualTable table, Progress progress)
      throws IOException {
    return connections.reading(
        copy,
        Reading.COPY,
        progress,
        sql -> new FullTextDocuments(sql, table).differingFrom(rebuilt));
  }

  @Override
  public Set<Long> rowsMissingFromUniqueIndexes(Path copy, String table, Progress progress)
      throws IOException {
    return connections.reading(
        copy,
        Reading.COPY,
        progress,
        sql -> new IntegrityCheck(sql, "main").rowsMissingFromUniqueIndexes(table));
  }

  private Inspection check(
      Path database, Reading reading, Progress progress, Function<IntegrityCheck, Inspection> check)
      throws IOException {
    try {
      return connections.reading(
          database, reading, progress, sql -> check.apply(new IntegrityCheck(sql, "main")));
    } catch (EngineFailure e) {
      String text = String.valueOf(e.getMessage());
      return e.getCause() instanceof SQLException cause && Failures.isDamage(cause)
          ? new Inspection(
              List.of(new Complaint(Topic.PAGES, "", text)),
              List.of(),
              /* hasVirtualTables= */ false)
          : new Inspection(List.of(), List.of("the file: " + text), /* hasVirtualTables= */ false);
    }
  }

  /**
   * Records an error as damage or as unchecked. The message has to decide, because a missing shadow
   * table and a missing tokenizer both give SQLITE_ERROR.
   */
  private static void recordFailure(
      SQLException error, SchemaReader.VirtualTable table, Inspection found) {
    String text = Failures.text(error);
    boolean plainError = error.getErrorCode() == SQLiteErrorCode.SQLITE_ERROR.code;
    if (Failures.isDamage(error) || (plainError && !MISSING.matcher(text).find())) {
      found.complaints().add(new Complaint(Topic.FULL_TEXT, table.name(), text));
    } else {
      found.unchecked().add("table " + table.name() + ": " + text);
    }
  }
}
