package dev.walguard.domain.salvage;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.walguard.ports.format.FileHeader;
import dev.walguard.ports.format.Geometry;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.fs.Bytes;
import java.io.IOException;
import java.util.Optional;

/**
 * Reads a database that starts in the middle of a file, for example because an HTTP header was
 * saved in front of it.
 *
 * @param certain true if this cannot be a stray copy of a first page, or a database that is stored
 *     as a value inside a damaged one
 */
public record EmbeddedDatabase(Bytes file, long offset, long size, boolean certain)
    implements Bytes {
  private static final String MAGIC = "SQLite format 3\0";
  private static final int HEADER_SIZE = 100;
  private static final int TABLE_LEAF_TYPE = 13;
  private static final int CHUNK_SIZE = 1 << 16;
  private static final long MAX_PREFIX_LENGTH = 64L << 20;

  /**
   * Searches the first 64 MiB for a database header. Returns empty if there is none, or if the file
   * already starts with one.
   */
  public static Optional<EmbeddedDatabase> find(PageFiles pageFiles, Bytes file)
      throws IOException {
    long end = pageFiles.header(file).magic() ? 0 : Math.min(file.size(), MAX_PREFIX_LENGTH);
    for (long start = 0; start < end; start += CHUNK_SIZE) {
      String chunk = new String(file.read(start, CHUNK_SIZE + MAGIC.length() - 1), ISO_8859_1);
      for (int at = chunk.indexOf(MAGIC); at >= 0; at = chunk.indexOf(MAGIC, at + 1)) {
        Optional<EmbeddedDatabase> found = tryAt(pageFiles, file, start + at);
        if (found.isPresent()) {
          return found;
        }
      }
    }
    return Optional.empty();
  }

  private static Optional<EmbeddedDatabase> tryAt(PageFiles pageFiles, Bytes file, long offset)
      throws IOException {
    long remaining = file.size() - offset;
    FileHeader header =
        pageFiles.header(new EmbeddedDatabase(file, offset, remaining, /* certain= */ false));
    if (remaining <= HEADER_SIZE
        || !header.fractions()
        || !Geometry.isPageSize(header.pageSize())) {
      return Optional.empty();
    }
    long declaredSize = Integer.toUnsignedLong(header.pageCount()) * header.pageSize();
    boolean complete = header.pageCountIsCurrent() && declaredSize > 0 && declaredSize <= remaining;
    boolean certain =
        complete
            && offset % header.pageSize() == 0
            && remaining - declaredSize < header.pageSize()
            && !mayLieInLastPage(file, remaining);
    return Optional.of(
        new EmbeddedDatabase(file, offset, complete ? declaredSize : remaining, certain));
  }

  /**
   * Whether the last {@code length} bytes could be part of a table leaf at the end of the file. A
   * small database that is stored as a value can end exactly where that page does.
   */
  private static boolean mayLieInLastPage(Bytes file, long length) throws IOException {
    for (int pageSize = 65536; pageSize > length; pageSize /= 2) {
      if (file.size() % pageSize == 0
          && file.read(file.size() - pageSize, 1)[0] == TABLE_LEAF_TYPE) {
        return true;
      }
    }
    return false;
  }

  @Override
  public int read(long from, byte[] into, int length) throws IOException {
    return file.read(offset + from, into, (int) Math.max(0, Math.min(length, size - from)));
  }
}
