package dev.walguard.contracts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.walguard.ports.FileId;
import dev.walguard.ports.FileStamp;
import dev.walguard.ports.Headers;
import dev.walguard.ports.Links;
import dev.walguard.ports.PathChanges;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** {@link Links}. */
public interface LinksContract extends Contract {
  @Test
  default void keptFilesOutliveTheirPathsAndGoBackOnlyWhereNothingIs() throws IOException {
    assumeTrue(ground().seesHolders(), "there are no links here");
    Links links = port(Links.class);
    FileId wal = id(file("app.db-wal", "frames"));
    Links.Kept kept = links.keep(db(), owner(), wal, Optional.of(id(file("app.db-shm", "index"))));
    assertThat(links.keep(db(), owner(), wal, kept.shm())).isEqualTo(kept);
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
    assertThatThrownBy(() -> port(Links.class).keep(db(), owner(), ours, Optional.empty()))
        .isInstanceOf(IOException.class);
    assertThat(port(Links.class).list(db())).isEmpty();
  }

  @Test
  default void linksHaveABaselineAndATextThatEachHealChanges() throws IOException {
    assumeTrue(ground().seesHolders(), "there are no links here");
    Links links = port(Links.class);
    Links.Kept kept = links.keep(db(), owner(), id(file("app.db-wal", "frames")), Optional.empty());
    assertThat(links.baseline(kept)).isEmpty();
    Links.Baseline baseline =
        new Links.Baseline(
            new FileStamp(1, 2, 3, Long.MAX_VALUE), Optional.of(new Headers.WalIndex(-5, 6, 7, 8)));
    links.setBaseline(kept, owner(), baseline);
    assertThat(links.baseline(kept)).contains(baseline);
    List<String> heals = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      heals.add(links.lastHeal(kept));
      links.noteHeal(kept, owner());
    }
    assertThat(heals).doesNotHaveDuplicates();
  }
}
