package dev.walguard.domain.simulation;

import dev.walguard.domain.App;
import dev.walguard.fakes.Program;

/**
 * A story that a seed decides, in which one program meets the mishap. It asserts the promises as it
 * goes.
 */
interface Scenario {
  /** Stages the world, and returns the program that is to be hit. */
  App stage() throws Exception;

  /** Throws {@link Program.Killed} if the program dies. */
  void play(InjectedFault mishap) throws Exception;

  /** Afterwards, with other programs and nothing going wrong. */
  void check(InjectedFault mishap) throws Exception;
}
