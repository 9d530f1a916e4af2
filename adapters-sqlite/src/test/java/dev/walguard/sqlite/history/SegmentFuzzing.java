package dev.walguard.sqlite.history;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.walguard.ports.history.CommitRecord;
import dev.walguard.ports.history.HistoryFormat;
import dev.walguard.ports.history.HistoryStore;
import dev.walguard.sqlite.io.DurableFiles;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.stream.Stream;
import java.util.zip.DeflaterInputStream;

/** Reads arbitrary bytes as a segment. It is Jazzer's target too. */
public final class SegmentFuzzing {
  private SegmentFuzzing() {}

  /**
   * The input is used as the content before compression, and given right checksums, so that the
   * decoders see it. Its first byte says where the index ends and the pages begin.
   */
  public static void fuzzerTestOneInput(byte[] input) throws IOException {
    read(input);
    if (input.length > 1) {
      int split = Math.min(input.length, 1 + (input[0] & 0xff));
      read(
          segmentOf(
              Arrays.copyOfRange(input, 1, split), Arrays.copyOfRange(input, split, input.length)));
    }
  }

  /** Returns how many pages could be decoded. */
  static int read(byte[] segment) throws IOException {
    int pages = 0;
    try (HistoryFormat.SegmentReader reader =
        new SegmentFormat().open(storeOf(segment), new HistoryStore.Entry("key", segment.length))) {
      for (CommitRecord commit : reader.index().commits()) {
        for (int left = commit.entries(); left > 0; left--, pages++) {
          reader.nextPage();
          reader.decode(new byte[commit.pageSize()], new byte[commit.pageSize()]);
        }
      }
      reader.verify();
    } catch (IOException refused) {
      // Any other exception, or running out of memory, is a fault of the reader.
    }
    return pages;
  }

  static byte[] segmentOf(byte[] index, byte[] pages) throws IOException {
    byte[] compressedPages = deflate(pages);
    byte[] compressedIndex = deflate(index);
    byte[] tail =
        ByteBuffer.allocate(compressedIndex.length + 36)
            .put(compressedIndex)
            .putInt(compressedIndex.length)
            .put(DurableFiles.sha256().digest(compressedPages))
            .array();
    ByteArrayOutputStream segment = new ByteArrayOutputStream();
    Stream.of(
            SegmentLayout.SIGNATURE.getBytes(UTF_8),
            compressedPages,
            tail,
            DurableFiles.sha256().digest(tail))
        .forEach(segment::writeBytes);
    return segment.toByteArray();
  }

  private static byte[] deflate(byte[] plain) throws IOException {
    try (InputStream in = new DeflaterInputStream(new ByteArrayInputStream(plain))) {
      return in.readAllBytes();
    }
  }

  private static HistoryStore storeOf(byte[] segment) {
    return (HistoryStore)
        Proxy.newProxyInstance(
            HistoryStore.class.getClassLoader(),
            new Class<?>[] {HistoryStore.class},
            (proxy, method, arguments) ->
                new ByteArrayInputStream(
                    segment, ((Long) arguments[1]).intValue(), segment.length));
  }
}
