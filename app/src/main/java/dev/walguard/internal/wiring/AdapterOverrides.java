package dev.walguard.internal.wiring;

import com.google.inject.Guice;
import com.google.inject.Injector;
import com.google.inject.util.Modules;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Applies an application's Guice modules to the adapters. Only this class starts Guice's injector,
 * which takes as much processor time as starting the JVM and opening a database.
 */
final class AdapterOverrides {
  private AdapterOverrides() {}

  /**
   * Returns one adapter for each port. An override therefore need not be a singleton, and one that
   * fails does so now.
   */
  static Map<Class<?>, Object> adapters(
      ServicesModule platform, ServicesModule common, List<com.google.inject.Module> overrides) {
    Injector injector =
        Guice.createInjector(
            Modules.override(Modules.override(common).with(platform)).with(overrides));
    Map<Class<?>, Object> adapters = new HashMap<>();
    for (ServicesModule module : List.of(platform, common)) {
      module.boundTypes().forEach(port -> adapters.computeIfAbsent(port, injector::getInstance));
    }
    return adapters;
  }
}
