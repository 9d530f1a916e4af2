package dev.walguard.domain.salvage;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.walguard.ports.format.FileHeader;
import dev.walguard.ports.format.Geometry;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.fs.Bytes;
import java.io.IOException;
import java.util.Arrays;
import java.util.Optional;
import java.util.Set;

/** Reads a database that was damaged by a text-mode copy, by turning every CR LF back into LF. */
public final class RestoredLineEnds implements Bytes {
  private static final int BLOCK_SIZE = 1 << 16;

  private final Bytes file;

  /**
   * The offset in the restored bytes at which each block of the file starts. The last element is
   * the restored size.
   */
  private final long[] blockOffsets;

  private RestoredLineEnds(Bytes file, long[] blockOffsets) {
    this.file = file;
    this.blockOffsets = blockOffsets;
  }

  /**
   * Returns the restored view if the file looks converted: it is longer than its header says, every
   * LF follows a CR, and removing those CRs removes all the excess.
   */
  public static Optional<RestoredLineEnds> of(PageFiles pageFiles, Bytes file) throws IOException {
    FileHeader header = pageFiles.header(file);
    if (!header.magic()
        || !Geometry.isPageSize(header.pageSize())
        || declaredSize(header, file) == file.size()) {
      return Optional.empty();
    }
    long[] blockOffsets =
        new long[Math.toIntExact((file.size() + BLOCK_SIZE - 1) / BLOCK_SIZE) + 1];
    for (int block = 0; block + 1 < blockOffsets.length; block++) {
      String text = textOf(file, block);
      if (hasLoneLineFeed(text)) {
        return Optional.empty();
      }
      blockOffsets[block + 1] = blockOffsets[block] + restore(text).length;
    }
    RestoredLineEnds restored = new RestoredLineEnds(file, blockOffsets);
    long declared = declaredSize(pageFiles.header(restored), restored);
    return restored.size() <= declared && declared < file.size()
        ? Optional.of(restored)
        : Optional.empty();
  }

  /**
   * Whether the file seems to have had the opposite conversion, from CR LF to LF, which cannot be
   * reversed. The file is then less than a page too short, and its last page starts too early by
   * the same amount.
   */
  public static boolean seemShortened(PageFiles pageFiles, Bytes file) throws IOException {
    FileHeader header = pageFiles.header(file);
    int pageSize = header.pageSize();
    if (!header.magic() || !Geometry.isPageSize(pageSize) || file.size() < pageSize) {
      return false;
    }
    long declared = declaredSize(header, file);
    return declared > file.size()
        && declared - file.size() < pageSize
        && startsTreePage(file, file.size() - pageSize)
        && !startsTreePage(file, declared - pageSize);
  }

  /**
   * Whether the restored size is the size that the header declares. It is smaller if the original
   * had a CR LF that the conversion left alone, because that CR is removed too.
   */
  public boolean isExact(PageFiles pageFiles) throws IOException {
    return size() == declaredSize(pageFiles.header(this), this);
  }

  @Override
  public long size() {
    return blockOffsets[blockOffsets.length - 1];
  }

  @Override
  public int read(long offset, byte[] into, int length) throws IOException {
    int found = Arrays.binarySearch(blockOffsets, offset);
    int done = 0;
    for (int block = found >= 0 ? found : -found - 2;
        done < length && block + 1 < blockOffsets.length;
        block++) {
      byte[] bytes = restore(textOf(file, block));
      int from = (int) (offset + done - blockOffsets[block]);
      int count = Math.min(length - done, bytes.length - from);
      System.arraycopy(bytes, from, into, done, count);
      done += count;
    }
    return done;
  }

  /**
   * Reads one block, with one character for each byte. A CR LF that spans two blocks belongs to the
   * first.
   */
  private static String textOf(Bytes file, int block) throws IOException {
    long start = Math.max(0, (long) block * BLOCK_SIZE - 1);
    String text =
        new String(file.read(start, (int) ((block + 1L) * BLOCK_SIZE - start) + 1), ISO_8859_1);
    int end = (int) Math.min(text.length(), (block + 1L) * BLOCK_SIZE - start);
    int from = block == 0 ? 0 : text.startsWith("\r\n") ? 2 : 1;
    return text.substring(from, Math.max(from, text.startsWith("\r\n", end - 1) ? end + 1 : end));
  }

  private static byte[] restore(String text) {
    return text.replace("\r\n", "\n").getBytes(ISO_8859_1);
  }

  private static boolean hasLoneLineFeed(String text) {
    return text.replace("\r\n", "").indexOf('\n') >= 0;
  }

  /**
   * Returns the size that the header declares. If its page count is not valid, this is the file's
   * size rounded down to whole pages.
   */
  private static long declaredSize(FileHeader header, Bytes file) throws IOException {
    return header.pageCountIsCurrent() && header.pageCount() > 0
        ? (long) header.pageCount() * header.pageSize()
        : file.size() - file.size() % header.pageSize();
  }

  private static boolean startsTreePage(Bytes file, long offset) throws IOException {
    byte[] type = file.read(offset, 1);
    return type.length == 1 && Set.of(2, 5, 10, 13).contains((int) type[0]);
  }
}
