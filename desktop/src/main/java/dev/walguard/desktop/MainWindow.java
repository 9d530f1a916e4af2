package dev.walguard.desktop;

import dev.walguard.model.StoreHealth;
import dev.walguard.model.sessions.Hit;
import dev.walguard.model.sessions.Message;
import dev.walguard.model.sessions.Search;
import dev.walguard.model.sessions.Session;
import dev.walguard.sessions.SessionStore;
import dev.walguard.sessions.SpooledException;
import java.awt.BorderLayout;
import java.awt.event.WindowAdapter;
import java.awt.event.WindowEvent;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import javax.swing.JFrame;
import javax.swing.JOptionPane;
import javax.swing.WindowConstants;

/**
 * The desktop example's window, made of a {@link Banner}, a {@link Sidebar} and a {@link
 * Transcript}. It reloads the session store once a second, because other processes write to it too.
 */
final class MainWindow {
  private static final int MAX_SESSIONS = 200;
  private static final int MAX_MESSAGES = 500;

  private static final int MAX_NAME_LENGTH = 60;

  /** What one reload has read. {@code name} is empty if the chosen session is not in the store. */
  private record View(
      String query,
      String session,
      Optional<String> name,
      List<Sidebar.Entry> entries,
      List<Hit> hits,
      List<Message> messages) {}

  final JFrame frame = new JFrame();
  private final BackgroundExecutor background;
  private final Banner banner;
  private final Sidebar sidebar;
  private final Transcript transcript;
  private final javax.swing.Timer timer;
  private String session = "";
  private Optional<String> foundMessage = Optional.empty();
  private String sessionName = "";
  private boolean showsSavedForLater;
  private boolean scrollToFound;
  private boolean refreshing;
  private boolean refreshAgain;

  MainWindow(Arguments arguments) {
    background = new BackgroundExecutor(arguments);
    banner = new Banner(background, this::refresh);
    sidebar =
        new Sidebar(
            this::refresh,
            entry -> choose(entry.session(), entry.message()),
            () -> choose(SessionStore.session("desktop").build().id(), Optional.empty()),
            this::rename,
            this::delete);
    transcript = new Transcript(this::send);
    timer = new javax.swing.Timer(1000, unused -> refresh());
    frame.setTitle("walguard sessions: " + arguments.store());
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
    sidebar.enableChanges(false);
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
          setStatus("");
          refresh();
        },
        failure -> {
          transcript.setStatus(
              failure instanceof SpooledException
                  ? "Saved for later: " + text
                  : "Not sent: " + failure.getMessage());
          showsSavedForLater = failure instanceof SpooledException;
          if (!showsSavedForLater) {
            transcript.restoreUnsentText(text);
          }
          refresh();
        });
  }

  private void rename() {
    String id = session;
    Object answer =
        JOptionPane.showInputDialog(
            frame, "Title:", "Rename session", JOptionPane.PLAIN_MESSAGE, null, null, sessionName);
    if (answer instanceof String title && !title.isBlank()) {
      background.submit(
          store -> store.rename(id, title.strip()),
          unused -> {
            setStatus("");
            refresh();
          },
          failure -> setStatus("Not renamed: " + failure.getMessage()));
    }
  }

  private void delete() {
    String id = session;
    String question = "Delete “" + sessionName + "” and all of its messages?";
    if (JOptionPane.showConfirmDialog(
            frame, Texts.label(question, ""), "Delete session", JOptionPane.YES_NO_OPTION)
        == JOptionPane.YES_OPTION) {
      background.submit(
          store -> store.delete(id),
          unused -> {
            setStatus("");
            choose("", Optional.empty());
          },
          failure -> setStatus("Not deleted: " + failure.getMessage()));
    }
  }

  private void setStatus(String words) {
    showsSavedForLater = false;
    transcript.setStatus(words);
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
          StoreHealth health = seen.getKey();
          banner.show(health);
          if (showsSavedForLater && health.spooled() == 0 && health.database().writable()) {
            setStatus("");
          }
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
    sessionName = view.name.orElse("");
    sidebar.enableChanges(view.name.isPresent());
    transcript.show(view.messages);
    transcript.highlight(view.hits);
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
      List<Hit> hits = store.search(Search.of(query).limit(MAX_SESSIONS).build());
      List<Sidebar.Entry> entries =
          query.isBlank()
              ? store.list(MAX_SESSIONS, 0).stream().map(Sidebar.Entry::of).toList()
              : entriesOf(store, hits);
      String session = chosen.isEmpty() && !entries.isEmpty() ? entries.get(0).session() : chosen;
      Deque<Message> latest = new ArrayDeque<>();
      Optional<String> name = nameOf(store, session);
      if (name.isPresent()) {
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
      return Optional.of(new View(query, session, name, entries, hits, List.copyOf(latest)));
    } catch (SQLException e) {
      return Optional.empty();
    }
  }

  private static List<Sidebar.Entry> entriesOf(SessionStore store, List<Hit> hits)
      throws SQLException {
    Map<String, String> names = new HashMap<>();
    for (String session : hits.stream().map(hit -> hit.message().session()).distinct().toList()) {
      names.put(session, nameOf(store, session).orElse(session));
    }
    return hits.stream()
        .map(hit -> Sidebar.Entry.of(hit, names.getOrDefault(hit.message().session(), "")))
        .toList();
  }

  /**
   * Returns the session's title, or else the start of its first message; empty if there is no such
   * session.
   */
  private static Optional<String> nameOf(SessionStore store, String id) throws SQLException {
    Optional<Session> session = store.find(id);
    if (session.isEmpty() || session.get().title().isPresent()) {
      return session.flatMap(Session::title);
    }
    String first =
        store.transcript(id, Optional.empty(), 1).stream()
            .map(Message::content)
            .findFirst()
            .orElse("");
    int[] start = first.codePoints().limit(MAX_NAME_LENGTH).toArray();
    return Optional.of(
        first.isBlank() ? id : new String(start, 0, start.length).replaceAll("\\s+", " "));
  }
}
