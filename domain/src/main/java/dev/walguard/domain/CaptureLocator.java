package dev.walguard.domain;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.fs.PathChanges;
import dev.walguard.ports.runtime.Time;
import dev.walguard.ports.store.CaptureManifest;
import dev.walguard.ports.store.CaptureStore;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides where a database's captures (saved copies of a lost WAL or main file) are stored, and
 * finds them again in all of those places.
 *
 * <ul>
 *   <li>The side folder, next to the database, is the usual place.
 *   <li>If the side folder cannot take a capture, it goes to the work folder.
 *   <li>If the database's folder was deleted, the capture goes to walguard's home. The deletion may
 *       have been deliberate, so such a capture is private, expires, and counts towards a size
 *       limit.
 * </ul>
 */
public final class CaptureLocator {
  /** How long the copy of a database that was deleted with its folder is kept. */
  public static final Duration RETENTION = Duration.ofDays(30);

  /** The total size of such copies. The oldest are removed to stay within it. */
  public static final long SIZE_LIMIT = 8L << 30;

  private static final Ownership PRIVATE_FOLDER = new Ownership(-1, -1, 0700);

  private static final Duration BETWEEN_EXPIRY_CHECKS = Duration.ofHours(1);

  private final FileLookup lookup;
  private final PathChanges pathChanges;
  private final Time time;
  private final CaptureStore captureStore;
  private final Path home;
  private volatile @Nullable Long lastExpiryCheck;

  /** {@code home} is the value of {@code WALGUARD_HOME}. */
  public CaptureLocator(
      FileLookup lookup, PathChanges pathChanges, Time time, CaptureStore captureStore, Path home) {
    this.lookup = lookup;
    this.pathChanges = pathChanges;
    this.time = time;
    this.captureStore = captureStore;
    this.home = home;
  }

  /**
   * Returns the database with walguard's home as its work folder. A guarded process uses that,
   * because it has no work folder of its own.
   */
  public DatabaseFiles withHomeAsWorkDir(DatabaseFiles db) {
    return db.withWorkDir(Optional.of(homeFolder()));
  }

  /**
   * The folder for one database's captures inside a shared folder. Its name includes a hash of the
   * path, so that two databases with the same file name get different folders.
   */
  public static Path rootIn(Path shared, DatabaseFiles db) {
    String hash = UUID.nameUUIDFromBytes(db.main().toString().getBytes(UTF_8)).toString();
    return shared.resolve(db.name() + "-" + hash.substring(0, 8) + ".walguard");
  }

  /** Saves a WAL, and its main file if given, and returns the capture's folder. */
  public Path save(
      DatabaseFiles db,
      Ownership ownership,
      CaptureManifest manifest,
      Bytes wal,
      Optional<Bytes> main)
      throws IOException {
    try {
      return saveIn(db.sideFolder(), db, ownership, manifest, wal, main);
    } catch (EOFException sourceChanged) {
      throw sourceChanged;
    } catch (IOException failure) {
      boolean folderDeleted = lookup.stat(db.folder()).isEmpty();
      Optional<Path> chosen = db.workDir().filter(folder -> !folder.equals(homeFolder()));
      if (chosen.isPresent()) {
        Path root = rootIn(lookup.resolve(chosen.get()), db);
        Path capture = saveIn(root, db, ownership, manifest, wal, main);
        BestEffort.run(() -> recordWorkFolder(db, root));
        return capture;
      }
      if (folderDeleted) {
        return saveUntilExpiry(db, manifest, wal, main);
      }
      if (db.workDir().isEmpty()) {
        throw failure;
      }
      try {
        return saveInHome(db, manifest, wal, main);
      } catch (IOException alsoInHome) {
        // Report the side folder's failure, because that is where the user can make room.

        throw failure;
      }
    }
  }

