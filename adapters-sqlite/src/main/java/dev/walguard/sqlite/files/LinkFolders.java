package dev.walguard.sqlite.files;

import com.google.gson.JsonObject;
import dev.walguard.ports.DatabaseFiles;
import dev.walguard.ports.FileId;
import dev.walguard.ports.FileLookup;
import dev.walguard.ports.Links;
import dev.walguard.ports.Ownership;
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

/** Hard links under {@code links/}, in a folder that is named after the WAL's inode. */
public final class LinkFolders implements Links {
  private static final String SECTION = "links";
  private static final String BASELINE = "generation.json";
  private static final String HEAL = "healed.json";

  private final FileLookup lookup = new DiskLookup();

  @Override
  public Kept keep(DatabaseFiles database, Ownership ownership, FileId wal, Optional<FileId> shm)
      throws IOException {
    if (!DiskLookup.UNIX) {
      throw new IOException("Windows cannot unlink a held file, nor remove a link to one");
    }
    SideFolder side = new SideFolder(database.sideFolder(), ownership);
    Kept kept =
        new Kept(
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
      if (Durable.list(kept.folder()).isEmpty()) {
        Files.deleteIfExists(kept.folder());
      }
      throw e;
    }
    if (shm.isPresent()) {
      link(database.shm(), shm.get(), kept.shmLink());
    } else {
      Files.deleteIfExists(kept.shmLink());
    }
    Durable.syncFolderOf(kept.walLink());
    return kept;
  }

  @Override
  public List<Kept> list(DatabaseFiles database) throws IOException {
    List<Kept> all = new ArrayList<>();
    Path section = database.sideFolder().resolve(SECTION);
    for (Path folder : Files.isDirectory(section) ? Bundle.published(section) : List.<Path>of()) {
      Optional<FileId> shm = lookup.identity(folder.resolve("shm"));
      lookup.identity(folder.resolve("wal")).ifPresent(wal -> all.add(new Kept(folder, wal, shm)));
    }
    return all;
  }

  @Override
  public Optional<Baseline> baseline(Kept kept) {
    try {
      return Optional.of(SideFolder.read(kept.folder().resolve(BASELINE), Stamps::baseline));
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  @Override
  public void setBaseline(Kept kept, Ownership ownership, Baseline baseline) throws IOException {
    JsonObject record = Stamps.encode(baseline, SideFolder.newRecord());
    new SideFolder(kept.folder(), ownership).publish(kept.folder().resolve(BASELINE), record);
  }

  @Override
  public String lastHeal(Kept kept) {
    try {
      return SideFolder.read(kept.folder().resolve(HEAL), json -> json.get("token").getAsString());
    } catch (IOException e) {
      return "";
    }
  }

  @Override
  public void noteHeal(Kept kept, Ownership ownership) throws IOException {
    JsonObject record = SideFolder.newRecord();
    record.addProperty("token", UUID.randomUUID().toString());
    new SideFolder(kept.folder(), ownership).publish(kept.folder().resolve(HEAL), record);
  }

  @Override
  public void linkBack(Path link, Path path) throws IOException {
    Files.createLink(path, link);
    Durable.syncFolderOf(path);
  }

  /** While its link lasts, the inode cannot be a new WAL's, so the folder goes in one step. */
  @Override
  public void remove(Kept kept) throws IOException {
    try {
      if (lookup.names(kept.walLink(), kept.wal())) {
        Bundle.remove(kept.folder());
      }
    } catch (NoSuchFileException e) {
      // Another process was quicker.
    }
  }

  /** The path may name another file by now, which must not be taken for this one even briefly. */
  private void link(Path path, FileId expected, Path link) throws IOException {
    if (lookup.names(link, expected)) {
      return;
    }
    Path draft = link.resolveSibling(SideFolder.DRAFT + UUID.randomUUID());
    try {
      Files.createLink(draft, path);
      if (!lookup.names(draft, expected)) {
        throw new FileSystemException(path.toString(), null, "no longer the file that is open");
      }
      Files.move(draft, link, StandardCopyOption.ATOMIC_MOVE);
    } catch (UnsupportedOperationException e) {
      throw new IOException("hard links are not supported", e);
    } finally {
      Files.deleteIfExists(draft);
    }
  }
}
