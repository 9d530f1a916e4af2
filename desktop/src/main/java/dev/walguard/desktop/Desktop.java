package dev.walguard.desktop;

import com.formdev.flatlaf.FlatLightLaf;
import java.awt.GraphicsEnvironment;
import javax.swing.SwingUtilities;

/**
 * Starts the desktop example, on the session store that its {@link Arguments} name or on the
 * default store.
 */
public final class Desktop {
  private Desktop() {}

  public static void main(String[] arguments) {
    if (GraphicsEnvironment.isHeadless()) {
      System.err.println("walguard: the desktop example needs a display.");
      System.exit(2);
    }
    try {
      Arguments parsed = Arguments.parse(arguments);
      SwingUtilities.invokeLater(() -> show(parsed));
    } catch (IllegalArgumentException e) {
      System.err.println("walguard: " + e.getMessage() + " " + Arguments.USAGE);
      System.exit(2);
    }
  }

  static MainWindow show(Arguments arguments) {
    FlatLightLaf.setup();
    MainWindow window = new MainWindow(arguments);
    window.show();
    return window;
  }
}
