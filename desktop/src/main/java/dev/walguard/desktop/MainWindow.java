package dev.walguard.desktop;

import dev.walguard.model.sessions.Message;
import dev.walguard.model.sessions.Search;
import dev.walguard.model.sessions.Session;
import dev.walguard.sessions.SessionStore;
import dev.walguard.sessions.SpooledException;
import java.awt.BorderLayout;
import java.awt.event.WindowAdapter;
import java.awt.event.WindowEvent;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import javax.swing.JFrame;
import javax.swing.WindowConstants;

/**
 * The desktop example's window, made of a {@link Banner}, a {@link Sidebar} and a {@link
 * Transcript}. It reloads the session store once a second, because other processes write to it too.
 */
final class MainWindow {
  private static final int MAX_SESSIONS = 200;
  private static final int MAX_MESSAGES = 500;

  private record View(
      String query, String session, List<Sidebar.Entry> entries, List<Message> messages) {}

  final JFrame frame = new JFrame();
  private final BackgroundExecutor background;
  private final Banner banner;
  private final Sidebar sidebar;
  private final Transcript transcript;
  private final javax.swing.Timer timer;
  private String session = "";
  private Optional<String> foundMessage = Optional.empty();
  private boolean scrollToFound;
  private boolean refreshing;
  private boolean refreshAgain;

  MainWindow(Path store) {
    background = new BackgroundExecutor(store);
    banner = new Banner(background, this::refresh);
    sidebar =
        new Sidebar(
            this::refresh,
            entry -> choose(entry.session(), entry.message()),
            () -> choose(SessionStore.session("desktop").build().id(), Optional.empty()));
    transcript = new Transcript(this::send);
    timer = new javax.swing.Timer(1000, unused -> refresh());
    frame.setTitle("walguard sessions: " + store);
    frame.add(banner.panel, BorderLayout.NORTH);
    frame.add(sidebar.panel, BorderLayout.WEST);
    frame.add(transcript.panel);
    frame.setSize(1000, 620);
    frame.setLocationRelativeTo(null);
    frame.setDefaultCloseOperation(WindowConstants.DO_NOTHING_ON_CLOSE);
    frame.addWindowListener(
        new WindowAdapter() {
          @Override
          public void windowClosing(WindowEvent event) {
            close();
          }
        });
  }

  void show() {
    frame.setVisible(true);
    timer.start();
    refresh();
  }

  void close() {
    timer.stop();
    frame.setEnabled(false);
    banner.cancel();
    background.close(
        frame::dispose,
        failure -> {
          frame.setEnabled(true);
          banner.showFailure(failure);
        });
  }

  private void choose(String chosen, Optional<String> message) {
    session = chosen;
    foundMessage = message;
    scrollToFound = true;
    refresh();
  }

  private void send(String text) {
    Session target =
        session.isEmpty()
            ? SessionStore.session("desktop").build()
            : SessionStore.session("desktop").id(session).build();
    session = target.id();
    Message message = SessionStore.message(session, "user", text).build();
    background.submit(
        store -> store.append(List.of(target), List.of(message)),
        unused -> {
          transcript.setStatus("");
          refresh();
        },
        failure -> {
          transcript.setStatus(
              failure instanceof SpooledException
                  ? "Saved for later: " + text
                  : "Not sent: " + failure.getMessage());
          if (!(failure instanceof SpooledException)) {
            transcript.restoreUnsentText(text);
          }
          refresh();
        });
  }

  /**
   * Reloads the view in the background. Only one reload runs at a time, so that reloads do not
   * queue up behind a slow store.
   */
  private void refresh() {
    refreshAgain = refreshing;
    if (refreshing || banner.working() || !timer.isRunning()) {
      return;
    }
    refreshing = true;
    String query = sidebar.query();
    String chosen = session;
    Optional<String> wanted = foundMessage;
    background.submit(
        store -> Map.entry(store.health(), loadView(store, query, chosen, wanted)),
        seen -> {
          banner.show(seen.getKey());
          seen.getValue()
              .filter(view -> view.query.equals(sidebar.query()) && chosen.equals(session))
              .ifPresent(this::show);
          refreshed();
        },
        failure -> {
          banner.showFailure(failure);
          refreshed();
        });
  }

  private void refreshed() {
    refreshing = false;
    if (refreshAgain) {
      refresh();
    }
  }

  private void show(View view) {
    session = view.session;
    sidebar.show(view.entries, session, foundMessage);
    transcript.show(view.messages);
    foundMessage.filter(unused -> scrollToFound).ifPresent(transcript::scrollTo);
    scrollToFound = false;
  }

  /**
   * Reads the sidebar's entries and the chosen session's messages. The result is empty if the store
   * cannot be read. The window then keeps what it shows, and the banner gives the reason.
   */
  private static Optional<View> loadView(
      SessionStore store, String query, String chosen, Optional<String> wanted) {
    try {
      List<Sidebar.Entry> entries =
          query.isBlank()
              ? store.list(MAX_SESSIONS, 0).stream().map(Sidebar.Entry::of).toList()
              : store.search(Search.of(query).limit(MAX_SESSIONS).build()).stream()
                  .map(Sidebar.Entry::of)
                  .toList();
      String session = chosen.isEmpty() && !entries.isEmpty() ? entries.get(0).session() : chosen;
      Deque<Message> latest = new ArrayDeque<>();
      if (store.find(session).isPresent()) {
        store.transcript(
            session,
            message -> {
              if (latest.size() == MAX_MESSAGES
                  && !wanted.equals(Optional.of(latest.element().id()))) {
                latest.remove();
              }
              if (latest.size() < MAX_MESSAGES) {
                latest.add(message);
              }
            });
      }
      return Optional.of(new View(query, session, entries, List.copyOf(latest)));
    } catch (SQLException e) {
      return Optional.empty();
    }
  }
}
