package dev.walguard.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.cli.drill.SqlClientProcess;
import dev.walguard.internal.Home;
import dev.walguard.support.Cli;
import dev.walguard.support.Damage;
import dev.walguard.support.Jvm;
import dev.walguard.support.Manual;
import dev.walguard.support.Rig;
import dev.walguard.testkit.Children;
import dev.walguard.testkit.IsolatedHome;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Runs the commands in the manual's {@code console} blocks, and compares what they print. Each test
 * stages what the page describes in words.
 */
@EnabledOnOs(OS.LINUX)
class ManualTest {
  private static final String TROUBLE = "docs/trouble.md";
  private static final String BAD_DELETE = "DELETE FROM orders WHERE id <= 900";
  private static final Pattern COMMAND_AND_OUTPUT =
      Pattern.compile("(?m)^\\$ (.*)\n((?:(?!\\$ ).*\n)*)");
  private static final Pattern WORD = Pattern.compile("\"([^\"]*)\"|'([^']*)'|(\\S+)");

  /** Times, then sizes and ages. */
  private static final Pattern VARYING =
      Pattern.compile(
          "\\d{4}-\\d\\d-\\d\\d[T ][\\d:.]+(Z|[+-]\\d\\d:\\d\\d)?|\\d[\\d.,]*( bytes| [KMG]iB|[sm] ago)");

  @RegisterExtension final Rig rig = new Rig();
  private final Deque<Step> steps = new ArrayDeque<>();
  private Path shop;

  /** A command of the manual, and the output that is shown below it. */
  private record Step(String command, String shown) {}

  @BeforeEach
  void createTheShop() throws Exception {
    Files.createDirectories(local("/mnt/backup"));
    shop = Files.createDirectories(local("/srv/shop")).resolve("shop.db");
    Rig.script(
        shop,
        "PRAGMA journal_mode = WAL;"
            + "CREATE TABLE orders(id INTEGER PRIMARY KEY, customer TEXT, status TEXT);"
            + "CREATE INDEX orders_by_customer ON orders(customer);"
            + "INSERT INTO orders SELECT i, 'customer ' || i, 'new'"
            + Damage.series(1000));
  }

  @AfterEach
  void everyCommandHasRun() {
    assertThat(steps).isEmpty();
  }

  @Test
  void theReadmeTakesBackADelete() throws Exception {
    recordABadDelete();
    read("README.md", "");
    runTheRest();
  }

  @Test
  void aJavaProgramIsRefusedAndThenHealed() throws Exception {
    Files.writeString(
        rig.folder.resolve("Notes.java"), Manual.blocks("docs/start-java.md", "java").get(0));
    read("docs/start-java.md", "");
    runTheRest();
  }

  @Test
  void aFolderIsWatchedAndAnAlertArrives() throws Exception {
    read("docs/protect.md", "");
    runNext();
    RunningCommand watch = new RunningCommand();
    watch.await("\"following\"", "\"backed_up\"");
    while (!steps.element().command().startsWith("walguard watch")) {
      runNext();
    }
    watch.stopAndCompare();

    // Reading a named pipe waits for the alert.
    Rig.shell("mkfifo", local("/mnt/backup/alerts.jsonl").toString());
    RunningCommand trial = new RunningCommand();
    trial.await("\"watching\"");
    runNext();
    trial.stopAndCompare();
    runTheRest();
  }

  @Test
  void aBadDeleteIsTakenBackFromTheHistory() throws Exception {
    recordABadDelete();
    read(TROUBLE, "With a history");
    runTheRest();
  }

  @Test
  void aBadDeleteIsTakenBackFromABackup() throws Exception {
    Files.copy(shop, local("/mnt/backup/monday.db"));
    Rig.script(shop, BAD_DELETE);
    read(TROUBLE, "With a backup");
    runTheRest();
  }

