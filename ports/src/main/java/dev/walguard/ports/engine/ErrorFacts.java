package dev.walguard.ports.engine;

import java.util.OptionalInt;

/**
 * One link in a chain of errors.
 *
 * @param code SQLite's extended result code, if the error carries one
 */
public record ErrorFacts(Type type, OptionalInt code, String text) {
  /** What the error's class alone says. */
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
