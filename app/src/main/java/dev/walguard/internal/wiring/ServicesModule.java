package dev.walguard.internal.wiring;

import com.google.inject.AbstractModule;
import com.google.inject.Injector;
import com.google.inject.Provider;
import com.google.inject.Scopes;

/**
 * The base of the Guice modules that build services. A service is built once, when it is first
 * needed. A class that has state for one database or one job is built by its {@code Factory}
 * instead.
 *
 * <p>The bindings are lambdas, for the reason that {@link CommonModule} gives. The compiler
 * therefore checks each against its constructor.
 */
abstract class ServicesModule extends AbstractModule {
  private Provider<Injector> injector =
      () -> {
        throw new IllegalStateException("The module is not installed.");
      };

  abstract void bindServices();

  @Override
  protected final void configure() {
    injector = getProvider(Injector.class);
    bindServices();
  }

  final <T> void service(Class<T> type, Provider<T> constructor) {
    bind(type).toProvider(constructor).in(Scopes.SINGLETON);
  }

  final <T> void factory(Class<T> type, T factory) {
    bind(type).toInstance(factory);
  }

  /** Returns a collaborator. Call it only inside the lambda of a binding. */
  final <T> T get(Class<T> type) {
    return injector.get().getInstance(type);
  }
}
