package dev.walguard.domain.rot;

import dev.walguard.ports.format.Geometry;
import dev.walguard.ports.history.Hash;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/** Computes the {@link Hash} of pages. It is for one thread. */
public final class PageHasher {
  private final MessageDigest sha256;
  private final ByteBuffer number = ByteBuffer.allocate(Integer.BYTES);

  public PageHasher() {
    try {
      sha256 = MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError("every JDK has SHA-256", e);
    }
  }

  public Hash of(int page, byte[] content) {
    return of(page, content, 0, content.length);
  }

  public Hash of(int page, byte[] bytes, int offset, int length) {
    sha256.update(number.putInt(0, page).array());
    sha256.update(bytes, offset, length);
    ByteBuffer digest = ByteBuffer.wrap(sha256.digest());
    return new Hash(digest.getLong(), digest.getLong());
  }

  /**
   * The page with SQLite's lock bytes never holds data, and Windows cannot read it. A history
   * leaves it out.
   */
  public static int lockPage(int pageSize) {
    return new Geometry(pageSize, 0, /* autoVacuum= */ false).lockPage();
  }
}
