package dev.walguard.domain;

import dev.walguard.fakes.Program;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Builds the domain's services on one program's fakes, as the Guice modules build them on the
 * adapters. It relies on each class having one constructor, in which the collaborators come before
 * the arguments.
 */
final class ObjectGraph {
  private final Program program;
  private final Map<Class<?>, Object> instances = new HashMap<>();

  ObjectGraph(Program program, Object... given) {
    this.program = program;
    List.of(given).forEach(this::add);
  }

  void add(Object instance) {
    instances.put(instance.getClass(), instance);
  }

  <T> T get(Class<T> type) {
    if (!instances.containsKey(type)) {
      Object instance;
      if (type.getPackageName().startsWith("dev.walguard.ports")) {
        instance = program.port(type);
      } else if (type.isInterface()) {
        instance = factory(type);
      } else {
        instance = build(type);
      }
      instances.put(type, instance);
    }
    return type.cast(instances.get(type));
  }

  <T> T build(Class<T> type, Object... arguments) {
    try {
      return construct(type, arguments);
    } catch (ReflectiveOperationException e) {
      throw new AssertionError(e);
    }
  }

  private Object factory(Class<?> type) {
    return Proxy.newProxyInstance(
        type.getClassLoader(),
        new Class<?>[] {type},
        (proxy, method, arguments) -> {
          try {
            return method.isDefault()
                ? InvocationHandler.invokeDefault(proxy, method, arguments)
                : construct(type.getEnclosingClass(), arguments);
          } catch (InvocationTargetException e) {
            throw e.getCause();
          }
        });
  }

  private <T> T construct(Class<T> type, Object... arguments) throws ReflectiveOperationException {
    Constructor<?> constructor = type.getDeclaredConstructors()[0];
    Class<?>[] parameters = constructor.getParameterTypes();
    int collaborators = parameters.length - arguments.length;
    Object[] values = new Object[parameters.length];
    for (int i = 0; i < values.length; i++) {
      values[i] = i < collaborators ? get(parameters[i]) : arguments[i - collaborators];
    }
    constructor.setAccessible(true);
    return type.cast(constructor.newInstance(values));
  }
}
