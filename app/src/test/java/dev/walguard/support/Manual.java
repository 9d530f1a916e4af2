package dev.walguard.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/** The manual's pages, whose examples are tested. */
public final class Manual {
  private Manual() {}

  /** The blocks of code in one language, from a page that is named from the project's root. */
  public static List<String> blocks(String page, String language) throws IOException {
    List<String> blocks =
        Pattern.compile("```" + language + "\n(.*?)```", Pattern.DOTALL)
            .matcher(Files.readString(Path.of("..", page)))
            .results()
            .map(block -> block.group(1))
            .toList();
    assertThat(blocks).as("examples in " + page).isNotEmpty();
    return blocks;
  }
}
