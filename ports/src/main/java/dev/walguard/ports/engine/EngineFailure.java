package dev.walguard.ports.engine;

import java.io.IOException;
import java.util.OptionalInt;

/** An error that SQLite reported, with its extended result code and without any JDBC type. */
public final class EngineFailure extends IOException {
  private static final long serialVersionUID = 1;

  private final int code;

  public EngineFailure(int code, String text, Throwable cause) {
    super(text, cause);
    this.code = code;
  }

  public ErrorFacts facts() {
    return new ErrorFacts(
        ErrorFacts.Type.OTHER, OptionalInt.of(code), String.valueOf(getMessage()));
  }
}
