package dev.walguard.sqlite.history;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.walguard.ports.history.Hash;
import dev.walguard.ports.history.SegmentIndex;
import dev.walguard.sqlite.io.DurableFiles;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import org.jspecify.annotations.Nullable;

/** Writes one segment to a stream, in the {@link SegmentLayout}. It is for one thread. */
public final class SegmentEncoder implements AutoCloseable {
  private static final int BUFFER_BYTES = 1 << 16;

  private final OutputStream target;
  private final MessageDigest digest = DurableFiles.sha256();
  private final Deflater deflater = new Deflater(Deflater.BEST_SPEED);
  private final DeflaterOutputStream compressed;
  private final Pending pending = new Pending();
  private final DataOutputStream fields = new DataOutputStream(pending);
  private final PageDelta delta = new PageDelta();

  public SegmentEncoder(OutputStream target) throws IOException {
    this.target = target;
    target.write(SegmentLayout.SIGNATURE.getBytes(UTF_8));
    this.compressed =
        new DeflaterOutputStream(new DigestOutputStream(target, digest), deflater, BUFFER_BYTES);
  }

  /**
   * Each page is its number and whether it is a delta, its hash, and its bytes or its {@link
   * PageDelta}.
   */
  public void add(int page, Hash hash, byte[] content, byte @Nullable [] previous)
      throws IOException {
    Fields.writeNumber(pending, 2L * page + (previous == null ? 0 : 1));
    Fields.writeHash(fields, hash);
    if (previous == null) {
      pending.write(content);
    } else {
      delta.encode(previous, content, pending);
    }
    if (pending.count >= BUFFER_BYTES) {
      pending.flush();
    }
  }

  public long length() {
    return deflater.getBytesRead() + pending.count;
  }

  public void finish(SegmentIndex index) throws IOException {
    pending.flush();
    compressed.finish();
    byte[] pagesDigest = digest.digest();
    byte[] encoded = SegmentLayout.encode(index);
    DataOutputStream out = new DataOutputStream(new DigestOutputStream(target, digest));
    out.write(encoded);
    out.writeInt(encoded.length);
    out.write(pagesDigest);
    target.write(digest.digest());
  }

  @Override
  public void close() {
    deflater.end();
  }

  /** The bytes that wait for the compressor. It has room for a full buffer and the largest page. */
  private final class Pending extends OutputStream {
    private final byte[] bytes = new byte[3 * BUFFER_BYTES];
    int count;

    @Override
    public void write(int value) {
      bytes[count++] = (byte) value;
    }

    @Override
    public void write(byte[] source, int offset, int length) {
      System.arraycopy(source, offset, bytes, count, length);
      count += length;
    }

    @Override
    public void flush() throws IOException {
      compressed.write(bytes, 0, count);
      count = 0;
    }
  }
}
