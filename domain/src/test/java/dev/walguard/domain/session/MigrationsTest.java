package dev.walguard.domain.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.walguard.ports.sessions.SessionRows;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class MigrationsTest {
  private static final Path STORE = Path.of("state.db");

  /** The steps that a release which knows three versions takes on a store of this one. */
  private static List<String> steps(int version) throws IOException {
    List<String> steps = new ArrayList<>();
    SessionRows.Format format =
        new SessionRows.Format(
            version == 0 ? 0 : SessionRows.APPLICATION_ID, version, version == 0, 3);
    Migrations.bringUpToDate(
        (SessionRows)
            java.lang.reflect.Proxy.newProxyInstance(
                SessionRows.class.getClassLoader(),
                new Class<?>[] {SessionRows.class},
                (proxy, method, arguments) -> {
                  if (method.getName().equals("format")) {
                    return format;
                  }
                  steps.add(
                      method.getName().equals("migrateTo")
                          ? "to " + arguments[0]
                          : method.getName());
                  return null;
                }),
        STORE);
    return steps;
  }

  @Test
  void eachMissingStepIsTakenInOrderAndANewerStoreIsRefused() throws IOException {
    assertThat(steps(0))
        .containsExactly("to 1", "to 2", "setTermsOfToolCalls", "to 3", "rebuildIndex");
    assertThat(steps(1)).containsExactly("to 2", "setTermsOfToolCalls", "to 3");
    assertThat(steps(3)).isEmpty();
    assertThatThrownBy(() -> steps(4)).hasMessageContaining("newer walguard");
  }
}
