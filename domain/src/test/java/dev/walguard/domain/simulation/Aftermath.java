package dev.walguard.domain.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.App;
import dev.walguard.domain.World;
import dev.walguard.model.Finding;
import dev.walguard.model.RescuedGeneration;
import java.util.ArrayList;
import java.util.List;

/** What a user does once all is quiet: rescue whatever waits, and look for the rows. */
final class Aftermath {
  private Aftermath() {}

  /** Every value in every table, side tables included, of a database that must be sound. */
  static List<String> valuesAfterRescue(World world) throws Exception {
    App rescuer = world.app();
    String[] left =
        rescuer.rescue().generations().stream()
            .filter(generation -> generation.action() == RescuedGeneration.Action.LEFT)
            .map(RescuedGeneration::name)
            .toArray(String[]::new);
    rescuer.rescue(left);
    assertThat(rescuer.diagnose().findings())
        .as("problems after the rescue")
        .noneMatch(Finding::isProblem);
    rescuer.open().close();
    assertThat(world.bodies()).doesNotHaveDuplicates();
    List<String> values = new ArrayList<>();
    for (String table : world.tables().names()) {
      world.rows(table).forEach(row -> values.addAll(List.of(row.split("\\|"))));
    }
    return values;
  }
}
