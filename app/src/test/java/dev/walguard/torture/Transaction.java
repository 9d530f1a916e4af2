package dev.walguard.torture;

import java.util.List;

/**
 * One transaction of the workload. Its last statement adds its tag to the table {@code receipt}.
 */
record Transaction(String tag, String summary, List<String> statements) {
  @Override
  public String toString() {
    return tag + " (" + summary + ")";
  }
}
