package dev.walguard.domain.refusal;

import dev.walguard.domain.classify.Classifier;
import dev.walguard.model.Cause;
import dev.walguard.model.Setback;
import org.jspecify.annotations.Nullable;

/**
 * Thrown when walguard does not do what was asked, because it would put data at risk, because it
 * failed, or because the input is wrong. {@link #setback} tells these cases apart.
 */
public final class Refusal extends Exception {
  private static final long serialVersionUID = 1;

  private final Setback setback;
  private final Cause kind;
  private final String explanation;
  private final boolean retryable;
  private final boolean inDoubt;

  public Refusal(Cause kind, String explanation) {
    this(Setback.REFUSED, kind, explanation, null, /* retryable= */ false, /* inDoubt= */ false);
  }

  private Refusal(
      Setback setback,
      Cause kind,
      String explanation,
      @Nullable Throwable underlying,
      boolean retryable,
      boolean inDoubt) {
    super(explanation, underlying);
    this.retryable = retryable;
    this.inDoubt = inDoubt;
    this.setback = setback;
    this.kind = kind;
    this.explanation = explanation;
  }

  public static Refusal failure(Cause kind, String explanation, @Nullable Throwable underlying) {
    return new Refusal(
        Setback.FAILED,
        kind,
        explanation,
        underlying,
        /* retryable= */ false,
        /* inDoubt= */ false);
  }

  public static Refusal badInput(String explanation) {
    return new Refusal(
        Setback.BAD_INPUT,
        Cause.IO,
        explanation,
        null,
        /* retryable= */ false,
        /* inDoubt= */ false);
  }

  /**
   * Creates a refusal that can be retried, although its cause usually cannot. The message says so
   * too, for callers that see only the text.
   */
  public static Refusal temporary(Cause kind, String explanation) {
    return new Refusal(
        Setback.REFUSED,
        kind,
        explanation + " " + Classifier.RETRY_HINT,
        null,
        /* retryable= */ true,
        /* inDoubt= */ false);
  }

  /**
   * Returns this refusal as it is reported when the problem was found only after the commit, so
   * that the write may have taken effect.
   */
  public Refusal afterCommit() {
    return new Refusal(
        setback,
        kind,
        "The write may be committed, so look before you repeat it. " + explanation,
        getCause(),
        /* retryable= */ false,
        /* inDoubt= */ true);
  }

  /** Whether the write may have been committed despite this error. */
  public boolean inDoubt() {
    return inDoubt;
  }

  public boolean retryable() {
    return retryable;
  }

  public Setback setback() {
    return setback;
  }

  public Cause kind() {
    return kind;
  }

  /** Returns the message without the cause's tag in brackets. */
  public String explanation() {
    return explanation;
  }

  @Override
  public String getMessage() {
    return "[" + kind.code() + "] " + explanation;
  }
}
