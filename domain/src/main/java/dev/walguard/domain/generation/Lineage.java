package dev.walguard.domain.generation;

import dev.walguard.domain.Ports;
import dev.walguard.ports.DatabaseFiles;
import dev.walguard.ports.FileFacts;
import dev.walguard.ports.FileStamp;
import dev.walguard.ports.Headers;
import dev.walguard.ports.Links;
import dev.walguard.ports.OpenFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** Proves, where no record does, that a held WAL still belongs on the main file as it is now. */
public final class Lineage {
  private final Ports ports;
  private final DatabaseFiles db;
  private final OpenFile main;
  private final Sidecars sidecars;

  public Lineage(Ports ports, DatabaseFiles db, OpenFile main, Sidecars sidecars) {
    this.ports = ports;
    this.db = db;
    this.main = main;
    this.sidecars = sidecars;
  }

  /**
   * Empty if there is any doubt. {@code watched} if the file is known not to have been copied over;
   * otherwise it must not have changed since the WAL's last write.
   */
  public Optional<Links.Baseline> prove(Optional<Links.Baseline> recorded, boolean watched)
      throws IOException {
    FileStamp now = FileStamp.of(main.facts());
    if (recorded.filter(baseline -> baseline.main().equals(now)).isPresent()) {
      return recorded;
    }
    Optional<Headers.WalIndex> index = sidecars.index();
    boolean onlyRightsChanged =
        watched
            && recorded
                .filter(
                    then ->
                        then.main().size() == now.size()
                            && then.main().modified() == now.modified())
                .isPresent();
    boolean proven =
        onlyRightsChanged
            || now.changed() <= sidecars.wal().born().orElse(Long.MIN_VALUE)
            || ((watched || now.changed() <= sidecars.wal().facts().modified())
                && !sidecars.checkpointRunning()
                && noSecondGenerationBy(now.changed())
                && Imprint.showsLastCheckpoint(ports.frames().read(sidecars.wal()), index, main));
    return proven && FileStamp.of(main.facts()).equals(now)
        ? Optional.of(new Links.Baseline(now, index))
        : Optional.empty();
  }

  /**
   * A second generation can only follow the loss. It has to make sidecars before it writes, and
   * while this one is held they stay, unless they too are deleted, which changes the folder again.
   */
  private boolean noSecondGenerationBy(long time) throws IOException {
    Generation atPath = Generation.at(db, ports.lookup());
    List<FileFacts> lost = new ArrayList<>();
    if (!atPath.wal().equals(Optional.of(sidecars.walId()))) {
      lost.add(sidecars.wal().facts());
    }
    if (sidecars.shm().isPresent() && !atPath.shm().equals(sidecars.shmId())) {
      lost.add(sidecars.shm().get().facts());
    }
    // An unlink changes a file without modifying it, and a later write does both.
    OptionalLong loss =
        lost.stream()
            .filter(file -> file.changed() > file.modified())
            .mapToLong(FileFacts::changed)
            .min();
    boolean noOtherSidecar =
        atPath.wal().filter(wal -> !wal.equals(sidecars.walId())).isEmpty()
            && (atPath.shm().isEmpty() || atPath.shm().equals(sidecars.shmId()));
    return time <= loss.orElse(Long.MIN_VALUE)
        || (noOtherSidecar
            && ports
                .lookup()
                .stat(db.folder())
                .filter(folder -> folder.modified() < time)
                .isPresent());
  }
}
