package dev.walguard.ports.fs;

/**
 * What changes whenever a file is written, replaced or given other rights. The device is left out,
 * because its number may be another after a restart.
 */
public record FileStamp(long inode, long size, long modified, long changed) {
  public static FileStamp of(FileFacts facts) {
    return new FileStamp(facts.id().inode(), facts.size(), facts.modified(), facts.changed());
  }
}
