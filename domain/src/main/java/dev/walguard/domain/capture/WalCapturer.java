package dev.walguard.domain.capture;

import dev.walguard.domain.Ports;
import dev.walguard.model.Cause;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileStamp;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.store.CaptureManifest;
import dev.walguard.ports.store.ImmutableCaptureManifest;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;

/** Copies a WAL up to its last valid commit, even while it is being written. */
public final class WalCapturer {
  private static final int MAX_TRIES = 5;

  /** A capture, and what it holds. */
  public record Saved(Path folder, long salts, long commits) {}

  private record Prefix(Bytes whole, long size) implements Bytes {
    @Override
    public int read(long offset, byte[] into, int length) throws IOException {
      return whole.read(offset, into, (int) Math.max(0, Math.min(length, size - offset)));
    }
  }

  private final Ports ports;
  private final DatabaseFiles db;

  public WalCapturer(Ports ports, DatabaseFiles db) {
    this.ports = ports;
    this.db = db;
  }

  /** A manifest for a WAL that was seen to be lost. What the WAL holds is added as it is saved. */
  public ImmutableCaptureManifest.Builder manifest(Cause cause, OpenFile main) throws IOException {
    return CaptureManifest.builder()
        .time(ports.time().now())
        .cause(cause.code())
        .witnessed(true)
        .main(FileStamp.of(main.facts()))
        .born(main.born());
  }

  /** Empty if there is neither a commit, nor damage, nor a main file to save. */
  public Optional<Saved> save(
      Ownership ownership,
      ImmutableCaptureManifest.Builder manifest,
      Bytes wal,
      Optional<Bytes> main)
      throws IOException {
    for (int tries = 1; ; tries++) {
      try {
        return saveOnce(ownership, manifest, wal, main);
      } catch (EOFException walRestarted) {
        if (tries == MAX_TRIES) {
          throw walRestarted;
        }
      }
    }
  }

  /** Committed frames never change until the WAL starts again, and then its salts change first. */
  private Optional<Saved> saveOnce(
      Ownership ownership,
      ImmutableCaptureManifest.Builder manifest,
      Bytes wal,
      Optional<Bytes> main)
      throws IOException {
    WalReader.Log log = ports.frames().read(wal);
    // Commits behind a damaged frame cannot be merged, but are not for a capture to drop.
    boolean damaged = commitsBehindDamage(ports, wal, log.pageSize()) > 0;
    CaptureManifest described = describe(manifest, log);
    // A guard empties the WAL of an overwritten database itself, once it has saved it.
    if (main.isPresent() || !described.cause().equals(Cause.REPLACED.code())) {
      described = withLostFrames(described);
    }
    damaged |= described.lostFrames() > 0;
    if (log.committed().isEmpty() && main.isEmpty() && !damaged) {
      return Optional.empty();
    }
    long length = damaged ? wal.size() : log.length();
    Path folder = ports.captures().save(db, ownership, described, new Prefix(wal, length), main);
    if (ports.frames().walSalts(wal).orElse(0) != log.salts()) {
      ports.captures().remove(folder);
      throw new EOFException("the WAL started again while it was being copied");
    }
    return Optional.of(new Saved(folder, log.salts(), log.commits()));
  }

  /**
   * A WAL can be truncated before it is deleted. Its wal-index was read first, and so is never
   * ahead of it otherwise.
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

  /** None if there is no such file. */
  public static long commitsBehindDamage(Ports ports, Path file) throws IOException {
    if (ports.lookup().size(file) == 0) {
      return 0;
    }
    try (OpenFile wal = ports.files().open(file, false)) {
      return commitsBehindDamage(ports, wal, ports.frames().read(wal).pageSize());
    } catch (NoSuchFileException e) {
      // Its last connection has just closed.
      return 0;
    }
  }

  /** One commit behind the end is what a failed commit leaves, and no damage. */
  public static long commitsBehindDamage(Ports ports, Bytes wal, int pageSize) throws IOException {
    long stranded = ports.frames().strandedCommits(wal, pageSize);
    return stranded > 1 ? stranded : 0;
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
