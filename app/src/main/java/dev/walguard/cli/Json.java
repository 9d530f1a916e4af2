package dev.walguard.cli;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonNull;
import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import java.util.Collection;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;

/**
 * Builds a JSON object for the command's output. Field names are given explicitly, so that renaming
 * a Java field or method cannot change them. An enum value is printed as its constant's name in
 * lower case.
 */
final class Json {
  private final JsonObject object;

  Json() {
    this(new JsonObject());
  }

  Json(JsonObject start) {
    this.object = start;
  }

  Json put(String name, Object value) {
    object.add(name, element(value));
    return this;
  }

  JsonObject object() {
    return object;
  }

  private static JsonElement element(Object value) {
    if (value instanceof Optional<?> optional) {
      return optional.isPresent() ? element(optional.get()) : JsonNull.INSTANCE;
    }
    if (value instanceof OptionalInt number) {
      return element(number.stream().boxed().findFirst());
    }
    if (value instanceof OptionalLong number) {
      return element(number.stream().boxed().findFirst());
    }
    if (value instanceof Collection<?> items) {
      JsonArray array = new JsonArray();
      items.forEach(item -> array.add(element(item)));
      return array;
    }
    if (value instanceof Json json) {
      return json.object;
    }
    if (value instanceof Number number) {
      return new JsonPrimitive(number);
    }
    if (value instanceof Boolean flag) {
      return new JsonPrimitive(flag);
    }
    return new JsonPrimitive(
        value instanceof Enum<?> constant
            ? constant.name().toLowerCase(Locale.ROOT)
            : value.toString());
  }
}
