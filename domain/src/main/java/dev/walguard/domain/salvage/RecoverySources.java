package dev.walguard.domain.salvage;

import dev.walguard.ports.engine.SchemaMap;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * Holds the information from outside a damaged file that salvage can use: saved schemas and a
 * backup.
 *
 * @param schemaMap the header fields to fall back on, from the schema map in the side folder or
 *     from another copy of the database
 * @param schemaSources the schemas that can replace lost schema rows, the most trusted first
 * @param backup a sound copy in which to look for lost rows
 * @param fillFromBackup whether to take lost rows from the backup, rather than only count them
 * @param hasWal whether the database has a WAL that is not empty, which shows that it is in WAL
 *     mode
 */
public record RecoverySources(
    Optional<SchemaMap> schemaMap,
    List<SchemaSource> schemaSources,
    Optional<Path> backup,
    boolean fillFromBackup,
    boolean hasWal) {
  public static final RecoverySources NONE =
      new RecoverySources(
          Optional.empty(),
          List.of(),
          Optional.empty(),
          /* fillFromBackup= */ false,
          /* hasWal= */ false);
}
