package dev.walguard.domain.snapshot;

import dev.walguard.domain.MessageText;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.refusal.RepairErrors;
import dev.walguard.ports.fs.FileLookup;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.OptionalLong;

/** Checks that a job fits on the disk before it starts, with free space left for other programs. */
public final class DiskSpaceCheck {
  private static final long MIN_HEADROOM = 256L << 20;
  private static final long MAX_HEADROOM = 1L << 30;

  private final FileLookup lookup;

  public DiskSpaceCheck(FileLookup lookup) {
    this.lookup = lookup;
  }

  /**
   * Refuses unless every volume has room for its needs plus the headroom.
   *
   * @param needs the bytes needed in each folder; folders on the same volume are added up
   * @param headroom the bytes to leave free, or empty for 2% of the volume, from 256 MiB to 1 GiB
   */
  public void require(Map<Path, Long> needs, OptionalLong headroom) throws Refusal, IOException {
    Map<Long, Path> folders = new LinkedHashMap<>();
    Map<Long, Long> totals = new HashMap<>();
    for (Map.Entry<Path, Long> need : needs.entrySet()) {
      long volume =
          lookup
              .identity(need.getKey())
              .orElseThrow(() -> RepairErrors.noSuchFolder(need.getKey()))
              .device();
      folders.putIfAbsent(volume, need.getKey());
      totals.merge(volume, need.getValue(), Long::sum);
    }
    for (Map.Entry<Long, Path> folder : folders.entrySet()) {
      FileLookup.Space space =
          lookup
              .space(folder.getValue())
              .orElseThrow(() -> RepairErrors.unknownSpace(folder.getValue()));
      long headroomBytes = headroom.orElse(headroom(space));
      long neededBytes = totals.getOrDefault(folder.getKey(), 0L);
      if (space.free() - headroomBytes < neededBytes) {
        throw RepairErrors.notEnoughSpace(
            folder.getValue(), neededBytes, headroomBytes, space.free());
      }
    }
  }

  /**
   * Throws if one copy of this size would not fit in the workspace. An earlier check by file sizes
   * is not enough, because a damaged journal can claim any size for its database.
   */
  public void requireRoomForCopy(Workspace workspace, long bytes) throws IOException {
    if (lookup
        .space(workspace.scratch().folder())
        .filter(space -> space.free() < bytes)
        .isPresent()) {
      throw new IOException("no space left for a copy of " + MessageText.bytes(bytes));
    }
  }

  static long headroom(FileLookup.Space space) {
    return Math.max(MIN_HEADROOM, Math.min(MAX_HEADROOM, space.total() / 50));
  }
}
