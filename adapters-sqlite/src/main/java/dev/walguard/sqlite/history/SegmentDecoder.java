package dev.walguard.sqlite.history;

import dev.walguard.ports.history.Hash;
import dev.walguard.ports.history.HistoryFormat;
import dev.walguard.ports.history.SegmentIndex;
import dev.walguard.sqlite.io.DurableFiles;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.zip.Inflater;
import java.util.zip.InflaterInputStream;
import java.util.zip.ZipException;

/** Reads the pages of one segment from a stream. */
final class SegmentDecoder implements HistoryFormat.SegmentReader {
  /** A segment's index, and where its compressed pages end and what their SHA-256 is. */
  record Trailer(SegmentIndex index, long pagesEnd, ByteBuffer pagesDigest) {}

  private final Trailer trailer;
  private final InputStream source;
  private final MessageDigest digest = DurableFiles.sha256();
  private final Inflater inflater = new Inflater();
  private final CompressedPages compressed;
  private final DataInputStream in;
  private Hash hash = Hash.NONE;
  private boolean delta;

  /** {@code source} must be just behind the signature. */
  SegmentDecoder(Trailer trailer, InputStream source) {
    this.trailer = trailer;
    this.source = source;
    this.compressed = new CompressedPages(trailer.pagesEnd - SegmentLayout.SIGNATURE.length());
    this.in =
        new DataInputStream(
            new UnlockedInput(new InflaterInputStream(compressed, inflater, 1 << 15)));
  }

  @Override
  public SegmentIndex index() {
    return trailer.index;
  }

  @Override
  public int nextPage() throws IOException {
    try {
      int number = Fields.readInt(in, Integer.MAX_VALUE);
      delta = number % 2 == 1;
      hash = Fields.readHash(in);
      return number / 2;
    } catch (EOFException | ZipException e) {
      throw undecodable();
    }
  }

  @Override
  public Hash hash() {
    return hash;
  }

  @Override
  public boolean isDelta() {
    return delta;
  }

  @Override
  public void decode(byte[] previous, byte[] into) throws IOException {
    try {
      if (delta) {
        PageDelta.decode(in, previous, into);
      } else {
        in.readFully(into);
      }
    } catch (EOFException | ZipException e) {
      throw undecodable();
    }
  }

  @Override
  public void verify() throws IOException {
    compressed.transferTo(OutputStream.nullOutputStream());
    Fields.require(
        ByteBuffer.wrap(digest.digest()).equals(trailer.pagesDigest),
        "its pages do not match their checksum");
  }

  @Override
  public void close() throws IOException {
    inflater.end();
    source.close();
  }

  private static HistoryFormat.Damaged undecodable() {
    return new HistoryFormat.Damaged("its pages cannot be decoded");
  }

  /** The part of the source that holds the pages. All of it that is read goes into the digest. */
  private final class CompressedPages extends InputStream {
    private long left;

    CompressedPages(long length) {
      this.left = length;
    }

    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
      int count = left == 0 ? -1 : source.read(into, offset, (int) Math.min(length, left));
      if (count > 0) {
        digest.update(into, offset, count);
        left -= count;
      }
      return count;
    }
  }
}