  /** Every capture of the database, each checked against its manifest if {@code verify} is set. */
  public List<CaptureStore.Stored> list(DatabaseFiles db, boolean verify) throws IOException {
    List<CaptureStore.Stored> all = new ArrayList<>(captureStore.list(db.sideFolder(), verify));
    for (Path root : otherRoots(db)) {
      all.addAll(captureStore.list(root, verify));
    }
    return all;
  }

  /** The databases that were deleted with their folder, and whose copies wait for a rescue. */
  public List<Path> deletedDatabases() throws IOException {
    List<Path> databases = new ArrayList<>();
    for (CaptureStore.Stored capture : expiringCaptures()) {
      if (capture.status().state().waits()) {
        databases.add(captureStore.databaseOf(capture.folder()));
      }
    }
    return databases;
  }

  public void verify(Path capture) throws IOException {
    captureStore.verify(capture);
  }

  public void setStatus(Path capture, Ownership ownership, CaptureStore.CaptureStatus status)
      throws IOException {
    captureStore.setStatus(capture, isInHome(capture) ? Ownership.PRIVATE : ownership, status);
  }

  /** Does nothing if the capture is gone already. */
  public void remove(Path capture) throws IOException {
    captureStore.remove(capture);
  }

  /**
   * Removes the expired captures of all databases from walguard's home, and the folders that this
   * leaves empty.
   */
  public void removeExpired() throws IOException {
    Instant now = time.now();
    for (CaptureStore.Stored capture : expiringCaptures()) {
      if (expiry(capture).isBefore(now)) {
        captureStore.remove(capture.folder());
      }
    }
    for (Path root : captureStore.roots(homeFolder())) {
      captureStore.tidy(root, now.minus(RETENTION));
    }
  }

  /**
   * Removes the expired captures, unless that was tried within the last hour. A failure is only
   * logged.
   */
  public void removeExpiredIfDue() {
    long now = time.nanos();
    Long last = lastExpiryCheck;
    if (last == null || now - last > BETWEEN_EXPIRY_CHECKS.toNanos()) {
      lastExpiryCheck = now;
      BestEffort.run(this::removeExpired);
    }
  }

  /** The rescue command that finds this capture, whatever the environment of the user's shell. */
  public String rescueCommand(DatabaseFiles db, Path capture, Object... arguments) {
    Stream<Object> workDir =
        isInHome(capture) || capture.startsWith(db.sideFolder())
            ? Stream.of()
            : Stream.of("--work-dir", capture.resolve("../../..").normalize());
    String command =
        MessageText.command(
            "rescue", db.main(), Stream.concat(Stream.of(arguments), workDir).toArray());
    return isInHome(capture)
        ? Shell.CURRENT.withVariable("WALGUARD_HOME", home.toString(), command)
        : command;
  }

  /** A clause for messages, such as " until 2027-01-28"; empty if the capture does not expire. */
  public String describeExpiry(DatabaseFiles db, Path capture) {
    try {
      return list(db, /* verify= */ false).stream()
          .filter(stored -> stored.folder().equals(capture))
          .flatMap(stored -> stored.manifest().flatMap(CaptureManifest::expires).stream())
          .map(expires -> " until " + LocalDate.ofInstant(expires, ZoneOffset.UTC))
          .findFirst()
          .orElse("");
    } catch (IOException e) {
      return "";
    }
  }

  private boolean isInHome(Path capture) {
    return capture.startsWith(homeFolder());
  }

  private Path homeFolder() {
    return home.resolve("saved");
  }

  /**
   * The places besides the side folder that may have captures of this database. A home that belongs
   * to another user, or a work folder that is not mounted, counts as having none.
   */
  private Set<Path> otherRoots(DatabaseFiles db) throws IOException {
    Set<Path> roots = new LinkedHashSet<>();
    Path inHome = rootIn(homeFolder(), db);
    BestEffort.run(
        () -> {
          if (lookup.stat(inHome).isPresent()) {
            roots.add(inHome);
            roots.addAll(captureStore.otherRoots(inHome));
          }
        });
    if (db.workDir().isPresent() && !db.workDir().get().equals(homeFolder())) {
      roots.add(rootIn(lookup.resolve(db.workDir().get()), db));
    }
    return roots;
  }

