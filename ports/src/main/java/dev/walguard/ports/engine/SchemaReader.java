package dev.walguard.ports.engine;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Has SQLite parse a schema, and reports the record layouts and virtual tables that it defines. */
public interface SchemaReader {
  /** Reads the schema, and nothing else, of one of walguard's private files. */
  Answer describe(Path file) throws IOException;

  /** The virtual tables among these rows. */
  List<VirtualTable> virtualTables(List<SchemaRow> schema);

  /**
   * Returns the schema rows that a script's CREATE statements make in an empty database. The
   * script's other statements are not run.
   */
  List<SchemaRow> compile(String script) throws IOException;

  /**
   * What SQLite computes for an index: its expressions, its WHERE clause, and the virtual generated
   * columns that it uses.
   *
   * @param index the index's SQL; empty for the index of a constraint
   * @param columns the table's columns that the index has
   */
  Computation computationOfIndex(String table, Optional<String> index, List<String> columns);

  /**
   * What some SQL expressions are made of, in lower case.
   *
   * @param functions the functions called, and the operators cast, like, glob, regexp, match,
   *     concat (for {@code ||}) and json_extract (for the arrows)
   * @param words all other words, among which are the names of the columns read
   * @param floatingPoint whether there is a fractional literal or a floating-point type name
   */
  record Computation(Set<String> functions, Set<String> words, boolean floatingPoint) {
    public static final Computation NONE =
        new Computation(Set.of(), Set.of(), /* floatingPoint= */ false);
  }

  /** The result of reading a schema. */
  sealed interface Answer {}

  /** SQLite accepted every schema row. */
  record Described(List<RecordLayout> shapes, List<VirtualTable> virtualTables) implements Answer {}

  /** SQLite rejected the schema row of this name. */
  record Rejected(String name, String reason) implements Answer {}

  /**
   * A virtual table.
   *
   * @param module the module's name, in lower case
   * @param content the table in which a full-text table keeps its text; empty if it keeps none
   * @param indexTables the shadow tables that a rebuild of a full-text index writes
   */
  record VirtualTable(
      String name, String module, Optional<String> content, List<String> indexTables) {
    /** The shadow tables of the R-tree of this name. */
    public static Set<String> rtreeTables(String name) {
      return Set.of(name + "_node", name + "_rowid", name + "_parent");
    }

    public boolean fullText() {
      return Set.of("fts3", "fts4", "fts5").contains(module);
    }

    /**
     * Whether the named table is a shadow table that holds this virtual table's index, and not its
     * text. For an unknown module, only the name's prefix can tell.
     */
    public boolean owns(String table) {
      if (fullText()) {
        return indexTables.contains(table)
            || Set.of(name + "_stat", name + "_docsize").contains(table);
      }
      return rtree() ? rtreeTables(name).contains(table) : table.startsWith(name + "_");
    }

    public boolean rtree() {
      return Set.of("rtree", "rtree_i32").contains(module);
    }
  }
}
