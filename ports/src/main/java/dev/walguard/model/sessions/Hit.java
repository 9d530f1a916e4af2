package dev.walguard.model.sessions;

import java.util.List;

/**
 * A message that a search found.
 *
 * @param snippet the text around the first match in the content or the tool calls, on one line
 * @param matches where in the snippet the words are, in order
 */
public record Hit(Message message, String snippet, List<Span> matches) {
  /** The characters from {@code start} up to {@code end}, which is excluded. */
  public record Span(int start, int end) {}
}
