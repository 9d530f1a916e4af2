package dev.walguard.contracts;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.ports.fs.Mounts;
import dev.walguard.ports.fs.OpenFiles;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** {@link Mounts}. */
public interface MountsContract extends Contract {
  @Test
  default void aFileThatIsYetToBeMadeIsOnItsFoldersMount() {
    Optional<Mounts.Mount> mount = port(Mounts.class).of(ground().folder());
    assertThat(port(Mounts.class).of(db().main())).isEqualTo(mount);
    assertThat(mount.stream()).allMatch(found -> !found.type().isBlank() && !found.readOnly());
    assertThat(mount.isPresent() || port(OpenFiles.class).whyUnprotected().isPresent()).isTrue();
  }
}
