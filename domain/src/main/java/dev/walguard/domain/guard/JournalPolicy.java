package dev.walguard.domain.guard;

import dev.walguard.model.JournalMode;
import dev.walguard.ports.fs.Mounts;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Chooses the journal mode of a database that walguard sets up. */
public final class JournalPolicy {
  private static final Pattern SHARED_WITH_OTHER_KERNELS =
      Pattern.compile(
          "(fuse\\.)?(nfs.*|cifs|smb.*|9p|v9fs|virtiofs|sshfs|fakeowner|grpcfuse|osxfs)");
  private static final Pattern VERSION = Pattern.compile("3\\.(\\d+)\\.(\\d+).*");

  private JournalPolicy() {}

  /** Whether to switch the database to WAL mode. If false, its journal mode is left as it is. */
  public static boolean switchToWal(
      JournalMode wanted, boolean isNew, Optional<Mounts.Mount> mount, String sqlite) {
    return switch (wanted) {
      case WAL -> true;
      case DELETE -> false;
      case AUTOMATIC ->
          isNew && mount.filter(JournalPolicy::unsafeForWal).isEmpty() && !hasWalResetBug(sqlite);
    };
  }

  /**
   * Whether WAL mode is unsafe on this mount. It needs memory that all connections share, which
   * network file systems and the shared folders of virtual machines cannot provide. If the main
   * file is itself a mount point, its WAL is not shared either.
   */
  public static boolean unsafeForWal(Mounts.Mount mount) {
    return mount.mountPoint()
        || SHARED_WITH_OTHER_KERNELS.matcher(mount.type().toLowerCase(Locale.ROOT)).matches();
  }

  /**
   * Whether this SQLite version has the bug in which a write that races a checkpoint can corrupt
   * the database.
   */
  public static boolean hasWalResetBug(String sqlite) {
    Matcher version = VERSION.matcher(sqlite);
    if (!version.matches()) {
      return false;
    }
    int minor = Integer.parseInt(version.group(1));
    int patch = Integer.parseInt(version.group(2));
    return switch (minor) {
      case 44 -> patch < 6;
      case 50 -> patch < 7;
      case 51 -> patch < 3;
      default -> minor < 51;
    };
  }
}
