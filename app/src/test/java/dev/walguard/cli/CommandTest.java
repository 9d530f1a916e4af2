package dev.walguard.cli;

import static dev.walguard.support.Rig.insertion;
import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.cli.drill.SqlClientProcess;
import dev.walguard.support.Cli;
import dev.walguard.support.Rig;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@EnabledOnOs(OS.LINUX)
class CommandTest {
  @RegisterExtension final Rig rig = new Rig();

  @ParameterizedTest
  @CsvSource({
    "missing,2,does not exist",
    "folder,2,folder without a database",
    "text,1,not a SQLite database"
  })
  void whatIsNoDatabaseGetsOneClearLine(String what, int status, String words) throws Exception {
    if (what.equals("folder")) {
      Files.createDirectory(rig.db);
    } else if (what.equals("text")) {
      Files.writeString(rig.db, "Dear diary,\n".repeat(500));
    }
    Cli doctor = Cli.run(rig, "doctor", rig.db);
    assertThat((doctor.out() + doctor.err()).lines()).singleElement().asString().contains(words);
    assertThat(doctor.status()).isEqualTo(status);
  }

  @Test
  void doctorAndHoldersNameTheHolderOfADeletedWalAndCreateNothing() throws Exception {
    rig.create("WAL");
    SqlClientProcess holder = rig.outsider();
    holder.must(insertion("held"));
    assertThat(Cli.run(rig, "holders", rig.db))
        .matches(run -> run.status() == 0 && run.out().contains("pid " + holder.pid()));
    rig.deleteSidecars();
    Map<String, String> before = rig.snapshot();

    Cli doctor = Cli.run(rig, "doctor", rig.db);
    Cli holders = Cli.run(rig, "holders", "--json", rig.db);

    assertThat(doctor.out()).contains("[deleted_wal] pid " + holder.pid(), "Next: ");
    assertThat(holders.json().getAsJsonArray("holders").toString())
        .contains("\"file\":\"wal\",\"retired\":true");
    assertThat(List.of(doctor.status(), holders.status())).containsOnly(1);
    assertThat(rig.snapshot()).isEqualTo(before);
  }

  @Test
  void controlCharactersInANameNeverReachTheTerminal() throws Exception {
    rig.db = rig.folder.resolve("a\u001b[2J\n\u009b.db");
    rig.create("DELETE");
    assertThat(Cli.run(rig, "doctor", rig.db).out())
        .contains("a\\u001b[2J\\u000a\\u009b.db: healthy");
    assertThat(Cli.run(rig, "doctor", "--json", rig.db).json().get("database").getAsString())
        .isEqualTo(rig.db.toString());
  }

  @Test
  void classifyGivesTheCauseAndWrongUsageExitsTwo() throws Exception {
    assertThat(Cli.run(rig, "classify", "--json", "database is locked").out())
        .startsWith("{\"cause\":\"locked\",\"retryable\":true");
    assertThat(Cli.run(rig, "classify").status()).isEqualTo(2);
    assertThat(Cli.run(rig).err()).contains("doctor", "drill");
  }
}
