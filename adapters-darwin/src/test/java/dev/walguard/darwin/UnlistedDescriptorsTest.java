package dev.walguard.darwin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.ports.Descriptors;
import dev.walguard.ports.FileId;
import java.util.Set;
import org.junit.jupiter.api.Test;

class UnlistedDescriptorsTest {
  @Test
  void notLookingIsNeverReportedAsFindingNone() {
    Descriptors descriptors = new UnlistedDescriptors("macOS");
    assertThat(descriptors.scan("a.db", Set.of()).failure()).get().asString().contains("macOS");
    assertThat(descriptors.countOwn(new FileId(1, 1))).isEmpty();
  }
}
