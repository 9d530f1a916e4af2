package dev.walguard.domain.changes;

import dev.walguard.domain.job.JobRequest;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.runtime.Time;
import dev.walguard.ports.store.CopyStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;

/**
 * Keeps a copy of a database's content among its forensic copies, before rows are changed in place.
 */
public final class ContentSaver {
  private final CopyStore copyStore;
  private final PageFiles pageFiles;
  private final Time time;

  public ContentSaver(CopyStore copyStore, PageFiles pageFiles, Time time) {
    this.copyStore = copyStore;
    this.pageFiles = pageFiles;
    this.time = time;
  }

  /** Returns the folder of the saved copy. */
  public Path save(JobRequest job, Path snapshot, Ownership ownership) throws IOException {
    try (PageFiles.PageFile content = pageFiles.open(snapshot)) {
      return copyStore.save(
          new CopyStore.Place(job.db().sideFolder(), CopyStore.CopyKind.FORENSIC, ownership),
          time.now(),
          Map.of(CopyStore.MAIN, content),
          job.progress());
    }
  }
}
