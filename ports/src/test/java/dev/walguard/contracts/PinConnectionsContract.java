package dev.walguard.contracts;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.ports.engine.PinConnections;
import java.io.IOException;
import org.junit.jupiter.api.Test;

/** {@link PinConnections}. */
public interface PinConnectionsContract extends Contract {
  @Test
  default void noCloseCheckpointsBesideAnAnchorAndNeitherDoesItsOwn() throws IOException {
    byte[] before = ground().read(database(db().main(), WAL + NOTES));
    PinConnections.PinConnection pinConnection;
    try (Ground.Client client = ground().connect(db().main())) {
      client.run(notes(1, 1));
      pinConnection = port(PinConnections.class).open(db().main());
    }
    pinConnection.close();
    assertThat(ground().read(db().main())).isEqualTo(before);
    assertThat(rows(db().main(), "notes")).hasSize(1);
  }
}
