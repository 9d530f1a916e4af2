package dev.walguard.domain.recording;

import dev.walguard.domain.BestEffort;
import dev.walguard.domain.rot.DamageNotes;
import dev.walguard.domain.rot.PageHasher;
import dev.walguard.ports.fs.FileStamp;
import dev.walguard.ports.history.CommitRecord;
import dev.walguard.ports.history.Hash;
import dev.walguard.ports.history.HistoryRecords;
import dev.walguard.ports.history.PageLinks;
import dev.walguard.ports.history.PageTable;
import dev.walguard.ports.history.SegmentIndex;
import dev.walguard.ports.history.WalCommits;
import dev.walguard.ports.runtime.Time;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Adds commits and images to one history's spool, and keeps the recorder's state in step with them.
 * Commits are collected in an open segment until that is <em>sealed</em>. It is for one thread.
 */
public final class HistoryWriter implements AutoCloseable {
  /** With the time to store a segment, this keeps a commit from waiting for two seconds. */
  private static final long SEAL_AFTER_NANOS = Duration.ofMillis(900).toNanos();

  private static final long SEGMENT_BYTES = 16 << 20;

  /** Supplies the collaborators, so that a caller passes only its own arguments. */
  public interface Factory {
    HistoryWriter create(Outbox outbox, HistoryRecords.State state, RecordingSettings settings);
  }

  private final PageLinks pageLinks;
  private final Time time;
  private final Outbox outbox;
  private final ImagePolicy imagePolicy;
  private final PageTable table;
  private final TableTracker tracker;
  private final DamageTracker damage;
  private final PageHasher hasher = new PageHasher();
  private final List<CommitRecord> unsealed = new ArrayList<>();
  private HistoryRecords.State saved;
  private CommitRecord head;
  private WalCommits.Position position;
  private String installation;
  private HistoryRecords.ImageAge imageAge;
  private HistoryRecords.@Nullable SegmentWriter segment;
  private @Nullable ImageWriter image;
  private long segmentBegan;
  private int tableMentions;

  /**
   * Set while the page table is between two commits, or ahead of a segment that could not be saved.
   */
  private boolean broken;

  public HistoryWriter(
      TableTracker.Factory trackerFactory,
      PageLinks pageLinks,
      Time time,
      Outbox outbox,
      HistoryRecords.State state,
      RecordingSettings settings) {
    this.pageLinks = pageLinks;
    this.time = time;
    this.outbox = outbox;
    this.imagePolicy = new ImagePolicy(settings);
    this.table = state.pages();
    this.tracker = trackerFactory.create(table, state.schema());
    this.damage =
        new DamageTracker(
            new DamageNotes(outbox.local(), outbox.keys().id()), table, tracker::schema);
    this.saved = state;
    this.head = state.head();
    this.position = state.position();
    this.installation = state.installation();
    this.imageAge = state.imageAge();
  }

  /** The state as it was last saved. Its page table is the current one. */
  HistoryRecords.State saved() {
    return saved;
  }

  CommitRecord head() {
    return head;
  }

  PageTable table() {
    return table;
  }

  DamageTracker damage() {
    return damage;
  }

  boolean hasUnsealedCommits() {
    return segment != null;
  }

  WalCommits.Position position() {
    return position;
  }

  void setPosition(WalCommits.Position next) {
    position = next;
  }

  void setInstallation(String token) {
    installation = token;
  }

  /** Whether this writer must be replaced by one that starts from the saved state. */
  boolean isBroken() {
    return broken;
  }

  /**
   * Discards the commits that are not sealed yet, because they were read from files that changed
   * meanwhile.
   */
  void discardUnsealed() {
    broken = true;
  }

  /** Records one change as the next commit. */
  void write(Change change) throws IOException {
    boolean imageOnly =
        table.pageCount() == 0
            || change.pageSize() != head.pageSize()
            || imagePolicy.isTooLargeForSegment(change);
    if (imageOnly) {
      endImage(change.before());
    }
    boolean isDamage = change.kind() == Change.Kind.DAMAGE;
    long firstDamage = damage.firstEntry(head, /* reread= */ segment == null, isDamage);
    broken = true;
    if (segment == null) {
      segment = outbox.local().newSegment();
      segmentBegan = time.nanos();
    }
    for (int page = change.pageCount() + 1; page <= table.pageCount() && image != null; page++) {
      keepForImage(page, image.needs(page) ? change.before().page(page) : null);
    }
    table.resize(change.pageSize() == head.pageSize() ? table.pageCount() : 0);
    table.resize(change.pageCount());
    TableTracker.Update update = tracker.begin(change);
    int entries = addPages(change, imageOnly ? null : segment, update);
    Instant now = time.now().truncatedTo(ChronoUnit.MILLIS);
    boolean first = head.number() == 0;
    head =
        new CommitRecord(
            head.number() + 1,
            head.branch() + (change.kind() == Change.Kind.BRANCH && !first ? 1 : 0),
            now.isBefore(head.time()) ? head.time() : now,
            (change.kind() == Change.Kind.GAP || change.kind() == Change.Kind.BRANCH) && !first,
            imageOnly,
            change.pageSize(),
            change.pageCount(),
            entries,
            table.total(),
            update.finish(),
            new CommitRecord.Origin(
                change.end().salts(), change.end().frames(), isDamage, firstDamage));
    unsealed.add(head);
    tableMentions += head.tables().size();
    imageAge = imageOnly ? HistoryRecords.ImageAge.NONE : imageAge;
    broken = false;
  }

