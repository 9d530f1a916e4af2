package dev.walguard.sqlite.store;

import dev.walguard.model.Progress;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.history.HistoryStore;
import dev.walguard.sqlite.io.DurableFiles;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/** Keeps a history's objects as files in a folder. */
final class FolderHistoryStore implements HistoryStore {

  private final Path root;
  private final SideFolder files;

  /**
   * The folder above {@code root} is never created, because it may be a disk that is not mounted.
   */
  FolderHistoryStore(Path root, Ownership ownership) {
    this.root = root;
    this.files = new SideFolder(root, ownership);
  }

  @Override
  public List<Entry> list(String folder) throws IOException {
    List<Entry> entries = new ArrayList<>();
    for (Path file : DurableFiles.list(root.resolve(folder))) {
      try {
        BasicFileAttributes facts = Files.readAttributes(file, BasicFileAttributes.class);
        if (facts.isRegularFile() && !SideFolder.isDraft(file)) {
          entries.add(new Entry(folder + "/" + file.getFileName(), facts.size()));
        }
      } catch (NoSuchFileException e) {
        // It was removed after the listing.
      }
    }
    return entries;
  }

  @Override
  public List<String> folders() throws IOException {
    return DurableFiles.list(root).stream()
        .filter(Files::isDirectory)
        .map(folder -> String.valueOf(folder.getFileName()))
        .toList();
  }

  @Override
  public InputStream read(String key, long offset) throws IOException {
    SeekableByteChannel file = Files.newByteChannel(root.resolve(key));
    return Channels.newInputStream(file.position(offset));
  }

  @Override
  public boolean create(String key, Bytes content) throws IOException {
    Path draft = newDraft(folderOf(key));
    try {
      DurableFiles.fill(draft, content, Progress.NONE);
      return publish(draft, key);
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  @Override
  public void delete(String key) throws IOException {
    Files.deleteIfExists(root.resolve(key));
  }

  @Override
  public void close() {}

  /** Creates an empty file that no listing shows. */
  Path newDraft(Path folder) throws IOException {
    return files.newFile(folder.resolve(SideFolder.DRAFT + UUID.randomUUID()));
  }

  /** Gives a draft its key, unless that is taken. The caller removes the draft. */
  boolean publish(Path draft, String key) throws IOException {
    folderOf(key);
    DurableFiles.sync(draft);
    Path target = root.resolve(key);
    try {
      try {
        Files.createLink(target, draft);
      } catch (FileAlreadyExistsException e) {
        throw e;
      } catch (FileSystemException | UnsupportedOperationException withoutLinks) {
        Files.move(draft, target);
      }
    } catch (FileAlreadyExistsException e) {
      return false;
    }
    DurableFiles.syncFolderOf(target);
    return true;
  }

  /**
   * Creates the folders of a key. The store's own folder may be a symbolic link, because the user
   * has named it.
   */
  Path folderOf(String key) throws IOException {
    Path folder = Files.isDirectory(root) ? root : files.root();
    List<String> names = List.of(key.split("/", -1));
    for (String name : names.subList(0, names.size() - 1)) {
      folder = files.folder(folder.resolve(name));
    }
    return folder;
  }
}
