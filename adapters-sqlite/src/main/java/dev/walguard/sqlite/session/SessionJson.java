package dev.walguard.sqlite.session;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import dev.walguard.model.sessions.ImmutableMessage;
import dev.walguard.model.sessions.Message;
import dev.walguard.model.sessions.Session;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Consumer;

/** Converts sessions and messages to and from the JSON of exports and of the spool. */
public final class SessionJson {
  private final JsonObject unreadFields;

  private SessionJson(JsonObject object) {
    this.unreadFields = object;
  }

  public static JsonObject of(Session session) {
    JsonObject json = new JsonObject();
    json.addProperty("type", "session");
    json.addProperty("id", session.id());
    json.addProperty("source", session.source());
    session.title().ifPresent(title -> json.addProperty("title", title));
    session.model().ifPresent(model -> json.addProperty("model", model));
    session.parent().ifPresent(parent -> json.addProperty("parent", parent));
    json.addProperty("started", session.started().toString());
    session.ended().ifPresent(ended -> json.addProperty("ended", ended.toString()));
    return json;
  }

  public static JsonObject of(Message message) {
    JsonObject json = new JsonObject();
    json.addProperty("type", "message");
    json.addProperty("id", message.id());
    json.addProperty("session", message.session());
    json.addProperty("role", message.role());
    json.addProperty("time", message.time().toString());
    json.addProperty("content", message.content());
    message.toolName().ifPresent(name -> json.addProperty("toolName", name));
    message.toolCalls().ifPresent(calls -> json.addProperty("toolCalls", calls));
    message.toolCallId().ifPresent(id -> json.addProperty("toolCallId", id));
    message.tokens().ifPresent(tokens -> json.addProperty("tokens", tokens));
    return json;
  }

  /**
   * Decodes a session or a message, and removes its fields from the object. An unknown field is an
   * error, because the store would otherwise drop it silently.
   */
  public static void read(
      JsonObject object, Consumer<Session> sessions, Consumer<Message> messages) {
    SessionJson fields = new SessionJson(object);
    String type = fields.required("type");
    switch (type) {
      case "session" -> sessions.accept(fields.requireAllFieldsRead(fields.session()));
      case "message" -> messages.accept(fields.requireAllFieldsRead(fields.message()));
      default ->
          throw new IllegalArgumentException("\"type\" is neither \"session\" nor \"message\"");
    }
  }

  private Session session() {
    return Session.builder()
        .id(required("id"))
        .source(required("source"))
        .title(text("title"))
        .model(text("model"))
        .parent(text("parent"))
        .started(time("started").orElseThrow(() -> missing("started")))
        .ended(time("ended"))
        .build();
  }

  private Message message() {
    JsonElement calls = unreadFields.get("toolCalls");
    if (calls != null && (calls.isJsonArray() || calls.isJsonObject())) {
      unreadFields.addProperty("toolCalls", calls.toString());
    }
    ImmutableMessage.Builder message =
        Message.builder()
            .id(required("id"))
            .session(required("session"))
            .role(required("role"))
            .content(text("content").orElse(""))
            .toolName(text("toolName"))
            .toolCalls(text("toolCalls"))
            .toolCallId(text("toolCallId"))
            .time(time("time").orElseThrow(() -> missing("time")));
    text("tokens")
        .ifPresent(
            tokens -> {
              if (!tokens.matches("\\d{1,18}(\\.0+)?")) {
                throw new IllegalArgumentException(
                    "\"tokens\" is not a whole number of zero or more");
              }
              message.tokens(new BigDecimal(tokens).longValueExact());
            });
    return message.build();
  }

  private <T> T requireAllFieldsRead(T value) {
    if (!unreadFields.isEmpty()) {
      String name = unreadFields.keySet().iterator().next();
      throw new IllegalArgumentException(
          "the store has no field \"" + name.substring(0, Math.min(60, name.length())) + "\"");
    }
    return value;
  }

  private Optional<String> text(String name) {
    JsonElement value = unreadFields.remove(name);
    if (value == null || value.isJsonNull()) {
      return Optional.empty();
    }
    if (!value.isJsonPrimitive() || value.getAsJsonPrimitive().isBoolean()) {
      throw new IllegalArgumentException("\"" + name + "\" is neither text nor a number");
    }
    return Optional.of(value.getAsString());
  }

  private String required(String name) {
    return text(name).orElseThrow(() -> missing(name));
  }

  private static IllegalArgumentException missing(String name) {
    return new IllegalArgumentException("\"" + name + "\" is missing");
  }

  private Optional<Instant> time(String name) {
    boolean quoted = unreadFields.get(name) instanceof JsonPrimitive value && value.isString();
    return text(name)
        .map(
            text ->
                Times.parse(text)
                    .filter(unused -> !(quoted && Times.couldBeADate(text)))
                    .orElseThrow(
                        () ->
                            new IllegalArgumentException(
                                "\""
                                    + name
                                    + "\" is neither a time such as 2026-03-01T09:00:00Z nor a number of seconds since 1970")));
  }
}
