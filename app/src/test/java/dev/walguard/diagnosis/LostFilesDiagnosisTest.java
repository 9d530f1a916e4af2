package dev.walguard.diagnosis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.cli.Main;
import dev.walguard.cli.drill.SqlClientProcess;
import dev.walguard.model.Diagnosis;
import dev.walguard.model.Finding;
import dev.walguard.model.Holder;
import dev.walguard.support.Cli;
import dev.walguard.support.Jvm;
import dev.walguard.support.Rig;
import dev.walguard.support.Slow;
import dev.walguard.testkit.Children;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What {@code doctor} says about deleted and replaced files, and whether its advice works. */
@EnabledOnOs(OS.LINUX)
@Timeout(90)
@Slow
class LostFilesDiagnosisTest {
  @RegisterExtension final Rig rig = new Rig();

  /** A running {@code watch} or {@code rescue}. */
  private record Command(Process process, BufferedReader lines) {
    void await(String text) {
      assertThat(lines.lines().filter(line -> line.contains(text)).findFirst())
          .as(text)
          .isPresent();
    }
  }

  @ParameterizedTest
  @CsvSource({"DELETE,file", "WAL,file", "WAL,folder"})
  void theHolderOfADeletedDatabaseIsNamedAndTheAdviceBringsItBack(String mode, String deleted)
      throws Exception {
    SqlClientProcess holder = holder(mode);
    Rig.shell("rm", "-r", (deleted.equals("file") ? rig.db : rig.folder).toString());

    Diagnosis found = diagnose();

    assertThat(problems(found))
        .contains("pid " + holder.pid(), "do not stop it")
        .doesNotContain("Put the file back");
    Command rescue = paste(found);
    rescue.await("Now stop");
    assertThat(problems(diagnose()))
        .contains("Stop pid " + holder.pid())
        .doesNotContain("do not stop", "pid " + rescue.process.pid());
    holder.close();
    assertThat(rescue.process.waitFor()).isZero();
    assertThat(Rig.keys(rig.db)).containsExactly("base", "held");
  }

  @ParameterizedTest
  @ValueSource(strings = {"DELETE", "WAL"})
  void theHolderOfAReplacedDatabaseIsNamedAndItsRowsCanBeMerged(String mode) throws Exception {
    SqlClientProcess holder = holderOfReplacedFile(mode, "");

    Diagnosis found = diagnose();

    assertThat(problems(found)).contains("pid " + holder.pid(), "replaced");
    Command rescue = paste(found);
    rescue.await("Now stop");
    holder.close();
    rescue.process.waitFor();
    String advice = problems(diagnose());
    paste(advice.substring(advice.lastIndexOf("run: ") + "run: ".length())).process.waitFor();
    assertThat(Rig.keys(rig.db)).contains("base", "held");
  }

  @Test
  void aProgramThatOnlyReadsAReplacedFileIsANote() throws Exception {
    SqlClientProcess reader = holderOfReplacedFile("DELETE", "?open_mode=1");

    Diagnosis found = diagnose();

    assertThat(found.healthy()).isTrue();
    assertThat(found.nextCommand()).isEmpty();
    assertThat(found.findings()).anyMatch(note -> note.message().contains("pid " + reader.pid()));
  }

  @Test
  void aWalThatWatchHasHealedIsNoProblem() throws Exception {
    SqlClientProcess holder = holder("WAL");
    Command watch = watch();
    rig.deleteSidecars();
    watch.await("\"healed\"");
    holder.must(Rig.insertion("later"));

    assertThat(problems(diagnose())).isEmpty();
    assertThat(Rig.keys(rig.db)).containsExactly("base", "held", "later");
  }

  @ParameterizedTest
  @ValueSource(strings = {"app.db-*", "app.db app.db-*"})
  void whileWatchSavesWhatIsHeldOnlyTheProgramIsToBeStopped(String deleted) throws Exception {
    SqlClientProcess holder = holder("WAL");
    Command watch = watch("--no-heal");
    Rig.shell("sh", "-c", "cd \"$0\" && rm " + deleted, rig.folder.toString());
    watch.await("Now stop");

    Cli doctor = Cli.run(rig, "doctor", rig.db);

    assertThat(doctor.status()).isOne();
    assertThat(doctor.out())
        .contains("Stop pid " + holder.pid())
        .doesNotContain("do not stop", "pid " + watch.process.pid(), "capture_waiting");
    holder.must(Rig.insertion("later"));
    holder.close();
    watch.await("\"released\"");
    assertThat(paste("walguard rescue " + rig.db).process.waitFor()).isZero();
    assertThat(Rig.keys(rig.db)).containsExactly("base", "held", "later");
  }

