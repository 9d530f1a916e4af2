package dev.walguard.sqlite.format;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.walguard.ports.format.FileHeader;
import dev.walguard.ports.format.HeaderReader;
import dev.walguard.ports.format.ImmutableFileHeader;
import dev.walguard.ports.fs.Bytes;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Optional;

/** Decodes and encodes the database header, which is the first 100 bytes of a main file. */
public final class FileHeaderReader implements HeaderReader {
  static final int DATABASE_HEADER = 100;
  private static final byte[] MAGIC = "SQLite format 3\0".getBytes(US_ASCII);
  private static final byte[] FRACTIONS = {64, 32, 32};

  @Override
  public Optional<FileHeader> database(Bytes main) throws IOException {
    byte[] bytes = main.read(0, DATABASE_HEADER);
    FileHeader header = decode(bytes);
    return bytes.length == DATABASE_HEADER && header.magic()
        ? Optional.of(header)
        : Optional.empty();
  }

  static FileHeader decode(byte[] start) {
    byte[] bytes = Arrays.copyOf(start, DATABASE_HEADER);
    ByteBuffer header = ByteBuffer.wrap(bytes);
    return ImmutableFileHeader.builder()
        .magic(Arrays.equals(bytes, 0, MAGIC.length, MAGIC, 0, MAGIC.length))
        .pageSize(header.getChar(16) == 1 ? 65536 : header.getChar(16))
        .writeVersion(bytes[18] & 0xff)
        .readVersion(bytes[19] & 0xff)
        .reservedBytes(bytes[20] & 0xff)
        .fractions(Arrays.equals(bytes, 21, 24, FRACTIONS, 0, FRACTIONS.length))
        .changeCounter(header.getInt(24))
        .pageCount(header.getInt(28))
        .firstTrunk(header.getInt(32))
        .freePages(header.getInt(36))
        .schemaCookie(header.getInt(40))
        .schemaFormat(header.getInt(44))
        .defaultCacheSize(header.getInt(48))
        .largestRoot(header.getInt(52))
        .encoding(header.getInt(56))
        .userVersion(header.getInt(60))
        .incrementalVacuum(header.getInt(64))
        .applicationId(header.getInt(68))
        .spareBytesZero(Arrays.equals(bytes, 72, 92, new byte[20], 0, 20))
        .validFor(header.getInt(92))
        .libraryVersion(header.getInt(96))
        .build();
  }

  static byte[] encode(FileHeader header) {
    byte[] bytes = new byte[DATABASE_HEADER];
    ByteBuffer.wrap(bytes)
        .put(MAGIC)
        .putShort((short) (header.pageSize() == 65536 ? 1 : header.pageSize()))
        .put((byte) header.writeVersion())
        .put((byte) header.readVersion())
        .put((byte) header.reservedBytes())
        .put(FRACTIONS)
        .putInt(header.changeCounter())
        .putInt(header.pageCount())
        .putInt(header.firstTrunk())
        .putInt(header.freePages())
        .putInt(header.schemaCookie())
        .putInt(header.schemaFormat())
        .putInt(header.defaultCacheSize())
        .putInt(header.largestRoot())
        .putInt(header.encoding())
        .putInt(header.userVersion())
        .putInt(header.incrementalVacuum())
        .putInt(header.applicationId())
        .putInt(92, header.validFor())
        .putInt(96, header.libraryVersion());
    return bytes;
  }
}
