package dev.walguard.model;

/** The ways in which work is not done. In all of them the database holds what it held. */
public enum Setback {
  /** Walguard would not do it. */
  REFUSED,
  /** Walguard tried and could not, or was cancelled. */
  FAILED,
  /** A file that was named does not exist, or is not what it has to be. */
  BAD_INPUT
}
