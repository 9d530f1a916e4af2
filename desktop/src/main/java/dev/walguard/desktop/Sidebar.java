package dev.walguard.desktop;

import com.formdev.flatlaf.FlatClientProperties;
import dev.walguard.model.sessions.Hit;
import dev.walguard.model.sessions.Message;
import dev.walguard.model.sessions.Session;
import dev.walguard.model.sessions.SessionSummary;
import java.awt.BorderLayout;
import java.awt.Color;
import java.awt.Dimension;
import java.awt.GridLayout;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import javax.swing.BorderFactory;
import javax.swing.DefaultListModel;
import javax.swing.JButton;
import javax.swing.JLabel;
import javax.swing.JList;
import javax.swing.JPanel;
import javax.swing.JScrollPane;
import javax.swing.JTextField;
import javax.swing.ListSelectionModel;
import javax.swing.event.DocumentEvent;
import javax.swing.event.DocumentListener;

/** The panel on the left of the window, which lists the sessions or the results of a search. */
final class Sidebar {
  /**
   * One entry of the list. For a search result, {@code message} is the id of the message that was
   * found, and {@code snippet} is HTML.
   */
  record Entry(
      String session, Optional<String> message, String title, String snippet, String detail) {
    static Entry of(SessionSummary summary) {
      Session session = summary.session();
      return new Entry(
          session.id(),
          Optional.empty(),
          session.title().orElse(summary.preview().isEmpty() ? "New session" : summary.preview()),
          "",
          session.source()
              + " · "
              + summary.messages()
              + (summary.messages() == 1 ? " message · " : " messages · ")
              + Texts.formatTime(summary.lastActive()));
    }

    static Entry of(Hit hit, String sessionName) {
      Message message = hit.message();
      return new Entry(
          message.session(),
          Optional.of(message.id()),
          sessionName,
          Texts.highlighted(hit),
          message.role() + " · " + Texts.formatTime(message.time()));
    }
  }

  final JPanel panel = new JPanel(new BorderLayout(0, 8));
  private final JTextField search = new JTextField();
  private final DefaultListModel<Entry> entries = new DefaultListModel<>();
  private final JList<Entry> list = new JList<>(entries);
  private final JLabel title = Texts.label("", "font: bold");
  private final JLabel snippet = new JLabel();
  private final JButton rename = new JButton("Rename");
  private final JButton delete = new JButton("Delete");
  private final JLabel detail = Texts.label("", "font: -1; foreground: #6b7280");
  private final JPanel cell = new JPanel(new BorderLayout(0, 3));
  private boolean updatingList;

  Sidebar(
      Runnable onSearch,
      Consumer<Entry> onChoice,
      Runnable onNew,
      Runnable onRename,
      Runnable onDelete) {
    search.setName("search");
    search.putClientProperty(FlatClientProperties.PLACEHOLDER_TEXT, "Search messages");
    search.putClientProperty(FlatClientProperties.TEXT_FIELD_SHOW_CLEAR_BUTTON, true);
    search
        .getDocument()
        .addDocumentListener(
            new DocumentListener() {
              @Override
              public void insertUpdate(DocumentEvent event) {
                onSearch.run();
              }

              @Override
              public void removeUpdate(DocumentEvent event) {
                onSearch.run();
              }

              @Override
              public void changedUpdate(DocumentEvent event) {}
            });
    cell.add(title, BorderLayout.NORTH);
    cell.add(snippet);
    cell.add(detail, BorderLayout.SOUTH);
    cell.setBorder(BorderFactory.createEmptyBorder(9, 10, 9, 10));
    list.setName("sessions");
    list.setOpaque(false);
    list.setFixedCellWidth(1);
    list.setSelectionMode(ListSelectionModel.SINGLE_SELECTION);
    list.setCellRenderer((unused, entry, index, selected, focused) -> render(entry, selected));
    list.addListSelectionListener(
        event -> {
          if (!updatingList && list.getSelectedValue() != null) {
            onChoice.accept(list.getSelectedValue());
          }
        });
    JScrollPane scroll = new JScrollPane(list);
    scroll.setBorder(BorderFactory.createEmptyBorder());
    panel.add(search, BorderLayout.NORTH);
    panel.add(scroll);
    panel.add(buttons(onNew, onRename, onDelete), BorderLayout.SOUTH);
    panel.setBorder(BorderFactory.createEmptyBorder(12, 12, 12, 12));
    panel.setPreferredSize(new Dimension(310, 0));
  }

  private JPanel buttons(Runnable onNew, Runnable onRename, Runnable onDelete) {
    JButton create = new JButton("New");
    create.addActionListener(unused -> onNew.run());
    rename.setName("rename");
    rename.addActionListener(unused -> onRename.run());
    delete.setName("delete");
    delete.addActionListener(unused -> onDelete.run());
    enableChanges(false);
    JPanel buttons = new JPanel(new GridLayout(1, 0, 6, 0));
    List.of(create, rename, delete).forEach(buttons::add);
    return buttons;
  }

  /** Enables the buttons that need a stored session. */
  void enableChanges(boolean enabled) {
    rename.setEnabled(enabled);
    delete.setEnabled(enabled);
  }

  String query() {
    return search.getText();
  }

  void show(List<Entry> shown, String session, Optional<String> message) {
    updatingList = true;
    if (!shown.equals(Collections.list(entries.elements()))) {
      entries.clear();
      entries.addAll(shown);
    }
    list.clearSelection();
    shown.stream()
        .filter(
            entry ->
                entry.session.equals(session)
                    && (entry.message.isEmpty() || entry.message.equals(message)))
        .findFirst()
        .ifPresent(entry -> list.setSelectedValue(entry, false));
    updatingList = false;
  }

  private JPanel render(Entry entry, boolean selected) {
    title.setText(entry.title);
    snippet.setText(entry.snippet);
    snippet.setVisible(!entry.snippet.isEmpty());
    detail.setText(entry.detail);
    cell.setBackground(selected ? new Color(0xdbe7fb) : panel.getBackground());
    return cell;
  }
}
