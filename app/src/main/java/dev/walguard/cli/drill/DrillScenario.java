package dev.walguard.cli.drill;

import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;

/** The failures that {@code walguard drill} reproduces. */
public enum DrillScenario {
  HEALED("healed", "A live WAL is deleted, and the application goes on writing until it is killed"),
  SECOND_WRITER("second_writer", "A live WAL is deleted, and another program goes on writing"),
  SECOND_OPENER(
      "second_opener",
      "A live WAL is deleted under another program, and the application opens the database"),
  COPIED_OVER("copied_over", "A backup is copied over the live database"),
  DELETED("deleted", "The database and its -wal and -shm are deleted under the application"),
  FOLDER_DELETED(
      "folder_deleted",
      "The application is killed, and its whole folder is deleted. With walguard, it has a history elsewhere"),
  BAD_DELETE(
      "bad_delete",
      "A DELETE without a WHERE is committed, and the application goes on writing. With walguard, it has a history"),
  DAMAGED(
      "damaged",
      "A table's root page is zeroed, and a repair is tried: REINDEX and VACUUM, or walguard's");

  private final String code;
  private final String title;

  DrillScenario(String code, String title) {
    this.code = code;
    this.title = title;
  }

  /** The name that is printed in JSON. */
  public String code() {
    return code;
  }

  /** Whether the failure deletes a file that SQLite has open, which Windows does not allow. */
  public boolean deletesOpenFile() {
    return this != COPIED_OVER && this != DAMAGED && this != FOLDER_DELETED && this != BAD_DELETE;
  }

  public String title() {
    return title;
  }

  void play(DrillDatabase database) throws IOException, SQLException {
    switch (this) {
      case HEALED -> healed(database);
      case SECOND_WRITER -> secondWriter(database);
      case SECOND_OPENER -> secondOpener(database);
      case COPIED_OVER -> copiedOver(database);
      case DELETED -> deleted(database);
      case FOLDER_DELETED -> folderDeleted(database);
      case BAD_DELETE -> badDelete(database);
      case DAMAGED -> {
        database.damage();
        database.repair();
      }
    }
  }

  private static void healed(DrillDatabase database) throws IOException {
    SqlClientProcess application = database.startHealingApplication();
    database.insert(application, "first", 100);
    database.deleteSidecars();
    database.insert(application, "second", 100);
    database.recordIfHealed();
    application.close();
  }

  private static void secondWriter(DrillDatabase database) throws IOException, SQLException {
    SqlClientProcess application = database.startApplication();
    database.insert(application, "first", 100);
    database.deleteSidecars();
    SqlClientProcess other = database.startPlainProgram();
    database.insert(other, "second", 400);
    other.must("close");
    database.insert(application, "third", 10);
    application.ask("close");
    database.rescue();
  }

  private static void secondOpener(DrillDatabase database) throws IOException {
    SqlClientProcess other = database.startPlainProgram();
    database.insert(other, "first", 100);
    database.deleteSidecars();
    SqlClientProcess application = database.startApplication();
    database.insert(application, "second", 400);
    application.ask("close");
    other.must("close");
  }

  private static void deleted(DrillDatabase database) throws IOException, SQLException {
    SqlClientProcess application = database.startApplication();
    database.insert(application, "first", 100);
    database.deleteDatabase();
    database.insert(application, "second", 10);
    application.ask("close");
    database.rescue();
  }

  private static void folderDeleted(DrillDatabase database) throws IOException, SQLException {
    SqlClientProcess application = database.startRecordingApplication();
    database.insert(application, "first", 100);
    database.awaitHistory();
    application.close();
    database.deleteFolder();
    database.restoreFromHistory();
  }

  private static void badDelete(DrillDatabase database) throws IOException, SQLException {
    SqlClientProcess application = database.startRecordingApplication();
    database.insert(application, "first", 100);
    application.must("DELETE FROM notes");
    database.insert(application, "second", 10);
    database.awaitHistory();
    database.revertLastDelete();
    database.insert(application, "third", 10);
    application.ask("close");
  }

  private static void copiedOver(DrillDatabase database) throws IOException, SQLException {
    Path backup = database.backup();
    SqlClientProcess application = database.startApplication();
    database.insert(application, "first", 100);
    // After this restore, the user expects the backup's rows and every row that is written later.
    database.copyOver(backup);
    database.insert(application, "second", 10);
    application.ask("close");
  }
}
