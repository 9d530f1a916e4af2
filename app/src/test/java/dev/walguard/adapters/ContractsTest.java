package dev.walguard.adapters;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.contracts.EveryContract;
import dev.walguard.contracts.SystemContracts;
import dev.walguard.darwin.StandInSystem;
import dev.walguard.domain.Ports;
import dev.walguard.domain.SessionPorts;
import dev.walguard.domain.Tools;
import dev.walguard.internal.wiring.DarwinModule;
import dev.walguard.internal.wiring.UnprotectedModule;
import dev.walguard.internal.wiring.WindowsModule;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** Every adapter keeps its port's contract. */
class ContractsTest {
  @Nested
  class OfThisSystem extends RealGround implements EveryContract {
    @Override
    List<com.google.inject.Module> modules() {
      return List.of();
    }
  }

  @Nested
  @EnabledOnOs(OS.LINUX)
  class OfDarwin extends RealGround implements SystemContracts {
    @Override
    List<com.google.inject.Module> modules() {
      return List.of(new DarwinModule(new StandInSystem(true)));
    }
  }

  @Nested
  @EnabledOnOs(OS.LINUX)
  class OfOlderDarwin extends RealGround implements SystemContracts {
    @Override
    List<com.google.inject.Module> modules() {
      return List.of(new DarwinModule(new StandInSystem(false)));
    }
  }

  @Nested
  class OfWindows extends RealGround implements SystemContracts {
    @Override
    List<com.google.inject.Module> modules() {
      return List.of(new WindowsModule());
    }
  }

  @Nested
  class OfUnknownSystems extends RealGround implements SystemContracts {
    @Override
    List<com.google.inject.Module> modules() {
      return List.of(new UnprotectedModule("this is a test"));
    }
  }

  @Test
  void noPortIsWithoutAContract() {
    Stream<String> contracts =
        Stream.of(EveryContract.class, SystemContracts.class)
            .flatMap(all -> Stream.of(all.getInterfaces()))
            .map(Class::getSimpleName);
    assertThat(contracts)
        .containsAll(
            Stream.of(Ports.class, Tools.class, SessionPorts.class)
                .flatMap(ports -> Stream.of(ports.getRecordComponents()))
                .filter(component -> component.getType().isInterface())
                .map(component -> component.getType().getSimpleName() + "Contract")
                .toList());
  }
}
