package dev.walguard.ports.fs;

/**
 * A file's identity: its device and inode. Unlike a path or a link count, it proves that two files
 * are the same, as long as the file is held open.
 */
public record FileId(long device, long inode) {
  @Override
  public String toString() {
    return Long.toUnsignedString(device) + ":" + Long.toUnsignedString(inode);
  }
}
