package dev.walguard.domain.recording;

import java.io.IOException;

/**
 * Thrown when the files no longer continue what has been recorded, so that the recorder has to
 * attach again.
 */
final class Discontinuity extends IOException {
  private static final long serialVersionUID = 1;

  Discontinuity(String reason) {
    super(reason);
  }
}
