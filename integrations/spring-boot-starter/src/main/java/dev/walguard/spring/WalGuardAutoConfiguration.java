package dev.walguard.spring;

import io.micrometer.core.instrument.binder.MeterBinder;
import javax.sql.DataSource;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnExpression;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/**
 * Adds the {@link WalGuardMonitor}, and a health indicator and meters if the application has
 * Actuator.
 */
@AutoConfiguration
@EnableConfigurationProperties(WalGuardProperties.class)
public class WalGuardAutoConfiguration {
  private static final String HEALTH_ENABLED =
      "${management.health.walguard.enabled:${management.health.defaults.enabled:true}}";

  @Bean
  WalGuardMonitor walGuardMonitor(ApplicationContext context, WalGuardProperties properties) {
    return new WalGuardMonitor(
        () -> context.getBeansOfType(DataSource.class), context, properties.monitorInterval());
  }

  /** The health indicator for Spring Boot 3. */
  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(name = "org.springframework.boot.actuate.health.HealthIndicator")
  @ConditionalOnExpression(HEALTH_ENABLED)
  static class HealthOfBoot3 {
    @Bean
    @ConditionalOnMissingBean(name = "walguardHealthIndicator")
    org.springframework.boot.actuate.health.HealthIndicator walguardHealthIndicator(
        WalGuardMonitor monitor) {
      return () -> {
        HealthReport report = HealthReport.of(monitor);
        return org.springframework.boot.actuate.health.Health.status(report.up() ? "UP" : "DOWN")
            .withDetails(report.details())
            .build();
      };
    }
  }

  /** The health indicator for Spring Boot 4. */
  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(name = "org.springframework.boot.health.contributor.HealthIndicator")
  @ConditionalOnExpression(HEALTH_ENABLED)
  static class HealthOfBoot4 {
    @Bean
    @ConditionalOnMissingBean(name = "walguardHealthIndicator")
    org.springframework.boot.health.contributor.HealthIndicator walguardHealthIndicator(
        WalGuardMonitor monitor) {
      return () -> {
        HealthReport report = HealthReport.of(monitor);
        return org.springframework.boot.health.contributor.Health.status(
                report.up() ? "UP" : "DOWN")
            .withDetails(report.details())
            .build();
      };
    }
  }

  /** The meters, for an application that has Micrometer. */
  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(MeterBinder.class)
  static class Meters {
    @Bean
    MeterBinder walGuardMeters(WalGuardMonitor monitor) {
      return new WalGuardMeters(monitor);
    }
  }
}
