package dev.walguard.adapters;

import com.google.inject.Injector;
import dev.walguard.cli.drill.SqlClientProcess;
import dev.walguard.contracts.DiskGround;
import dev.walguard.ports.fs.OpenFiles;
import dev.walguard.sqlite.io.PortableFiles;
import dev.walguard.support.Rig;
import dev.walguard.testkit.Children;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Stages the contracts' cases with real processes, and takes the adapters from the Guice wiring.
 */
abstract class WiredGround extends DiskGround {
  @RegisterExtension final Rig rig = new Rig();
  private final Map<Class<?>, Object> adapters = new HashMap<>();
  private com.google.inject.Provider<Injector> injector;

  /** Returns a module that overrides the adapters of the system that the tests run on. */
  abstract com.google.inject.Module overrides();

  @BeforeEach
  void wire() {
    rig.adapters =
        binder -> {
          binder.install(overrides());
          injector = binder.getProvider(Injector.class);
        };
    rig.walGuard();
  }

  @Override
  public Path folder() {
    return rig.folder;
  }

  @Override
  public <T> T port(Class<T> port) {
    return port.cast(adapters.computeIfAbsent(port, unused -> injector.get().getInstance(port)));
  }

  @Override
  public boolean seesHolders() {
    return !OS.WINDOWS.isCurrentOs() && !(port(OpenFiles.class) instanceof PortableFiles);
  }

  @Override
  public long holdElsewhere(Path file) throws IOException {
    SqlClientProcess holder =
        rig.start(
            Children.command(
                "sh",
                "-c",
                "exec 3<\"$0\"; while read -r line; do echo ok; done",
                file.toString()));
    holder.must("hold");
    return holder.pid();
  }
}
