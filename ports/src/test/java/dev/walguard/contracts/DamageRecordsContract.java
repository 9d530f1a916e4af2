package dev.walguard.contracts;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.ports.store.DamageRecords;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** {@link DamageRecords}. */
public interface DamageRecordsContract extends Contract {
  @Test
  default void damageIsRememberedUntilItIsClearedAndAskingCreatesNothing() throws IOException {
    DamageRecords damage = port(DamageRecords.class);
    damage.clear(db());
    assertThat(List.of(damage.exists(db()), ground().exists(db().sideFolder())))
        .containsOnly(false);
    damage.write(db(), owner(), NOON);
    assertThat(damage.exists(db())).isTrue();
    damage.clear(db());
    assertThat(damage.exists(db())).isFalse();
  }
}
