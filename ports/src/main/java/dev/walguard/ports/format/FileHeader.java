package dev.walguard.ports.format;

import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import org.immutables.value.Value;

/** The fields of a database's first 100 bytes, as found or as they are to be written. */
@Value.Immutable
public interface FileHeader {
  /** Whether the file starts with SQLite's magic string. */
  boolean magic();

  int pageSize();

  /** 1 for a rollback journal, 2 for WAL. */
  int writeVersion();

  int readVersion();

  int reservedBytes();

  /** Whether the three payload fractions have their fixed values: 64, 32 and 32. */
  boolean fractions();

  int changeCounter();

  /** The database's size in pages. It is valid only if {@link #pageCountIsCurrent}. */
  int pageCount();

  int firstTrunk();

  int freePages();

  int schemaCookie();

  int schemaFormat();

  int defaultCacheSize();

  /** Not zero in an auto-vacuum database. */
  int largestRoot();

  /** 1 for UTF-8, 2 for UTF-16le, 3 for UTF-16be. */
  int encoding();

  int userVersion();

  int incrementalVacuum();

  int applicationId();

  /** Whether the 20 bytes that are reserved for expansion are zero. */
  boolean spareBytesZero();

  int validFor();

  int libraryVersion();

  /** Whether {@link #pageCount} is valid. Old versions of SQLite commit without updating it. */
  default boolean pageCountIsCurrent() {
    return validFor() == changeCounter();
  }

  /** Whether the database is in WAL mode. */
  default boolean wal() {
    return readVersion() == 2;
  }

  default Charset charset() {
    return switch (encoding()) {
      case 2 -> StandardCharsets.UTF_16LE;
      case 3 -> StandardCharsets.UTF_16BE;
      default -> StandardCharsets.UTF_8;
    };
  }

  default Geometry geometry() {
    return new Geometry(pageSize(), reservedBytes(), largestRoot() != 0);
  }

  default ImmutableFileHeader.Builder toBuilder() {
    return ImmutableFileHeader.builder().from(this);
  }
}
