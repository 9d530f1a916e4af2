package dev.walguard.salvage;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.model.Diagnosis;
import dev.walguard.model.Finding;
import dev.walguard.model.RepairOptions;
import dev.walguard.model.RepairReport;
import dev.walguard.support.Damage;
import dev.walguard.support.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What the tests of this package share. They judge by what plain SQLite reads from the files. */
abstract class RepairFixture {
  static final RepairOptions DEFAULTS = RepairOptions.defaults();
  static final RepairOptions CONSENT = RepairOptions.builder().acceptLoss(true).build();

  @RegisterExtension final Rig rig = new Rig();

  Diagnosis diagnose() throws SQLException {
    return rig.walGuard().diagnose(rig.db);
  }

  RepairReport repair(RepairOptions options) throws SQLException {
    return rig.walGuard().repair(rig.db, options);
  }

  RepairReport recover(RepairOptions options) throws SQLException {
    return rig.walGuard().recover(rig.db, recovered(), options);
  }

  Path recovered() {
    return rig.root.resolve("recovered.db");
  }

  byte[] bytes() throws IOException {
    return Files.readAllBytes(rig.db);
  }

  int pageOf(String object, String type, int position) throws SQLException {
    return Damage.pages(rig.db, object, type).get(position);
  }

  /** Overwrites the first place on a page that holds the text. */
  void replace(int page, String text, String with) throws IOException {
    int at = new String(Damage.page(rig.db, page), ISO_8859_1).indexOf(text);
    assertThat(at).as("where page %d holds %s", page, text).isNotNegative();
    Damage.write(rig.db, Damage.offset(rig.db, page) + at, with.getBytes(ISO_8859_1));
  }

  /** Changes the file with our SQLite, and leaves the version that its header had. */
  void runAsTheSameVersion(String sql) throws IOException, SQLException {
    byte[] version = Damage.read(rig.db, 96, 4);
    Rig.script(rig.db, sql);
    Damage.write(rig.db, 96, version);
  }

  static List<Finding> problems(List<Finding> findings) {
    return findings.stream().filter(Finding::isProblem).toList();
  }

  static List<String> messages(List<Finding> findings, Finding.Kind kind) {
    return findings.stream()
        .filter(finding -> finding.kind() == kind)
        .map(Finding::message)
        .toList();
  }
}
