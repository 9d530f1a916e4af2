package dev.walguard.domain.refusal;

import dev.walguard.model.Cause;
import dev.walguard.model.Setback;
import org.jspecify.annotations.Nullable;

/** Work that was not done: it would have put data at risk, or it failed. */
public final class Refusal extends Exception {
  private static final long serialVersionUID = 1;

  private final Setback setback;
  private final Cause kind;
  private final String explanation;

  public Refusal(Cause kind, String explanation) {
    this(Setback.REFUSED, kind, explanation, null);
  }

  private Refusal(Setback setback, Cause kind, String explanation, @Nullable Throwable underlying) {
    super(explanation, underlying);
    this.setback = setback;
    this.kind = kind;
    this.explanation = explanation;
  }

  public static Refusal failure(Cause kind, String explanation, @Nullable Throwable underlying) {
    return new Refusal(Setback.FAILED, kind, explanation, underlying);
  }

  public static Refusal badInput(String explanation) {
    return new Refusal(Setback.BAD_INPUT, Cause.IO, explanation, null);
  }

  public Setback setback() {
    return setback;
  }

  public Cause kind() {
    return kind;
  }

  /** The message without its cause. */
  public String explanation() {
    return explanation;
  }

  @Override
  public String getMessage() {
    return "[" + kind.code() + "] " + explanation;
  }
}
