package dev.walguard.model;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import org.immutables.value.Value;

/** What is wrong with a database, why, and what to run next. */
@Value.Immutable
public interface Diagnosis {
  /** The database, with links resolved. */
  Path database();

  /** Problems first, then notes. */
  List<Finding> findings();

  /** The command to run next, if there is one. */
  Optional<String> nextCommand();

  /** Who has the database open. */
  Holders holders();

  /** The main file's length in bytes. */
  long size();

  /** The WAL's length in bytes; zero if there is none. */
  long walSize();

  /** Empty if the header cannot be read. */
  OptionalInt pageSize();

  /** Whether the header says WAL mode. */
  boolean walMode();

  /** The file system's type, if known. */
  Optional<String> fileSystem();

  /** The bytes free on the database's volume, if known. */
  OptionalLong freeSpace();

  /** Whether the content was checked at all. If not, a note says why. */
  boolean checked();

  /** Whether no problem was found. The notes say what could not be checked. */
  default boolean healthy() {
    return findings().stream().noneMatch(Finding::isProblem);
  }
}
