package dev.walguard.desktop;

import com.formdev.flatlaf.FlatClientProperties;
import dev.walguard.model.sessions.Hit;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import javax.swing.JLabel;

/** Creates plain-text labels, and formats times and search hits, for the desktop example. */
final class Texts {
  /** The background colour of the words that a search found. */
  static final String HIGHLIGHT = "#ffe58a";

  private static final int CHARACTERS_BEFORE_MATCH = 14;
  private static final DateTimeFormatter TIME_FORMAT =
      DateTimeFormatter.ofPattern("d MMM, HH:mm", Locale.ENGLISH).withZone(ZoneId.systemDefault());

  private Texts() {}

  /**
   * Creates a label with HTML turned off. Swing would otherwise render stored text that starts with
   * an HTML tag as markup.
   */
  static JLabel label(String text, String style) {
    JLabel label = new JLabel();
    label.putClientProperty("html.disable", true);
    label.putClientProperty(FlatClientProperties.STYLE, style);
    label.setText(text);
    return label;
  }

  /**
   * Formats a hit's snippet as HTML with its matches highlighted. It starts shortly before the
   * first match, so that the match fits into the sidebar.
   */
  static String highlighted(Hit hit) {
    String snippet = hit.snippet();
    int first = hit.matches().isEmpty() ? 0 : hit.matches().get(0).start();
    int at =
        snippet.offsetByCodePoints(
            0, Math.max(0, snippet.codePointCount(0, first) - CHARACTERS_BEFORE_MATCH));
    StringBuilder html = new StringBuilder("<html><nobr>").append(at > 0 ? "…" : "");
    for (Hit.Span match : hit.matches()) {
      html.append(escape(snippet.substring(at, match.start())))
          .append("<span style='background: " + HIGHLIGHT + "'>")
          .append(escape(snippet.substring(match.start(), match.end())))
          .append("</span>");
      at = match.end();
    }
    return html.append(escape(snippet.substring(at))).toString();
  }

  private static String escape(String text) {
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;");
  }

  static String formatTime(Instant time) {
    return TIME_FORMAT.format(time);
  }
}
