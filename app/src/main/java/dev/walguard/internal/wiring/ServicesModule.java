package dev.walguard.internal.wiring;

import com.google.inject.Binder;
import com.google.inject.Injector;
import com.google.inject.Provider;
import com.google.inject.Scopes;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The base of the Guice modules that build adapters and services. Each of those is built once, when
 * it is first needed. A class that has state for one database or one job is built by its {@code
 * Factory} instead.
 *
 * <p>The bindings are lambdas, so the compiler checks each against its constructor. For other kinds
 * of binding, Guice generates classes, which is slow and causes warnings on newer JDKs.
 */
public abstract class ServicesModule implements com.google.inject.Module {
  private final Map<Class<?>, Supplier<?>> constructors = new LinkedHashMap<>();
  private @Nullable Function<Class<?>, ?> collaborators;

  abstract void bindServices();

  /**
   * Returns a constructor for each bound type. The constructors take their arguments from {@code
   * source}.
   */
  final Map<Class<?>, Supplier<?>> constructors(Function<Class<?>, ?> source) {
    collaborators = source;
    bindServices();
    return constructors;
  }

  /**
   * The types that the module binds. It is empty until {@link #constructors} or {@link #configure}
   * has run.
   */
  final Set<Class<?>> boundTypes() {
    return constructors.keySet();
  }

  @Override
  public final void configure(Binder binder) {
    Provider<Injector> injector = binder.getProvider(Injector.class);
    constructors(type -> injector.get().getInstance(type))
        .forEach((type, constructor) -> bind(binder, type, constructor));
  }

  final <T> void service(Class<T> type, Supplier<T> constructor) {
    constructors.put(type, constructor);
  }

  final <T> void factory(Class<T> type, T factory) {
    service(type, () -> factory);
  }

  /** Returns a collaborator. Call it only inside the lambda of a binding. */
  final <T> T get(Class<T> type) {
    return type.cast(Objects.requireNonNull(collaborators).apply(type));
  }

  private static <T> void bind(Binder binder, Class<T> type, Supplier<?> constructor) {
    binder.bind(type).toProvider(() -> type.cast(constructor.get())).in(Scopes.SINGLETON);
  }
}
