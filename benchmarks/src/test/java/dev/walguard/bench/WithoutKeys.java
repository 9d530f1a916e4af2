package dev.walguard.bench;

import java.sql.SQLException;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/**
 * Walguard notes an insert's generated key more cheaply than its peer. Without keys, the guard's
 * own cost shows.
 */
@State(Scope.Benchmark)
public class WithoutKeys extends Statements {
  @Override
  String options() {
    return super.options() + "&jdbc.get_generated_keys=false";
  }

  @Benchmark
  public int commitWithoutKeys() throws SQLException {
    return commit();
  }
}
