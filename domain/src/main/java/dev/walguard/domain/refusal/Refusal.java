package dev.walguard.domain.refusal;

import dev.walguard.model.Cause;
import org.jspecify.annotations.Nullable;

/** Work that was not done, because doing it would have put data at risk. */
public final class Refusal extends Exception {
  private static final long serialVersionUID = 1;

  private final Cause kind;
  private final String explanation;

  public Refusal(Cause kind, String explanation) {
    this(kind, explanation, null);
  }

  public Refusal(Cause kind, String explanation, @Nullable Throwable underlying) {
    super(explanation, underlying);
    this.kind = kind;
    this.explanation = explanation;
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
