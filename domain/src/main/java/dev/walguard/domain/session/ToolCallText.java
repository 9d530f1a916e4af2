package dev.walguard.domain.session;

import java.util.HexFormat;
import java.util.Set;
import java.util.StringJoiner;

/**
 * Extracts the text that a search looks at from a message's tool calls: the names of the tools and
 * their arguments.
 *
 * <p>Tool calls are usually JSON, whose "arguments" is a string with more JSON in it. Escapes are
 * decoded at both levels, because an escaped line break would otherwise join the word after it. The
 * store accepts any text as tool calls, so malformed JSON is read as far as it goes.
 */
final class ToolCallText {
  /** The fields of a call whose values say nothing about what was called. */
  private static final Set<String> SKIPPED_FIELDS =
      Set.of("id", "call_id", "response_item_id", "type");

  /** The field names that every call has, so that a search for them would find every call. */
  private static final Set<String> COMMON_KEYS = Set.of("function", "name", "arguments");

  private static final String PUNCTUATION = "{}[],:\"";

  private final String json;
  private final boolean outermost;
  private final StringJoiner words = new StringJoiner(" ");
  private int at;
  private int depth;
  private String key = "";

  private ToolCallText(String json, boolean outermost) {
    this.json = json;
    this.outermost = outermost;
  }

  static String of(String toolCalls) {
    return new ToolCallText(toolCalls.strip(), /* outermost= */ true).read();
  }

  private String read() {
    if (!json.startsWith("[") && !json.startsWith("{")) {
      return json;
    }
    while (at < json.length()) {
      char next = json.charAt(at);
      if (next == '"') {
        add(readString());
      } else if (PUNCTUATION.indexOf(next) < 0 && !Character.isWhitespace(next)) {
        add(readUnquoted());
      } else {
        depth += next == '{' ? 1 : next == '}' ? -1 : 0;
        at++;
      }
    }
    return words.toString();
  }

  private void add(String text) {
    while (at < json.length() && Character.isWhitespace(json.charAt(at))) {
      at++;
    }
    boolean isKey = json.startsWith(":", at);
    key = isKey ? text : key;
    if (!outermost) {
      words.add(text);
    } else if (!isKey && key.equals("arguments")) {
      words.add(new ToolCallText(text.strip(), /* outermost= */ false).read());
    } else if (!(depth == 1 && SKIPPED_FIELDS.contains(key))
        && !(isKey && COMMON_KEYS.contains(key))) {
      words.add(text);
    }
  }

  private String readUnquoted() {
    int start = at;
    while (at < json.length() && PUNCTUATION.indexOf(json.charAt(at)) < 0) {
      at++;
    }
    return json.substring(start, at).strip();
  }

  private String readString() {
    StringBuilder text = new StringBuilder();
    at++;
    while (at < json.length()) {
      char next = json.charAt(at++);
      if (next == '"') {
        break;
      }
      text.append(next == '\\' && at < json.length() ? readEscape() : next);
    }
    return text.toString();
  }

  private char readEscape() {
    char letter = json.charAt(at++);
    if (letter == 'u'
        && at + 4 <= json.length()
        && json.substring(at, at + 4).chars().allMatch(HexFormat::isHexDigit)) {
      at += 4;
      return (char) HexFormat.fromHexDigits(json, at - 4, at);
    }
    return "bfnrt".indexOf(letter) >= 0 ? ' ' : letter;
  }
}
