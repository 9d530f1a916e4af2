package dev.walguard.domain.snapshot;

import dev.walguard.domain.refusal.RecoveryOutput;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.model.Progress;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.store.ScratchSpace;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * Opens the temporary folders in which jobs work, and chooses a place for those that need not be
 * beside the database.
 */
public final class WorkspaceOpener {
  private final DiskSpaceCheck diskSpaceCheck;
  private final FileLookup lookup;
  private final ScratchSpace scratchSpace;

  public WorkspaceOpener(
      DiskSpaceCheck diskSpaceCheck, FileLookup lookup, ScratchSpace scratchSpace) {
    this.diskSpaceCheck = diskSpaceCheck;
    this.lookup = lookup;
    this.scratchSpace = scratchSpace;
  }

  /** Opens a workspace inside this folder, without checking the disk space. */
  public Workspace open(Path folder, Progress progress) throws IOException {
    return new Workspace(scratchSpace.in(folder), progress);
  }

  /** Opens a workspace inside this folder, after checking that this many bytes fit there. */
  public Workspace open(Path folder, long bytes, OptionalLong headroom, Progress progress)
      throws Refusal, IOException {
    requireRoom(folder, bytes, headroom);
    return open(folder, progress);
  }

  /**
   * Opens a workspace in a side folder, after removing what killed jobs left there. The caller must
   * hold the job lock.
   */
  public Workspace openInSideFolder(Path sideFolder, Ownership ownership, Progress progress)
      throws IOException {
    return new Workspace(scratchSpace.inSideFolder(sideFolder, ownership), progress);
  }

  /** Refuses unless this many bytes fit in the folder, as {@link DiskSpaceCheck#require} does. */
  public void requireRoom(Path folder, long bytes, OptionalLong headroom)
      throws Refusal, IOException {
    diskSpaceCheck.require(Map.of(folder, bytes), headroom);
  }

  /** The system's temporary folder. */
  public Path temporaryFolder() {
    return scratchSpace.temporaryFolder();
  }

  /** The work folder that the user has chosen, or else the system's temporary folder. */
  public Path temporaryFolder(Optional<Path> workDir) {
    return workDir.orElseGet(this::temporaryFolder);
  }

  /** The file that a suggested {@code recover} command writes. */
  public Path recoveryOutput(DatabaseFiles db) throws IOException {
    return RecoveryOutput.suggest(lookup, db, temporaryFolder());
  }
}
