package dev.walguard.sqlite.store;

import com.google.gson.JsonObject;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.store.RepairRecords;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Function;

/**
 * Stores the records of repairs in the side folder: the file {@code lock}, the failed attempts in
 * {@code ledger.json}, and the undo point in {@code undo.json}.
 */
public final class RepairFiles implements RepairRecords {
  private static final String ATTEMPTS = "ledger.json";
  private static final String UNDO = "undo.json";

  @Override
  public Path lockFile(DatabaseFiles database, Ownership ownership) throws IOException {
    SideFolder side = new SideFolder(database.sideFolder(), ownership);
    Path lock = side.root().resolve("lock");
    try {
      return side.newFile(lock);
    } catch (FileAlreadyExistsException e) {
      return lock;
    }
  }

  @Override
  public Optional<Attempts> attempts(DatabaseFiles database) {
    try {
      return Optional.of(
          SideFolder.read(
              database.sideFolder().resolve(ATTEMPTS),
              json ->
                  new Attempts(
                      json.get("fingerprint").getAsString(), json.get("failures").getAsInt())));
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  @Override
  public void setAttempts(DatabaseFiles database, Ownership ownership, Optional<Attempts> attempts)
      throws IOException {
    new SideFolder(database.sideFolder(), ownership)
        .set(
            ATTEMPTS,
            attempts.map(
                known -> {
                  JsonObject record = SideFolder.newRecord();
                  record.addProperty("fingerprint", known.fingerprint());
                  record.addProperty("failures", known.failures());
                  return record;
                }));
  }

  @Override
  public Optional<UndoPoint> undoPoint(DatabaseFiles database) throws IOException {
    try {
      return Optional.of(
          SideFolder.read(
              database.sideFolder().resolve(UNDO),
              json ->
                  new UndoPoint(
                      database.sideFolder().resolve(json.get("copy").getAsString()),
                      Optional.ofNullable(json.get("earlier"))
                          .map(name -> database.sideFolder().resolve(name.getAsString())))));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    }
  }

  /**
   * A copy inside the side folder is recorded by its relative path, so that the folder can be
   * moved.
   */
  @Override
  public void setUndoPoint(DatabaseFiles database, Ownership ownership, Optional<UndoPoint> point)
      throws IOException {
    Path side = database.sideFolder();
    Function<Path, String> name =
        path -> (path.startsWith(side) ? side.relativize(path) : path).toString();
    new SideFolder(side, ownership)
        .set(
            UNDO,
            point.map(
                known -> {
                  JsonObject record = SideFolder.newRecord();
                  record.addProperty("copy", name.apply(known.copy()));
                  known
                      .earlier()
                      .ifPresent(earlier -> record.addProperty("earlier", name.apply(earlier)));
                  return record;
                }));
  }
}
