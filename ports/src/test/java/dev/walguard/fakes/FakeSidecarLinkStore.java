package dev.walguard.fakes;

import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileId;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.store.SidecarLinkStore;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Kept links, which are real hard links on the fake disk. */
public final class FakeSidecarLinkStore implements SidecarLinkStore {
  private final Disk disk;

  FakeSidecarLinkStore(Disk disk) {
    this.disk = disk;
  }

  @Override
  public LinkPair createLinks(
      DatabaseFiles database, Ownership ownership, FileId wal, Optional<FileId> shm)
      throws IOException {
    LinkPair kept = new LinkPair(database.sideFolder().resolve("links/" + wal.inode()), wal, shm);
    link(database.wal(), wal, kept.walLink());
    if (shm.isPresent()) {
      link(database.shm(), shm.get(), kept.shmLink());
    } else {
      disk.delete(kept.shmLink());
    }
    return kept;
  }

  @Override
  public List<LinkPair> list(DatabaseFiles database) throws IOException {
    return disk.list(database.sideFolder().resolve("links")).stream()
        .flatMap(
            folder ->
                identity(folder.resolve("wal"))
                    .map(wal -> new LinkPair(folder, wal, identity(folder.resolve("shm"))))
                    .stream())
        .toList();
  }

  @Override
  public Optional<Baseline> baseline(LinkPair kept) {
    return disk.record(kept.folder().resolve("generation.json"), Baseline.class);
  }

  @Override
  public void setBaseline(LinkPair kept, Ownership ownership, Baseline baseline)
      throws IOException {
    disk.require(kept.folder());
    disk.record(kept.folder().resolve("generation.json"), ownership, Optional.of(baseline));
  }

  @Override
  public String lastHealToken(LinkPair kept) {
    return disk.record(kept.folder().resolve("healed.json"), String.class).orElse("");
  }

  @Override
  public void noteHeal(LinkPair kept, Ownership ownership) throws IOException {
    disk.require(kept.folder());
    disk.record(
        kept.folder().resolve("healed.json"), ownership, Optional.of(lastHealToken(kept) + "+"));
  }

  @Override
  public void linkBack(Path link, Path path) throws IOException {
    disk.link(link, path);
  }

  @Override
  public void remove(LinkPair kept) {
    disk.delete(kept.folder());
  }

  private void link(Path path, FileId expected, Path link) throws IOException {
    if (identity(link).equals(Optional.of(expected))) {
      return;
    }
    if (!identity(path).equals(Optional.of(expected))) {
      throw new FileSystemException(path.toString(), null, "no longer the file that is open");
    }
    disk.folder(link.getParent());
    disk.delete(link);
    disk.link(path, link);
  }

  private Optional<FileId> identity(Path path) {
    return disk.find(path).map(node -> node.id);
  }
}
