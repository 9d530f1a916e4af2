package dev.walguard.domain.capture;

import dev.walguard.domain.CaptureLocator;
import dev.walguard.domain.generation.WalInspector;
import dev.walguard.model.Cause;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileStamp;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.runtime.Time;
import dev.walguard.ports.store.CaptureManifest;
import dev.walguard.ports.store.ImmutableCaptureManifest;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * Saves a copy of a WAL as a capture, even while the WAL is being written. The copy ends at the
 * last valid commit, unless the WAL is damaged, in which case all of it is saved.
 */
public final class WalCapturer {
  private static final int MAX_TRIES = 5;

  /** A capture's folder, with the salts and the number of commits of the WAL in it. */
  public record Saved(Path folder, long salts, long commits) {}

  /** The first {@code size} bytes of {@code whole}. */
  private record Prefix(Bytes whole, long size) implements Bytes {
    @Override
    public int read(long offset, byte[] into, int length) throws IOException {
      return whole.read(offset, into, (int) Math.max(0, Math.min(length, size - offset)));
    }
  }

  /**
   * A file whose reads fail once the WAL has other salts, so that an inconsistent copy is never
   * stored. Removing it afterwards would not do, because the store may answer with an older
   * capture.
   */
  private final class UntilRestart implements Bytes {
    private final Bytes file;
    private final Bytes wal;
    private final long salts;

    UntilRestart(Bytes file, Bytes wal, long salts) {
      this.file = file;
      this.wal = wal;
      this.salts = salts;
    }

    @Override
    public long size() throws IOException {
      return file.size();
    }

    @Override
    public int read(long offset, byte[] into, int length) throws IOException {
      int count = file.read(offset, into, length);
      if (walReader.walSalts(wal).orElse(0) != salts) {
        throw new EOFException("the WAL started again while it was being copied");
      }
      return count;
    }
  }

  private final CaptureLocator captureLocator;
  private final WalInspector walInspector;
  private final Time time;
  private final WalReader walReader;

  public WalCapturer(
      CaptureLocator captureLocator, WalInspector walInspector, Time time, WalReader walReader) {
    this.captureLocator = captureLocator;
    this.walInspector = walInspector;
    this.time = time;
    this.walReader = walReader;
  }

  /**
   * Starts the manifest for a WAL whose loss this process has seen. {@link #save} adds the salts
   * and the counts of frames and commits.
   */
  public ImmutableCaptureManifest.Builder manifest(Cause cause, OpenFile main) throws IOException {
    return CaptureManifest.builder()
        .time(time.now())
        .cause(cause.code())
        .witnessed(true)
        .main(FileStamp.of(main.facts()))
        .born(main.born());
  }

  /**
   * Starts the manifest for a WAL that is still at its path, and that no process was seen to hold.
   */
  public ImmutableCaptureManifest.Builder unwitnessedManifest(Cause cause) {
    return CaptureManifest.builder().time(time.now()).cause(cause.code()).witnessed(false);
  }

  /**
   * Saves the WAL, and the main file if one is given. It tries again if SQLite restarts the WAL
   * during the copy. Returns empty if there is no commit, no damage and no main file to save.
   */
  public Optional<Saved> save(
      DatabaseFiles db,
      Ownership ownership,
      ImmutableCaptureManifest.Builder manifest,
      Bytes wal,
      Optional<Bytes> main)
      throws IOException {
    for (int tries = 1; ; tries++) {
      try {
        return saveOnce(db, ownership, manifest, wal, main);
      } catch (EOFException walRestarted) {
        if (tries == MAX_TRIES) {
          throw walRestarted;
        }
      }
    }
  }

  /**
   * Makes one attempt. Committed frames change only when SQLite restarts the WAL, and it changes
   * the salts first, so the copy is consistent if the salts are the same afterwards.
   */
  private Optional<Saved> saveOnce(
      DatabaseFiles db,
      Ownership ownership,
      ImmutableCaptureManifest.Builder manifest,
      Bytes wal,
      Optional<Bytes> main)
      throws IOException {
    WalReader.Log log = walReader.read(wal);
    // Commits that follow a damaged frame cannot be merged, but the capture must still keep them.
    boolean damaged = walInspector.commitsBehindDamage(wal, log.pageSize()) > 0;
    CaptureManifest described = describe(manifest, log);
    // The guard itself empties the WAL of an overwritten database after saving it, so missing
    // frames are no loss in that case.
    if (main.isPresent() || !described.cause().equals(Cause.REPLACED.code())) {
      described = withLostFrames(described);
    }
    damaged |= described.lostFrames() > 0;
    if (log.committed().isEmpty() && main.isEmpty() && !damaged) {
      return Optional.empty();
    }
    long length = damaged ? wal.size() : log.length();
    UnaryOperator<Bytes> untilRestart = file -> new UntilRestart(file, wal, log.salts());
    Path folder =
        captureLocator.save(
            db,
            ownership,
            described,
            untilRestart.apply(new Prefix(wal, length)),
            main.map(untilRestart));
    return Optional.of(new Saved(folder, log.salts(), log.commits()));
  }

  /**
   * Records how many frames the wal-index counts beyond those in the WAL, which happens if the WAL
   * was truncated before it was deleted. The wal-index was read before the WAL, so a concurrent
   * commit cannot cause the difference.
   */
  private static CaptureManifest withLostFrames(CaptureManifest manifest) {
    long lost =
        manifest
            .index()
            .filter(
                index ->
                    index.salts() == manifest.salts()
                        || (manifest.salts() == 0 && index.frames() > index.backfilled()))
            .map(index -> index.frames() - manifest.frames())
            .orElse(0L);
    return manifest.witnessed() && lost > manifest.lostFrames()
        ? CaptureManifest.builder().from(manifest).lostFrames(lost).build()
        : manifest;
  }

  public static CaptureManifest describe(
      ImmutableCaptureManifest.Builder manifest, WalReader.Log log) {
    return manifest
        .salts(log.salts())
        .frames(log.committed().size())
        .commits(log.commits())
        .build();
  }
}
