package dev.walguard.cli.drill;

import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;

/** The failures that the drill stages. */
public enum DrillScenario {
  HEALED("A live WAL is deleted, and the application goes on writing until it is killed"),
  SECOND_WRITER("A live WAL is deleted, and another program goes on writing"),
  SECOND_OPENER(
      "A live WAL is deleted under another program, and the application opens the database"),
  COPIED_OVER("A backup is copied over the live database"),
  DELETED("The database and its sidecars are deleted under the application"),
  DAMAGED(
      "A table's root page is zeroed, and a repair is tried: REINDEX and VACUUM, or walguard's");

  private final String title;

  DrillScenario(String title) {
    this.title = title;
  }

  public String title() {
    return title;
  }

  void play(DrillDatabase stage) throws IOException, SQLException {
    switch (this) {
      case HEALED -> healed(stage);
      case SECOND_WRITER -> secondWriter(stage);
      case SECOND_OPENER -> secondOpener(stage);
      case COPIED_OVER -> copiedOver(stage);
      case DELETED -> deleted(stage);
      case DAMAGED -> {
        stage.damage();
        stage.repair();
      }
    }
  }

  private static void healed(DrillDatabase stage) throws IOException {
    SqlClientProcess application = stage.healingApplication();
    stage.insert(application, "first", 100);
    stage.deleteSidecars();
    stage.insert(application, "second", 100);
    stage.noteHeal();
    application.close();
  }

  private static void secondWriter(DrillDatabase stage) throws IOException, SQLException {
    SqlClientProcess application = stage.application();
    stage.insert(application, "first", 100);
    stage.deleteSidecars();
    SqlClientProcess other = stage.otherProgram();
    stage.insert(other, "second", 400);
    other.must("close");
    stage.insert(application, "third", 10);
    application.ask("close");
    stage.rescue();
  }

  private static void secondOpener(DrillDatabase stage) throws IOException {
    SqlClientProcess other = stage.otherProgram();
    stage.insert(other, "first", 100);
    stage.deleteSidecars();
    SqlClientProcess application = stage.application();
    stage.insert(application, "second", 400);
    application.ask("close");
    other.must("close");
  }

  private static void deleted(DrillDatabase stage) throws IOException, SQLException {
    SqlClientProcess application = stage.application();
    stage.insert(application, "first", 100);
    stage.deleteDatabase();
    stage.insert(application, "second", 10);
    application.ask("close");
    stage.rescue();
  }

  private static void copiedOver(DrillDatabase stage) throws IOException, SQLException {
    Path backup = stage.backup();
    SqlClientProcess application = stage.application();
    stage.insert(application, "first", 100);
    // The restored backup is what the user now wants to find, with whatever is written after it.
    stage.copyOver(backup);
    stage.insert(application, "second", 10);
    application.ask("close");
  }
}