  @Test
  void aDeletedFolderIsRescued() throws Exception {
    // A check or a backup would write into the folder while it is being deleted.
    RunningCommand watch =
        new RunningCommand(
            new Step("walguard watch /srv/shop --check-every off --backup-every off", "..."));
    watch.await("\"watching\"");
    deleteTheFolder();
    watch.await("\"capture_waiting\"");
    watch.stopAndCompare();
    read(TROUBLE, "If the program or watch was running");
    runTheRest();
  }

  @Test
  void aDeletedFolderIsRestoredFromTheHistory() throws Exception {
    recordABadDelete();
    deleteTheFolder();
    read(TROUBLE, "From the history");
    runTheRest();
    assertThat(Rig.query(shop, "SELECT count(*) FROM orders")).containsExactly("101");
  }

  @Test
  void aDeletedFolderIsRestoredFromABackup() throws Exception {
    Files.copy(shop, local("/mnt/backup/monday.db"));
    deleteTheFolder();
    read(TROUBLE, "From a backup");
    runTheRest();
    assertThat(Rig.query(shop, "SELECT count(*) FROM orders")).containsExactly("1000");
  }

  @Test
  void aDeletedWalIsRescuedAndItsConflictResolved() throws Exception {
    SqlClientProcess program = rig.client();
    program.must("jdbc:sqlite:" + shop);
    program.must("UPDATE orders SET status = 'paid' WHERE id = 7");
    Rig.shell("rm", shop + "-wal", shop + "-shm");
    Rig.script(shop, "UPDATE orders SET status = 'cancelled' WHERE id = 7");

    read(TROUBLE, "The WAL was deleted");
    RunningCommand rescue = new RunningCommand();
    rescue.await("pid " + program.pid());
    program.must("close");
    rescue.awaitExitAndCompare();
    read(TROUBLE, "The merge has conflicts");
    runTheRest();
  }

  @Test
  void aDamagedIndexIsRepaired() throws Exception {
    Damage.zero(shop, Damage.pages(shop, "orders_by_customer", "leaf").get(0));
    read(TROUBLE, "The file is damaged");
    runTheRest();
  }

  /** Commit 1 is the state in which the history begins, 2 the mistake, and 3 a new order. */
  private void recordABadDelete() throws SQLException {
    String url = "jdbc:walguard:" + shop + "?history=" + local("/mnt/backup/history");
    try (Connection program = rig.walGuard().dataSource(url).getConnection()) {
      Rig.run(program, BAD_DELETE);
      Rig.run(program, "INSERT INTO orders(customer, status) VALUES ('Ada', 'new')");
    }
  }

  private void deleteTheFolder() throws IOException {
    Rig.shell("rm", "-r", shop.getParent().toString());
  }

  /** Queues the commands under a heading, or those of the whole page if the heading is empty. */
  private void read(String page, String heading) throws IOException {
    String text = Files.readString(Path.of("..", page));
    String section =
        heading.isEmpty()
            ? text
            : Stream.of(text.split("(?m)^#+ "))
                .filter(part -> part.startsWith(heading))
                .findFirst()
                .orElseThrow();
    Manual.blocks(page, "console").stream()
        .filter(section::contains)
        .flatMap(block -> COMMAND_AND_OUTPUT.matcher(block).results())
        .forEach(match -> steps.add(new Step(match.group(1), match.group(2))));
    assertThat(steps).as("commands under " + heading).isNotEmpty();
  }

  private void runTheRest() throws Exception {
    while (!steps.isEmpty()) {
      runNext();
    }
  }

  private void runNext() throws Exception {
    Step step = steps.remove();
    List<String> arguments = arguments(step);
    String printed =
        switch (step.command().split(" ")[0]) {
          case "walguard" -> Cli.inProcess(arguments.toArray()).out();
          case "sqlite3" -> sql(Path.of(arguments.get(0)), arguments.get(1));
          case "java" -> java(arguments);
          case "cat" -> Cli.of(Children.command("cat", arguments.get(0)), rig.root).out();
          case "mkdir" -> {
            Files.createDirectories(Path.of(arguments.get(1)));
            yield "";
          }
          default -> throw new AssertionError("This test cannot run: " + step.command());
        };
    assertPrinted(step, printed);
  }

