package dev.walguard.domain.recording;

import dev.walguard.ports.fs.Bytes;
import java.io.IOException;

/** The pages of a database at one moment. The caller must not change what it gets. */
interface PageSource {
  byte[] page(int number) throws IOException;

  /** Returns these pages as a file. */
  default Bytes asBytes(int pageSize, int pageCount) {
    return new Bytes() {
      @Override
      public long size() {
        return (long) pageSize * pageCount;
      }

      @Override
      public int read(long offset, byte[] into, int length) throws IOException {
        int done = 0;
        for (long at = offset; done < length && at < size(); at = offset + done) {
          int count = (int) Math.min(length - done, pageSize - at % pageSize);
          System.arraycopy(
              page((int) (at / pageSize) + 1), (int) (at % pageSize), into, done, count);
          done += count;
        }
        return done;
      }
    };
  }
}
