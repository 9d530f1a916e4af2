package dev.walguard.ports.store;

import dev.walguard.model.Progress;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.fs.Ownership;
import java.io.IOException;
import java.nio.file.Path;

/** Makes private folders for copies. */
public interface ScratchSpace {
  /** In a side folder, under its lock. Throws if an earlier run's scratch cannot be cleared. */
  Scratch inSideFolder(Path sideFolder, Ownership ownership) throws IOException;

  /** In any folder, beside other programs' files. */
  Scratch in(Path folder) throws IOException;

  /** The system's folder for temporary files. */
  Path temporaryFolder();

  /** A folder that closing removes. */
  interface Scratch extends AutoCloseable {
    Path folder();

    /** A new, empty file. */
    Path newFile() throws IOException;

    /** Throws if the source turns out shorter than it said. */
    Path copyOf(Bytes source, Progress progress) throws IOException;

    /** Writes a file to disk ahead of {@link #publish}, which then has less to wait for. */
    void flush(Path file) throws IOException;

    /** Removes a file with its sidecars. */
    void discard(Path file) throws IOException;

    /** Gives a file its place outside, durably and in one step. Never replaces a file. */
    void publish(Path file, Path target, Ownership ownership) throws IOException;

    /** What cannot be removed stays: that must not fail a job which is done. */
    @Override
    void close();
  }
}
