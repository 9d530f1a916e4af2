package dev.walguard.domain.guard;

import dev.walguard.ports.store.SidecarLinkStore;
import java.util.List;

/** What a guard remembers of the opens that it has admitted. */
final class OpenHistory {
  private volatile boolean everWritable;
  private volatile boolean savesDeleted;
  private volatile List<SidecarLinkStore.LinkPair> previouslyRetiredLinks = List.of();
  private volatile boolean rescuePending;

  /** The guard calls this under its monitor. */
  void add(ConnectionGuard connectionGuard) {
    if (connectionGuard.writable() && !everWritable) {
      everWritable = true;
      savesDeleted = connectionGuard.savesDeleted();
    } else if (connectionGuard.writable() == everWritable) {
      savesDeleted |= connectionGuard.savesDeleted();
    }
  }

  boolean everWritable() {
    return everWritable;
  }

  /** Whether any connection wants it. Read-only ones count only until a writable one has opened. */
  boolean savesDeleted() {
    return savesDeleted;
  }

  void recordOpen(List<SidecarLinkStore.LinkPair> links, boolean pending) {
    previouslyRetiredLinks = links;
    rescuePending = pending;
  }

  /** The kept links that were retired before the guard began. */
  List<SidecarLinkStore.LinkPair> previouslyRetiredLinks() {
    return previouslyRetiredLinks;
  }

  /** Whether anything waited for a rescue at the last open. */
  boolean rescuePending() {
    return rescuePending;
  }
}
