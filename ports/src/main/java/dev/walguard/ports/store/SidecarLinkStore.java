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
 * Keeps a generation's {@code -wal} and {@code -shm} alive under second names in the side folder.
 */
public interface SidecarLinkStore {
  /**
   * Links the files at the database's paths, unless they are linked already. Throws if those are
   * not the files with these identities, or if links are impossible there.
   */
  LinkPair keep(DatabaseFiles database, Ownership ownership, FileId wal, Optional<FileId> shm)
      throws IOException;

  List<LinkPair> list(DatabaseFiles database) throws IOException;

  /** Empty if there is none that can be read. */
  Optional<Baseline> baseline(LinkPair kept);

  void setBaseline(LinkPair kept, Ownership ownership, Baseline baseline) throws IOException;

  /** A text that changes with each {@link #noteHeal}. */
  String lastHeal(LinkPair kept);

  void noteHeal(LinkPair kept, Ownership ownership) throws IOException;

  /** Gives a kept file its path back. Never replaces a file. */
  void linkBack(Path link, Path path) throws IOException;

  /** Does nothing if they are gone already. */
  void remove(LinkPair kept) throws IOException;

  /** One generation's links. */
  record LinkPair(Path folder, FileId wal, Optional<FileId> shm) {
    public Path walLink() {
      return folder.resolve("wal");
    }

    public Path shmLink() {
      return folder.resolve("shm");
    }
  }

  /** The main file and the wal-index, as last seen while the paths named this generation. */
  record Baseline(FileStamp main, Optional<WalReader.WalIndex> index) {}
}
