package dev.walguard.torture;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.torture.Fault.Action;
import dev.walguard.torture.Fault.Target;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class StoryGeneratorTest {
  @Test
  void aSeedAlwaysGivesTheSameStory() {
    assertThat(StoryGenerator.generate(7))
        .isEqualTo(StoryGenerator.generate(7))
        .isNotEqualTo(StoryGenerator.generate(8));
  }

  @Test
  void everyActionIsDoneToEveryFileAndToTheFolder() {
    Set<String> kinds =
        LongStream.range(0, 200)
            .mapToObj(StoryGenerator::generate)
            .flatMap(story -> story.incidents().stream())
            .flatMap(incident -> incident.faults().stream())
            .map(Fault::kind)
            .collect(Collectors.toSet());
    for (Action action : Action.values()) {
      for (Target target :
          List.of(Target.MAIN, Target.WAL, Target.SHM, Target.JOURNAL, Target.FOLDER)) {
        assertThat(kinds).contains(action + " " + target);
      }
    }
  }
}
