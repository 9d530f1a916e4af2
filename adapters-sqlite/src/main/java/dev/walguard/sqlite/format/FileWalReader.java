package dev.walguard.sqlite.format;

import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.Bytes;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** A WAL's frames. */
public final class FileWalReader implements WalReader {
  @Override
  public Log read(Bytes wal) throws IOException {
    Optional<WalFile> file = WalFile.open(wal);
    return file.isPresent() ? file.get().log() : new Log(wal, 0, 0, 0, List.of(), List.of());
  }

  @Override
  public boolean hasCommitAt(Bytes wal, long salts, long frame) throws IOException {
    Optional<WalFile> file = WalFile.open(wal);
    return file.isPresent() && file.get().salts() == salts && file.get().hasCommitAt(frame);
  }

  @Override
  public long lastCommit(Bytes wal, long known) throws IOException {
    Optional<WalFile> file = WalFile.open(wal);
    return known + (file.isPresent() ? file.get().validFramesAfter(known).size() : 0);
  }
}
