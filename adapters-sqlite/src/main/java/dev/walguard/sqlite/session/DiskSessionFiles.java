package dev.walguard.sqlite.session;

import com.google.gson.JsonObject;
import com.google.gson.stream.JsonReader;
import dev.walguard.model.Progress;
import dev.walguard.model.sessions.Message;
import dev.walguard.model.sessions.Session;
import dev.walguard.ports.engine.IntegrityChecker;
import dev.walguard.ports.sessions.SessionFiles;
import dev.walguard.sqlite.engine.Connections;
import dev.walguard.sqlite.io.Libraries;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Reads session stores, JSON Lines exports and Hermes Agent databases from disk. */
public final class DiskSessionFiles implements SessionFiles {
  private final Connections connections;

  public DiskSessionFiles(Connections connections) {
    this.connections = connections;
  }

  @Override
  public <T> T read(Path store, IntegrityChecker.Reading reading, Work<T> work) throws IOException {
    return connections.reading(
        store,
        reading,
        Progress.NONE,
        sql -> {
          sql.run("BEGIN");
          return work.run(new SqlSessionRows(sql));
        });
  }

  @Override
  public void drain(Path pipe, Path file) throws IOException {
    try (InputStream in = new java.io.FileInputStream(pipe.toFile());
        OutputStream out = Files.newOutputStream(file)) {
      // transferTo would ask for the file's position, which a pipe does not have.
      byte[] buffer = new byte[1 << 16];
      for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
        out.write(buffer, 0, count);
      }
    }
  }

  @Override
  public void readLines(Path file, Reader reader) throws IOException {
    if (!Libraries.hasMethod(JsonReader.class, "setNestingLimit", int.class)) {
      throw new BadInput(
          "reading JSON Lines needs com.google.code.gson:gson 2.12.0 or newer, but this application has version "
              + Libraries.gsonVersion());
    }
    try (InputStream in = new java.io.FileInputStream(file.toFile())) {
      JsonLines lines = new JsonLines(in);
      for (Optional<JsonObject> line = lines.next(); line.isPresent(); line = lines.next()) {
        List<Session> session = new ArrayList<>();
        List<Message> message = new ArrayList<>();
        try {
          SessionJson.read(line.get(), session::add, message::add);
        } catch (IllegalArgumentException e) {
          throw lines.badInput(String.valueOf(e.getMessage()));
        }
        if (session.isEmpty()) {
          reader.message(message.get(0), lines.where());
        } else {
          reader.session(session.get(0), lines.where());
        }
      }
    }
  }

  @Override
  public void readHermes(Path copy, HermesReader reader) throws IOException {
    connections.reading(
        copy,
        IntegrityChecker.Reading.COPY,
        Progress.NONE,
        sql -> {
          new HermesTables(sql).read(reader);
          return true;
        });
  }

  @Override
  public String line(Session session) {
    return SessionJson.of(session).toString();
  }

  @Override
  public String line(Message message) {
    return SessionJson.of(message).toString();
  }
}
