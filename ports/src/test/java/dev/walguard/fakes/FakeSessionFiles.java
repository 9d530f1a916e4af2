package dev.walguard.fakes;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.walguard.model.sessions.Message;
import dev.walguard.model.sessions.Session;
import dev.walguard.ports.engine.IntegrityChecker;
import dev.walguard.ports.sessions.SessionFiles;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;

/** Fake stores and exports, and Hermes Agent's tables in a fake database. */
public final class FakeSessionFiles implements SessionFiles {
  /** Where in a store's first page its rows are. */
  static final int SLOT = 200;

  private final Disk disk;

  FakeSessionFiles(Disk disk) {
    this.disk = disk;
  }

  @Override
  public <T> T read(Path store, IntegrityChecker.Reading reading, Work<T> work) throws IOException {
    return work.run(
        Tokens.read(new ArrayBytes(disk.read(store)), SLOT, FakeRows.class)
            .orElseGet(FakeRows::new)
            .copy());
  }

  @Override
  public void drain(Path pipe, Path file) throws IOException {
    disk.patch(file, 0, disk.read(pipe));
  }

  @Override
  public void readLines(Path file, Reader reader) throws IOException {
    List<String> lines = new String(disk.read(file), UTF_8).lines().toList();
    for (int i = 0; i < lines.size(); i++) {
      String where = "line " + (i + 1);
      Object entry =
          Optional.of(lines.get(i))
              .filter(line -> line.matches("\\p{XDigit}{16}"))
              .flatMap(line -> Tokens.read(HexFormat.of().parseHex(line), Object.class))
              .orElseThrow(() -> new BadInput(where + ": it is not JSON"));
      if (entry instanceof Session session) {
        reader.session(session, where);
      } else {
        reader.message((Message) entry, where);
      }
    }
  }

  /**
   * It knows {@code sessions(id, started_at)} and {@code messages(id, session_id, role, timestamp,
   * content, active)}.
   */
  @Override
  public void readHermes(Path copy, HermesReader reader) throws IOException {
    Tables tables = Tables.read(disk.read(FakeSqlRepairs.requireScratch(copy)));
    if (!tables.names().containsAll(List.of("sessions", "messages"))) {
      throw new BadInput("it is a database, but not Hermes Agent's");
    }
    for (String[] row : tables.rows("sessions").stream().map(text -> text.split("\\|")).toList()) {
      reader.session(
          Session.builder()
              .id(row[0])
              .source("hermes")
              .started(Instant.ofEpochSecond(Long.parseLong(row[1])))
              .build(),
          "session " + row[0]);
    }
    for (String[] row : tables.rows("messages").stream().map(text -> text.split("\\|")).toList()) {
      reader.message(
          new HermesMessage(
              Message.builder()
                  .id("hermes:" + row[1] + ":" + row[0])
                  .session(row[1])
                  .role(row[2])
                  .time(Instant.ofEpochSecond(Long.parseLong(row[3])))
                  .content(row[4])
                  .build(),
              row[4],
              !row[5].equals("0"),
              /* compacted= */ false),
          "message " + row[0]);
    }
  }

  @Override
  public String line(Session session) {
    return HexFormat.of().formatHex(Tokens.of(session));
  }

  @Override
  public String line(Message message) {
    return HexFormat.of().formatHex(Tokens.of(message));
  }
}
