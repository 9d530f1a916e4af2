package dev.walguard.domain.refusal;

import dev.walguard.domain.classify.Classifier;
import dev.walguard.model.Cause;
import dev.walguard.model.Setback;
import org.jspecify.annotations.Nullable;

/** Work that was not done: it would have put data at risk, or it failed. */
public final class Refusal extends Exception {
  private static final long serialVersionUID = 1;

  private final Setback setback;
  private final Cause kind;
  private final String explanation;
  private final boolean retryable;
  private final boolean inDoubt;

  public Refusal(Cause kind, String explanation) {
    this(Setback.REFUSED, kind, explanation, null, false, false);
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
    return new Refusal(Setback.FAILED, kind, explanation, underlying, false, false);
  }

  public static Refusal badInput(String explanation) {
    return new Refusal(Setback.BAD_INPUT, Cause.IO, explanation, null, false, false);
  }

  /**
   * One that may pass by itself, although its cause usually does not. The words say so too, for
   * those who get only them.
   */
  public static Refusal temporary(Cause kind, String explanation) {
    return new Refusal(
        Setback.REFUSED, kind, explanation + " " + Classifier.RETRY_HINT, null, true, false);
  }

  /** The same, found out when it was too late to refuse. */
  public Refusal afterCommit() {
    return new Refusal(
        setback,
        kind,
        "The write may be committed, so look before you repeat it. " + explanation,
        getCause(),
        false,
        true);
  }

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

  /** The message without its cause. */
  public String explanation() {
    return explanation;
  }

  @Override
  public String getMessage() {
    return "[" + kind.code() + "] " + explanation;
  }
}
