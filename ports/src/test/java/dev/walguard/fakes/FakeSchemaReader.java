package dev.walguard.fakes;

import dev.walguard.ports.engine.RecordLayout;
import dev.walguard.ports.engine.SchemaReader;
import dev.walguard.ports.engine.SchemaRow;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads the schemas that {@link Dialect} knows. */
public final class FakeSchemaReader implements SchemaReader {
  private final Disk disk;

  FakeSchemaReader(Disk disk) {
    this.disk = disk;
  }

  @Override
  public Answer describe(Path file) throws IOException {
    try {
      Tables tables = new TableReader(disk.read(file)).read();
      List<RecordLayout> shapes = new ArrayList<>();
      tables.shapes.values().stream()
          .filter(shape -> shape.kind() != RecordLayout.Kind.INDEX)
          .forEach(
              table -> {
                shapes.add(table);
                shapes.addAll(tables.indexesOf(table.name()));
              });
      return new Described(shapes, virtualTables(tables.schema));
    } catch (Tables.Malformed e) {
      return new Rejected(e.name, e.getMessage());
    }
  }

  @Override
  public List<VirtualTable> virtualTables(List<SchemaRow> schema) {
    return schema.stream().filter(Dialect::isVirtual).map(Dialect::virtual).toList();
  }

  @Override
  public List<SchemaRow> compile(String script) throws IOException {
    try {
      String creates =
          Stream.of(script.split(";"))
              .filter(sql -> sql.strip().startsWith("CREATE"))
              .collect(Collectors.joining(";"));
      return Tables.read(Tables.of(creates).sheets().bytes()).schema;
    } catch (Tables.Malformed e) {
      throw Dialect.error(e.getMessage());
    }
  }

  /** The dialect has no expressions. */
  @Override
  public Computation computationOfIndex(
      String table, Optional<String> index, List<String> columns) {
    return Computation.NONE;
  }
}
