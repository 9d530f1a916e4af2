package dev.walguard.domain.repair;

import dev.walguard.domain.generation.JobLock;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.refusal.RepairErrors;
import dev.walguard.model.Setback;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.store.RepairRecords;
import java.io.IOException;
import java.util.Arrays;
import java.util.Optional;
import java.util.zip.CRC32C;

/**
 * Refuses a repair after three failures on the same damage, so that a retry loop does not run a
 * hopeless repair for ever.
 */
public final class RepairAttemptLimit {
  private static final int MAX_FAILURES = 3;
  private static final int SAMPLES = 8;
  private static final int SAMPLE_BYTES = 4096;

  /** Supplies the collaborators, so that a caller passes only its own arguments. */
  public interface Factory {
    RepairAttemptLimit create(DatabaseFiles db, Ownership ownership, Bytes main) throws IOException;
  }

  private final RepairRecords repairRecords;
  private final DatabaseFiles db;
  private final Ownership ownership;
  private final String fingerprint;

  public RepairAttemptLimit(
      RepairRecords repairRecords, DatabaseFiles db, Ownership ownership, Bytes main)
      throws IOException {
    this.repairRecords = repairRecords;
    this.db = db;
    this.ownership = ownership;
    this.fingerprint = fingerprint(main);
  }

  void refuseIfExhausted(boolean force) throws Refusal {
    if (!force && exhausted()) {
      throw RepairErrors.tooManyFailures(db, failures());
    }
  }

  boolean exhausted() {
    return failures() >= MAX_FAILURES;
  }

  /**
   * Runs the repair, and counts it if it fails. A refusal for another reason, such as a full disk,
   * does not count.
   */
  <T> T countingFailure(JobLock.Work<T> repair) throws Refusal, IOException {
    try {
      return repair.run();
    } catch (Refusal refusal) {
      if (refusal.setback() == Setback.FAILED) {
        recordFailure();
      }
      throw refusal;
    }
  }

  void recordFailure() throws IOException {
    repairRecords.setAttempts(
        db, ownership, Optional.of(new RepairRecords.Attempts(fingerprint, failures() + 1)));
  }

  private int failures() {
    return repairRecords
        .attempts(db)
        .filter(attempts -> attempts.fingerprint().equals(fingerprint))
        .map(RepairRecords.Attempts::failures)
        .orElse(0);
  }

  /**
   * Identifies the damage in a way that survives ordinary writes. It covers the file's size, its
   * first 512 bytes without the header counters that commits change, and the type byte of a few
   * pages across the file. An ordinary write changes a page's content, but hardly ever its type.
   */
  private static String fingerprint(Bytes main) throws IOException {
    byte[] first = Arrays.copyOf(main.read(0, 512), 512);
    Arrays.fill(first, 24, 40, (byte) 0);
    Arrays.fill(first, 92, 100, (byte) 0);
    CRC32C sum = new CRC32C();
    sum.update(first);
    long blocks = main.size() / SAMPLE_BYTES;
    for (int i = 1; i <= SAMPLES && blocks > 1; i++) {
      sum.update(main.read(i * (blocks - 1) / SAMPLES * SAMPLE_BYTES, 1));
    }
    return main.size() + ":" + Long.toHexString(sum.getValue());
  }
}
