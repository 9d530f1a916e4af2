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
 * The adapters and services of one {@code WalGuard} instance. The bindings of a Guice module are
 * collected only when no earlier module binds a type that is asked for, so that a program loads
 * only the classes that it uses.
 */
final class Services {
  private final Iterator<ServicesModule> unreadModules;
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
    this.unreadModules = modules.iterator();
  }

  <T> T get(Class<T> type) {
    Object service = built.get(type);
    return type.cast(service == null ? build(type) : service);
  }

  /** Returns every type that a module binds. */
  synchronized Set<Class<?>> types() {
    unreadModules.forEachRemaining(this::read);
    return Set.copyOf(constructors.keySet());
  }

  private synchronized Object build(Class<?> type) {
    while (!constructors.containsKey(type) && unreadModules.hasNext()) {
      read(unreadModules.next());
    }
    Object service = built.get(type);
    if (service == null) {
      service = Objects.requireNonNull(constructors.get(type), type.getName()).get();
      built.put(type, service);
    }
    return service;
  }

  private void read(ServicesModule module) {
    module.constructors(this::get).forEach(constructors::putIfAbsent);
  }
}
