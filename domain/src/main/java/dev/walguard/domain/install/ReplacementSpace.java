package dev.walguard.domain.install;

import dev.walguard.domain.CaptureLocator;
import dev.walguard.domain.job.JobRequest;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.refusal.RepairErrors;
import dev.walguard.domain.snapshot.DatabaseFileSet;
import dev.walguard.domain.snapshot.DiskSpaceCheck;
import dev.walguard.domain.snapshot.Workspace;
import dev.walguard.domain.snapshot.WorkspaceOpener;
import dev.walguard.model.RepairOptions;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.Ownership;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Provides the disk space that replacing a database's content needs, or refuses before anything is
 * changed.
 */
public final class ReplacementSpace {
  private final WorkspaceOpener workspaceOpener;
  private final DiskSpaceCheck diskSpaceCheck;
  private final FileLookup lookup;

  public ReplacementSpace(
      WorkspaceOpener workspaceOpener, DiskSpaceCheck diskSpaceCheck, FileLookup lookup) {
    this.workspaceOpener = workspaceOpener;
    this.diskSpaceCheck = diskSpaceCheck;
    this.lookup = lookup;
  }

  /**
   * Clears leftover temporary files, opens a workspace, and refuses if the job would not fit on the
   * disk. The workspace holds at most a copy, the next copy, and that copy's journal. The
   * installation's journal goes on the database's own volume.
   *
   * @param incoming the size of any content that comes from elsewhere, such as a backup
   */
  Workspace openWorkspace(JobRequest job, DatabaseFileSet files, Ownership ownership, long incoming)
      throws Refusal, IOException {
    Path work = job.options().workDir().orElse(job.db().folder());
    if (lookup.stat(work).isEmpty()) {
      throw RepairErrors.noSuchFolder(work);
    }
    Workspace workspace;
    try {
      workspaceOpener.openInSideFolder(job.db().sideFolder(), ownership, job.progress()).close();
      workspace =
          workspaceOpener.openInSideFolder(copiesFolder(job.db()), ownership, job.progress());
    } catch (IOException e) {
      throw RepairErrors.scratchUnusable(e);
    }
    try {
      requireRoom(
          job.db(), job.options(), files.content(/* withSidecars= */ true).size(), incoming);
      return workspace;
    } catch (Refusal | IOException e) {
      workspace.close();
      throw e;
    }
  }

  /** Creates an empty main file, after checking that the job would fit on the disk. */
  void createEmptyFile(JobRequest job, Ownership ownership, long incoming)
      throws Refusal, IOException {
    requireRoom(job.db(), job.options(), lookup.size(job.db()), incoming);
    try (Workspace workspace = workspaceOpener.open(job.db().folder(), job.progress())) {
      workspace.scratch().publish(workspace.scratch().newFile(), job.db().main(), ownership);
    }
  }

  /**
   * The folder for forensic copies and temporary files: the side folder, or its counterpart in the
   * work folder.
   */
  Path copiesFolder(DatabaseFiles db) throws IOException {
    return db.workDir().isEmpty()
        ? db.sideFolder()
        : CaptureLocator.rootIn(lookup.resolve(db.workDir().get()), db);
  }

  private void requireRoom(DatabaseFiles db, RepairOptions options, long content, long incoming)
      throws Refusal, IOException {
    long files = lookup.size(db);
    long size = Math.max(files, content);
    long largest = Math.max(size, incoming);
    long installationBytes = size + largest - lookup.size(db.main());
    Map<Path, Long> needs = new LinkedHashMap<>();
    needs.put(options.workDir().orElse(db.folder()), files + 3 * largest);
    needs.merge(db.folder(), options.workDir().isPresent() ? installationBytes : 0, Long::sum);
    diskSpaceCheck.require(needs, options.headroom());
  }
}
