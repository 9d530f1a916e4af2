package dev.walguard.internal.wiring;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Constructor;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * The services are built on demand, so a missing binding would otherwise show only when a job first
 * needs it.
 */
class ObjectGraphTest {
  private static final int MAX_COLLABORATORS = 7;

  private final Services services = Bootstrap.defaults().services();
  private final List<Class<?>> bound = List.copyOf(services.types());

  @Test
  void everyServiceIsBuiltOnce() {
    assertThat(bound)
        .isNotEmpty()
        .allSatisfy(type -> assertThat(services.get(type)).isSameAs(services.get(type)));
  }

  @Test
  void everyCollaboratorOfAFactoryIsBound() {
    assertThat(bound.stream().filter(ObjectGraphTest::isFactory))
        .isNotEmpty()
        .allSatisfy(
            factory -> {
              int arguments =
                  Stream.of(factory.getMethods())
                      .filter(method -> !method.isDefault())
                      .findFirst()
                      .orElseThrow()
                      .getParameterCount();
              List<Class<?>> parameters = List.of(constructorOf(factory).getParameterTypes());
              assertThat(bound)
                  .containsAll(parameters.stream().limit(parameters.size() - arguments).toList());
            });
  }

  @Test
  void noConstructorHasMoreThanSevenCollaborators() {
    assertThat(bound.stream().filter(type -> isFactory(type) || !type.isInterface()))
        .isNotEmpty()
        .allSatisfy(
            type ->
                assertThat(
                        Stream.of(constructorOf(type).getParameterTypes()).filter(bound::contains))
                    .as(type.getName())
                    .hasSizeLessThanOrEqualTo(MAX_COLLABORATORS));
  }

  private static boolean isFactory(Class<?> type) {
    return type.getSimpleName().equals("Factory");
  }

  private static Constructor<?> constructorOf(Class<?> type) {
    return (isFactory(type) ? type.getEnclosingClass() : type).getDeclaredConstructors()[0];
  }
}
