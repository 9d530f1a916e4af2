package dev.walguard.desktop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.walguard.WalGuard;
import dev.walguard.cli.Main;
import dev.walguard.cli.drill.SqlClient;
import dev.walguard.cli.drill.SqlClientProcess;
import dev.walguard.model.HistoryOptions;
import dev.walguard.model.RepairOptions;
import dev.walguard.model.sessions.Message;
import dev.walguard.sessions.SessionStore;
import dev.walguard.testkit.Children;
import java.awt.Component;
import java.awt.Container;
import java.awt.GraphicsEnvironment;
import java.awt.Point;
import java.awt.Robot;
import java.awt.event.InputEvent;
import java.awt.event.KeyEvent;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.imageio.ImageIO;
import javax.swing.JButton;
import javax.swing.JLabel;
import javax.swing.JList;
import javax.swing.JOptionPane;
import javax.swing.JTextPane;
import javax.swing.SwingUtilities;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Drives the real window with the mouse and the keyboard, beside real processes. */
@EnabledOnOs(OS.LINUX)
@Timeout(180)
class DesktopTest {
  @TempDir Path folder;
  private Path store;
  private MainWindow window;
  private Robot robot;
  private final List<Process> processes = new ArrayList<>();

  @BeforeEach
  void open() throws Exception {
    assumeTrue(!GraphicsEnvironment.isHeadless(), "there is no display; run under xvfb-run");
    store = folder.resolve("state.db");
    try (SessionStore sessions = WalGuard.create().sessions(store)) {
      converse(
          sessions,
          "gateway",
          "Release checklist",
          "What is left before Friday?",
          "The changelog, and one flaky test.");
      converse(
          sessions,
          "cli",
          "Sourdough troubleshooting",
          "Why is my loaf so dense?",
          "It is probably underproofed.");
      converse(
          sessions,
          "desktop",
          "A week in Kyoto",
          "Plan a week in Kyoto for late March. We like gardens, and dislike crowds.",
          "Go early, and go north. Ryoan-ji opens at eight and is quiet until ten; Ohara is an hour away by bus, and worth a whole day. Keep the Philosopher's Path for a weekday morning.",
          "Which day is best for Nara?",
          "Wednesday. Weekends fill up, and several museums close on Mondays.");
    }
    robot = new Robot();
    window =
        onEventThread(
            () ->
                Desktop.show(
                    Arguments.parse(
                        "--history", folder.resolve("history").toString(), store.toString())));
    await(() -> text("transcript").contains("Wednesday"));
  }

  @AfterEach
  void close() throws Exception {
    processes.forEach(process -> process.destroyForcibly().onExit().join());
    if (window != null) {
      SwingUtilities.invokeAndWait(window::close);
      await(() -> !window.frame.isDisplayable());
    }
  }

  @Test
  void withWatchAndTheCommandBesideItEveryMessageEndsUpInTheStoreOnce() throws Exception {
    // By default, watch heals the WAL before the window can offer its Heal button.
    BufferedReader watch = walguard("watch", "--no-heal", store.toString()).inputReader(UTF_8);
    assertThat(watch.lines().anyMatch(line -> line.contains("\"backed_up\""))).isTrue();
    send("add a tea ceremony");
    assertThat(append("Booked the train to Nara")).isZero();
    await(() -> text("transcript").contains("train"));

    deleteWal();
    await(() -> text("remedy").equals("Heal") && component("remedy").isShowing());
    assertThat(watch.lines().anyMatch(line -> line.contains("\"deleted_wal\""))).isTrue();
    send("and a cooking class");
    assertThat(append("Booked the hotel")).isEqualTo(3);
    await(() -> text("status").contains("cooking"));
    await(() -> text("detail").startsWith("2 "));
    screenshot("desktop");

    click("remedy");
    await(() -> text("health").equals("All is well") && text("transcript").contains("hotel"));
    await(() -> text("status").isBlank());
    assertThat(watch.lines().anyMatch(line -> line.contains("\"released\""))).isTrue();
    assertThat(append("Packed")).isZero();

    assertThat(added())
        .containsExactly(
            "add a tea ceremony",
            "Booked the train to Nara",
            "and a cooking class",
            "Booked the hotel",
            "Packed");
    assertThat(WalGuard.create().diagnose(store).healthy()).isTrue();
  }

