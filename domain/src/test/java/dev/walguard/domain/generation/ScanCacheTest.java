package dev.walguard.domain.generation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.World;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileChangeNotifier;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.Mounts;
import java.io.IOException;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** For how long a clean scan of all processes stays valid. */
class ScanCacheTest implements FileChangeNotifier, FileChangeNotifier.UsageWatch {
  private final World world = new World();
  private final DatabaseFiles db = world.db;
  private Optional<Usage> usage = Optional.of(new Usage(0, 0, 0));
  private String fileSystem = "ext4";
  private int watches;
  private ScanCache cache;

  @BeforeEach
  void create() throws IOException {
    world.create(World.NOTES);
    cache =
        new ScanCache(
            this,
            world.app().get(FileLookup.class),
            path -> Optional.of(new Mounts.Mount(fileSystem, false)));
  }

  @Override
  public Optional<Subscription> watch(DatabaseFiles database) {
    return Optional.empty();
  }

  @Override
  public Optional<UsageWatch> watchUsage(DatabaseFiles database) {
    watches++;
    return Optional.of(this);
  }

  @Override
  public Optional<Usage> usage() {
    return usage;
  }

  @Override
  public void close() {
    watches--;
  }

  private void scanTwice(boolean unused) throws IOException {
    cache.beforeScan(db).wasClean(unused);
    assertThat(cache.isClean(db)).isFalse();
    cache.beforeScan(db).wasClean(unused);
  }

  @ParameterizedTest
  @CsvSource({
    "true, 3, 3, 2, true",
    "true, 3, 2, 0, true",
    "true, 3, 2, 2, false",
    "false, 3, 3, 0, true",
    "false, 3, 3, 2, false"
  })
  void aDeletionIsHarmlessOnlyIfNobodyHasTheDatabaseOpen(
      boolean unused, int opens, int closes, int deletions, boolean clean) throws IOException {
    scanTwice(unused);
    usage = Optional.of(new Usage(opens, closes, deletions));
    assertThat(cache.isClean(db)).isEqualTo(clean);
  }

  @Test
  void aHarmlessDeletionDoesNotCountAgainstTheNextConnection() throws IOException {
    scanTwice(true);
    usage = Optional.of(new Usage(1, 1, 2));
    assertThat(cache.isClean(db)).isTrue();
    usage = Optional.of(new Usage(2, 1, 2));
    assertThat(cache.isClean(db)).isTrue();
  }

  @Test
  void aCloseDuringTheScanCannotHideALaterOpen() throws IOException {
    scanTwice(true);
    ScanCache.PendingScan scan = cache.beforeScan(db);
    usage = Optional.of(new Usage(0, 1, 0));
    scan.wasClean(true);
    usage = Optional.of(new Usage(1, 1, 2));
    assertThat(cache.isClean(db)).isFalse();
    assertThat(watches).isOne();
  }

  @Test
  void aScanThatFoundAHolderOrAWatchThatEndedProvesNothing() throws IOException {
    scanTwice(true);
    cache.beforeScan(db);
    assertThat(cache.isClean(db)).isFalse();
    cache.beforeScan(db).wasClean(true);
    usage = Optional.empty();
    assertThat(cache.isClean(db)).isFalse();
  }

  @Test
  void anotherMainFileNeedsAnotherScan() throws IOException {
    scanTwice(true);
    world.disk.write(db.journal(), new byte[1]);
    world.disk.rename(db.journal(), db.main());
    assertThat(cache.isClean(db)).isFalse();
  }

  @Test
  void aSharedFileSystemIsScannedEveryTime() throws IOException {
    fileSystem = "virtiofs";
    scanTwice(true);
    assertThat(cache.isClean(db)).isFalse();
  }

  @Test
  void theOldestWatchEndsWhenManyDatabasesAreOpened() throws IOException {
    scanTwice(true);
    for (int i = 0; i < 64; i++) {
      cache.beforeScan(new DatabaseFiles(db.folder().resolve(i + ".db")));
    }
    assertThat(watches).isZero();
    assertThat(cache.isClean(db)).isFalse();
  }
}
