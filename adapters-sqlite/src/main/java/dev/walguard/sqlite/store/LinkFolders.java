package dev.walguard.sqlite.store;

import com.google.gson.JsonObject;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileId;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.store.SidecarLinkStore;
import dev.walguard.sqlite.io.DiskLookup;
import dev.walguard.sqlite.io.DurableFiles;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/**
 * Stores the hard links to a {@code -wal} and {@code -shm} under {@code links/}, in a folder that
 * is named after the WAL's inode.
 */
public final class LinkFolders implements SidecarLinkStore {
  private static final String SECTION = "links";
  private static final String BASELINE = "generation.json";
  private static final String HEAL = "healed.json";

  private final FileLookup lookup;

  private final boolean syncs;

  public LinkFolders(FileLookup lookup) {
    this(lookup, /* syncs= */ true);
  }

  private LinkFolders(FileLookup lookup, boolean syncs) {
    this.lookup = lookup;
    this.syncs = syncs;
  }

  @Override
  public SidecarLinkStore withoutSyncs() {
    return new LinkFolders(lookup, /* syncs= */ false);
  }

  @Override
  public void sync(LinkPair kept) throws IOException {
    Path baseline = kept.folder().resolve(BASELINE);
    DurableFiles.sync(baseline);
    Path section = kept.folder().resolve("..").normalize();
    for (Path entry :
        List.of(baseline, kept.folder(), section, section.resolve("..").normalize())) {
      DurableFiles.syncFolderOf(entry);
    }
  }

  @Override
  public LinkPair createLinks(
      DatabaseFiles database, Ownership ownership, FileId wal, Optional<FileId> shm)
      throws IOException {
    if (!DiskLookup.UNIX) {
      throw new IOException("Windows cannot unlink a held file, nor remove a link to one");
    }
    SideFolder side = new SideFolder(database.sideFolder(), ownership, syncs);
    LinkPair kept =
        new LinkPair(
            side.folder(side.section(SECTION).resolve(Long.toUnsignedString(wal.inode()))),
            wal,
            shm);
    Optional<FileId> linked = lookup.identity(kept.walLink());
    if (linked.isPresent() && !linked.get().equals(wal)) {
      throw new FileAlreadyExistsException(kept.walLink().toString());
    }
    try {
      link(database.wal(), wal, kept.walLink());
    } catch (IOException e) {
      if (DurableFiles.list(kept.folder()).isEmpty()) {
        Files.deleteIfExists(kept.folder());
      }
      throw e;
    }
    if (shm.isPresent()) {
      link(database.shm(), shm.get(), kept.shmLink());
    } else {
      Files.deleteIfExists(kept.shmLink());
    }
    if (syncs) {
      DurableFiles.syncFolderOf(kept.walLink());
    }
    return kept;
  }

  @Override
  public List<LinkPair> list(DatabaseFiles database) throws IOException {
    List<LinkPair> all = new ArrayList<>();
    Path section = database.sideFolder().resolve(SECTION);
    for (Path folder :
        Files.isDirectory(section) ? ChecksummedFolder.published(section) : List.<Path>of()) {
      Optional<FileId> shm = lookup.identity(folder.resolve("shm"));
      lookup
          .identity(folder.resolve("wal"))
          .ifPresent(wal -> all.add(new LinkPair(folder, wal, shm)));
    }
    return all;
  }

  @Override
  public Optional<Baseline> baseline(LinkPair kept) {
    return BaselineFile.read(kept.folder().resolve(BASELINE));
  }

  @Override
  public void setBaseline(LinkPair kept, Ownership ownership, Baseline baseline)
      throws IOException {
    Path file = kept.folder().resolve(BASELINE);
    String content = BaselineFile.encode(baseline);
    if (syncs || !BaselineFile.overwrite(file, content)) {
      new SideFolder(kept.folder(), ownership, syncs).publish(file, content);
    }
  }

  @Override
  public String lastHealToken(LinkPair kept) {
    try {
      return SideFolder.read(kept.folder().resolve(HEAL), json -> json.get("token").getAsString());
    } catch (IOException e) {
      return "";
    }
  }

  @Override
  public void noteHeal(LinkPair kept, Ownership ownership) throws IOException {
    JsonObject record = SideFolder.newRecord();
    record.addProperty("token", UUID.randomUUID().toString());
    new SideFolder(kept.folder(), ownership).publish(kept.folder().resolve(HEAL), record);
  }

  @Override
  public void linkBack(Path link, Path path) throws IOException {
    Files.createLink(path, link);
    DurableFiles.syncFolderOf(path);
  }

  /**
   * Removes the folder in one step. Once the link is gone, a new WAL could get the same inode, and
   * so the same folder.
   */
  @Override
  public void remove(LinkPair kept) throws IOException {
    try {
      if (lookup.pathRefersTo(kept.walLink(), kept.wal())) {
        ChecksummedFolder.remove(kept.folder());
      }
    } catch (NoSuchFileException e) {
      // Another process has just removed the folder.
    }
  }

  /**
   * Links under a draft name and checks the identity first. The path may name another file by now,
   * and that file must not appear under the link's name even briefly.
   */
  private void link(Path path, FileId expected, Path link) throws IOException {
    if (lookup.pathRefersTo(link, expected)) {
      return;
    }
    Path draft = link.resolveSibling(SideFolder.DRAFT + UUID.randomUUID());
    try {
      Files.createLink(draft, path);
      if (!lookup.pathRefersTo(draft, expected)) {
        throw new FileSystemException(path.toString(), null, "no longer the file that is open");
      }
      Files.move(draft, link, StandardCopyOption.ATOMIC_MOVE);
    } catch (UnsupportedOperationException e) {
      throw new IOException("hard links are not supported", e);
    } finally {
      draft.toFile().delete();
    }
  }
}
