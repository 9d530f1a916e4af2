package dev.walguard.desktop;

import com.formdev.flatlaf.FlatLightLaf;
import dev.walguard.sessions.SessionStore;
import java.awt.GraphicsEnvironment;
import java.nio.file.Path;
import javax.swing.SwingUtilities;

/**
 * Starts the desktop example, on the session store that the first argument names or on the default
 * store.
 */
public final class Desktop {
  private Desktop() {}

  public static void main(String[] arguments) {
    if (GraphicsEnvironment.isHeadless()) {
      System.err.println("walguard: the desktop example needs a display.");
      System.exit(2);
    }
    Path store = arguments.length > 0 ? Path.of(arguments[0]) : SessionStore.defaultPath();
    SwingUtilities.invokeLater(() -> show(store));
  }

  static MainWindow show(Path store) {
    FlatLightLaf.setup();
    MainWindow window = new MainWindow(store);
    window.show();
    return window;
  }
}
