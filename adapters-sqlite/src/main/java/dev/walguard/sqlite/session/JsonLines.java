package dev.walguard.sqlite.session;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import com.google.gson.Strictness;
import com.google.gson.stream.JsonReader;
import com.google.gson.stream.JsonToken;
import dev.walguard.ports.sessions.SessionFiles;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a JSON Lines file one object at a time, and tracks the line number for error messages. */
final class JsonLines {
  private static final int MAX_NESTING = 200;

  private final InputStream in;
  private final Charset charset;
  private final byte[] newline;
  private long number;

  JsonLines(InputStream source) throws IOException {
    this.in = new BufferedInputStream(source, 1 << 16);
    in.mark(2);
    // Windows PowerShell writes redirected output as UTF-16.
    this.charset =
        switch (HexFormat.of().formatHex(in.readNBytes(2))) {
          case "fffe" -> StandardCharsets.UTF_16LE;
          case "feff" -> StandardCharsets.UTF_16BE;
          default -> UTF_8;
        };
    in.reset();
    this.newline = "\n".getBytes(charset);
  }

  String where() {
    return "line " + number;
  }

  /** Returns the next object, skipping blank lines; empty at the end of the file. */
  Optional<JsonObject> next() throws IOException {
    for (Optional<String> line = line(); line.isPresent(); line = line()) {
      String text = line.get().startsWith("\uFEFF") ? line.get().substring(1) : line.get();
      if (!text.isBlank()) {
        return Optional.of(parse(text));
      }
    }
    return Optional.empty();
  }

  private Optional<String> line() throws IOException {
    number++;
    ByteArrayOutputStream line = new ByteArrayOutputStream();
    byte[] chunk = new byte[1024];
    while (true) {
      in.mark(chunk.length);
      int count = in.readNBytes(chunk, 0, chunk.length);
      int end = 0;
      while (end < count
          && (chunk[end] != newline[0]
              || !Arrays.equals(chunk, end, end + newline.length, newline, 0, newline.length))) {
        end += newline.length;
      }
      line.write(chunk, 0, Math.min(end, count));
      if (line.size() > SessionFiles.MAX_LINE_LENGTH) {
        throw badInput("it is over 64 MiB");
      }
      if (end < count) {
        in.reset();
        in.skipNBytes(Math.min(count, end + newline.length));
      }
      if (end < count || count < chunk.length) {
        return count == 0 && line.size() == 0
            ? Optional.empty()
            : Optional.of(decode(line.toByteArray()));
      }
    }
  }

  private String decode(byte[] bytes) throws IOException {
    try {
      return charset.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (CharacterCodingException e) {
      throw badInput("it is not " + charset + ". Save the file as UTF-8");
    }
  }

  private JsonObject parse(String text) throws IOException {
    JsonReader reader = new JsonReader(new StringReader(text));
    reader.setStrictness(Strictness.STRICT);
    reader.setNestingLimit(MAX_NESTING);
    JsonObject object = new JsonObject();
    String repeated = "";
    try {
      reader.beginObject();
      while (reader.hasNext()) {
        String name = reader.nextName();
        repeated = object.has(name) ? name : repeated;
        object.add(name, JsonParser.parseReader(reader));
      }
      reader.endObject();
      if (reader.peek() != JsonToken.END_DOCUMENT) {
        throw new IOException("more follows");
      }
    } catch (IOException | com.google.gson.JsonParseException | IllegalStateException e) {
      Matcher column = Pattern.compile("column (\\d+)").matcher(String.valueOf(e.getMessage()));
      throw badInput(
          String.valueOf(e.getMessage()).contains("Nesting limit")
              ? "it is nested deeper than " + MAX_NESTING
              : "it is not one whole JSON object"
                  + (column.find() ? " (near column " + column.group(1) + ")" : "")
                  + ". Each line has to be one");
    }
    if (!repeated.isEmpty()) {
      throw badInput("it has a field twice");
    }
    return object;
  }

  SessionFiles.BadInput badInput(String why) {
    return new SessionFiles.BadInput(where() + ": " + why);
  }
}
