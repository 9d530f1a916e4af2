package dev.walguard.domain.repair;

import dev.walguard.domain.Bench;
import dev.walguard.domain.refusal.Refusal;
import java.io.IOException;
import java.nio.file.Path;

/** Copies a database's content into scratch, as one file that needs no sidecar. */
public interface Snapshots {
  Path take(Bench bench, boolean withWal) throws Refusal, IOException;

  boolean hasWal() throws IOException;
}
