package dev.walguard.ports.store;

import dev.walguard.model.Progress;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.fs.Ownership;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/**
 * Stores checksummed copies of a database's files in a side folder: backups, forensic copies, and
 * WALs that were set aside.
 */
public interface CopyStore {
  /** The kinds of copy. Each kind has its own folder. */
  enum CopyKind {
    FORENSIC("forensic"),
    BACKUPS("backups"),
    SET_ASIDE("set-aside");

    private final String code;

    CopyKind(String code) {
      this.code = code;
    }

    /** The name of its folder in the side folder. */
    public String code() {
      return code;
    }

    /**
     * Returns those of the existing copies, given oldest first, that may be reused for a new copy
     * of the same bytes. Only the newest backup may be, because a restore takes the newest.
     */
    public List<Path> standIns(List<Path> kept) {
      return this == BACKUPS ? kept.subList(Math.max(0, kept.size() - 1), kept.size()) : kept;
    }
  }

  /** The names of the files in a copy. */
  String MAIN = "main";

  String WAL = "wal";
  String JOURNAL = "journal";

  /**
   * Saves a copy, and verifies it by reading it back. After a crash, the copy is either complete or
   * not listed. The same bytes are stored only once.
   */
  Path save(Place place, Instant time, Map<String, Bytes> files, Progress progress)
      throws IOException;

  /** Lists the folders of the copies of one kind, oldest first. */
  List<Path> list(Path sideFolder, CopyKind kind) throws IOException;

  /** Throws unless every file matches the manifest. */
  void verify(Path copy) throws IOException;

  void remove(Path copy) throws IOException;

  /** Where a copy is stored, and the owner and mode that it gets. */
  record Place(Path sideFolder, CopyKind kind, Ownership ownership) {}
}
