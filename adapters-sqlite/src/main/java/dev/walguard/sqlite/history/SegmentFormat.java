package dev.walguard.sqlite.history;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.history.HistoryFormat;
import dev.walguard.ports.history.HistoryStore;
import dev.walguard.ports.history.SegmentIndex;
import dev.walguard.ports.process.Descriptor;
import dev.walguard.sqlite.io.DurableFiles;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.time.Instant;
import java.util.Arrays;
import java.util.zip.ZipException;

/** Reads a history's segments, and its descriptor, which is JSON. */
public final class SegmentFormat implements HistoryFormat {
  /** Most segments are no larger, and are then fetched with one request. */
  private static final int TAIL_BYTES = 1 << 16;

  @Override
  public Bytes encode(Descriptor descriptor) {
    JsonObject json = new JsonObject();
    json.addProperty("format", SegmentLayout.FORMAT);
    json.addProperty("id", descriptor.id());
    json.addProperty("host", descriptor.host());
    json.addProperty("path", descriptor.path());
    json.addProperty("mode", descriptor.mode());
    json.addProperty("created", descriptor.created().toString());
    return Bytes.of((json + "\n").getBytes(UTF_8));
  }

  @Override
  public Descriptor descriptor(HistoryStore store, String key) throws IOException {
    try {
      JsonObject json =
          JsonParser.parseString(new String(read(store, key, 0, TAIL_BYTES), UTF_8))
              .getAsJsonObject();
      if (json.get("format").getAsInt() != SegmentLayout.FORMAT) {
        throw new IOException(key + " has a format that needs a newer walguard");
      }
      return new Descriptor(
          json.get("id").getAsString(),
          json.get("host").getAsString(),
          json.get("path").getAsString(),
          json.get("mode").getAsInt(),
          Instant.parse(json.get("created").getAsString()));
    } catch (RuntimeException e) {
      throw new Damaged("it is not a record that walguard wrote");
    }
  }

  @Override
  public SegmentIndex index(HistoryStore store, HistoryStore.Entry segment) throws IOException {
    return trailer(store, segment, tail(store, segment, TAIL_BYTES)).index();
  }

  @Override
  public SegmentReader open(HistoryStore store, HistoryStore.Entry segment) throws IOException {
    byte[] tail = tail(store, segment, TAIL_BYTES);
    SegmentDecoder.Trailer trailer = trailer(store, segment, tail);
    InputStream source =
        tail.length == segment.size()
            ? new ByteArrayInputStream(tail)
            : store.read(segment.key(), 0);
    try {
      Fields.require(
          new String(source.readNBytes(SegmentLayout.SIGNATURE.length()), UTF_8)
              .equals(SegmentLayout.SIGNATURE),
          "it does not start as a segment does");
      return new SegmentDecoder(trailer, source);
    } catch (IOException e) {
      source.close();
      throw e;
    }
  }

  private static SegmentDecoder.Trailer trailer(
      HistoryStore store, HistoryStore.Entry segment, byte[] shortTail) throws IOException {
    Fields.require(shortTail.length >= SegmentLayout.TRAILER_BYTES, "it is too short");
    int indexBytes =
        ByteBuffer.wrap(shortTail).getInt(shortTail.length - SegmentLayout.TRAILER_BYTES);
    long pagesEnd = segment.size() - SegmentLayout.TRAILER_BYTES - indexBytes;
    Fields.require(
        indexBytes > 0
            && indexBytes <= SegmentLayout.MAX_INDEX_BYTES
            && pagesEnd >= SegmentLayout.SIGNATURE.length(),
        "it does not end as a segment does");
    int needed = indexBytes + SegmentLayout.TRAILER_BYTES;
    byte[] tail = needed <= shortTail.length ? shortTail : tail(store, segment, needed);
    int start = tail.length - needed;
    int lastDigest = tail.length - SegmentLayout.DIGEST_BYTES;
    MessageDigest digest = DurableFiles.sha256();
    digest.update(tail, start, lastDigest - start);
    Fields.require(
        Arrays.equals(digest.digest(), Arrays.copyOfRange(tail, lastDigest, tail.length)),
        "its index does not match its checksum");
    try {
      return new SegmentDecoder.Trailer(
          SegmentLayout.decode(Arrays.copyOfRange(tail, start, start + indexBytes)),
          pagesEnd,
          ByteBuffer.wrap(
              Arrays.copyOfRange(tail, lastDigest - SegmentLayout.DIGEST_BYTES, lastDigest)));
    } catch (EOFException | ZipException e) {
      throw new Damaged("its index cannot be decoded");
    }
  }

  private static byte[] tail(HistoryStore store, HistoryStore.Entry segment, int most)
      throws IOException {
    int length = (int) Math.min(most, segment.size());
    byte[] tail =
        length == 0 ? new byte[0] : read(store, segment.key(), segment.size() - length, length);
    Fields.require(tail.length == length, "it is shorter than it was listed");
    return tail;
  }

  private static byte[] read(HistoryStore store, String key, long offset, int most)
      throws IOException {
    try (InputStream in = store.read(key, offset)) {
      return in.readNBytes(most);
    }
  }
}
