package dev.walguard.domain.rescue;

import dev.walguard.domain.generation.Imprint;
import dev.walguard.model.Cause;
import dev.walguard.ports.Bytes;
import dev.walguard.ports.CaptureManifest;
import dev.walguard.ports.Captures;
import dev.walguard.ports.FileStamp;
import dev.walguard.ports.Frames;
import dev.walguard.ports.Headers;
import dev.walguard.ports.ImmutableCaptureManifest;
import dev.walguard.ports.Links;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A retired generation that is on disk, in one copy or in several of growing length.
 *
 * @param manifest that of the longest, with what any of them knows
 * @param wal the longest
 * @param main the main file, if that was saved with it
 */
public record Retired(
    CaptureManifest manifest,
    Path wal,
    Optional<SavedMain> main,
    List<Captures.Stored> captures,
    Optional<Links.Kept> links,
    Fate replayStatus) {

  /** A copy of the main file, and the state that it is a copy of. */
  public record SavedMain(Path file, FileStamp stamp) {}

  /** What has to happen to it. */
  public enum Fate {
    /** The database has all its commits. */
    APPLIED,
    /** The main file is untouched, and nothing has been written since. */
    REPLAYABLE,
    /** The same, and the main file is not whole without it. */
    NEEDED,
    /** Its checkpoint left the main file between two states, and a replay is not proven safe. */
    UNFINISHED,
    WAITING;

    public boolean replayable() {
      return this == REPLAYABLE || this == NEEDED;
    }

    public boolean blocksUse() {
      return this == NEEDED || this == UNFINISHED;
    }
  }

  /** Its salts, which stay the same from a link to a capture. */
  public String name() {
    return manifest.frames() == 0
        ? String.valueOf(folder().getFileName())
        : HexFormat.of().toHexDigits(manifest.salts());
  }

  public Path folder() {
    return Objects.requireNonNull(wal.getParent());
  }

  boolean isCalled(String name) {
    return name.equalsIgnoreCase(name())
        || captures.stream().anyMatch(capture -> isCalled(capture, name));
  }

  static boolean isCalled(Captures.Stored capture, String name) {
    return ("/" + name + "/")
        .replaceAll("/+", "/")
        .endsWith("/" + capture.folder().getFileName() + "/");
  }

  /** The copy that an earlier merge has left of the main file that its frames belong on. */
  Optional<Path> ancestorCopy() {
    return captures.stream().flatMap(capture -> capture.status().ancestor().stream()).findFirst();
  }

  /** Its wal-index, if that describes these frames. */
  Optional<Headers.WalIndex> indexOf(Frames.Log log) {
    return manifest.index().filter(index -> index.salts() == log.salts());
  }

  boolean wasCheckpointing(Frames.Log log) {
    return indexOf(log).filter(index -> index.attempted() > 0).isPresent();
  }

  /** Whether its checkpoint has left this main file with a part of a commit. */
  boolean isHalfIn(Bytes file, Frames.Log log) throws IOException {
    return wasCheckpointing(log) && Imprint.commitsReached(log, file).isEmpty();
  }

  Optional<FileStamp> base() {
    return manifest.base().map(Links.Baseline::main);
  }

  /** Whether it was a generation of this very file, which nobody saw being replaced. */
  boolean isOf(Optional<FileStamp> file) {
    return !manifest.cause().equals(Cause.REPLACED.code())
        && file.filter(stamp -> stamp.inode() == manifest.main().inode()).isPresent();
  }

  boolean belongsOn(Optional<FileStamp> file) {
    return isOf(file) && base().equals(file);
  }

  /**
   * Whether both are copies of one deleted or replaced main file, and this one has all that the
   * other has.
   */
  boolean supersedes(Retired other) {
    if (main.isEmpty()
        || other.main.isEmpty()
        || other.links.isPresent()
        || !manifest.cause().equals(Cause.REPLACED.code())
        || !other.manifest.cause().equals(manifest.cause())) {
      return false;
    }
    FileStamp ours = main.get().stamp;
    FileStamp theirs = other.main.get().stamp;
    if (ours.inode() != theirs.inode() || !manifest.born().equals(other.manifest.born())) {
      return false;
    }
    return ours.modified() == theirs.modified()
        ? other.manifest.frames() == 0
            && (manifest.frames() > 0 || !manifest.stillHeld() || other.manifest.stillHeld())
        : ours.modified() > theirs.modified()
            && manifest.born().isPresent()
            && (other.manifest.frames() == 0 || other.manifest.stillHeld());
  }

  Retired withCapturesOf(Retired other) {
    CaptureManifest known =
        manifest.folders().isEmpty()
            ? CaptureManifest.builder().from(manifest).folders(other.manifest.folders()).build()
            : manifest;
    return new Retired(
        known,
        wal,
        main,
        Stream.concat(captures.stream(), other.captures.stream()).toList(),
        links,
        replayStatus);
  }

  /** The same as a lost WAL whose frames belong on this main file. */
  Retired basedOn(FileStamp file) {
    CaptureManifest based =
        CaptureManifest.builder()
            .from(manifest)
            .cause(Cause.DELETED_WAL.code())
            .main(file)
            .base(new Links.Baseline(file, manifest.index()))
            .build();
    return new Retired(based, wal, Optional.empty(), captures, links, replayStatus);
  }

  Retired with(Fate judged) {
    return new Retired(manifest, wal, main, captures, links, judged);
  }

  /**
   * Adds what a shorter copy of the same WAL knows. {@code atPath} is the main file as it is now.
   */
  Retired joinedWith(Retired start, Optional<FileStamp> atPath) {
    CaptureManifest other = start.manifest();
    ImmutableCaptureManifest.Builder joined =
        CaptureManifest.builder()
            .from(manifest)
            .witnessed(manifest.witnessed() || other.witnessed());
    joined.lostFrames(Math.max(manifest.lostFrames(), other.lostFrames()));
    joined.concurrent(manifest.concurrent() || other.concurrent());
    joined.stillHeld(manifest.stillHeld() && other.stillHeld());
    if (main().isEmpty() && start.main().isPresent()) {
      joined.owner(other.owner()).folders(other.folders()).born(other.born());
    }
    if (other.cause().equals(Cause.REPLACED.code())) {
      joined.cause(other.cause());
    }
    if (other.base().isPresent() && (base().isEmpty() || start.base().equals(atPath))) {
      joined.base(other.base()).main(other.main());
    }
    return new Retired(
        joined.build(),
        wal(),
        main().or(start::main),
        Stream.concat(captures().stream(), start.captures().stream()).toList(),
        links().or(start::links),
        replayStatus());
  }
}
