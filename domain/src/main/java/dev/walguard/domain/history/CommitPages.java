package dev.walguard.domain.history;

import dev.walguard.domain.rot.PageContents;
import dev.walguard.domain.rot.PageHasher;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.fs.WritableBytes;
import dev.walguard.ports.history.CommitRecord;
import dev.walguard.ports.history.PageTable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;

/**
 * The pages of a database as they were after one commit. Its file may have only some of them at
 * first. The others are read from the live database, which is trusted only if their hashes are
 * right.
 */
public final class CommitPages implements Bytes {
  /** Thrown if the live database no longer has a page as it was recorded. */
  static final class PageGone extends IOException {
    private static final long serialVersionUID = 1;
  }

  /** The places in which to look for a page that no later commit has changed. */
  record Live(List<Bytes> sources, PageTable hashes) {}

  private final CommitRecord commit;
  private final Path path;
  private final WritableBytes file;
  private final BitSet inFile;
  private final Live live;
  private final PageHasher hasher = new PageHasher();

  CommitPages(CommitRecord commit, Path path, WritableBytes file, BitSet inFile, Live live) {
    this.commit = commit;
    this.path = path;
    this.file = file;
    this.inFile = (BitSet) inFile.clone();
    this.inFile.set(PageHasher.lockPage(commit.pageSize()));
    this.live = live;
  }

  public CommitRecord commit() {
    return commit;
  }

  /** A database file in which SQLite can read the pages that were passed to {@link #keep}. */
  public Path file() {
    return path;
  }

  public void keep(int page) throws IOException {
    if (page >= 1 && page <= commit.pageCount() && !inFile.get(page)) {
      file.write((page - 1L) * commit.pageSize(), page(page), commit.pageSize());
      inFile.set(page);
    }
  }

  public byte[] page(int number) throws IOException {
    if (inFile.get(number)) {
      return PageContents.of(file, commit.pageSize()).page(number);
    }
    for (Bytes source : live.sources) {
      byte[] content = PageContents.of(source, commit.pageSize()).page(number);
      if (hasher.of(number, content).matches(live.hashes.hash(number))) {
        return content;
      }
    }
    throw new PageGone();
  }

  @Override
  public long size() {
    return commit.bytes();
  }

  @Override
  public int read(long offset, byte[] into, int length) throws IOException {
    return PageContents.asBytes(this::page, commit.pageSize(), commit.pageCount())
        .read(offset, into, length);
  }
}
