package dev.walguard.domain;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.refusal.Refusal;
import dev.walguard.fakes.ArrayBytes;
import dev.walguard.fakes.Disk;
import dev.walguard.fakes.Engine;
import dev.walguard.fakes.FakeScratchSpace;
import dev.walguard.fakes.Machine;
import dev.walguard.fakes.Program;
import dev.walguard.fakes.Sheets;
import dev.walguard.fakes.Tables;
import dev.walguard.model.Cause;
import dev.walguard.ports.fs.DatabaseFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A machine in memory with one database, and the ways of staging things on it that the domain's
 * tests share.
 */
public final class World {
  public static final String WAL = "PRAGMA journal_mode = WAL;";
  public static final String NOTES = "CREATE TABLE notes(id INTEGER PRIMARY KEY, body TEXT);";
  public static final String BY_BODY = "CREATE INDEX by_body ON notes(body);";

  public static final Path HOME = Path.of("/home/walguard");

  public final Machine machine = new Machine();
  public final Disk disk = machine.disk;
  public final DatabaseFiles db = new DatabaseFiles(Path.of("/data/app.db"));

  public World() {
    try {
      disk.folder(db.folder());
      disk.folder(FakeScratchSpace.TEMPORARY);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Inserts the notes with these ids, whose bodies are "n001" and so on. */
  public static String notes(int from, int to) {
    return IntStream.rangeClosed(from, to)
        .mapToObj(n -> "INSERT INTO notes VALUES (%d, 'n%03d');".formatted(n, n))
        .collect(Collectors.joining());
  }

  public static String note(String body) {
    return "INSERT INTO notes VALUES (NULL, '" + body + "');";
  }

  /** A program that uses walguard. */
  public App app() {
    return new App(this, machine.start("app"));
  }

  /** A plain SQLite in a program of its own, which has not read yet. */
  public Engine outsider() throws IOException {
    return machine.start("outsider").connect(db.main());
  }

  /** A plain SQLite program connects, commits and closes. */
  public void outsideWrites(String script) throws IOException {
    try (Engine outsider = outsider()) {
      outsider.run(script);
    }
  }

  /** A plain SQLite program commits each script, and is killed. */
  public void outsideCrashesAfter(String... scripts) throws IOException {
    Program program = machine.start("outsider");
    Engine outsider = program.connect(db.main());
    for (String script : scripts) {
      outsider.run(script);
    }
    program.kill();
  }

  public void create(String script) throws IOException {
    save(Tables.of(script).sheets());
  }

  /** The main file's pages, to damage and then {@link #save}. */
  public Sheets sheets() throws IOException {
    return Sheets.read(new ArrayBytes(disk.read(db.main())));
  }

  public void save(Sheets sheets) throws IOException {
    disk.write(db.main(), sheets.bytes());
  }

  public void deleteSidecars() {
    disk.delete(db.wal());
    disk.delete(db.shm());
  }

  /** What SQLite would find, which must be sound. */
  public Tables tables() throws IOException {
    Tables tables = Tables.at(disk, db.main());
    assertThat(tables.complaints()).as("SQLite's complaints").isEmpty();
    return tables;
  }

  public List<String> rows(String table) throws IOException {
    return tables().rows(table);
  }

  /** The bodies of the notes. */
  public List<String> bodies() throws IOException {
    return rows("notes").stream().map(row -> row.substring(row.indexOf('|') + 1)).toList();
  }

  /** The database and all that lies beside it, but for the side folder. */
  public Map<Path, String> files() {
    Map<Path, String> files = disk.snapshot(db.folder());
    files.keySet().removeIf(path -> path.startsWith(db.sideFolder()));
    return files;
  }

  /** The entries of a section of the side folder, such as "captures". */
  public List<Path> side(String section) throws IOException {
    return disk.list(db.sideFolder().resolve(section));
  }

  public static Refusal assertRefused(
      Cause cause, org.assertj.core.api.ThrowableAssert.ThrowingCallable work) {
    Throwable thrown = org.assertj.core.api.Assertions.catchThrowable(work);
    assertThat(thrown)
        .as("a refusal")
        .isInstanceOf(Refusal.class)
        .hasMessageStartingWith("[" + cause.code() + "] ");
    return (Refusal) thrown;
  }
}
