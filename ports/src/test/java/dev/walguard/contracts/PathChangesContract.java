package dev.walguard.contracts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.PathChanges;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** {@link PathChanges}. */
public interface PathChangesContract extends Contract {
  @Test
  default void aRenameNeverReplacesAFileAndARemovalCanBeRepeated() throws IOException {
    PathChanges paths = port(PathChanges.class);
    Path one = file("one", "1");
    Path other = file("other", "2");
    assertThatThrownBy(() -> paths.rename(one, other)).isInstanceOf(IOException.class);
    assertThat(text(other)).isEqualTo("2");
    paths.remove(other);
    paths.remove(other);
    paths.rename(one, other);
    assertThat(text(other)).isEqualTo("1");
    assertThat(ground().exists(one)).isFalse();
  }

  @Test
  default void aPrivateFileIsMadeWithItsFoldersAndNeverEmptied() throws IOException {
    Path file = ground().folder().resolve("a/b/c");
    port(PathChanges.class).createPrivately(file);
    assertThat(port(FileLookup.class).stat(file).orElseThrow().ownership().mode()).isEqualTo(0600);
    ground().write(file, new byte[] {1});
    port(PathChanges.class).createPrivately(file);
    assertThat(ground().read(file)).containsExactly(1);
  }
}
