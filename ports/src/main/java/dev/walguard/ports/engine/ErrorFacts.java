package dev.walguard.ports.engine;

import java.util.OptionalInt;

/**
 * The facts about one exception in a chain of causes, from which the domain classifies an error.
 *
 * @param code SQLite's extended result code, if the exception carries one
 */
public record ErrorFacts(Type type, OptionalInt code, String text) {
  /** The kind of error, as far as the exception's class tells. */
  public enum Type {
    CONSTRAINT,
    TIMEOUT,
    DENIED,
    IO,
    OTHER
  }

  public static ErrorFacts ofText(String text) {
    return new ErrorFacts(Type.OTHER, OptionalInt.empty(), text);
  }
}
