package dev.walguard.cli;

import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import dev.walguard.WalGuardException;
import dev.walguard.model.Cause;
import dev.walguard.model.Finding;
import dev.walguard.model.Setback;
import dev.walguard.sessions.SpooledException;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import picocli.CommandLine;

/**
 * Prints a verb's results, notes and errors, either as text or as one line of JSON for each result.
 */
final class Output {
  private static final Pattern UNPRINTABLE =
      Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}\\u202A-\\u202E\\u2066-\\u2069]");

  private final PrintWriter out;
  private final PrintWriter err;
  private final boolean json;
  private final Queue<Finding> usageNotes = new ConcurrentLinkedQueue<>();

  Output(CommandLine command, boolean json) {
    this.out = command.getOut();
    this.err = command.getErr();
    this.json = json;
  }

  void result(Supplier<JsonObject> asJson, Supplier<List<String>> asText) {
    (json ? List.of(withUsageNotes(asJson.get()).toString()) : asText.get())
        .forEach(line -> out.println(escapeControlCharacters(line)));
    out.flush();
  }

  /**
   * Reports a note about the command line, such as a flag that has no effect. It goes to stderr, or
   * with {@code --json} into the findings of the next result.
   */
  void addUsageNote(Finding note) {
    if (json) {
      usageNotes.add(note);
    } else {
      note("note: " + note.message());
    }
  }

  private JsonObject withUsageNotes(JsonObject result) {
    for (Finding note = usageNotes.poll(); note != null; note = usageNotes.poll()) {
      if (!result.has("findings")) {
        result.add("findings", new JsonArray());
      }
      result.getAsJsonArray("findings").add(DoctorVerb.json(note).object());
    }
    return result;
  }

  /** Prints a line that is the same with and without {@code --json}. */
  void line(String line) {
    out.println(escapeControlCharacters(line));
  }

  /** Prints a line as {@link #line} does, but does not flush the output. */
  void lineWithoutFlush(String line) {
    out.print(escapeControlCharacters(line) + "\n");
  }

  /**
   * Throws if any output could not be written. {@link PrintWriter} swallows I/O errors, and a
   * truncated export must not appear to be complete.
   */
  void requireWritten() throws IOException {
    if (out.checkError()) {
      throw new IOException("the output could not be written, and is incomplete");
    }
  }

  void note(String note) {
    err.println(escapeControlCharacters("walguard: " + note));
  }

  void error(Optional<Cause> cause, String message) {
    error(cause, message, /* spooled= */ false);
  }

  /** In text, the tag {@code [io]} is left out unless input or output has really failed. */
  void error(WalGuardException error) {
    String message = String.valueOf(error.getMessage());
    error(
        Optional.of(error.cause()),
        json || error.setback() == Setback.FAILED ? message : message.replaceFirst("^\\[io] ", ""),
        error instanceof SpooledException);
  }

  private void error(Optional<Cause> cause, String message, boolean spooled) {
    if (json) {
      result(
          () ->
              new Json()
                  .put(
                      "error",
                      new Json()
                          .put("cause", cause.map(Cause::code))
                          .put("message", message)
                          .put("spooled", spooled))
                  .object(),
          List::of);
    } else {
      note(message);
    }
  }

  /**
   * Escapes control characters, so that a file name or stored text cannot send commands to the
   * terminal. The escapes are also valid in JSON.
   */
  static String escapeControlCharacters(String text) {
    return UNPRINTABLE
        .matcher(text)
        .replaceAll(match -> "\\\\u" + HexFormat.of().toHexDigits(match.group().charAt(0)));
  }
}
