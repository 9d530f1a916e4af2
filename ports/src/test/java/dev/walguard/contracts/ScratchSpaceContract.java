package dev.walguard.contracts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.walguard.model.Progress;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.store.ScratchSpace;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** {@link ScratchSpace}. */
public interface ScratchSpaceContract extends Contract {
  @Test
  default void onlyWhatWasPublishedOutlivesItsScratchAndThatReplacesNothing() throws IOException {
    Path taken = file("taken", "theirs");
    Path copy;
    try (ScratchSpace.Scratch scratch = port(ScratchSpace.class).in(ground().folder())) {
      copy = scratch.copyOf(bytesOf("ours"), Progress.NONE);
      assertThatThrownBy(() -> scratch.publish(copy, taken, owner()))
          .isInstanceOf(IOException.class);
      scratch.publish(copy, db().main(), owner());
    }
    assertThat(text(taken) + text(db().main())).isEqualTo("theirsours");
    assertThat(ground().exists(copy.getParent())).isFalse();
  }

  @Test
  default void anEarlierRunsScratchIsClearedAndAFileIsDiscardedWithItsSidecars()
      throws IOException {
    Path stale = port(ScratchSpace.class).inSideFolder(db().sideFolder(), owner()).newFile();
    try (ScratchSpace.Scratch scratch =
        port(ScratchSpace.class).inSideFolder(db().sideFolder(), owner())) {
      assertThat(ground().exists(stale)).isFalse();
      DatabaseFiles files = new DatabaseFiles(scratch.newFile());
      ground().write(files.wal(), new byte[1]);
      scratch.discard(files.main());
      assertThat(List.of(files.main(), files.wal())).noneMatch(ground()::exists);
    }
  }

  @Test
  default void aSourceThatShrinksIsAnError() throws IOException {
    Bytes shrunk =
        new Bytes() {
          @Override
          public long size() {
            return 10;
          }

          @Override
          public int read(long offset, byte[] into, int length) {
            return 0;
          }
        };
    try (ScratchSpace.Scratch scratch =
        port(ScratchSpace.class).in(port(ScratchSpace.class).temporaryFolder())) {
      assertThatThrownBy(() -> scratch.copyOf(shrunk, Progress.NONE))
          .isInstanceOf(EOFException.class);
    }
  }
}