  @Test
  void onceAnotherProgramHasWrittenTheButtonRescuesAndThatCanBeCancelled() throws Exception {
    send("before");
    await(() -> text("transcript").contains("before"));
    Process holder = plainProgram("SELECT count(*) FROM messages");
    deleteWal();
    Process second =
        plainProgram(
            "INSERT INTO messages(id, session, position, role, time, content) VALUES ('x', 'desktop', 4e15, 'user', 0, 'outside')");
    second.getOutputStream().close();
    second.waitFor();
    await(() -> text("remedy").equals("Heal") && component("remedy").isShowing());
    click("remedy");
    await(() -> text("remedy").equals("Rescue"));
    click("remedy");
    await(() -> text("detail").contains("pid " + holder.pid()));
    click("remedy");
    await(() -> !text("remedy").equals("Cancel"));
    holder.destroyForcibly().waitFor();
    send("meanwhile");

    await(() -> text("remedy").equals("Rescue") && component("remedy").isShowing());
    click("remedy");
    await(
        () ->
            text("health").equals("All is well")
                && text("transcript").contains("before")
                && text("transcript").contains("meanwhile"));
    assertThat(added()).containsExactlyInAnyOrder("before", "meanwhile", "outside");
  }

  @Test
  void aSearchLeadsToItsSession() throws Exception {
    click("search");
    await(() -> component("search").isFocusOwner());
    type("dense");
    await(() -> ((JList<?>) component("sessions")).getModel().getSize() == 1);
    click("sessions");
    await(() -> text("transcript").contains("underproofed"));
    assertThat(onEventThread(() -> text("transcript"))).doesNotContain("Kyoto");
    Sidebar.Entry hit =
        onEventThread(
            () -> (Sidebar.Entry) ((JList<?>) component("sessions")).getModel().getElementAt(0));
    assertThat(hit.title()).isEqualTo("Sourdough troubleshooting");
    assertThat(hit.snippet()).contains(">dense</span>");
    assertThat(onEventThread(this::highlighted)).containsExactly("dense");
  }

  @Test
  void aToolCallIsShownAndFound() throws Exception {
    try (SessionStore sessions = WalGuard.create().sessions(store)) {
      sessions.append(
          SessionStore.message("desktop", "assistant", "")
              .toolCalls("[{\"name\": \"forecast\", \"arguments\": {\"city\": \"Nara\"}}]")
              .build());
      sessions.append(SessionStore.message("cli", "user", "<b>Nara</b> & Narang").build());
    }
    await(() -> text("transcript").contains("forecast"));
    click("search");
    await(() -> component("search").isFocusOwner());
    type("nara");
    await(() -> highlighted().equals(List.of("Nara", "Nara")));
    screenshot("search");
    Sidebar.Entry[] hits =
        onEventThread(
            () ->
                IntStream.range(0, 3)
                    .mapToObj(((JList<?>) component("sessions")).getModel()::getElementAt)
                    .toArray(Sidebar.Entry[]::new));
    assertThat(hits).anyMatch(hit -> hit.snippet().endsWith("Nara</span>&lt;/b&gt; &amp; Narang"));
  }

  @Test
  void aSessionIsRenamedAndDeletedAndTheHistoryStillHasIt() throws Exception {
    click("rename");
    answer(
        dialog -> {
          dialog.setInputValue("Spring trip");
          dialog.setValue(JOptionPane.OK_OPTION);
        });
    click("delete");
    answer(dialog -> dialog.setValue(JOptionPane.NO_OPTION));
    await(
        () ->
            ((JList<?>) component("sessions")).getSelectedValue() instanceof Sidebar.Entry entry
                && entry.title().equals("Spring trip"));
    assertThat(added()).isEmpty();

    click("delete");
    answer(dialog -> dialog.setValue(JOptionPane.YES_OPTION));
    await(() -> text("transcript").contains("underproofed"));
    SwingUtilities.invokeAndWait(window::close);
    await(() -> !window.frame.isDisplayable());
    window = null;

    WalGuard walGuard = WalGuard.create();
    try (SessionStore sessions = walGuard.sessions(store)) {
      assertThat(sessions.list(9, 0))
          .extracting(each -> each.session().id())
          .containsExactly("cli", "gateway");
    }
    long renamed = walGuard.history(store, HistoryOptions.defaults()).commits().get(1).id();
    walGuard.restoreFromHistory(
        store, HistoryOptions.builder().commit(renamed).build(), RepairOptions.defaults());
    try (SessionStore sessions = walGuard.sessions(store)) {
      assertThat(sessions.find("desktop").orElseThrow().title()).contains("Spring trip");
      assertThat(sessions.transcript("desktop", Optional.empty(), 9)).hasSize(4);
    }
  }

  /**
   * Answers the open dialog directly, because it gets no keyboard focus without a window manager.
   */
  private void answer(Consumer<JOptionPane> answer) throws Exception {
    await(() -> dialog().isPresent());
    SwingUtilities.invokeAndWait(() -> answer.accept(dialog().orElseThrow()));
    await(() -> dialog().isEmpty());
  }

