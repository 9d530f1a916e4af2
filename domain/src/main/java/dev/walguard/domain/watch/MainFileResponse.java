package dev.walguard.domain.watch;

import dev.walguard.domain.generation.DescriptorCache;
import dev.walguard.domain.generation.DescriptorLeases;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.retired.SidecarsAtPath;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileId;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.store.SidecarLinkStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;

/**
 * Responds when a watched main file was deleted, moved, replaced or copied over. It saves the old
 * file if that is the last copy, and keeps the old WAL away from the new content.
 */
public final class MainFileResponse {
  private final QuietFolderWait quietFolderWait;
  private final SidecarsAtPath sidecarsAtPath;
  private final DescriptorLeases descriptorLeases;
  private final FileLookup lookup;

  public MainFileResponse(
      QuietFolderWait quietFolderWait,
      SidecarsAtPath sidecarsAtPath,
      DescriptorLeases descriptorLeases,
      FileLookup lookup) {
    this.quietFolderWait = quietFolderWait;
    this.sidecarsAtPath = sidecarsAtPath;
    this.descriptorLeases = descriptorLeases;
    this.lookup = lookup;
  }

  boolean respond(WatchedDatabase watched) throws Refusal, IOException {
    if (watched.mainFile().check() == WatchedMainFile.Status.IN_PLACE) {
      return false;
    }
    quietFolderWait.await(watched.db());
    WatchedMainFile.Status status = watched.mainFile().check();
    if (status == WatchedMainFile.Status.IN_PLACE) {
      return false;
    }
    boolean hadContent = watched.mainFile().lastSeen().filter(file -> file.size() > 0).isPresent();
    if (status == WatchedMainFile.Status.COPIED_OVER) {
      removeStaleWal(watched);
    } else {
      takeLostMain(watched);
    }
    watched.mainFile().acceptChange();
    if (hadContent && watched.mainFile().lastSeen().isPresent()) {
      watched
          .events()
          .report(
              "replaced",
              watched.db().main()
                  + (status == WatchedMainFile.Status.COPIED_OVER
                      ? " was overwritten. Rows that were only in the old file are lost, unless a backup has them. If you did not intend that, check the database with doctor."
                      : " was replaced by another file. If you did not intend that, doctor says whether the earlier data was saved."),
              Optional.empty());
    }
    return true;
  }

  /**
   * After a copy over the main file, saves and removes the old WAL. Otherwise the next program
   * would apply that WAL to the new content.
   */
  private void removeStaleWal(WatchedDatabase watched) throws Refusal, IOException {
    if (watched.wal().isStaleAtPath()) {
      sidecarsAtPath.saveAndRemoveWal(watched.db(), watched.events());
    } else if (lookup.stat(watched.db().wal()).isPresent()) {
      dropLinksIfAtPath(watched);
    }
    watched.lostFileSaver().protectOverwrittenMain();
    watched.wal().forget();
  }

  private void dropLinksIfAtPath(WatchedDatabase watched) throws IOException {
    Optional<SidecarLinkStore.LinkPair> links = watched.wal().existingLinks();
    if (links.isPresent() && lookup.pathRefersTo(watched.db().wal(), links.get().wal())) {
      watched.wal().deleteLinks();
    }
  }

  private void takeLostMain(WatchedDatabase watched) throws Refusal, IOException {
    Optional<Path> handle = watched.mainFile().handle();
    if (handle.isPresent() && needsSaving(watched, handle.get())) {
      watched
          .lostFileSaver()
          .followLostMain(handle.get(), watched.wal().open(), watched.mainFile().folders());
    } else if (handle.isPresent()) {
      watched.wal().deleteLinks();
    }
    watched.wal().forget();
  }

  /**
   * Whether a main file that has lost its path must be saved. A file that was only moved needs
   * saving only if its WAL or rollback journal was not moved with it.
   */
  private boolean needsSaving(WatchedDatabase watched, Path handle) throws IOException {
    Optional<FileId> walId = watched.wal().walId();
    Optional<FileFacts> file = lookup.stat(handle).filter(facts -> facts.size() > 0);
    if (file.isEmpty()) {
      return false;
    }
    if (file.get().links() == 0) {
      boolean deleted = lookup.stat(watched.db().main()).isEmpty();
      return (watched.settings().savesDeleted() || !deleted)
          && (deleted
              || walId.isPresent()
              || !watched.mainFile().isUnwrittenReplacement(file.get()));
    }
    if (walId.isEmpty()) {
      return lookup.size(watched.db().journal()) > 0;
    }
    try (DescriptorCache.Lease moved = descriptorLeases.lease(handle, /* writable= */ false)) {
      Optional<Path> path = moved.file().currentPath();
      return path.isEmpty()
          || !lookup.pathRefersTo(new DatabaseFiles(path.get()).wal(), walId.get());
    }
  }
}
