package dev.walguard.contracts;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileLookup;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** {@link FileLookup}. */
public interface FileLookupContract extends Contract {
  @Test
  default void aLookSaysWhatAPathNamesAndIsEmptyOnlyIfThatIsNothing() throws IOException {
    FileLookup lookup = port(FileLookup.class);
    Path file = file("a", "abc");
    assertThat(lookup.stat(file).orElseThrow())
        .extracting(FileFacts::kind, FileFacts::size, FileFacts::links)
        .containsExactly(FileFacts.Kind.FILE, 3L, 1);
    assertThat(lookup.stat(ground().folder()).orElseThrow().kind())
        .isEqualTo(FileFacts.Kind.FOLDER);
    assertThat(lookup.stat(file.resolve("below"))).isEmpty();
    assertThat(lookup.size(db().main())).isZero();
    assertThat(id(file)).isNotEqualTo(id(file("b", "abc")));
  }

  @Test
  default void aPathIsResolvedThroughLinksAlthoughItsEndIsMissing() throws IOException {
    Path alias = ground().folder().resolve("alias");
    ground().symlink(alias, db().main());
    assertThat(port(FileLookup.class).resolve(alias)).isEqualTo(db().main());
  }

  @Test
  default void aFileThatIsGoneDeniesNothingAndItsVolumeHasASize() throws IOException {
    FileLookup lookup = port(FileLookup.class);
    assertThat(lookup.access(db().wal()))
        .extracting(FileLookup.Access::readable, FileLookup.Access::writable)
        .containsOnly(true);
    FileLookup.Space space = lookup.space(db().wal()).orElseThrow();
    assertThat(space.free()).isBetween(1L, space.total());
  }
}
