package dev.walguard.domain.salvage;

import dev.walguard.ports.engine.SchemaMap;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * What is known about a database from outside its file.
 *
 * @param remembered the schema map, or a donor's header
 * @param schemaSources in order of trust
 * @param backup a sound copy to look for lost rows in
 * @param fill whether to take those rows
 */
public record RecoverySources(
    Optional<SchemaMap> remembered,
    List<SchemaSource> schemaSources,
    Optional<Path> backup,
    boolean fill,
    boolean hasWal) {
  public static final RecoverySources NONE =
      new RecoverySources(Optional.empty(), List.of(), Optional.empty(), false, false);
}
