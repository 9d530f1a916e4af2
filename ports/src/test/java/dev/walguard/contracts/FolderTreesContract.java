package dev.walguard.contracts;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FolderTrees;
import dev.walguard.ports.fs.PathChanges;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** {@link FolderTrees}. */
public interface FolderTreesContract extends Contract {
  @Test
  default void aTreeIsListedMeasuredAndRemoved() throws IOException {
    Path top = ground().folder().resolve("top");
    port(PathChanges.class).createPrivately(top.resolve("inner/file"));
    ground().write(top.resolve("inner/file"), new byte[5]);
    ground().write(top.resolve("file"), new byte[2]);
    FolderTrees trees = port(FolderTrees.class);

    assertThat(trees.list(top))
        .extracting(FolderTrees.Entry::kind)
        .containsExactly(FileFacts.Kind.FILE, FileFacts.Kind.FOLDER);
    assertThat(trees.size(top)).isEqualTo(7);
    trees.remove(top);
    assertThat(ground().exists(top)).isFalse();
    assertThat(trees.list(top)).isEmpty();
  }
}
