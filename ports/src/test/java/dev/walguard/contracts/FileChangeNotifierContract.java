package dev.walguard.contracts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileChangeNotifier;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.fs.OpenFiles;
import dev.walguard.ports.fs.PathChanges;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@link FileChangeNotifier}. */
public interface FileChangeNotifierContract extends Contract {
  @Test
  default void sidecarsThatAreMissingCannotBeWatched() throws IOException {
    file("app.db", "main");
    assertThat(port(FileChangeNotifier.class).watch(db())).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"write", "app.db", "app.db-wal", "app.db-shm", "rename", "folder"})
  default void eachOfTwoSubscriptionsReportsEveryChangeOnce(String change) throws IOException {
    DatabaseFiles db = new DatabaseFiles(ground().folder().resolve("a/b/app.db"));
    PathChanges paths = port(PathChanges.class);
    for (Path file : List.of(db.main(), db.wal(), db.shm())) {
      paths.createPrivately(file);
    }
    try (FileChangeNotifier.Subscription one =
            port(FileChangeNotifier.class).watch(db).orElse(null);
        FileChangeNotifier.Subscription other =
            port(FileChangeNotifier.class).watch(db).orElse(null)) {
      assumeTrue(one != null, "this system does not report changes of files");
      port(FileChangeNotifier.class).watch(db).orElseThrow().close();

      assertThat(one.hasChanged()).isFalse();
      switch (change) {
        case "write" -> ground().write(db.main(), new byte[1]);
        case "rename" -> paths.rename(db.wal(), db.journal());
        case "folder" ->
            paths.rename(ground().folder().resolve("a"), ground().folder().resolve("moved"));
        default -> paths.remove(db.folder().resolve(change));
      }
      assertThat(List.of(one.hasChanged(), other.hasChanged(), one.hasChanged()))
          .containsExactly(true, true, false);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"app.db", "app.db-wal"})
  default void usageCountsEveryOpenAndDeletionUntilAFileIsRenamed(String renamed)
      throws IOException {
    file("app.db", "main");
    file("app.db-wal", "wal");
    file("app.db-shm", "shm");
    try (FileChangeNotifier.UsageWatch watch =
        port(FileChangeNotifier.class).watchUsage(db()).orElse(null)) {
      assumeTrue(watch != null, "this system does not report the use of files");
      OpenFile kept = port(OpenFiles.class).open(db().main(), false);
      port(OpenFiles.class).open(db().main(), false).close();
      port(PathChanges.class).remove(db().shm());
      port(PathChanges.class).remove(file("other.db-shm", "other"));
      assertThat(watch.usage()).contains(new FileChangeNotifier.Usage(2, 1, 1));

      kept.close();
      assertThat(watch.usage()).contains(new FileChangeNotifier.Usage(2, 2, 1));
      port(PathChanges.class)
          .rename(db().folder().resolve(renamed), db().folder().resolve("moved"));
      assertThat(watch.usage()).isEmpty();
    }
  }
}
