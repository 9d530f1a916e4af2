package dev.walguard.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * A command without its paths and values: the verb or program, and its flags in alphabetical order.
 */
record CommandForm(String verb, Set<String> flags) {
  private static final Pattern FLAG = Pattern.compile("(?<![\\w-])--[a-z][a-z-]*");
  private static final Pattern VERB =
      Pattern.compile(
          "^(?:WALGUARD_HOME=.*? (?=walguard ))?(?:walguard )?((?:sessions )?[a-z0-9-]+)");

  /** Reads a printed command, or a form such as {@code "repair --force"}. */
  static CommandForm of(String command) {
    Matcher verb = VERB.matcher(command);
    assertThat(verb.find()).as("a verb in: " + command).isTrue();
    return new CommandForm(verb.group(1), flagsIn(command));
  }

  static Set<String> flagsIn(String text) {
    return FLAG.matcher(text)
        .results()
        .map(java.util.regex.MatchResult::group)
        .collect(Collectors.toCollection(java.util.TreeSet::new));
  }

  @Override
  public String toString() {
    return (verb + " " + String.join(" ", flags)).strip();
  }
}
