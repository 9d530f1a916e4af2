package dev.walguard.ports.fs;

/**
 * A file's identity. Path text and link counts prove nothing; this does, while the file is held.
 */
public record FileId(long device, long inode) {
  @Override
  public String toString() {
    return Long.toUnsignedString(device) + ":" + Long.toUnsignedString(inode);
  }
}