  @Test
  void aCopyThatNobodyKeepsUpToDateDoesNotMakeStoppingSafe() throws Exception {
    holder("WAL");
    rig.deleteSidecars();
    Cli.run(rig, "rescue", rig.db, "--no-wait");

    assertThat(problems(diagnose())).contains("A copy is saved", "do not stop it");
  }

  @Test
  void aCopyInTheHomeIsAProblemOnlyUntilAFileIsAtThePathAgain() throws Exception {
    rig.create("DELETE");
    SqlClientProcess application = rig.application("");
    application.must(Rig.insertion("held"));
    Rig.shell("rm", "-r", rig.folder.toString());
    application.must("close");
    application.close();

    Diagnosis missing = diagnose();
    assertThat(problems(missing)).contains(rig.root.resolve("home").toString(), "To put it back");
    assertThat(missing.nextCommand().orElseThrow()).startsWith("WALGUARD_HOME=");

    Files.createDirectory(rig.folder);
    rig.create("DELETE");
    Diagnosis afresh = diagnose();
    assertThat(problems(afresh)).isEmpty();
    assertThat(afresh.nextCommand()).isEmpty();
    assertThat(afresh.findings()).anyMatch(note -> note.kind() == Finding.Kind.CAPTURE_WAITING);

    Rig.shell("rm", "-r", rig.folder.toString());
    assertThat(paste(missing).process.waitFor()).isZero();
    assertThat(Rig.keys(rig.db)).containsExactly("base", "held");
  }

  @ParameterizedTest
  @CsvSource({"app.db-*, 0", "app.db app.db-*, 1"})
  void theAdviceWorksAfterTheFolderWasMoved(String deleted, int exitCode) throws Exception {
    SqlClientProcess holder = holder("WAL");
    Rig.shell("sh", "-c", "cd \"$0\" && rm " + deleted, rig.folder.toString());
    Cli.run(rig, "rescue", rig.db, "--no-wait");
    Path before = rig.folder;
    rig.folder = Files.move(before, rig.root.resolve("moved"));
    rig.db = rig.folder.resolve("app.db");
    assertThat(problems(diagnose()))
        .contains("pid " + holder.pid())
        .doesNotContain(before.toString());
    holder.close();

    Diagnosis found = diagnose();

    assertThat(problems(found)).doesNotContain(before.toString());
    // The rescue of a deleted database warns that commits made after the last save would be lost.
    assertThat(paste(found).process.waitFor()).isEqualTo(exitCode);
    assertThat(Rig.keys(rig.db)).containsExactly("base", "held");
  }

