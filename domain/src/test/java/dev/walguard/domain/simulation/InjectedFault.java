package dev.walguard.domain.simulation;

import dev.walguard.domain.App;
import dev.walguard.domain.World;
import dev.walguard.fakes.Program;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** What goes wrong at one port call of one program. */
final class InjectedFault implements Program.Hook {
  /** A late failure comes after the call has had its effect, as when only the last sync fails. */
  enum Kind {
    NONE,
    FAILURE,
    LATE_FAILURE,
    KILL,
    POWER_CUT
  }

  final Kind kind;

  /** For each call so far, whether it could have failed. */
  final List<Boolean> calls = new ArrayList<>();

  private final World world;
  private final App victim;
  private final int at;
  private final Random random;
  private String struck = "";

  InjectedFault(World world, App victim, Kind kind, int at, Random random) {
    this.world = world;
    this.victim = victim;
    this.kind = kind;
    this.at = at;
    this.random = random;
  }

  boolean hasStruck() {
    return !struck.isEmpty();
  }

  @Override
  public Object around(Program.Call call) throws Throwable {
    calls.add(call.canFail());
    if (kind == Kind.NONE || calls.size() != at + 1) {
      return call.proceed();
    }
    struck = call.name();
    if (kind == Kind.KILL) {
      victim.program.kill();
    } else if (kind == Kind.POWER_CUT) {
      world.machine.losePower(random);
    } else {
      // What lets go of something has done so even if it fails, and what hands something out has
      // not.
      Class<?> result = call.method().getReturnType();
      if (call.name().matches(".*\\.(close|unlock)")
          || (kind == Kind.LATE_FAILURE && (!result.isInterface() || result == Path.class))) {
        call.proceed();
      }
      throw new IOException("Input/output error");
    }
    return null;
  }

  @Override
  public String toString() {
    return hasStruck() ? kind + " at call " + at + ", " + struck : "no mishap";
  }
}
