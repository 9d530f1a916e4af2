package dev.walguard.domain.rot;

import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.history.HistoryRecords;
import dev.walguard.ports.history.HistoryStore;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * What a recorder has noted about damage, in the side folder. It has the content of each damaged
 * page, which proves later that the page was not written. It also has the numbers of the history's
 * damage entries that have not been reverted.
 */
public final class DamageNotes {
  private static final int MAX_PAGE_BYTES = 65536;

  private final HistoryStore store;
  private final String pageFolder;
  private final String commitFolder;

  public DamageNotes(HistoryRecords.Local local, String historyId) {
    this.store = local.spool();
    this.pageFolder = historyId + "/damaged-pages";
    this.commitFolder = historyId + "/damage-entries";
  }

  public Map<Integer, byte[]> pages() throws IOException {
    Map<Integer, byte[]> pages = new TreeMap<>();
    for (long page : numbersIn(pageFolder)) {
      try (InputStream content = store.read(pageFolder + "/" + page, 0)) {
        pages.put((int) page, content.readNBytes(MAX_PAGE_BYTES));
      } catch (NoSuchFileException e) {
        // The recorder has removed it since the listing.
      }
    }
    return pages;
  }

  public void setPage(int page, byte[] content) throws IOException {
    removePage(page);
    store.create(pageFolder + "/" + page, Bytes.of(content));
  }

  public void removePage(int page) throws IOException {
    store.delete(pageFolder + "/" + page);
  }

  public NavigableSet<Long> commits() throws IOException {
    return numbersIn(commitFolder);
  }

  public void addCommit(long commit) throws IOException {
    store.create(commitFolder + "/" + commit, Bytes.NONE);
  }

  public void removeCommit(long commit) throws IOException {
    store.delete(commitFolder + "/" + commit);
  }

  private NavigableSet<Long> numbersIn(String folder) throws IOException {
    return store.list(folder).stream()
        .map(entry -> entry.key().substring(folder.length() + 1))
        .filter(name -> name.matches("[1-9]\\d{0,17}"))
        .map(Long::valueOf)
        .collect(Collectors.toCollection(TreeSet::new));
  }
}
