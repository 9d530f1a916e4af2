package dev.walguard.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Fails when a message can print a command that none of the {@link PrintedCommandScenarios} runs.
 */
class PrintedCommandsTest {
  @Test
  void everyCommandInTheSourcesHasAScenario() throws IOException {
    List<CommandForm> covered =
        Stream.of(
                PrintedRepairCommandsTest.class,
                PrintedRescueCommandsTest.class,
                PrintedHistoryCommandsTest.class)
            .flatMap(scenarios -> Stream.of(scenarios.getDeclaredMethods()))
            .flatMap(PrintedCommandScenarios::declaredBy)
            .toList();
    CommandsInSources sources = new CommandsInSources();

    assertThat(sources.forms()).contains(CommandForm.of("repair --force"), CommandForm.of("chmod"));
    assertThat(sources.forms())
        .filteredOn(form -> !covered.contains(form))
        .as("commands without a scenario")
        .isEmpty();
    assertThat(sources.appendedFlags())
        .isNotEmpty()
        .isSubsetOf(covered.stream().flatMap(form -> form.flags().stream()).toList());
  }

  @Test
  void noMessageSpellsOutACommandOrHasAPlaceholder() throws IOException {
    assertThat(new CommandsInSources().spelledOut()).isEmpty();
  }
}
