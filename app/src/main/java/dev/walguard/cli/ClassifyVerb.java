package dev.walguard.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.walguard.WalGuard;
import dev.walguard.model.Classification;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** Implements {@code walguard classify}, which gives the cause and remedy of an error message. */
@Command(
    description =
        "Give the cause and remedy of a SQLite error message, or of the most serious line of a log.",
    footer = {
      "  walguard classify 'database disk image is malformed'",
      "  tail -n 20 app.log | walguard classify -"
    })
final class ClassifyVerb extends Verb {
  private static final int MAX_BYTES = 1 << 20;

  @Parameters(
      paramLabel = "TEXT",
      arity = "1..*",
      description = "The message, or - to read up to 1 MiB from standard input.")
  private List<String> words = new ArrayList<>();

  @Override
  int run(Output output) throws IOException {
    String text = String.join(" ", words);
    if (text.equals("-")) {
      byte[] input = System.in.readNBytes(MAX_BYTES + 1);
      if (input.length > MAX_BYTES) {
        output.error(Optional.empty(), "The input is over 1 MiB. Pass the error alone.");
        return Exit.USAGE;
      }
      text = new String(input, UTF_8);
    }
    Classification found = WalGuard.classify(text);
    output.result(
        () ->
            new Json()
                .put("cause", found.cause())
                .put("retryable", found.retryable())
                .put("remedy", found.remedy())
                .object(),
        () ->
            List.of(
                "cause:  " + found.cause().code(),
                "retry:  " + (found.retryable() ? "can help" : "will not help"),
                "remedy: " + found.remedy()));
    return Exit.OK;
  }
}