  private static String sql(Path database, String statement) throws SQLException {
    if (statement.startsWith("SELECT")) {
      return Rig.query(database, statement).stream()
          .map(value -> value + "\n")
          .collect(Collectors.joining());
    }
    Rig.script(database, statement);
    return "";
  }

  /** Runs {@code java -cp walguard.jar SOURCE ARGUMENT} with the class path of the tests. */
  private String java(List<String> arguments) throws IOException {
    ProcessBuilder launch = launch(Main.class).redirectErrorStream(true);
    launch.command().remove(Main.class.getName());
    launch.command().addAll(arguments.subList(2, arguments.size()));
    return Cli.of(launch, rig.root).out();
  }

  /** The process shares its {@code WALGUARD_HOME} with the commands that run in this JVM. */
  private ProcessBuilder launch(Class<?> main) throws IOException {
    ProcessBuilder launch = Jvm.launch(rig.root, main).directory(rig.folder.toFile());
    launch.environment().put(Home.VARIABLE, IsolatedHome.path().toString());
    return launch;
  }

  /** The words after the program's name, with the manual's paths moved into the test's folder. */
  private List<String> arguments(Step step) {
    return WORD.matcher(step.command())
        .results()
        .skip(1)
        .map(ManualTest::unquoted)
        .map(word -> word.matches("\\w+\\.db") ? rig.folder.resolve(word).toString() : word)
        .map(word -> word.replaceAll("(?<![\\w/])/(srv|mnt)/", rig.root + "$0"))
        .toList();
  }

  private static String unquoted(MatchResult word) {
    return Stream.of(word.group(1), word.group(2), word.group(3))
        .filter(Objects::nonNull)
        .findFirst()
        .orElseThrow();
  }

  private Path local(String pathInManual) {
    return Path.of(rig.root + pathInManual);
  }

  private void assertPrinted(Step step, String printed) {
    assertThat(comparable(printed)).as(step.command()).matches(pattern(step.shown()));
  }

  /** A line of three dots stands for any lines, and three dots within a line for any text. */
  private Pattern pattern(String shown) {
    return Pattern.compile(
        comparable(shown)
            .lines()
            .map(
                line ->
                    line.strip().equals("...")
                        ? "(?:.*\n)*"
                        : Pattern.quote(line).replace("...", "\\E.*\\Q") + "\n")
            .collect(Collectors.joining()));
  }

  private String comparable(String output) {
    String paths = output.replace(rig.folder + "/", "").replace(rig.root.toString(), "");
    return VARYING.matcher(paths).replaceAll("#").replaceAll(" +", " ");
  }

  /** A command that keeps running while the test goes on. By default it is the next of the page. */
  private final class RunningCommand {
    private final Step step;
    private final StringBuilder printed = new StringBuilder();
    private final Process process;
    private final BufferedReader lines;

    RunningCommand() throws IOException {
      this(steps.remove());
    }

    RunningCommand(Step step) throws IOException {
      this.step = step;
      ProcessBuilder launch = launch(Main.class).redirectErrorStream(true);
      launch.command().addAll(arguments(step));
      process = Children.start(launch);
      rig.closeLater(() -> process.destroyForcibly().onExit().join());
      lines = process.inputReader(UTF_8);
    }

    /** Reads until each of these texts has been printed, in any order. */
    void await(String... texts) throws IOException {
      while (!Stream.of(texts).allMatch(text -> printed.indexOf(text) >= 0)) {
        String line = lines.readLine();
        assertThat(line).as("%s ended after:%n%s", step.command(), printed).isNotNull();
        printed.append(line).append('\n');
      }
    }

    void awaitExitAndCompare() {
      lines.lines().forEach(line -> printed.append(line).append('\n'));
      process.onExit().join();
      assertPrinted(step, printed.toString());
    }

    void stopAndCompare() {
      process.toHandle().destroy();
      awaitExitAndCompare();
    }
  }
}
