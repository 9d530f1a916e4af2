package dev.walguard.ports.store;

import dev.walguard.model.Progress;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.fs.Ownership;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** Keeps checksummed copies of a database's files in a side folder. */
public interface CopyStore {
  /** The shelves. */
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
     * Of its copies, oldest first, those that can stand in for a new one. Restore takes the newest
     * backup.
     */
    public List<Path> standIns(List<Path> kept) {
      return this == BACKUPS ? kept.subList(Math.max(0, kept.size() - 1), kept.size()) : kept;
    }
  }

  /** The names of the files in a copy. */
  String MAIN = "main";

  String WAL = "wal";
  String JOURNAL = "journal";

  /** After a crash the copy is whole or not listed. The same bytes are kept once, and read back. */
  Path save(Place place, Instant time, Map<String, Bytes> files, Progress progress)
      throws IOException;

  /** Oldest first. */
  List<Path> list(Path sideFolder, CopyKind shelf) throws IOException;

  /** Throws unless every file matches the manifest. */
  void verify(Path copy) throws IOException;

  void remove(Path copy) throws IOException;

  /** Where a copy goes, and whose it is. */
  record Place(Path sideFolder, CopyKind shelf, Ownership ownership) {}
}
