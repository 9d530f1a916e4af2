package dev.walguard.ports.fs;

/**
 * The attributes that change whenever a file is written or replaced, or its permissions change. The
 * device is left out, because its number may differ after a restart.
 */
public record FileStamp(long inode, long size, long modified, long changed) {
  public static FileStamp of(FileFacts facts) {
    return new FileStamp(facts.id().inode(), facts.size(), facts.modified(), facts.changed());
  }
}
