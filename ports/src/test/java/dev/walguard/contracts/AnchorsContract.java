package dev.walguard.contracts;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.ports.Anchors;
import java.io.IOException;
import org.junit.jupiter.api.Test;

/** {@link Anchors}. */
public interface AnchorsContract extends Contract {
  @Test
  default void noCloseCheckpointsBesideAnAnchorAndNeitherDoesItsOwn() throws IOException {
    byte[] before = ground().read(database(db().main(), WAL + NOTES));
    Anchors.Anchor pinConnection;
    try (Ground.Client client = ground().connect(db().main())) {
      client.run(notes(1, 1));
      pinConnection = port(Anchors.class).open(db().main());
    }
    pinConnection.close();
    assertThat(ground().read(db().main())).isEqualTo(before);
    assertThat(rows(db().main(), "notes")).hasSize(1);
  }
}
