package dev.walguard.sqlite.session;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParseException;
import com.google.gson.JsonParser;
import com.google.gson.JsonPrimitive;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Collectors;

/**
 * Decodes the content of a Hermes Agent message. Hermes stores content that has several parts, such
 * as a text and an image, as JSON after a prefix.
 */
final class HermesContent {
  private static final String PREFIX = "\0json:";
  private static final List<String> TEXT_FIELDS = List.of("text", "content", "text_summary");
  private static final int MAX_NESTING = 20;

  private HermesContent() {}

  /**
   * Returns the text parts, each on its own line. Any other part is named by its type, as in {@code
   * [image_url]}. Content that is not structured, or whose JSON is malformed, is returned as it is.
   */
  static String textOf(String stored) {
    if (!stored.startsWith(PREFIX)) {
      return stored;
    }
    try {
      String text = textOf(JsonParser.parseString(stored.substring(PREFIX.length())), 0);
      // JSON can escape half of a surrogate pair, which the store would refuse.
      return new String(text.getBytes(UTF_8), UTF_8);
    } catch (JsonParseException e) {
      return stored;
    }
  }

  private static String textOf(JsonElement part, int depth) {
    if (depth > MAX_NESTING) {
      return "[nested content]";
    }
    if (part instanceof JsonArray parts) {
      StringJoiner lines = new StringJoiner("\n");
      parts.forEach(each -> lines.add(textOf(each, depth + 1)));
      return lines.toString();
    }
    if (part instanceof JsonObject object) {
      for (String field : TEXT_FIELDS) {
        if (object.has(field) && !object.get(field).isJsonNull()) {
          return textOf(object.get(field), depth + 1);
        }
      }
      // An object without a type is no attachment, but data such as a tool's result.
      return object.get("type") instanceof JsonPrimitive type
          ? "[" + type.getAsString() + "]"
          : valuesOf(object, depth);
    }
    return part.isJsonNull() ? "" : part.getAsString();
  }

  private static String valuesOf(JsonObject object, int depth) {
    return object.entrySet().stream()
        .map(field -> field.getKey() + ": " + textOf(field.getValue(), depth + 1))
        .collect(Collectors.joining("\n"));
  }
}
