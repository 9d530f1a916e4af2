package dev.walguard.sqlite.store;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import dev.walguard.ports.store.SidecarLinkStore.Baseline;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Optional;
import java.util.zip.CRC32C;

/**
 * Reads and writes the record of the main file's state that is kept beside the links to a WAL.
 *
 * <p>The record changes with every checkpoint, and replacing a file by a rename costs as much as
 * fifty commits. It is therefore overwritten in place: it is padded to one disk sector, and has a
 * checksum by which a reader rejects a mixture of two versions.
 */
final class BaselineFile {
  private static final int RECORD_BYTES = 512;
  private static final String START = "{\"format\":1,\"main\":";
  private static final String CHECKSUM = "checksum";

  private BaselineFile() {}

  /** Empty if the file is missing or damaged. A record without a checksum is accepted. */
  static Optional<Baseline> read(Path file) {
    try {
      return SideFolder.read(
          file,
          record -> {
            JsonElement stored = record.remove(CHECKSUM);
            return stored == null || stored.getAsLong() == checksum(record)
                ? Optional.of(StampJson.baseline(record))
                : Optional.empty();
          });
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  /** Returns the content for a file. */
  static String encode(Baseline baseline) {
    JsonObject record = StampJson.encode(baseline, SideFolder.newRecord());
    record.addProperty(CHECKSUM, checksum(record));
    String text = record.toString();
    return text + " ".repeat(RECORD_BYTES - text.length() - 1) + "\n";
  }

  /**
   * Overwrites the file, without a sync, if it is such a record already. Returns whether it did.
   * Any other file is left alone, because the database's owner could have linked it there for root
   * to overwrite.
   */
  static boolean overwrite(Path file, String content) {
    try (FileChannel channel =
        FileChannel.open(
            file, StandardOpenOption.READ, StandardOpenOption.WRITE, LinkOption.NOFOLLOW_LINKS)) {
      byte[] present = new byte[RECORD_BYTES + 1];
      return channel.read(ByteBuffer.wrap(present), 0) == RECORD_BYTES
          && new String(present, US_ASCII).startsWith(START)
          && channel.write(ByteBuffer.wrap(content.getBytes(US_ASCII)), 0) == RECORD_BYTES;
    } catch (IOException e) {
      return false;
    }
  }

  private static long checksum(JsonObject record) {
    CRC32C checksum = new CRC32C();
    checksum.update(record.toString().getBytes(US_ASCII));
    return checksum.getValue();
  }
}
