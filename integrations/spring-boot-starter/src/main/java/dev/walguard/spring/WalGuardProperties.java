package dev.walguard.spring;

import dev.walguard.Check;
import dev.walguard.model.JournalMode;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/**
 * The application properties under {@code walguard}. Apart from the first, each becomes the URL
 * option of the same name, unless the data source's URL has that option already.
 *
 * @param monitorInterval How often the files of each guarded database are checked, so that a loss
 *     is noticed while nothing writes.
 * @param healOnLoss Whether a deleted WAL is linked back at once if that is safe.
 * @param saveDeleted Whether a database that is deleted while it is open is saved.
 * @param journalMode Whether the database is switched to WAL mode.
 * @param check When the database is checked for damage.
 * @param checkInterval The time between checks in the background.
 * @param fullCheckLimit The largest file that is checked in full before the application starts.
 * @param repairAtOpen Whether damage is repaired at the start, if that loses nothing.
 * @param history The folder or s3://bucket/prefix in which every commit is recorded.
 * @param historyRetention How long a commit stays in the history.
 */
@ConfigurationProperties(WalGuardProperties.PREFIX)
public record WalGuardProperties(
    @DefaultValue("1s") Duration monitorInterval,
    @Nullable Boolean healOnLoss,
    @Nullable Boolean saveDeleted,
    @Nullable JournalMode journalMode,
    @Nullable Check check,
    @Nullable Duration checkInterval,
    @Nullable DataSize fullCheckLimit,
    @Nullable Boolean repairAtOpen,
    @Nullable String history,
    @Nullable Duration historyRetention) {
  static final String PREFIX = "walguard";

  /** Rejects an interval that makes no sense. */
  public WalGuardProperties {
    if (monitorInterval.toMillis() < 1) {
      throw new IllegalArgumentException("walguard.monitor-interval must be at least 1ms");
    }
  }

  /** Returns the URL with an option added for each property that is set. */
  String addTo(String url) {
    Map<String, @Nullable Object> options = new LinkedHashMap<>();
    options.put("healOnLoss", hasOption(url, "onLoss") ? null : healOnLoss);
    options.put("saveDeleted", saveDeleted);
    options.put("journalMode", hasOption(url, "journal_mode") ? null : journalMode);
    options.put("check", check);
    options.put("checkInterval", checkInterval);
    options.put("fullCheckLimit", fullCheckLimit == null ? null : fullCheckLimit.toBytes());
    options.put("repairAtOpen", repairAtOpen);
    options.put("history", history);
    options.put("historyRetention", historyRetention);
    StringBuilder result = new StringBuilder(url);
    options.forEach(
        (name, value) -> {
          if (value != null && !hasOption(url, name)) {
            result
                .append(result.indexOf("?") < 0 ? '?' : '&')
                .append(name)
                .append('=')
                .append(value);
          }
        });
    return result.toString();
  }

  private static boolean hasOption(String url, String name) {
    return Pattern.compile("(?i)[?&]\\s*" + name + "\\s*=").matcher(url).find();
  }
}