  private Optional<JOptionPane> dialog() {
    return Stream.of(window.frame.getOwnedWindows())
        .flatMap(DesktopTest::all)
        .filter(component -> component instanceof JOptionPane && component.isShowing())
        .map(JOptionPane.class::cast)
        .findFirst();
  }

  private List<String> highlighted() {
    return Stream.of(((JTextPane) component("transcript")).getHighlighter().getHighlights())
        .map(mark -> text("transcript").substring(mark.getStartOffset(), mark.getEndOffset()))
        .toList();
  }

  private void screenshot(String name) throws Exception {
    awaitIdle();
    ImageIO.write(
        robot.createScreenCapture(window.frame.getBounds()),
        "png",
        new File("target/" + name + ".png"));
  }

  private static void converse(SessionStore sessions, String source, String title, String... turns)
      throws SQLException {
    sessions.create(SessionStore.session(source).id(source).title(title).build());
    for (int i = 0; i < turns.length; i++) {
      sessions.append(
          SessionStore.message(source, i % 2 == 0 ? "user" : "assistant", turns[i]).build());
    }
  }

  private List<String> added() throws SQLException {
    try (SessionStore sessions = WalGuard.create().sessions(store)) {
      return sessions.transcript("desktop", Optional.empty(), 100).stream()
          .skip(4)
          .map(Message::content)
          .toList();
    }
  }

  private void deleteWal() throws IOException {
    Files.delete(Path.of(store + "-wal"));
    Files.delete(Path.of(store + "-shm"));
  }

  private int append(String text) throws Exception {
    return walguard("sessions", "append", "desktop", text, "--db", store.toString()).waitFor();
  }

  private Process walguard(String... arguments) throws IOException {
    ProcessBuilder launch = SqlClientProcess.java(folder, Main.class).redirectErrorStream(true);
    launch.command().addAll(List.of(arguments));
    processes.add(Children.start(launch));
    return processes.get(processes.size() - 1);
  }

  private Process plainProgram(String sql) throws IOException {
    Process process = Children.start(SqlClientProcess.java(folder, SqlClient.class));
    processes.add(process);
    process.outputWriter(UTF_8).append("jdbc:sqlite:" + store + "\n" + sql + "\n").flush();
    assertThat(process.inputReader(UTF_8).lines().limit(2))
        .allMatch(answer -> answer.startsWith("ok"));
    return process;
  }

  private void send(String text) throws Exception {
    click("message");
    await(() -> component("message").isFocusOwner());
    type(text + "\n");
  }

  private void type(String text) throws Exception {
    for (char letter : text.toCharArray()) {
      robot.keyPress(KeyEvent.getExtendedKeyCodeForChar(letter));
      robot.keyRelease(KeyEvent.getExtendedKeyCodeForChar(letter));
    }
    awaitIdle();
  }

  private void click(String name) throws Exception {
    awaitIdle();
    Point corner = onEventThread(() -> component(name).getLocationOnScreen());
    robot.mouseMove(corner.x + 20, corner.y + 10);
    robot.mousePress(InputEvent.BUTTON1_DOWN_MASK);
    robot.mouseRelease(InputEvent.BUTTON1_DOWN_MASK);
    awaitIdle();
  }

  private String text(String name) {
    Component component = component(name);
    return component instanceof JLabel label
        ? label.getText()
        : component instanceof JButton button
            ? button.getText()
            : ((JTextPane) component).getText();
  }

  private Component component(String name) {
    return all(window.frame)
        .filter(component -> name.equals(component.getName()))
        .findFirst()
        .orElseThrow();
  }

  private static Stream<Component> all(Component root) {
    return Stream.concat(
        Stream.of(root),
        root instanceof Container container
            ? Stream.of(container.getComponents()).flatMap(DesktopTest::all)
            : Stream.empty());
  }

  private static <T> T onEventThread(Callable<T> call) throws Exception {
    FutureTask<T> task = new FutureTask<>(call);
    SwingUtilities.invokeLater(task);
    return task.get();
  }

  /** The window has no other way of saying that it has changed. */
  private void await(Callable<Boolean> condition) throws Exception {
    for (long start = System.nanoTime(); !onEventThread(condition); Thread.sleep(20)) {
      assertThat(Duration.ofNanos(System.nanoTime() - start))
          .as("the window says: %s. %s", text("health"), text("detail"))
          .isLessThan(Duration.ofSeconds(40));
    }
  }

  /** {@link Robot#waitForIdle} runs into its time limit where there is no window manager. */
  private static void awaitIdle() throws Exception {
    java.awt.Toolkit.getDefaultToolkit().sync();
    onEventThread(() -> true);
  }
}
