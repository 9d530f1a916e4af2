package dev.walguard.domain.guard;

import dev.walguard.ports.fs.FileId;
import dev.walguard.ports.store.SidecarLinkStore;
import java.io.IOException;
import java.util.Optional;

/** A generation whose sidecars have lost their paths, as {@link WalHealer} needs to see it. */
interface LostGeneration {
  FileId mainId();

  /** The kept links, if they are still there. */
  Optional<SidecarLinkStore.LinkPair> links() throws IOException;

  /** Whether another process has healed it. */
  boolean wasHealed() throws IOException;

  /** Keeps its checkpoints from changing the main file. */
  void blockCheckpoints() throws IOException;

  /** Whether a live process uses it, and its frames are proven to belong on the main file. */
  boolean belongsOnMainFile() throws IOException;
}
