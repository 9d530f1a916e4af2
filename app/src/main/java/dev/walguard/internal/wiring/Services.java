package dev.walguard.internal.wiring;

import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/**
 * The adapters and services of one {@code WalGuard} instance. It installs the Guice modules in
 * their order, and only until one binds the type that is asked for. A program therefore does not
 * load the classes of the later modules.
 */
final class Services {
  private final Iterator<ServicesModule> uninstalledModules;
  private final Map<Class<?>, Supplier<?>> constructors = new HashMap<>();
  private final Map<Class<?>, Object> built = new ConcurrentHashMap<>();

  /**
   * Creates no service yet.
   *
   * @param given the objects that are used instead of those that the modules bind
   * @param modules if several bind one type, the first of them counts
   */
  Services(Map<Class<?>, Object> given, List<ServicesModule> modules) {
    this.built.putAll(given);
    this.uninstalledModules = modules.iterator();
  }

  <T> T get(Class<T> type) {
    Object service = built.get(type);
    return type.cast(service == null ? build(type) : service);
  }

  /** Returns every type that a module binds. */
  synchronized Set<Class<?>> types() {
    uninstalledModules.forEachRemaining(this::install);
    return Set.copyOf(constructors.keySet());
  }

  private synchronized Object build(Class<?> type) {
    while (!constructors.containsKey(type) && uninstalledModules.hasNext()) {
      install(uninstalledModules.next());
    }
    Object service = built.get(type);
    if (service == null) {
      service = Objects.requireNonNull(constructors.get(type), type.getName()).get();
      built.put(type, service);
    }
    return service;
  }

  private void install(ServicesModule module) {
    module.constructors(this::get).forEach(constructors::putIfAbsent);
  }
}
