package dev.walguard.cli;

import dev.walguard.model.Progress;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import me.tongfei.progressbar.ConsoleProgressBarConsumer;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;
import org.jspecify.annotations.Nullable;

/**
 * Draws a progress bar on standard error, if that is a terminal. It also reports Ctrl-C as a
 * cancellation, so that the job can clean up.
 */
final class TerminalProgress implements Progress, AutoCloseable {

  private final boolean visible = onTerminal();

  private @Nullable ProgressBar bar;

  TerminalProgress() {
    Signals.listen();
  }

  @Override
  public void update(String stage, long done, long total) {
    if (visible) {
      draw(stage, done, total);
    }
  }

  @Override
  public boolean cancelled() {
    return Signals.stopRequested();
  }

  @Override
  public synchronized void close() {
    if (bar != null) {
      bar.close();
    }
  }

  private synchronized void draw(String stage, long done, long total) {
    if (bar == null) {
      bar =
          new ProgressBarBuilder()
              .setTaskName("walguard")
              .setStyle(ProgressBarStyle.ASCII)
              .setUpdateIntervalMillis(100)
              .setMaxRenderedLength(78)
              .hideEta()
              .continuousUpdate()
              .clearDisplayOnFinish()
              .setConsumer(new ConsoleProgressBarConsumer(System.err, 78))
              .build();
    }
    bar.maxHint(total > 0 ? 100 : -1)
        .stepTo(total > 0 ? Math.min(100, done * 100 / total) : 0)
        .setExtraMessage(stage);
  }

  private static boolean onTerminal() {
    try {
      return Files.readSymbolicLink(Path.of("/proc/self/fd/2"))
          .toString()
          .matches("/dev/(pts/|tty).*");
    } catch (IOException | UnsupportedOperationException e) {
      // Without /proc, Java cannot tell whether standard error is a terminal, so no bar is drawn.
      return false;
    }
  }
}
