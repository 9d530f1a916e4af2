package dev.walguard.sqlite.store;

import com.google.gson.JsonObject;
import dev.walguard.ports.engine.SchemaRow;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.history.Hash;
import dev.walguard.ports.history.HistoryRecords;
import dev.walguard.ports.history.HistoryStore;
import dev.walguard.ports.history.SegmentIndex;
import dev.walguard.sqlite.history.SegmentEncoder;
import dev.walguard.sqlite.history.StateEncoding;
import dev.walguard.sqlite.io.DurableFiles;
import java.io.BufferedOutputStream;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Keeps {@code history.json} in the side folder, and under {@code history/ID/} a recorder's state
 * and the objects that wait for the store.
 */
public final class HistoryFiles implements HistoryRecords {
  private static final String LINK = "history.json";
  private static final String SECTION = "history";

  /** The state is written anew when it has grown to twice its first size, plus this much. */
  private static final long STATE_SLACK_BYTES = 1 << 20;

  @Override
  public String hostName() {
    try {
      return InetAddress.getLocalHost().getHostName();
    } catch (UnknownHostException e) {
      return "unknown";
    }
  }

  @Override
  public Optional<Link> link(DatabaseFiles database) {
    try {
      return Optional.of(
          SideFolder.read(
              database.sideFolder().resolve(LINK),
              json ->
                  new Link(
                      json.get("destination").getAsString(),
                      UUID.fromString(json.get("id").getAsString()).toString(),
                      Path.of(json.get("database").getAsString()))));
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  @Override
  public void setLink(DatabaseFiles database, Ownership ownership, Link link) throws IOException {
    JsonObject record = SideFolder.newRecord();
    record.addProperty("destination", link.destination());
    record.addProperty("id", link.id());
    record.addProperty("database", link.database().toString());
    new SideFolder(database.sideFolder(), ownership).set(LINK, Optional.of(record));
  }

  @Override
  public Local open(DatabaseFiles database, Ownership ownership, String id) {
    return new LocalFiles(database.sideFolder(), ownership, id);
  }

  private static final class LocalFiles implements Local {
    private final SideFolder side;
    private final FolderHistoryStore spool;
    private final Path folder;
    private final Path stateFile;

    /**
     * The schema in the state's first record, unless the next save has to write that record anew.
     */
    private Optional<List<SchemaRow>> savedSchema = Optional.empty();

    private long firstRecordBytes;

    LocalFiles(Path sideFolder, Ownership ownership, String id) {
      this.side = new SideFolder(sideFolder, ownership);
      this.spool = new FolderHistoryStore(sideFolder.resolve(SECTION), ownership);
      this.folder = sideFolder.resolve(SECTION).resolve(id);
      this.stateFile = folder.resolve("state");
    }

    @Override
    public HistoryStore spool() {
      return spool;
    }

    @Override
    public Optional<State> load() throws IOException {
      savedSchema = Optional.empty();
      return Files.exists(stateFile)
          ? StateEncoding.read(() -> new FileInputStream(stateFile.toFile()))
          : Optional.empty();
    }

    @Override
    public void save(State state) throws IOException {
      boolean appends =
          savedSchema.equals(Optional.of(state.schema()))
              && stateFile.toFile().length() < 2 * firstRecordBytes + STATE_SLACK_BYTES;
      savedSchema = Optional.empty();
      if (appends) {
        try (OutputStream out =
            Files.newOutputStream(
                stateFile, StandardOpenOption.APPEND, LinkOption.NOFOLLOW_LINKS)) {
          StateEncoding.write(out, state, /* first= */ false);
        }
        DurableFiles.sync(stateFile);
      } else {
        replaceState(state);
      }
      savedSchema = Optional.of(state.schema());
    }

    private void replaceState(State state) throws IOException {
      Path draft = newDraft();
      try {
        try (OutputStream out = new FileOutputStream(draft.toFile())) {
          StateEncoding.write(out, state, /* first= */ true);
        }
        firstRecordBytes = Files.size(draft);
        DurableFiles.sync(draft);
        DurableFiles.publish(draft, stateFile);
      } finally {
        Files.deleteIfExists(draft);
      }
    }

    @Override
    public void removeDrafts() throws IOException {
      for (Path file : DurableFiles.list(folder)) {
        if (SideFolder.isDraft(file)) {
          Files.deleteIfExists(file);
        }
      }
    }

    @Override
    public SegmentWriter newSegment() throws IOException {
      return new DraftSegment(spool, newDraft());
    }

    private Path newDraft() throws IOException {
      side.section(SECTION);
      return spool.newDraft(side.folder(folder));
    }
  }

  private static final class DraftSegment implements SegmentWriter {
    private final FolderHistoryStore spool;
    private final Path draft;
    private final OutputStream file;
    private final SegmentEncoder encoder;

    DraftSegment(FolderHistoryStore spool, Path draft) throws IOException {
      this.spool = spool;
      this.draft = draft;
      this.file = new BufferedOutputStream(new FileOutputStream(draft.toFile()));
      this.encoder = new SegmentEncoder(file);
    }

    @Override
    public void add(int page, Hash hash, byte[] content, byte @Nullable [] previous)
        throws IOException {
      encoder.add(page, hash, content, previous);
    }

    @Override
    public long length() {
      return encoder.length();
    }

    @Override
    public long finish(String key, SegmentIndex index) throws IOException {
      encoder.finish(index);
      file.close();
      long size = Files.size(draft);
      if (!spool.publish(draft, key)) {
        throw new FileAlreadyExistsException(key);
      }
      return size;
    }

    @Override
    public void close() {
      encoder.close();
      try {
        file.close();
      } catch (IOException e) {
        // Only an unfinished segment can fail here, and that is discarded.
      }
      draft.toFile().delete();
    }
  }
}