  /**
   * Records a work folder in walguard's home, so that a later open, doctor or rescue finds it
   * without {@code --work-dir}.
   */
  private void recordWorkFolder(DatabaseFiles db, Path root) throws IOException {
    Path inHome = rootIn(homeFolder(), db);
    Set<Path> known = new LinkedHashSet<>(captureStore.otherRoots(inHome));
    if (known.add(root)) {
      pathChanges.createFolder(homeFolder(), PRIVATE_FOLDER);
      captureStore.setOtherRoots(inHome, List.copyOf(known));
    }
  }

  private Path saveUntilExpiry(
      DatabaseFiles db, CaptureManifest manifest, Bytes wal, Optional<Bytes> main)
      throws IOException {
    if (sizeOf(wal, main) > SIZE_LIMIT) {
      throw new IOException(
          "it is larger than the %s that %s may hold"
              .formatted(MessageText.bytes(SIZE_LIMIT), homeFolder()));
    }
    BestEffort.run(this::removeExpired);
    Path capture =
        saveInHome(
            db,
            CaptureManifest.builder()
                .from(manifest)
                .expires(manifest.time().plus(RETENTION))
                .build(),
            wal,
            main);
    BestEffort.run(this::removeOldestBeyondLimit);
    return capture;
  }

  private void removeOldestBeyondLimit() throws IOException {
    List<CaptureStore.Stored> newestFirst = expiringCaptures();
    newestFirst.sort(Comparator.comparing(CaptureLocator::expiry).reversed());
    long total = 0;
    for (CaptureStore.Stored capture : newestFirst) {
      total += lookup.size(capture.main()) + lookup.size(capture.wal());
      if (total > SIZE_LIMIT) {
        captureStore.remove(capture.folder());
      }
    }
  }

  private List<CaptureStore.Stored> expiringCaptures() throws IOException {
    List<CaptureStore.Stored> found = new ArrayList<>();
    for (Path root : captureStore.roots(homeFolder())) {
      found.addAll(captureStore.list(root, /* verify= */ false));
    }
    found.removeIf(capture -> expiry(capture).equals(Instant.MAX));
    return found;
  }

  private static Instant expiry(CaptureStore.Stored capture) {
    return capture.manifest().flatMap(CaptureManifest::expires).orElse(Instant.MAX);
  }

  private Path saveInHome(
      DatabaseFiles db, CaptureManifest manifest, Bytes wal, Optional<Bytes> main)
      throws IOException {
    pathChanges.createFolder(homeFolder(), PRIVATE_FOLDER);
    return saveIn(rootIn(homeFolder(), db), db, Ownership.PRIVATE, manifest, wal, main);
  }

  /**
   * Saves a capture under {@code root}. It fails before writing if there is not enough space,
   * because filling the volume would make the application's writes fail.
   */
  private Path saveIn(
      Path root,
      DatabaseFiles db,
      Ownership ownership,
      CaptureManifest manifest,
      Bytes wal,
      Optional<Bytes> main)
      throws IOException {
    long size = sizeOf(wal, main);
    if (lookup.space(root).filter(space -> space.free() < size).isPresent()) {
      throw new IOException("no space left for %s in %s".formatted(MessageText.bytes(size), root));
    }
    return captureStore.save(
        root, db, ownership, manifest, wal, main, older -> makesRedundant(older, manifest));
  }

  /**
   * A capture with the same bytes makes a new one redundant only if it still waits for a rescue,
   * and records all that the new one would.
   */
  private static boolean makesRedundant(CaptureStore.Stored older, CaptureManifest manifest) {
    return older.status().state().waits()
        && older.manifest().filter(other -> other.covers(manifest)).isPresent();
  }

  private static long sizeOf(Bytes wal, Optional<Bytes> main) throws IOException {
    return wal.size() + main.orElse(Bytes.NONE).size();
  }
}
