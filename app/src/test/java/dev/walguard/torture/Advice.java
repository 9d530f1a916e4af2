package dev.walguard.torture;

import java.util.List;
import java.util.regex.Pattern;

/**
 * What a reader takes from one of walguard's messages.
 *
 * @param saysStop whether it says to stop, close or restart something
 * @param pids the processes that it names
 * @param commands the commands that it prints, without the word {@code walguard}
 */
record Advice(boolean saysStop, List<Long> pids, List<String> commands) {
  private static final Pattern NEGATED =
      Pattern.compile("(?i)\\b(do not|never|without|no need to|no) (stop|clos|restart)\\w*");
  private static final Pattern STOP =
      Pattern.compile("(?i)\\b(stop|close|restart)\\b|\\bhas stopped\\b");
  private static final Pattern PID = Pattern.compile("\\bpid (\\d+)");
  private static final String PATH = "/[\\w./-]*\\w";
  private static final Pattern COMMAND =
      Pattern.compile(
          "\\bwalguard ([a-z-]+ %1$s(?: --[a-z-]+(?: (?:%1$s|[0-9a-f]{16}\\b|\\d[\\w.-]*\\w|[A-Z]{2,}))?)*)"
              .formatted(PATH));

  static Advice in(String message) {
    return new Advice(
        STOP.matcher(NEGATED.matcher(message).replaceAll("")).find(),
        PID.matcher(message).results().map(pid -> Long.parseLong(pid.group(1))).toList(),
        COMMAND.matcher(message).results().map(command -> command.group(1)).toList());
  }
}
