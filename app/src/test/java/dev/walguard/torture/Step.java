package dev.walguard.torture;

import java.util.List;

/** One thing that happens in a story. */
sealed interface Step permits Step.Start, Step.Stop, Step.Write, Step.Begin, Step.Routine, Fault {
  record Start(Role program) implements Step {}

  record Stop(Role program, Ending ending) implements Step {}

  record Write(Role program, List<Transaction> transactions) implements Step {}

  /** The application runs a transaction's statements, and leaves it open. */
  record Begin(Transaction transaction) implements Step {}

  enum Ending {
    /** The program closes its connection. */
    CLOSE,
    /** The JVM exits normally, with the connection still open. */
    EXIT,
    /** The process gets SIGKILL. */
    KILL
  }

  enum Routine implements Step {
    /** The application commits the transaction that it left open. */
    COMMIT,
    CHECKPOINT,
    TRUNCATING_CHECKPOINT,
    VACUUM,
    /** The files are copied as they are, for a later fault to put back. */
    COPY_FILES,
    /** The user runs {@code walguard backup}. */
    BACKUP,
    /** The kernel writes the programs' dirty pages back, which later moves the files' times. */
    WRITEBACK,
    /** Enough time passes for {@code watch} to look at the files. */
    PAUSE
  }
}
