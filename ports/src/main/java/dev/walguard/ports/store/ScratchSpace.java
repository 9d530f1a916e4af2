package dev.walguard.ports.store;

import dev.walguard.model.Progress;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.fs.Ownership;
import java.io.IOException;
import java.nio.file.Path;

/** Creates private temporary folders for working copies of a database. */
public interface ScratchSpace {
  /**
   * Creates the scratch folder of a side folder, whose lock the caller must hold. Throws if the
   * leftovers of an earlier run cannot be removed.
   */
  Scratch inSideFolder(Path sideFolder, Ownership ownership) throws IOException;

  /** Creates a scratch folder inside any folder, without touching other programs' files there. */
  Scratch in(Path folder) throws IOException;

  /** The system's folder for temporary files. */
  Path temporaryFolder();

  /** A temporary folder, which is removed when it is closed. */
  interface Scratch extends AutoCloseable {
    Path folder();

    /** A new, empty file. */
    Path newFile() throws IOException;

    /**
     * Copies the bytes into a new file. Throws if the source turns out shorter than its stated
     * size.
     */
    Path copyOf(Bytes source, Progress progress) throws IOException;

    /** Writes a file to disk ahead of {@link #publish}, which then has less to wait for. */
    void flush(Path file) throws IOException;

    /** Removes a file with its sidecars. */
    void discard(Path file) throws IOException;

    /**
     * Gives a file its final path outside the scratch folder, durably and atomically. It never
     * replaces a file.
     */
    void publish(Path file, Path target, Ownership ownership) throws IOException;

    /**
     * Removes the folder. Whatever cannot be removed is left behind, because that must not fail a
     * finished job.
     */
    @Override
    void close();
  }
}
