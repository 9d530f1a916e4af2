package dev.walguard.domain.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.walguard.domain.World;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.model.Cause;
import dev.walguard.model.Event;
import dev.walguard.model.Progress;
import dev.walguard.model.RepairOptions;
import dev.walguard.ports.fs.DatabaseFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Tests a job's arguments, and how its failures are announced. */
class JobRequestTest {
  private final List<Event.Type> announced = new ArrayList<>();

  private JobRequest request(RepairOptions options) {
    return new JobRequest(
        new DatabaseFiles(Path.of("/data/app.db")),
        options,
        Progress.NONE,
        (type, cause, message, location) -> announced.add(type));
  }

  private Refusal refusalOf(RepairOptions options, Refusal thrown) {
    return catchThrowableOfType(
        Refusal.class,
        () ->
            request(options)
                .reportingFailure(
                    () -> {
                      throw thrown;
                    }));
  }

  @Test
  void aDefaultHeadroomGivesWayToTheUsers() {
    assertThat(request(RepairOptions.defaults()).withDefaultHeadroom(5).options().headroom())
        .hasValue(5);
    assertThat(
            request(RepairOptions.builder().headroom(7).build())
                .withDefaultHeadroom(5)
                .options()
                .headroom())
        .hasValue(7);
  }

  @Test
  void workThatSucceedsReturnsItsResultAndAnnouncesNothing() throws Exception {
    assertThat(request(RepairOptions.defaults()).reportingFailure(() -> "done")).isEqualTo("done");
    assertThat(announced).isEmpty();
  }

  @Test
  void aRefusalIsAnnouncedAndPassedOn() {
    Refusal locked = new Refusal(Cause.LOCKED, "It is in use.");

    assertThat(refusalOf(RepairOptions.defaults(), locked)).isSameAs(locked);
    assertThat(announced).containsExactly(Event.Type.REFUSED);
  }

  @Test
  void anIoErrorIsAnnouncedAsAFailure() {
    World.assertRefused(
        Cause.IO,
        () ->
            request(RepairOptions.defaults())
                .reportingFailure(
                    () -> {
                      throw new IOException("Input/output error");
                    }));

    assertThat(announced).containsExactly(Event.Type.FAILED);
  }

  @Test
  void badInputAndTheRefusalsOfADryRunAreNotAnnounced() {
    assertThat(refusalOf(RepairOptions.defaults(), Refusal.badInput("No such file."))).isNotNull();
    assertThat(
            refusalOf(
                RepairOptions.builder().dryRun(true).build(),
                new Refusal(Cause.LOCKED, "It is in use.")))
        .isNotNull();
    assertThat(announced).isEmpty();
  }
}
