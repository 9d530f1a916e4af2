package dev.walguard.cli.drill;

import java.util.List;

/**
 * Counts what happened, in one drill scenario, to the rows that were reported as committed.
 *
 * @param inCapture the rows that are in a capture (a saved WAL or database) and not in the database
 * @param sound false if the file is corrupt; a missing file counts as sound, and shows up as
 *     missing rows
 * @param said the causes of the errors that the processes saw, and what was done about them
 */
public record DrillResult(
    int committed, int inDatabase, int inCapture, boolean sound, List<String> said) {
  public int lost() {
    return committed - inDatabase - inCapture;
  }
}
