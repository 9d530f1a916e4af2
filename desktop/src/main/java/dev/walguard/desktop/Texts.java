package dev.walguard.desktop;

import com.formdev.flatlaf.FlatClientProperties;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import javax.swing.JLabel;

/** Shows stored text as text. Swing would take a string that starts with an HTML tag for markup. */
final class Texts {
  private static final DateTimeFormatter TIME_FORMAT =
      DateTimeFormatter.ofPattern("d MMM, HH:mm", Locale.ENGLISH).withZone(ZoneId.systemDefault());

  private Texts() {}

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
