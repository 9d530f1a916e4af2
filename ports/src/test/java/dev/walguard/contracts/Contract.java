package dev.walguard.contracts;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.walguard.fakes.ArrayBytes;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileId;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.store.ScratchSpace;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * What the contracts share. A test class implements them for its adapters, with a new ground for
 * each test.
 */
public interface Contract {
  Instant NOON = Instant.parse("2026-03-01T12:00:00Z");
  String NOTES =
      "CREATE TABLE notes(id INTEGER PRIMARY KEY, body TEXT NOT NULL); CREATE INDEX by_body ON notes(body);";
  String WAL = "PRAGMA journal_mode = WAL;";

  Ground ground();

  default <T> T port(Class<T> port) {
    return ground().port(port);
  }

  default DatabaseFiles db() {
    return new DatabaseFiles(ground().folder().resolve("app.db"));
  }

  default Ownership owner() throws IOException {
    Ownership folder = port(FileLookup.class).stat(ground().folder()).orElseThrow().ownership();
    return new Ownership(folder.user(), folder.group(), 0600);
  }

  default FileId id(Path path) throws IOException {
    return port(FileLookup.class).identity(path).orElseThrow();
  }

  default Path file(String name, String text) throws IOException {
    ground().write(ground().folder().resolve(name), text.getBytes(UTF_8));
    return ground().folder().resolve(name);
  }

  default String text(Path file) throws IOException {
    return new String(ground().read(file), UTF_8);
  }

  default Bytes bytes(Path file) throws IOException {
    return new ArrayBytes(ground().read(file));
  }

  default Bytes bytesOf(String text) {
    return new ArrayBytes(text.getBytes(UTF_8));
  }

  /** Pages are small, so that a few rows fill several. */
  default Path database(Path file, String script) throws IOException {
    try (Ground.Client client = ground().connect(file)) {
      client.run("PRAGMA page_size = 512;" + script);
    }
    return file;
  }

  /** A database of walguard's own. */
  default Path copy(String script) throws IOException {
    return database(port(ScratchSpace.class).in(ground().folder()).newFile(), script);
  }

  default String notes(int from, int to) {
    return IntStream.rangeClosed(from, to)
        .mapToObj(n -> "INSERT INTO notes VALUES (" + n + ", '" + body(n) + "');")
        .collect(Collectors.joining());
  }

  default String body(int note) {
    return "%090d".formatted(note);
  }

  default List<String> rows(Path database, String table) throws IOException {
    try (Ground.Client client = ground().connect(database)) {
      return client.rows(table);
    }
  }

  default int root(Path database, String tree) throws IOException {
    try (Ground.Client client = ground().connect(database)) {
      return client.own().schemaMap().orElseThrow().rows().stream()
          .filter(row -> row.name().equals(tree))
          .findFirst()
          .orElseThrow()
          .root();
    }
  }

  default void setPage(Path database, int page, byte[] bytes) throws IOException {
    ground()
        .write(
            database,
            ByteBuffer.wrap(ground().read(database)).put((page - 1) * 512, bytes).array());
  }

  /** Runs the script, and then puts the tree's one page back as it was. */
  default void behindTheBackOf(Path database, String tree, String script) throws IOException {
    int root = root(database, tree);
    byte[] page = bytes(database).read((root - 1) * 512L, 512);
    database(database, script);
    setPage(database, root, page);
  }
}
