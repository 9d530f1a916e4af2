package dev.walguard.cli;

import picocli.CommandLine.Command;

/** Implements {@code walguard completion}, which prints a shell completion script. */
@Command(
    description = "Print a script that completes verbs and flags in bash and zsh.",
    footer = "  source <(walguard completion)")
final class CompletionVerb extends Verb {
  @Override
  int run(Output output) {
    String script = picocli.AutoComplete.bash("walguard", Main.withVerbs(name -> true));
    output.result(() -> new Json().put("script", script).object(), () -> script.lines().toList());
    return Exit.OK;
  }
}
