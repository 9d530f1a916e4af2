package dev.walguard.support;

import dev.walguard.cli.drill.SqlClient;
import dev.walguard.cli.drill.SqlClientProcess;
import dev.walguard.sqlite.engine.SqlScript;
import dev.walguard.testkit.Children;
import dev.walguard.testkit.IsolatedHome;
import java.io.IOException;
import java.nio.file.Path;

/** One other process for all tests. It has no file open between scripts, and ends with this one. */
final class OutsideWriter {
  private static SqlClientProcess process;

  private OutsideWriter() {}

  static synchronized void run(Path database, String sql) throws IOException {
    if (process == null) {
      ProcessBuilder launch = Jvm.launch(IsolatedHome.path(), SqlClient.class);
      process =
          new SqlClientProcess(
              Children.start(launch.redirectError(ProcessBuilder.Redirect.DISCARD)));
    }
    process.must("jdbc:sqlite:" + database);
    try {
      process.must("PRAGMA busy_timeout = 5000");
      for (String statement : SqlScript.split(sql)) {
        process.must(statement.replace('\n', ' '));
      }
    } finally {
      process.must("close");
    }
  }
}
