package dev.walguard.spring;

import dev.walguard.jdbc.WalGuardDriver;
import dev.walguard.jdbc.WalGuardSqliteDriver;
import java.util.Set;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.PropertyAccessorFactory;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.Environment;

/**
 * Names walguard's driver wherever Spring Boot is given one of walguard's URLs, and adds the {@link
 * WalGuardProperties} to that URL. It is an initializer and not an auto-configuration, so that it
 * also works in a test slice such as {@code @DataJpaTest}.
 */
final class DriverSettings
    implements ApplicationContextInitializer<ConfigurableApplicationContext> {
  /** These are matched by name, because Spring Boot 4 moved them to other packages. */
  private static final Set<String> SETTINGS_WITH_URL =
      Set.of("DataSourceProperties", "FlywayProperties", "LiquibaseProperties");

  private static final String PLAIN_DRIVER = "org.sqlite.JDBC";

  @Override
  public void initialize(ConfigurableApplicationContext context) {
    context
        .getBeanFactory()
        .addBeanPostProcessor(
            new BeanPostProcessor() {
              @Override
              public Object postProcessAfterInitialization(Object bean, String name) {
                if (SETTINGS_WITH_URL.contains(bean.getClass().getSimpleName())
                    && bean.getClass().getName().startsWith("org.springframework.boot.")) {
                  complete(
                      PropertyAccessorFactory.forBeanPropertyAccess(bean),
                      context.getEnvironment());
                }
                return bean;
              }
            });
  }

  private static void complete(BeanWrapper settings, Environment environment) {
    Object driver = settings.getPropertyValue("driverClassName");
    if (!(settings.getPropertyValue("url") instanceof String url)) {
      return;
    }
    boolean guardedUrl = new WalGuardDriver().acceptsURL(url);
    // An application that names sqlite-jdbc's driver should have to change only its URL too.
    if (guardedUrl && (driver == null || driver.equals("") || driver.equals(PLAIN_DRIVER))) {
      settings.setPropertyValue("driverClassName", WalGuardDriver.class.getName());
    }
    if (guardedUrl || WalGuardSqliteDriver.class.getName().equals(driver)) {
      settings.setPropertyValue(
          "url",
          Binder.get(environment)
              .bindOrCreate(WalGuardProperties.PREFIX, WalGuardProperties.class)
              .addTo(url));
    }
  }
}
