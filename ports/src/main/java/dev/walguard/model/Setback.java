package dev.walguard.model;

/**
 * The kind of failure behind a job that was not done: walguard refused it, it failed, or its input
 * was wrong. In every case the data in the database is unchanged. {@link Cause} says why it
 * happened.
 */
public enum Setback {
  /** walguard declined to do the job. */
  REFUSED,
  /** walguard tried and could not finish, or the job was cancelled. */
  FAILED,
  /** A file that the caller named does not exist, or is not of the required kind. */
  BAD_INPUT
}
