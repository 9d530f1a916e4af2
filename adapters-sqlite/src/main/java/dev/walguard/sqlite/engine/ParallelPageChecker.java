package dev.walguard.sqlite.engine;

import dev.walguard.model.Progress;
import dev.walguard.ports.engine.IntegrityChecker;
import dev.walguard.ports.engine.PageChecker;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.runtime.Workers;
import dev.walguard.sqlite.check.FileCheck;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Checks a database's pages on all cores, by the rules that SQLite reads from its schema. */
public final class ParallelPageChecker implements PageChecker {
  /** The checker leaves most of the heap to the application. */
  private static final int HEAP_SHARE = 3;

  private final Connections connections;
  private final Workers workers;

  public ParallelPageChecker(Connections connections, Workers workers) {
    this.connections = connections;
    this.workers = workers;
  }

  @Override
  public <T> T inReadTransaction(
      Path database, IntegrityChecker.Reading reading, Progress progress, Work<T> work)
      throws IOException {
    return connections.reading(
        database,
        reading,
        progress,
        sql -> {
          sql.run("BEGIN");
          int cookie = (int) sql.number("PRAGMA schema_version");
          return work.run(new Transaction(sql, cookie, SchemaRules.read(sql), progress));
        });
  }

  private final class Transaction implements ReadTransaction {
    private final Sql sql;
    private final int schemaCookie;
    private final SchemaRules rules;
    private final Progress progress;

    Transaction(Sql sql, int schemaCookie, SchemaRules rules, Progress progress) {
      this.sql = sql;
      this.schemaCookie = schemaCookie;
      this.rules = rules;
      this.progress = progress;
    }

    @Override
    public Set<String> tablesNeedingSql() {
      return Collections.unmodifiableSet(rules.needingSql);
    }

    @Override
    public Optional<Set<String>> checkPages(Bytes content) throws IOException {
      Runtime runtime = Runtime.getRuntime();
      return new FileCheck(workers, runtime.availableProcessors(), runtime.maxMemory() / HEAP_SHARE)
          .run(content, schemaCookie, rules.trees, progress);
    }

    @Override
    public IntegrityChecker.Inspection inspect(Set<String> tables) {
      return tables.isEmpty()
          ? new IntegrityChecker.Inspection(List.of(), List.of(), rules.hasVirtualTables)
          : new IntegrityCheck(sql, "main").checkOnly(tables, rules.hasVirtualTables);
    }
  }
}
