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
 * A WAL or main file that has lost its path and survives on disk, in hard links or captures.
 * Several copies of the same WAL, taken as it grew, count as one generation.
 *
 * @param manifest the manifest of the longest copy, combined with the facts of the other copies
 * @param wal the longest copy of the WAL
 * @param main the generation's own main file, if it was saved too
 */
public record RetiredGeneration(
    CaptureManifest manifest,
    Path wal,
    Optional<SavedMain> main,
    List<CaptureStore.Stored> captures,
    Optional<SidecarLinkStore.LinkPair> links,
    ReplayStatus replayStatus) {

  /** A saved main file, with the stamp that the original had when it was copied. */
  public record SavedMain(Path file, FileStamp stamp) {}

  /** What must be done to bring the generation's commits into the database. */
  public enum ReplayStatus {
    /** The database already has all of the generation's commits. */
    APPLIED,
    /**
     * The WAL can be replayed: the main file is still its base, and nothing has been written since.
     */
    REPLAYABLE,
    /**
     * The WAL can be replayed, and must be: a partial checkpoint has left the main file
     * inconsistent without it.
     */
    NEEDED,
    /**
     * The WAL's checkpoint left the main file between two commits, and a replay is not proven safe.
     */
    UNFINISHED,

    /** The database may lack the commits, and only a merge can bring them in. */
    WAITING;

    public boolean replayable() {
      return this == REPLAYABLE || this == NEEDED;
    }

    public boolean blocksUse() {
      return this == NEEDED || this == UNFINISHED;
    }
  }

  /**
   * The name shown to users: the WAL's salts in hexadecimal, which are the same for a link and a
   * capture. A generation without frames is named after its folder.
   */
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

  /**
   * The forensic copy, left by an earlier merge, of the main file that is this generation's base.
   */
  public Optional<Path> ancestorCopy() {
    return captures.stream().flatMap(capture -> capture.status().ancestor().stream()).findFirst();
  }

  /** The saved wal-index, if its salts are those of {@code log}. */
  Optional<WalReader.WalIndex> indexOf(WalReader.Log log) {
    return manifest.index().filter(index -> index.salts() == log.salts());
  }

  boolean wasCheckpointing(WalReader.Log log) {
    return indexOf(log).filter(index -> index.attempted() > 0).isPresent();
  }

  /** Whether a checkpoint of this WAL has left only part of a commit in the given main file. */
  public boolean isPartlyCheckpointedInto(Bytes file, WalReader.Log log) throws IOException {
    return wasCheckpointing(log) && CheckpointEvidence.commitsReached(log, file).isEmpty();
  }

  public Optional<FileStamp> base() {
    return manifest.base().map(SidecarLinkStore.Baseline::main);
  }

  /**
   * Whether this generation belonged to the given main file: the inode is the same, and no
   * replacement was seen.
   */
  public boolean isOfFile(Optional<FileStamp> file) {
    return !manifest.cause().equals(Cause.REPLACED.code()) && hasInodeOf(file);
  }

  /** Whether the given file is this generation's main file, though it may have been overwritten. */
  public boolean hasInodeOf(Optional<FileStamp> file) {
    return file.filter(stamp -> stamp.inode() == manifest.main().inode()).isPresent();
  }

  /** Whether the given main file is this generation's base, unchanged. */
  public boolean belongsOn(Optional<FileStamp> file) {
    return isOfFile(file) && base().equals(file);
  }

  /**
   * Whether both generations are copies of the same deleted or replaced main file, and this one
   * contains everything that {@code other} does.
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

  /** Returns this generation as a deleted WAL whose base is the given main file. */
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

  RetiredGeneration with(ReplayStatus status) {
    return new RetiredGeneration(manifest, wal, main, captures, links, status);
  }

  /**
   * Returns this generation with the facts of a shorter copy of the same WAL added.
   *
   * @param atPath the main file as it is now
   */
  RetiredGeneration joinedWith(RetiredGeneration shorter, Optional<FileStamp> atPath) {
    CaptureManifest other = shorter.manifest();
    ImmutableCaptureManifest.Builder joined =
        CaptureManifest.builder()
            .from(manifest)
            .witnessed(manifest.witnessed() || other.witnessed());
    joined.lostFrames(Math.max(manifest.lostFrames(), other.lostFrames()));
    joined.concurrent(manifest.concurrent() || other.concurrent());
    joined.stillHeld(manifest.stillHeld() && other.stillHeld());
    if (main().isEmpty() && shorter.main().isPresent()) {
      joined.owner(other.owner()).folders(other.folders()).born(other.born());
    }
    if (other.cause().equals(Cause.REPLACED.code())) {
      joined.cause(other.cause());
    }
    if (other.base().isPresent() && (base().isEmpty() || shorter.base().equals(atPath))) {
      joined.base(other.base()).main(other.main());
    }
    return new RetiredGeneration(
        joined.build(),
        wal(),
        main().or(shorter::main),
        Stream.concat(captures().stream(), shorter.captures().stream()).toList(),
        links().or(shorter::links),
        replayStatus());
  }

  /** Starts this generation's entry in a rescue report. */
  public ImmutableRescuedGeneration.Builder reportEntry(RescuedGeneration.Action action) {
    return RescuedGeneration.of(name(), manifest.commits(), action);
  }

  /**
   * The forensic copy that the generation's last merge took, whether or not the merge was
   * installed.
   */
  public Optional<Path> replacedCopy() {
    return captures().stream().flatMap(capture -> capture.status().replaced().stream()).findFirst();
  }
}
