package dev.walguard.desktop;

import com.formdev.flatlaf.FlatClientProperties;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import javax.swing.JLabel;

/** Creates plain-text labels and formats times for the desktop example. */
final class Texts {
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

  static String formatTime(Instant time) {
    return TIME_FORMAT.format(time);
  }
}
