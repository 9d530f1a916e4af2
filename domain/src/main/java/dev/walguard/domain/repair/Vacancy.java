package dev.walguard.domain.repair;

import dev.walguard.domain.Bench;
import dev.walguard.domain.Ports;
import dev.walguard.ports.Bytes;
import dev.walguard.ports.DatabaseFiles;
import dev.walguard.ports.pages.Images;
import java.io.IOException;
import java.nio.file.Path;

/** What a missing database would hold once it is created: nothing, or what its sidecars have. */
public final class Vacancy implements Snapshots {
  private final Ports ports;
  private final DatabaseFiles db;

  public Vacancy(Ports ports, DatabaseFiles db) {
    this.ports = ports;
    this.db = db;
  }

  @Override
  public Path take(Bench workspace, boolean withSidecars) throws IOException {
    try (Images.Image empty = ports.tools().images().open(workspace.scratch().newFile());
        Parts parts = new Parts(ports, empty, db.wal(), db.journal())) {
      Bytes content = parts.content(withSidecars);
      Room.requireOnce(ports, workspace, content.size());
      return workspace.scratch().copyOf(content, workspace.watch());
    }
  }

  @Override
  public Beside sidecarState() {
    return Beside.NOTHING;
  }
}
