package dev.walguard.support;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Marks a test that takes so long that a plain {@code mvn verify} skips it. It runs with {@code
 * -Dslow}, as in CI, and when {@code -Dtest} selects it.
 */
@Target({ElementType.TYPE, ElementType.METHOD})
@Retention(RetentionPolicy.RUNTIME)
@ExtendWith(Slow.Condition.class)
public @interface Slow {
  /** Reads the two system properties. */
  final class Condition implements ExecutionCondition {
    @Override
    public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context) {
      return System.getProperty("slow") != null || System.getProperty("test") != null
          ? ConditionEvaluationResult.enabled("slow tests were asked for")
          : ConditionEvaluationResult.disabled("it is slow; run it with -Dslow");
    }
  }
}
