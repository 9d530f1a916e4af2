package dev.walguard.cli.drill;

import java.util.List;

/**
 * What became of the rows that a scene's processes were told are committed.
 *
 * @param inCapture rows that are in a capture and not in the database
 * @param sound false if the file is corrupt; a file that is gone counts only through its rows
 * @param said the causes of the errors that the processes saw, and what was done about them
 */
public record DrillResult(
    int committed, int inDatabase, int inCapture, boolean sound, List<String> said) {
  public int lost() {
    return committed - inDatabase - inCapture;
  }
}
