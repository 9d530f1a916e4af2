package dev.walguard.domain.install;

import dev.walguard.domain.job.JobRequest;
import dev.walguard.domain.snapshot.DatabaseFileSet;
import dev.walguard.domain.snapshot.SnapshotSource;
import dev.walguard.domain.snapshot.Workspace;
import dev.walguard.model.Finding;
import dev.walguard.ports.fs.FileStamp;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.fs.Ownership;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * A database that {@link DatabaseReplacer} has locked for one job, with the workspace in which that
 * job builds the new content. Closing it deletes the workspace and releases the locks.
 */
public final class LockedDatabase implements SnapshotSource, AutoCloseable {
  /**
   * The database's files under the exclusive lock.
   *
   * @param stamps the stamps that the files had when the lock was taken
   */
  record LockedFiles(
      OpenFile main,
      DatabaseFileSet content,
      Ownership ownership,
      List<Optional<ContentInstaller.ContentStamp>> stamps) {}

  private final JobRequest job;
  private final LockedFiles files;
  private final Workspace workspace;
  private final List<String> notes;
  private final Runnable release;
  private Optional<Path> forensicCopy = Optional.empty();
  private SidecarState sidecarState = SidecarState.NOTHING;

  LockedDatabase(
      JobRequest job,
      LockedFiles files,
      Workspace workspace,
      List<String> notes,
      Runnable release) {
    this.job = job;
    this.files = files;
    this.workspace = workspace;
    this.notes = notes;
    this.release = release;
  }

  @Override
  public Path take(Workspace into, boolean withSidecars) throws IOException {
    sidecarState = files.content.sidecarState(files.main.facts(), /* live= */ false);
    return into.scratch().copyOf(files.content.content(withSidecars), into.progress());
  }

  @Override
  public SidecarState sidecarState() {
    return sidecarState;
  }

  public Workspace workspace() {
    return workspace;
  }

  public DatabaseFileSet fileSet() {
    return files.content;
  }

  public FileStamp mainStamp() throws IOException {
    return FileStamp.of(files.main.facts());
  }

  public Ownership ownership() {
    return files.ownership;
  }

  /** What the search for holders could not check. */
  public List<Finding> notes() {
    return notes.stream().map(note -> Finding.note(Finding.Kind.UNCHECKED, note)).toList();
  }

  @Override
  public void close() {
    release.run();
  }

  JobRequest job() {
    return job;
  }

  LockedFiles files() {
    return files;
  }

  Optional<Path> forensicCopy() {
    return forensicCopy;
  }

  void setForensicCopy(Path copy) {
    forensicCopy = Optional.of(copy);
  }
}
