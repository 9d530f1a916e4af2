package dev.walguard.contracts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.FileId;
import dev.walguard.ports.fs.FileStamp;
import dev.walguard.ports.fs.PathChanges;
import dev.walguard.ports.store.SidecarLinkStore;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** {@link SidecarLinkStore}. */
public interface SidecarLinkStoreContract extends Contract {
  @Test
  default void keptFilesOutliveTheirPathsAndGoBackOnlyWhereNothingIs() throws IOException {
    assumeTrue(ground().seesHolders(), "there are no links here");
    SidecarLinkStore links = port(SidecarLinkStore.class);
    FileId wal = id(file("app.db-wal", "frames"));
    SidecarLinkStore.LinkPair kept =
        links.createLinks(db(), owner(), wal, Optional.of(id(file("app.db-shm", "index"))));
    assertThat(links.createLinks(db(), owner(), wal, kept.shm())).isEqualTo(kept);
    assertThatThrownBy(() -> links.linkBack(kept.walLink(), db().shm()))
        .isInstanceOf(IOException.class);
    port(PathChanges.class).remove(db().wal());
    assertThat(links.list(db())).containsExactly(kept);
    links.linkBack(kept.walLink(), db().wal());
    assertThat(id(db().wal())).isEqualTo(wal);
    links.remove(kept);
    links.remove(kept);
    assertThat(links.list(db())).isEmpty();
    assertThat(text(db().wal())).isEqualTo("frames");
  }

  @Test
  default void anotherFileAtThePathIsNotLinked() throws IOException {
    file("app.db-wal", "a stranger's");
    FileId ours = id(file("ours", "frames"));
    assertThatThrownBy(
            () -> port(SidecarLinkStore.class).createLinks(db(), owner(), ours, Optional.empty()))
        .isInstanceOf(IOException.class);
    assertThat(port(SidecarLinkStore.class).list(db())).isEmpty();
  }

  @Test
  default void linksHaveABaselineAndATextThatEachHealChanges() throws IOException {
    assumeTrue(ground().seesHolders(), "there are no links here");
    SidecarLinkStore links = port(SidecarLinkStore.class);
    SidecarLinkStore.LinkPair kept =
        links.createLinks(db(), owner(), id(file("app.db-wal", "frames")), Optional.empty());
    assertThat(links.baseline(kept)).isEmpty();
    SidecarLinkStore.Baseline baseline =
        new SidecarLinkStore.Baseline(
            new FileStamp(1, 2, 3, Long.MAX_VALUE),
            Optional.of(new WalReader.WalIndex(-5, 6, 7, 8)));
    links.setBaseline(kept, owner(), baseline);
    assertThat(links.baseline(kept)).contains(baseline);
    List<String> heals = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      heals.add(links.lastHealToken(kept));
      links.noteHeal(kept, owner());
    }
    assertThat(heals).doesNotHaveDuplicates();
  }
}
