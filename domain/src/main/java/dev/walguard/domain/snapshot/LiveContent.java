package dev.walguard.domain.snapshot;

import dev.walguard.domain.generation.DescriptorCache;
import dev.walguard.domain.generation.DescriptorLeases;
import dev.walguard.domain.generation.OverlayBytes;
import dev.walguard.ports.format.JournalReader;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.fs.OpenFiles;
import java.io.IOException;
import java.util.Optional;

/**
 * Opens the pages of a database that others may be writing, as of its latest commit, without
 * copying them. A SQLite connection must keep a read transaction open from before that until the
 * last read.
 *
 * <p>With a rollback journal, that transaction keeps writers out of the main file. In WAL mode, it
 * lets checkpoints write only pages whose newest frame is read from the WAL here. It lets the WAL
 * restart only if every frame is in the main file already, and then no frame is read.
 */
public final class LiveContent {
  private static final int MAX_TRIES = 100;

  private final DescriptorLeases descriptorLeases;
  private final FileLookup lookup;
  private final OpenFiles openFiles;
  private final WalReader walReader;

  public LiveContent(
      DescriptorLeases descriptorLeases,
      FileLookup lookup,
      OpenFiles openFiles,
      WalReader walReader) {
    this.descriptorLeases = descriptorLeases;
    this.lookup = lookup;
    this.openFiles = openFiles;
    this.walReader = walReader;
  }

  /** Throws if the WAL does not hold what its wal-index says. */
  public StableContent open(DatabaseFiles db, OpenFile main) throws IOException {
    if (lookup.stat(db.wal()).isEmpty()) {
      return new StableContent(main, () -> {});
    }
    WalReader.WalIndex index = readIndex(db);
    if (index.backfilled() == index.frames()) {
      return new StableContent(main, () -> {});
    }
    OpenFile wal = openFiles.open(db.wal(), /* writable= */ false);
    try {
      JournalReader.Overlay frames =
          walReader
              .ofWal(wal, index)
              .orElseThrow(() -> new IOException("the WAL does not match its wal-index"));
      return new StableContent(new OverlayBytes(main, frames), wal::close);
    } catch (IOException e) {
      wal.close();
      throw e;
    }
  }

  /** A writer rewrites the wal-index at each commit, so a read may have to be repeated. */
  private WalReader.WalIndex readIndex(DatabaseFiles db) throws IOException {
    try (DescriptorCache.Lease shm = descriptorLeases.lease(db.shm(), /* writable= */ false)) {
      for (int tries = 0; tries < MAX_TRIES; tries++) {
        Optional<WalReader.WalIndex> index = walReader.walIndex(shm.file());
        if (index.isPresent()) {
          return index.get();
        }
      }
    }
    throw new IOException("the wal-index cannot be read");
  }
}
