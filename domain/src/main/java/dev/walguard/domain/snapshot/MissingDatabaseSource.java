package dev.walguard.domain.snapshot;

import dev.walguard.domain.Ports;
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
  private final Ports ports;
  private final DatabaseFiles db;

  public MissingDatabaseSource(Ports ports, DatabaseFiles db) {
    this.ports = ports;
    this.db = db;
  }

  @Override
  public Path take(Workspace workspace, boolean withSidecars) throws IOException {
    try (PageFiles.PageFile empty = ports.tools().pageFiles().open(workspace.scratch().newFile());
        DatabaseFileSet fileSet = new DatabaseFileSet(ports, empty, db.wal(), db.journal())) {
      Bytes content = fileSet.content(withSidecars);
      DiskSpaceCheck.requireRoomForCopy(ports, workspace, content.size());
      return workspace.scratch().copyOf(content, workspace.progress());
    }
  }

  @Override
  public SidecarState sidecarState() {
    return SidecarState.NOTHING;
  }
}
