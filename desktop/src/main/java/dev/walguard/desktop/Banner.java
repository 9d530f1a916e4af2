package dev.walguard.desktop;

import dev.walguard.WalGuard;
import dev.walguard.model.Account;
import dev.walguard.model.Cause;
import dev.walguard.model.Progress;
import dev.walguard.model.RepairOptions;
import dev.walguard.model.RepairReport;
import dev.walguard.model.RescueOptions;
import dev.walguard.model.RescueReport;
import dev.walguard.model.StoreHealth;
import java.awt.BorderLayout;
import java.awt.Color;
import java.awt.FlowLayout;
import java.sql.SQLException;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import javax.swing.BorderFactory;
import javax.swing.JButton;
import javax.swing.JLabel;
import javax.swing.JOptionPane;
import javax.swing.JPanel;
import javax.swing.JProgressBar;
import javax.swing.SwingUtilities;

/**
 * The strip at the top of the window that shows the session store's health. If something is wrong,
 * it offers one button, which heals, rescues or repairs the store.
 */
final class Banner {
  private enum Remedy {
    HEAL,
    RESCUE,
    REPAIR
  }

  private static final Color HEALTHY_COLOR = new Color(0xe6f4ea);
  private static final Color HALTED_COLOR = new Color(0xfde7d9);

  final JPanel panel = new JPanel(new BorderLayout(12, 0));
  private final BackgroundExecutor background;
  private final Runnable onChange;
  private final JLabel headline = Texts.label("Opening the store…", "font: bold");
  private final JLabel detail = Texts.label(" ", "foreground: #555b62");
  private final JProgressBar bar = new JProgressBar();
  private final JButton button = new JButton();
  private final AtomicBoolean cancelled = new AtomicBoolean();
  private final AtomicReference<Optional<Runnable>> pendingProgress =
      new AtomicReference<>(Optional.empty());
  private Remedy remedy = Remedy.HEAL;
  private boolean healCannotSucceed;
  private boolean working;
  private String lastFailure = "";

  Banner(BackgroundExecutor background, Runnable onChange) {
    this.background = background;
    this.onChange = onChange;
    JPanel labels = new JPanel(new BorderLayout(0, 2));
    labels.setOpaque(false);
    labels.add(headline, BorderLayout.NORTH);
    labels.add(detail);
    JPanel controls = new JPanel(new FlowLayout(FlowLayout.RIGHT, 8, 3));
    controls.setOpaque(false);
    controls.add(bar);
    controls.add(button);
    panel.add(labels);
    panel.add(controls, BorderLayout.EAST);
    panel.setBorder(BorderFactory.createEmptyBorder(10, 16, 10, 10));
    headline.setName("health");
    detail.setName("detail");
    button.setName("remedy");
    button.setVisible(false);
    bar.setVisible(false);
    button.addActionListener(unused -> onButtonClick());
  }

  boolean working() {
    return working;
  }

  void cancel() {
    cancelled.set(true);
  }

  void show(StoreHealth health) {
    if (working) {
      return;
    }
    Optional<Cause> halt = health.database().halt();
    healCannotSucceed &= halt.isPresent();
    lastFailure = halt.isPresent() || health.rescueDue() ? lastFailure : "";
    Cause cause = halt.orElse(Cause.UNKNOWN);
    remedy =
        cause == Cause.CORRUPT
            ? Remedy.REPAIR
            : cause == Cause.DELETED_WAL && !healCannotSucceed ? Remedy.HEAL : Remedy.RESCUE;
    button.setText(remedy.name().charAt(0) + remedy.name().substring(1).toLowerCase(Locale.ROOT));
    button.setVisible(
        health.rescueDue()
            || EnumSet.of(Cause.CORRUPT, Cause.DELETED_WAL, Cause.REPLACED).contains(cause));
    panel.setBackground(halt.isPresent() || health.rescueDue() ? HALTED_COLOR : HEALTHY_COLOR);
    headline.setText(
        halt.map(Banner::headline)
            .orElse(health.rescueDue() ? "Some messages wait to be brought back" : "All is well"));
    String usual =
        health.spooled() > 0
            ? health.spooled() + " sent since then: saved, and added as soon as the store is back."
            : halt.isPresent()
                ? (button.isVisible()
                    ? "Writing has stopped. What you send meanwhile is saved, and added later."
                    : health.database().message().orElse(""))
                : health.searchIndexed()
                    ? "Every message is on disk."
                    : "Search is slower until its index is rebuilt.";
    detail.setText(lastFailure.isEmpty() ? usual : lastFailure);
    detail.setToolTipText(
        lastFailure.isEmpty() ? health.database().message().orElse(null) : lastFailure);
  }

