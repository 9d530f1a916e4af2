package dev.walguard.domain.retired;

import dev.walguard.domain.generation.CheckpointEvidence;
import dev.walguard.model.Cause;
import dev.walguard.model.ImmutableRescuedGeneration;
import dev.walguard.model.RescuedGeneration;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.fs.FileStamp;
import dev.walguard.ports.store.CaptureManifest;
import dev.walguard.ports.store.CaptureStore;
import dev.walguard.ports.store.ImmutableCaptureManifest;
import dev.walguard.ports.store.SidecarLinkStore;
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
public record RetiredGeneration(
    CaptureManifest manifest,
    Path wal,
    Optional<SavedMain> main,
    List<CaptureStore.Stored> captures,
    Optional<SidecarLinkStore.LinkPair> links,
    ReplayStatus replayStatus) {

  /** A copy of the main file, and the state that it is a copy of. */
  public record SavedMain(Path file, FileStamp stamp) {}

  /** What has to happen to it. */
  public enum ReplayStatus {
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

  public boolean isCalled(String name) {
    return name.equalsIgnoreCase(name())
        || captures.stream().anyMatch(capture -> isCalled(capture, name));
  }

  public static boolean isCalled(CaptureStore.Stored capture, String name) {
    return ("/" + name + "/")
        .replaceAll("/+", "/")
        .endsWith("/" + capture.folder().getFileName() + "/");
  }

  /** The copy that an earlier merge has left of the main file that its frames belong on. */
  public Optional<Path> ancestorCopy() {
    return captures.stream().flatMap(capture -> capture.status().ancestor().stream()).findFirst();
  }

  /** Its wal-index, if that describes these frames. */
  Optional<WalReader.WalIndex> indexOf(WalReader.Log log) {
    return manifest.index().filter(index -> index.salts() == log.salts());
  }

  boolean wasCheckpointing(WalReader.Log log) {
    return indexOf(log).filter(index -> index.attempted() > 0).isPresent();
  }

  /** Whether its checkpoint has left this main file with a part of a commit. */
  public boolean isHalfIn(Bytes file, WalReader.Log log) throws IOException {
    return wasCheckpointing(log) && CheckpointEvidence.commitsReached(log, file).isEmpty();
  }

  public Optional<FileStamp> base() {
    return manifest.base().map(SidecarLinkStore.Baseline::main);
  }

  /** Whether it was a generation of this very file, which nobody saw being replaced. */
  public boolean isOf(Optional<FileStamp> file) {
    return !manifest.cause().equals(Cause.REPLACED.code())
        && file.filter(stamp -> stamp.inode() == manifest.main().inode()).isPresent();
  }

  public boolean belongsOn(Optional<FileStamp> file) {
    return isOf(file) && base().equals(file);
  }

  /**
   * Whether both are copies of one deleted or replaced main file, and this one has all that the
   * other has.
   */
  boolean supersedes(RetiredGeneration other) {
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

  RetiredGeneration withCapturesOf(RetiredGeneration other) {
    CaptureManifest known =
        manifest.folders().isEmpty()
            ? CaptureManifest.builder().from(manifest).folders(other.manifest.folders()).build()
            : manifest;
    return new RetiredGeneration(
        known,
        wal,
        main,
        Stream.concat(captures.stream(), other.captures.stream()).toList(),
        links,
        replayStatus);
  }

  /** The same as a lost WAL whose frames belong on this main file. */
  RetiredGeneration basedOn(FileStamp file) {
    CaptureManifest based =
        CaptureManifest.builder()
            .from(manifest)
            .cause(Cause.DELETED_WAL.code())
            .main(file)
            .base(new SidecarLinkStore.Baseline(file, manifest.index()))
            .build();
    return new RetiredGeneration(based, wal, Optional.empty(), captures, links, replayStatus);
  }

  RetiredGeneration with(ReplayStatus judged) {
    return new RetiredGeneration(manifest, wal, main, captures, links, judged);
  }

  /**
   * Adds what a shorter copy of the same WAL knows. {@code atPath} is the main file as it is now.
   */
  RetiredGeneration joinedWith(RetiredGeneration start, Optional<FileStamp> atPath) {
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
    return new RetiredGeneration(
        joined.build(),
        wal(),
        main().or(start::main),
        Stream.concat(captures().stream(), start.captures().stream()).toList(),
        links().or(start::links),
        replayStatus());
  }

  /** Begins its entry in a rescue's report. */
  public ImmutableRescuedGeneration.Builder reportEntry(RescuedGeneration.Action action) {
    return RescuedGeneration.of(name(), manifest.commits(), action);
  }

  /** The forensic copy that the generation's last merge took, whether or not that was installed. */
  public Optional<Path> replacedCopy() {
    return captures().stream().flatMap(capture -> capture.status().replaced().stream()).findFirst();
  }
}