  private int addPages(
      Change change, HistoryRecords.@Nullable SegmentWriter into, TableTracker.Update update)
      throws IOException {
    int entries = 0;
    for (int i = 0; i < change.pages().length; i++) {
      int page = change.pages()[i];
      byte[] content = change.after().page(page);
      Hash hash = hasher.of(page, content);
      boolean differs = !hash.matches(table.hash(page));
      if (differs && into != null) {
        byte[] previous = page <= head.pageCount() ? change.before().page(page) : null;
        keepForImage(page, previous);
        into.add(page, hash, content, previous);
        entries++;
      }
      if (differs) {
        table.setHash(page, hash);
      }
      update.observe(i, content, differs);
    }
    return entries;
  }

  /**
   * Called after each change, once the position is behind it. A commit that needs an image must be
   * sealed before that begins.
   */
  void afterWrite() throws IOException {
    if (segment != null
        && (head.imageOnly()
            || segment.length() >= SEGMENT_BYTES
            || unsealed.size() >= SegmentIndex.MAX_COMMITS
            || tableMentions >= SegmentIndex.MAX_TABLE_MENTIONS / 2)) {
      seal(Optional.empty());
    }
    if (head.imageOnly() && imageAge.commit() == 0 && image == null) {
      image = new ImageWriter(pageLinks, outbox, head, table, tracker.schema());
    }
  }

  void sealIfDue() throws IOException {
    if (segment != null && time.nanos() - segmentBegan >= SEAL_AFTER_NANOS) {
      seal(Optional.empty());
    }
  }

  /**
   * Moves the open segment into the spool, and saves the state if that has changed.
   *
   * @param checkpointedMain the main file, if it is known to hold exactly the last commit
   */
  void seal(Optional<FileStamp> checkpointedMain) throws IOException {
    broken = true;
    String key = outbox.keys().segment(saved.head().number() + 1);
    long size = 0;
    Optional<FileStamp> main =
        checkpointedMain.or(() -> saved.checkpointedMain().filter(unused -> segment == null));
    if (segment != null) {
      try (HistoryRecords.SegmentWriter sealed = segment) {
        segment = null;
        size =
            sealed.finish(
                key,
                new SegmentIndex(
                    outbox.keys().id(),
                    saved.head().hash(),
                    List.copyOf(unsealed),
                    Map.of(),
                    List.of()));
      }
      unsealed.clear();
      tableMentions = 0;
      imageAge = ImagePolicy.afterSegment(imageAge, size);
    }
    HistoryRecords.State state =
        new HistoryRecords.State(
            head, position, main, installation, imageAge, tracker.schema(), table);
    try {
      if (!state.equals(saved)) {
        outbox.local().save(state);
      }
    } catch (IOException e) {
      BestEffort.run(() -> outbox.local().spool().delete(key));
      throw e;
    }
    saved = state;
    if (size > 0) {
      outbox.add(key, size);
    }
    broken = false;
  }

  /** Has a new image written soon, because the store has lost the earlier ones. */
  void requireImage() {
    abandonImage();
    imageAge = HistoryRecords.ImageAge.NONE;
  }

  boolean isWritingImage() {
    return image != null;
  }

  /**
   * Begins an image if one is due, and writes a little of it. Returns whether it has written
   * anything.
   */
  boolean advanceImage(Change.RecordedPages recorded) throws IOException {
    if (image == null
        && table.pageCount() > 0
        && (imageAge.commit() == 0 || !damage.isPresent())
        && imagePolicy.isDue(imageAge, head)) {
      seal(Optional.empty());
      image = new ImageWriter(pageLinks, outbox, head, table, tracker.schema());
    }
    if (image == null || !imagePolicy.hasRoomToContinue(outbox)) {
      return false;
    }
    writeSomeOfImage(image, recorded);
    return true;
  }

  /**
   * Finishes the image that is being written if that is needed or quick, and the spool has room.
   * Otherwise abandons it.
   */
  void endImage(Change.RecordedPages recorded) throws IOException {
    try {
      while (image != null
          && imagePolicy.isWorthFinishing(imageAge, image.bytesLeft())
          && imagePolicy.awaitRoom(outbox, time)) {
        writeSomeOfImage(image, recorded);
      }
    } catch (Discontinuity e) {
      // Some of its pages are gone, so a later image takes its place.
    }
    abandonImage();
  }

  void abandonImage() {
    if (image != null) {
      image.close();
      image = null;
    }
  }

  @Override
  public void close() {
    abandonImage();
    if (segment != null) {
      segment.close();
    }
  }

  private void writeSomeOfImage(ImageWriter current, Change.RecordedPages recorded)
      throws IOException {
    Optional<HistoryRecords.ImageAge> finished = current.advance(table, recorded);
    if (finished.isPresent()) {
      abandonImage();
      imageAge = finished.get();
      seal(Optional.empty());
    }
  }

  /**
   * Gives the image a page that is about to change. Without the page, the image cannot be finished.
   */
  private void keepForImage(int page, byte @Nullable [] previous) throws IOException {
    if (image != null && image.needs(page)) {
      if (previous == null) {
        abandonImage();
      } else {
        image.add(page, table.hash(page), previous);
      }
    }
  }
}
