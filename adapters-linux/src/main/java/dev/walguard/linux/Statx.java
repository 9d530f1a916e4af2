package dev.walguard.linux;

import com.sun.jna.Native;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileId;
import dev.walguard.ports.fs.Ownership;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;

/** The result of one call of {@code statx}. */
final class Statx {
  private static final int AT_FDCWD = -100;
  private static final int AT_EMPTY_PATH = 0x1000;
  private static final int STATX_BASIC_STATS = 0x7ff;
  private static final int STATX_BTIME = 0x800;
  private static final int ENOSYS = 38;
  private static final byte[] NO_NAME = {0};

  // The offsets in a struct statx.
  private static final int MASK = 0;
  private static final int NLINK = 16;
  private static final int UID = 20;
  private static final int GID = 24;
  private static final int MODE = 28;
  private static final int INO = 32;
  private static final int SIZE = 40;
  private static final int BTIME = 80;
  private static final int CTIME = 96;
  private static final int MTIME = 112;
  private static final int DEV_MAJOR = 136;
  private static final int DEV_MINOR = 140;
  private static final int STRUCT_BYTES = 256;

  /** The declaration that {@link DirectMapping} binds. */
  static final class Natives {
    private Natives() {}

    private static native int statx(int folder, byte[] path, int flags, int mask, byte[] result);
  }

  private final int error;
  private final ByteBuffer fields;

  /** {@code struct} is ignored unless {@code error} is zero. */
  Statx(int error, byte[] struct) {
    this.error = error;
    this.fields = ByteBuffer.wrap(struct).order(ByteOrder.nativeOrder());
  }

  static Statx of(byte[] path) {
    return call(AT_FDCWD, path, 0);
  }

  static Statx of(int fd) {
    return call(fd, NO_NAME, AT_EMPTY_PATH);
  }

  /** The error number, or zero if the call succeeded. */
  int error() {
    return error;
  }

  /** Empty if the call failed, or the file system left out any of the facts. */
  Optional<FileFacts> facts() {
    if (!has(STATX_BASIC_STATS)) {
      return Optional.empty();
    }
    int mode = Short.toUnsignedInt(fields.getShort(MODE));
    return Optional.of(
        new FileFacts(
            new FileId(device(), fields.getLong(INO)),
            FileFacts.Kind.ofMode(mode),
            fields.getLong(SIZE),
            nanos(MTIME),
            nanos(CTIME),
            fields.getInt(NLINK),
            new Ownership(fields.getInt(UID), fields.getInt(GID), mode & 07777)));
  }

  OptionalLong birthTime() {
    return has(STATX_BTIME) && fields.getLong(BTIME) > 0
        ? OptionalLong.of(nanos(BTIME))
        : OptionalLong.empty();
  }

  private boolean has(int mask) {
    return error == 0 && (fields.getInt(MASK) & mask) == mask;
  }

  /**
   * Combines the two numbers as {@code makedev} does, which gives the {@code st_dev} of {@code
   * stat}.
   */
  private long device() {
    long major = Integer.toUnsignedLong(fields.getInt(DEV_MAJOR));
    long minor = Integer.toUnsignedLong(fields.getInt(DEV_MINOR));
    return ((major & ~0xfffL) << 32)
        | ((major & 0xfff) << 8)
        | ((minor & ~0xffL) << 12)
        | (minor & 0xff);
  }

  /** A time outside the range of a long saturates, as it does in the JDK. */
  private long nanos(int offset) {
    long wholeSecondsInNanos = TimeUnit.SECONDS.toNanos(fields.getLong(offset));
    long nanos = wholeSecondsInNanos + fields.getInt(offset + Long.BYTES);
    boolean outOfRange = wholeSecondsInNanos == Long.MIN_VALUE || nanos < wholeSecondsInNanos;
    return outOfRange ? wholeSecondsInNanos : nanos;
  }

  private static Statx call(int folder, byte[] path, int flags) {
    byte[] struct = new byte[STRUCT_BYTES];
    return new Statx((int) DirectMapping.call(() -> fill(struct, folder, path, flags)), struct);
  }

  /** Returns zero, or the error number. */
  private static int fill(byte[] struct, int folder, byte[] path, int flags) {
    if (!DirectMapping.hasStatx()) {
      return ENOSYS;
    }
    return Natives.statx(folder, path, flags, STATX_BASIC_STATS | STATX_BTIME, struct) == 0
        ? 0
        : Native.getLastError();
  }
}
