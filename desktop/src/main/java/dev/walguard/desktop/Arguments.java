package dev.walguard.desktop;

import dev.walguard.sessions.SessionStore;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/**
 * The desktop example's command line.
 *
 * @param history the folder or S3 URL in which every commit is recorded; empty for no history
 */
record Arguments(Path store, String history) {
  static final String USAGE = "Usage: walguard-desktop [--history <folder or S3 URL>] [<store>]";

  /**
   * Parses the arguments, and throws {@link IllegalArgumentException} with the reason if they are
   * wrong.
   */
  static Arguments parse(String... arguments) {
    List<String> stores = new ArrayList<>();
    String history = "";
    for (Iterator<String> rest = List.of(arguments).iterator(); rest.hasNext(); ) {
      String argument = rest.next();
      if (argument.equals("--history") || argument.startsWith("--history=")) {
        history =
            argument.contains("=")
                ? argument.substring(argument.indexOf('=') + 1)
                : rest.hasNext() ? rest.next() : "";
        if (history.isBlank()) {
          throw new IllegalArgumentException("--history needs a folder or s3://bucket/prefix.");
        }
      } else if (argument.startsWith("-")) {
        throw new IllegalArgumentException("There is no option " + argument + ".");
      } else {
        stores.add(argument);
      }
    }
    if (stores.size() > 1) {
      throw new IllegalArgumentException("Name only one store.");
    }
    return new Arguments(
        stores.isEmpty() ? SessionStore.defaultPath() : Path.of(stores.get(0)), history);
  }
}
