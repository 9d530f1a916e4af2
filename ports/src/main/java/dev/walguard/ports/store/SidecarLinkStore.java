package dev.walguard.ports.store;

import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileId;
import dev.walguard.ports.fs.FileStamp;
import dev.walguard.ports.fs.Ownership;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * Keeps hard links to a database's {@code -wal} and {@code -shm} in the side folder, so that the
 * files survive being deleted.
 */
public interface SidecarLinkStore {
  /**
   * Creates links to the files at the database's paths, unless the links exist already. Throws if
   * the paths do not name the files with these identities, or if the file system has no hard links.
   */
  LinkPair createLinks(
      DatabaseFiles database, Ownership ownership, FileId wal, Optional<FileId> shm)
      throws IOException;

  List<LinkPair> list(DatabaseFiles database) throws IOException;

  /** Empty if there is none that can be read. */
  Optional<Baseline> baseline(LinkPair kept);

  void setBaseline(LinkPair kept, Ownership ownership, Baseline baseline) throws IOException;

  /**
   * Returns a token that changes with each {@link #noteHeal}, which records that a deleted WAL was
   * linked back.
   */
  String lastHealToken(LinkPair kept);

  void noteHeal(LinkPair kept, Ownership ownership) throws IOException;

  /** Links a kept file back to its original path. It never replaces a file. */
  void linkBack(Path link, Path path) throws IOException;

  /** Removes the links. Does nothing if they are gone already. */
  void remove(LinkPair kept) throws IOException;

  /**
   * Returns a store whose {@link #createLinks} and {@link #setBaseline} do not wait for the disk.
   * Their results outlast a kill at once, but a power cut only after {@link #sync}.
   */
  default SidecarLinkStore withoutSyncs() {
    return this;
  }

  /** Makes the links and their baseline durable. */
  default void sync(LinkPair kept) throws IOException {}

  /** The hard links to one generation's {@code -wal} and {@code -shm}. */
  record LinkPair(Path folder, FileId wal, Optional<FileId> shm) {
    public Path walLink() {
      return folder.resolve("wal");
    }

    public Path shmLink() {
      return folder.resolve("shm");
    }
  }

  /**
   * The state of the main file and the wal-index, as last seen while the linked files were still at
   * their paths.
   */
  record Baseline(FileStamp main, Optional<WalReader.WalIndex> index) {}
}