  @Test
  void aDoubtAboutAWalThatWasCheckpointedUnobservedIsReportedUntilARescue() throws Exception {
    SqlClientProcess holder = holder("WAL");
    rig.deleteSidecars();
    Cli.run(rig, "rescue", rig.db, "--no-wait");
    rig.outsideWrites("SELECT * FROM notes");
    holder.must("close");

    Diagnosis found = diagnose();

    assertThat(problems(found)).contains("while walguard was not watching it");
    paste(found).process.waitFor();
    assertThat(problems(diagnose())).isEmpty();
    assertThat(Rig.keys(rig.db)).containsExactly("base", "held");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "mv app.db-wal app.db-wal.bak; mv app.db-shm other.db-shm",
        "mv app.db-* ..; rm app.db"
      })
  void renamedSidecarsAreFoundWithoutKeptLinks(String fault) throws Exception {
    SqlClientProcess holder = holder("WAL");
    holder.must("ATTACH '" + rig.root.resolve("second.db") + "' AS second");
    holder.must("PRAGMA second.journal_mode = WAL");
    holder.must("CREATE TABLE second.other(x)");
    Rig.shell("sh", "-c", "cd \"$0\"; " + fault, rig.folder.toString());

    Diagnosis found = diagnose();

    assertThat(found.holders().retiredSidecars())
        .extracting(Holder::role)
        .containsExactly(Holder.Role.WAL, Holder.Role.SHM);
    Command rescue = paste(found);
    rescue.await("Now stop");
    holder.close();
    assertThat(rescue.process.waitFor()).isZero();
    assertThat(Rig.keys(rig.db)).containsExactly("base", "held");
  }

  @Test
  void aRenamedMainFileIsFoundAndRescuedWithItsWal() throws Exception {
    SqlClientProcess holder = holder("WAL");
    holder.must("ATTACH '" + rig.root.resolve("second.db") + "' AS second");
    holder.must("PRAGMA second.journal_mode = WAL");
    holder.must("CREATE TABLE second.other(x)");
    Files.move(rig.db, rig.folder.resolve("other.db"));

    Diagnosis found = diagnose();

    assertThat(problems(found)).contains("pid " + holder.pid());
    Command rescue = paste(found);
    rescue.await("Now stop");
    holder.close();
    assertThat(rescue.process.waitFor()).isZero();
    assertThat(Rig.keys(rig.db)).containsExactly("base", "held");
  }

  @Test
  void aLiveWalThatWasTruncatedIsReferredToRescue() throws Exception {
    holder("WAL");
    Rig.shell("truncate", "-s0", rig.files().wal().toString());

    Diagnosis found = diagnose();

    assertThat(found.findings())
        .filteredOn(Finding::isProblem)
        .extracting(Finding::kind)
        .containsExactly(Finding.Kind.DAMAGED_WAL);
    assertThat(found.nextCommand()).contains("walguard rescue " + rig.db);
  }

  @Test
  void watchDoesNotReplayAWalThatAnExclusiveConnectionHasCheckpointed() throws Exception {
    SqlClientProcess holder = holder("WAL");
    Command watch = watch();
    String pid = String.valueOf(watch.process.pid());
    assertThat(rig.links()).hasSize(1);
    Rig.shell("kill", "-STOP", pid);
    holder.close();
    rig.outsideWrites("PRAGMA locking_mode = EXCLUSIVE;" + Rig.insertion("exclusive"));
    rig.outsideWrites(Rig.insertion("later"));
    Rig.shell("kill", "-CONT", pid);

    assertThat(watch.lines.readLine()).doesNotContain("replayed");
    assertThat(Rig.keys(rig.db)).containsExactly("base", "held", "exclusive", "later");
  }

  private SqlClientProcess holder(String mode) throws Exception {
    rig.create(mode);
    SqlClientProcess holder = rig.outsider();
    holder.must(Rig.insertion("held"));
    return holder;
  }

  private SqlClientProcess holderOfReplacedFile(String mode, String options) throws Exception {
    rig.create(mode);
    Path older = Files.copy(rig.db, rig.root.resolve("older.db"));
    SqlClientProcess holder = rig.client();
    holder.must("jdbc:sqlite:" + rig.db + options);
    holder.must(options.isEmpty() ? Rig.insertion("held") : "SELECT key FROM notes");
    Files.move(older, rig.db, StandardCopyOption.REPLACE_EXISTING);
    return holder;
  }

  private Diagnosis diagnose() throws SQLException {
    return rig.walGuard().diagnose(rig.db);
  }

  private static String problems(Diagnosis found) {
    return found.findings().stream()
        .filter(Finding::isProblem)
        .map(Finding::message)
        .collect(Collectors.joining("\n"));
  }

  private Command watch(String... flags) throws IOException {
    Command watch =
        paste("walguard watch " + rig.db + " --backup-every off " + String.join(" ", flags));
    watch.await("\"checked\"");
    return watch;
  }

  private Command paste(Diagnosis found) throws IOException {
    return paste(found.nextCommand().orElseThrow());
  }

  /** Runs a printed command in a shell, which the JVM replaces. */
  private Command paste(String command) throws IOException {
    ProcessBuilder launch = Jvm.launch(rig.root, Main.class).redirectErrorStream(true);
    launch
        .command()
        .addAll(
            0,
            List.of("sh", "-c", command.replaceFirst("(^| )walguard ", "$1exec \"\\$@\" "), "-"));
    Process process = Children.start(launch);
    rig.closeLater(() -> process.destroyForcibly().waitFor());
    return new Command(process, process.inputReader(UTF_8));
  }
}