  void showFailure(SQLException failure) {
    panel.setBackground(HALTED_COLOR);
    headline.setText("The store cannot be used");
    detail.setText(failure.getMessage());
    detail.setToolTipText(failure.getMessage());
  }

  private static String headline(Cause halt) {
    return switch (halt) {
      case DELETED_WAL -> "The store's write-ahead log was deleted";
      case REPLACED -> "The store's file was replaced";
      case CORRUPT -> "The store's file is damaged";
      default -> "The store cannot be used";
    };
  }

  private void onButtonClick() {
    if (working) {
      cancel();
      return;
    }
    switch (remedy) {
      case HEAL ->
          start(
              store -> {
                store.heal();
                return true;
              },
              unused -> {});
      case RESCUE -> rescue(false);
      case REPAIR -> repair(false);
    }
  }

  private void rescue(boolean acceptLoss) {
    start(
        store -> store.rescue(RescueOptions.builder().job(options(acceptLoss)).build()),
        report -> {
          if (report.outcome() == RescueReport.Outcome.NEEDS_CONSENT
              && confirmLoss(report.repair().orElseThrow())) {
            rescue(true);
          }
        });
  }

  private void repair(boolean acceptLoss) {
    start(
        store -> store.repair(options(acceptLoss)),
        report -> {
          if (report.outcome() == RepairReport.Outcome.NEEDS_CONSENT
              && confirmLoss(report.account())) {
            repair(true);
          }
        });
  }

  private boolean confirmLoss(Account account) {
    long rows =
        account.tables().stream().mapToLong(table -> table.rowsLost() + table.rowsSetAside()).sum();
    return JOptionPane.showConfirmDialog(
            panel,
            "A repair loses at least "
                + rows
                + " rows, and keeps "
                + account.rowsBack()
                + ".\nA copy of the damaged file is kept. Repair it?",
            "Repair with loss",
            JOptionPane.YES_NO_OPTION)
        == JOptionPane.YES_OPTION;
  }

  private <T> void start(BackgroundExecutor.Task<T> task, Consumer<T> done) {
    working = true;
    cancelled.set(false);
    button.setText("Cancel");
    bar.setIndeterminate(true);
    bar.setVisible(true);
    background.submitLongTask(
        task,
        result -> {
          finish("");
          done.accept(result);
        },
        failure -> {
          healCannotSucceed |= remedy == Remedy.HEAL && !WalGuard.classify(failure).retryable();
          finish(cancelled.get() ? "" : String.valueOf(failure.getMessage()));
        });
  }

  private void finish(String failureMessage) {
    working = false;
    lastFailure = failureMessage;
    bar.setVisible(false);
    onChange.run();
  }

  private RepairOptions options(boolean acceptLoss) {
    return RepairOptions.builder()
        .acceptLoss(acceptLoss)
        .progress(
            new Progress() {
              /** Updates arrive faster than they can be drawn, so only the latest one is drawn. */
              @Override
              public void update(String stage, long done, long total) {
                if (pendingProgress
                    .getAndSet(Optional.of(() -> drawProgress(stage, done, total)))
                    .isEmpty()) {
                  SwingUtilities.invokeLater(
                      () -> pendingProgress.getAndSet(Optional.empty()).ifPresent(Runnable::run));
                }
              }

              @Override
              public boolean cancelled() {
                return cancelled.get();
              }
            })
        .build();
  }

  private void drawProgress(String stage, long done, long total) {
    detail.setText(Character.toUpperCase(stage.charAt(0)) + stage.substring(1) + "…");
    bar.setIndeterminate(total == 0);
    bar.setValue(total == 0 ? 0 : (int) (100 * done / total));
  }
}
