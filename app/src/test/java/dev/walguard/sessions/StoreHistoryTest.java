package dev.walguard.sessions;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.OpenOptions;
import dev.walguard.model.HistoryCommit;
import dev.walguard.model.HistoryOptions;
import dev.walguard.model.RepairOptions;
import dev.walguard.model.sessions.Search;
import dev.walguard.support.Rig;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;

@EnabledOnOs(OS.LINUX)
class StoreHistoryTest {
  @RegisterExtension final Rig rig = new Rig();

  @Test
  void aDeletedSessionIsRestoredFromTheHistory() throws Exception {
    OpenOptions options =
        SessionStore.options().history(rig.root.resolve("history").toString()).build();
    try (SessionStore store = rig.walGuard().sessions(rig.db, options)) {
      store.create(SessionStore.session("test").id("s").build());
      store.append(SessionStoreTest.said("one"));
      store.append(SessionStoreTest.said("two"));
    }
    long beforeDeletion = commits().get(0).id();
    try (SessionStore store = rig.walGuard().sessions(rig.db, options)) {
      store.delete("s");
    }
    assertThat(commits().get(0).id()).isGreaterThan(beforeDeletion);
    assertThat(commits().get(0).tables()).contains("messages", "sessions");

    rig.walGuard()
        .restoreFromHistory(
            rig.db,
            HistoryOptions.builder().commit(beforeDeletion).build(),
            RepairOptions.defaults());

    try (SessionStore store = rig.walGuard().sessions(rig.db, options)) {
      assertThat(SessionStoreTest.contents(store)).containsExactly("one", "two");
      assertThat(store.search(Search.of("two").build())).hasSize(1);
    }
  }

  @Test
  void eachAppendIsACommitOfItsOwn() throws Exception {
    OpenOptions options =
        SessionStore.options().history(rig.root.resolve("history").toString()).build();
    try (SessionStore store = rig.walGuard().sessions(rig.db, options)) {
      store.create(SessionStore.session("test").id("s").build());
      store.append(SessionStoreTest.said("one"));
      store.append(SessionStoreTest.said("two"));
    }
    Path copy = rig.root.resolve("copy.db");
    rig.walGuard()
        .restoreFromHistory(
            rig.db,
            HistoryOptions.builder().commit(commits().get(1).id()).build(),
            copy,
            RepairOptions.defaults());
    assertThat(Rig.query(copy, "SELECT content FROM messages")).containsExactly("one");
  }

  private List<HistoryCommit> commits() throws SQLException {
    return rig.walGuard().history(rig.db, HistoryOptions.defaults()).commits();
  }
}
