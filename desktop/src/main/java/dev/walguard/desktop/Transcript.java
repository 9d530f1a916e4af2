package dev.walguard.desktop;

import com.formdev.flatlaf.FlatClientProperties;
import dev.walguard.model.sessions.Hit;
import dev.walguard.model.sessions.Message;
import java.awt.BorderLayout;
import java.awt.Color;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import javax.swing.BorderFactory;
import javax.swing.JLabel;
import javax.swing.JPanel;
import javax.swing.JScrollPane;
import javax.swing.JTextField;
import javax.swing.JTextPane;
import javax.swing.text.BadLocationException;
import javax.swing.text.DefaultHighlighter;
import javax.swing.text.Highlighter;
import javax.swing.text.SimpleAttributeSet;
import javax.swing.text.StyleConstants;
import javax.swing.text.StyledDocument;

/** The panel that shows one session's messages, with a field for sending another. */
final class Transcript {
  private static final int MAX_CHARACTERS = 20_000;

  final JPanel panel = new JPanel(new BorderLayout());
  private final JTextPane text = new JTextPane();
  private final JTextField field = new JTextField();
  private final JLabel status = Texts.label(" ", "font: -1; foreground: #6b7280");
  private final List<Message> shown = new ArrayList<>();
  private final Map<String, Integer> offsets = new HashMap<>();

  /** Where the content and tool calls of each shown message are in the text. */
  private final Map<String, Hit.Span> bodies = new HashMap<>();

  private final List<Object> highlights = new ArrayList<>();

  Transcript(Consumer<String> onSend) {
    text.setName("transcript");
    text.setEditable(false);
    text.setBackground(Color.WHITE);
    text.setBorder(BorderFactory.createEmptyBorder(6, 22, 12, 22));
    field.setName("message");
    field.putClientProperty(
        FlatClientProperties.PLACEHOLDER_TEXT, "Write a message, and press Enter");
    field.putClientProperty(FlatClientProperties.STYLE, "margin: 8,10,8,10; arc: 12");
    field.addActionListener(
        unused -> {
          if (!field.getText().isBlank()) {
            onSend.accept(field.getText());
            field.setText("");
          }
        });
    status.setName("status");
    JPanel composer = new JPanel(new BorderLayout(0, 4));
    composer.setBackground(Color.WHITE);
    composer.setBorder(BorderFactory.createEmptyBorder(4, 18, 12, 18));
    composer.add(status, BorderLayout.NORTH);
    composer.add(field);
    JScrollPane scroll = new JScrollPane(text);
    scroll.setBorder(BorderFactory.createEmptyBorder());
    panel.add(scroll);
    panel.add(composer, BorderLayout.SOUTH);
  }

  /**
   * Shows the messages. If they continue those already shown, only the new ones are added, so that
   * the selection and the scroll position are kept.
   */
  void show(List<Message> messages) {
    if (messages.size() < shown.size() || !messages.subList(0, shown.size()).equals(shown)) {
      shown.clear();
      offsets.clear();
      bodies.clear();
      text.setText("");
    }
    for (Message message : messages.subList(shown.size(), messages.size())) {
      offsets.put(message.id(), text.getDocument().getLength());
      appendStyled(
          message.role() + message.toolName().map(tool -> " · " + tool).orElse(""),
          true,
          new Color(message.role().equals("user") ? 0x1a56c4 : 0x1e7a46),
          14);
      appendStyled("   " + Texts.formatTime(message.time()) + "\n", false, new Color(0x8a9099), 14);
      int start = text.getDocument().getLength();
      if (!message.content().isEmpty() || message.toolCalls().isEmpty()) {
        appendStyled(shortened(message.content()) + "\n", false, new Color(0x202124), 3);
      }
      message
          .toolCalls()
          .ifPresent(
              calls ->
                  appendStyled(
                      "Tool calls: " + shortened(calls) + "\n", false, new Color(0x6b4fa0), 3));
      bodies.put(message.id(), new Hit.Span(start, text.getDocument().getLength()));
      shown.add(message);
      text.setCaretPosition(text.getDocument().getLength());
    }
  }

  /** Highlights the words that each hit matched, wherever they occur in its message. */
  void highlight(List<Hit> hits) {
    // The selection is a highlight too, and has to stay.
    highlights.forEach(text.getHighlighter()::removeHighlight);
    highlights.clear();
    for (Hit hit : hits) {
      Hit.Span body = bodies.get(hit.message().id());
      if (body != null && !hit.matches().isEmpty()) {
        highlight(matchedWords(hit), body);
      }
    }
  }

  private void highlight(Pattern words, Hit.Span body) {
    Highlighter.HighlightPainter painter =
        new DefaultHighlighter.DefaultHighlightPainter(Color.decode(Texts.HIGHLIGHT));
    try {
      Matcher word = words.matcher(text.getText(body.start(), body.end() - body.start()));
      while (word.find()) {
        highlights.add(
            text.getHighlighter()
                .addHighlight(body.start() + word.start(), body.start() + word.end(), painter));
      }
    } catch (BadLocationException e) {
      throw new IllegalStateException("a shown message is always within the document", e);
    }
  }

  /**
   * Matches the hit's words, but not inside a longer Latin word. A snippet has spaces in place of
   * line breaks.
   */
  private static Pattern matchedWords(Hit hit) {
    String words =
        hit.matches().stream()
            .map(
                match ->
                    Pattern.quote(hit.snippet().substring(match.start(), match.end()))
                        .replace(" ", "\\E\\s\\Q"))
            .distinct()
            .collect(Collectors.joining("|"));
    String notInsideWord = "(?!(?<=[a-z0-9])[a-z0-9])";
    return Pattern.compile("(?iu)" + notInsideWord + "(?:" + words + ")" + notInsideWord);
  }

  private static String shortened(String words) {
    return words.length() > MAX_CHARACTERS ? words.substring(0, MAX_CHARACTERS) + "…" : words;
  }

  void scrollTo(String message) {
    Optional.ofNullable(offsets.get(message)).ifPresent(text::setCaretPosition);
  }

  void setStatus(String words) {
    status.setText(words.isEmpty() ? " " : words);
  }

  /** Puts the text of a message that was neither stored nor spooled back into the input field. */
  void restoreUnsentText(String unsent) {
    field.setText(unsent + field.getText());
  }

  private void appendStyled(String words, boolean bold, Color color, float spaceAbove) {
    SimpleAttributeSet style = new SimpleAttributeSet();
    StyleConstants.setBold(style, bold);
    StyleConstants.setForeground(style, color);
    StyleConstants.setSpaceAbove(style, spaceAbove);
    StyledDocument document = text.getStyledDocument();
    int start = document.getLength();
    try {
      document.insertString(start, words, style);
    } catch (BadLocationException e) {
      throw new IllegalStateException("the end of a document is always a place in it", e);
    }
    document.setParagraphAttributes(start, words.length(), style, false);
  }
}
