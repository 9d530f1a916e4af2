package dev.walguard.domain.guard;

import dev.walguard.ports.store.SidecarLinkStore;
import java.util.List;

/**
 * Records what a {@link DatabaseGuard} needs to know about the connections that were opened so far.
 */
final class OpenHistory {
  private volatile boolean everWritable;
  private volatile boolean savesDeleted;
  private volatile List<SidecarLinkStore.LinkPair> previouslyRetiredLinks = List.of();
  private volatile boolean rescuePending;

  /** Records a new connection. The guard calls this under its monitor. */
  void add(OpenMode openMode) {
    if (openMode.writable() && !everWritable) {
      everWritable = true;
      savesDeleted = openMode.savesDeleted();
    } else if (openMode.writable() == everWritable) {
      savesDeleted |= openMode.savesDeleted();
    }
  }

  boolean everWritable() {
    return everWritable;
  }

  /**
   * Whether any connection wants a deleted database to be saved. Read-only connections count only
   * until a writable one has opened.
   */
  boolean savesDeleted() {
    return savesDeleted;
  }

  void recordOpen(List<SidecarLinkStore.LinkPair> links, boolean pending) {
    previouslyRetiredLinks = links;
    rescuePending = pending;
  }

  /** The kept links that were already retired before the open, and so are no sign of a new loss. */
  List<SidecarLinkStore.LinkPair> previouslyRetiredLinks() {
    return previouslyRetiredLinks;
  }

  /** Whether the last open found a lost WAL that still needs a rescue. */
  boolean rescuePending() {
    return rescuePending;
  }
}
