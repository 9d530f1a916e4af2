package dev.walguard.domain.snapshot;

import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.fs.DatabaseFiles;
import java.io.IOException;
import java.nio.file.Path;

/**
 * Takes the snapshot of a database whose main file is missing. The snapshot is empty, or has the
 * pages of the sidecars that were left behind.
 */
public final class MissingDatabaseSource implements SnapshotSource {
  /** Supplies the collaborators, so that a caller passes only its own arguments. */
  public interface Factory {
    MissingDatabaseSource create(DatabaseFiles db);
  }

  private final DiskSpaceCheck diskSpaceCheck;
  private final DatabaseFileSet.Factory databaseFileSetFactory;
  private final PageFiles pageFiles;
  private final DatabaseFiles db;

  public MissingDatabaseSource(
      DiskSpaceCheck diskSpaceCheck,
      DatabaseFileSet.Factory databaseFileSetFactory,
      PageFiles pageFiles,
      DatabaseFiles db) {
    this.diskSpaceCheck = diskSpaceCheck;
    this.databaseFileSetFactory = databaseFileSetFactory;
    this.pageFiles = pageFiles;
    this.db = db;
  }

  @Override
  public Path take(Workspace workspace, boolean withSidecars) throws IOException {
    try (PageFiles.PageFile empty = pageFiles.open(workspace.scratch().newFile());
        DatabaseFileSet fileSet = databaseFileSetFactory.create(empty, db.wal(), db.journal())) {
      Bytes content = fileSet.content(withSidecars);
      diskSpaceCheck.requireRoomForCopy(workspace, content.size());
      return workspace.scratch().copyOf(content, workspace.progress());
    }
  }

  @Override
  public SidecarState sidecarState() {
    return SidecarState.NOTHING;
  }
}
