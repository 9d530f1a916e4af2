package dev.walguard.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import com.google.gson.JsonPrimitive;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** What one command of the first release printed with {@code --json}. */
public final class ReleasedOutput {
  /** The fields whose texts are codes that scripts compare. Other texts may be reworded. */
  private static final Set<String> CODES =
      Set.of(
          "action",
          "cause",
          "event",
          "file",
          "kind",
          "outcome",
          "repair",
          "scene",
          "severity",
          "steps",
          "type");

  /** These lists depend on the other processes of the machine. */
  private static final Set<String> MAY_BE_EMPTY = Set.of("uninspected", "notes");

  private final JsonObject recorded;

  public ReleasedOutput(String name) throws IOException {
    recorded =
        JsonParser.parseString(
                Files.readString(ReleasedFolders.FIXTURES.resolve("output/" + name + ".json")))
            .getAsJsonObject();
  }

  /** Empty if the command ran on live processes. */
  Optional<String> folder() {
    return Optional.of(recorded.get("folder"))
        .filter(name -> !name.isJsonNull())
        .map(JsonElement::getAsString);
  }

  List<String> arguments() {
    return recorded.getAsJsonArray("arguments").asList().stream()
        .map(JsonElement::getAsString)
        .toList();
  }

  /** New lines, new fields and other words are allowed. */
  public void assertKeptBy(int status, String output) {
    JsonArray lines = new JsonArray();
    output.lines().map(JsonParser::parseString).forEach(lines::add);
    assertKept("lines", recorded.get("lines"), lines);
    assertThat(status).as(output).isEqualTo(recorded.get("status").getAsInt());
  }

  private static void assertKept(String field, JsonElement released, JsonElement now) {
    assertThat(now).as("the field %s", field).isNotNull();
    if (released.isJsonNull()) {
      return;
    }
    assertThat(typeOf(now)).as("the type of %s", field).isEqualTo(typeOf(released));
    if (released instanceof JsonObject object) {
      object
          .asMap()
          .forEach((name, value) -> assertKept(name, value, now.getAsJsonObject().get(name)));
    } else if (released instanceof JsonArray array) {
      for (JsonElement element : array) {
        if (!MAY_BE_EMPTY.contains(field) && !isAboutOtherProcesses(element)) {
          assertThat(now.getAsJsonArray().asList())
              .as("%s in %s", element, field)
              .anySatisfy(candidate -> assertKept(field, element, candidate));
        }
      }
    } else if (CODES.contains(field) || released.getAsJsonPrimitive().isBoolean()) {
      assertThat(now).as("the value of %s", field).isEqualTo(released);
    }
  }

  private static boolean isAboutOtherProcesses(JsonElement element) {
    return element instanceof JsonObject finding
        && new JsonPrimitive("unchecked").equals(finding.get("kind"));
  }

  private static String typeOf(JsonElement element) {
    if (element instanceof JsonPrimitive value) {
      return value.isBoolean() ? "boolean" : value.isNumber() ? "number" : "string";
    }
    return element.getClass().getSimpleName();
  }
}
