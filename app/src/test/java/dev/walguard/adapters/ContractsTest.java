package dev.walguard.adapters;

import dev.walguard.contracts.SystemContracts;
import dev.walguard.contracts.TimeContract;
import dev.walguard.contracts.WorkersContract;
import dev.walguard.darwin.StandInSystem;
import dev.walguard.internal.wiring.DarwinModule;
import dev.walguard.internal.wiring.UnprotectedModule;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/**
 * Runs the contracts that need an operating system's Guice module, and those of the adapters in
 * {@code app}. The other contracts run in {@code adapters-sqlite}.
 */
class ContractsTest {
  @Nested
  class OfThisSystem extends WiredGround implements SystemContracts, TimeContract, WorkersContract {
    @Override
    com.google.inject.Module overrides() {
      return binder -> {};
    }
  }

  @Nested
  @EnabledOnOs(OS.LINUX)
  class OfDarwin extends WiredGround implements SystemContracts {
    @Override
    com.google.inject.Module overrides() {
      return new DarwinModule(new StandInSystem());
    }
  }

  @Nested
  class OfUnknownSystems extends WiredGround implements SystemContracts {
    @Override
    com.google.inject.Module overrides() {
      return new UnprotectedModule("this is a test");
    }
  }
}
