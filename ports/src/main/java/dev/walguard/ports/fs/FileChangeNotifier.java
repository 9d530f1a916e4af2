package dev.walguard.ports.fs;

import java.util.Optional;

/** Says that a database's files may have changed, for much less than it costs to look at them. */
public interface FileChangeNotifier {
  /** For systems that cannot. */
  FileChangeNotifier NONE = database -> Optional.empty();

  /** Watches the files that the paths name now. Empty if that cannot be done. */
  Optional<Subscription> watch(DatabaseFiles database);

  /** It may ring without cause. It is deaf to other machines, and to writes through a mapping. */
  interface Subscription extends AutoCloseable {
    /**
     * Whether, since the last call, the main file was written, or any of the three got other
     * rights, or gained or lost a name.
     */
    boolean hasChanged();

    @Override
    void close();
  }
}
