package dev.walguard.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds the commands that the product's messages can print, by reading the sources of every module.
 */
final class CommandsInSources {
  private static final String LITERAL = "\"(?:[^\"\\\\\\n]++|\\\\.)*+\"";
  private static final Pattern BUILDER =
      Pattern.compile("MessageText\\s*\\.command\\(\\s*(?:\"([a-z -]+)\")?|\\.rescueCommand\\(");
  private static final Pattern TOKEN = Pattern.compile(LITERAL + "|[()]");
  private static final Pattern APPENDED_FLAG = Pattern.compile("\" (--[a-z-]+) ?\"");
  private static final Pattern OTHER_PROGRAM =
      Pattern.compile("\"([a-z0-9]+) (?:[a-zA-Z+-]+ )?\"\\s*\\+\\s*MessageText\\.quoted\\(");
  private static final String SPELLED_OUT =
      "(?:: |[Rr]un |^\")walguard (?:%s) (?!on the )|--[a-z-]+ [A-Z]{2,}\\b";
  private static final Pattern EXAMPLES =
      Pattern.compile("footer =\\s*\\{?(?:\\s*" + LITERAL + ",?)+");

  private final List<String> sources = new ArrayList<>();

  CommandsInSources() throws IOException {
    try (Stream<Path> modules = Files.list(Path.of(".."))) {
      for (Path folder :
          modules
              .map(module -> module.resolve("src/main/java"))
              .filter(Files::isDirectory)
              .toList()) {
        try (Stream<Path> tree = Files.walk(folder)) {
          for (Path file : tree.filter(path -> path.toString().endsWith(".java")).toList()) {
            sources.add(EXAMPLES.matcher(Files.readString(file)).replaceAll(""));
          }
        }
      }
    }
  }

  /**
   * Each call that builds a command. A verb that is no literal has a form that no scenario can
   * have.
   */
  Set<CommandForm> forms() {
    Set<CommandForm> forms = new HashSet<>();
    for (String source : sources) {
      for (Matcher call = BUILDER.matcher(source); call.find(); ) {
        String verb =
            call.group().contains("rescueCommand")
                ? "rescue"
                : Objects.requireNonNullElse(call.group(1), "(not a literal)");
        forms.add(new CommandForm(verb, CommandForm.flagsIn(argumentsFrom(source, call.end()))));
      }
    }
    matches(OTHER_PROGRAM).forEach(program -> forms.add(CommandForm.of(program)));
    return forms;
  }

  /** The flags that are added to a finished command, depending on the run. */
  List<String> appendedFlags() {
    return matches(APPENDED_FLAG);
  }

  /**
   * The texts that spell a command out, where its paths are not quoted, or that have a placeholder.
   */
  List<String> spelledOut() {
    Pattern literal = Pattern.compile(LITERAL);
    String verbs =
        forms().stream().map(form -> Pattern.quote(form.verb())).collect(Collectors.joining("|"));
    Pattern forbidden = Pattern.compile(SPELLED_OUT.formatted(verbs));
    return sources.stream()
        .flatMap(source -> literal.matcher(source).results())
        .map(java.util.regex.MatchResult::group)
        .filter(text -> forbidden.matcher(text).find())
        .toList();
  }

  private List<String> matches(Pattern pattern) {
    return sources.stream()
        .flatMap(source -> pattern.matcher(source).results())
        .map(match -> match.group(1))
        .distinct()
        .toList();
  }

  private static String argumentsFrom(String source, int start) {
    Matcher token = TOKEN.matcher(source).region(start, source.length());
    for (int depth = 1; depth > 0 && token.find(); ) {
      depth +=
          switch (token.group()) {
            case "(" -> 1;
            case ")" -> -1;
            default -> 0;
          };
    }
    return source.substring(start, token.end());
  }
}
