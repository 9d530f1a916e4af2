package dev.walguard.domain.diagnose;

import dev.walguard.domain.Words;
import dev.walguard.model.Finding;
import dev.walguard.model.Holder;
import dev.walguard.model.Holders;
import dev.walguard.ports.DatabaseFiles;
import java.util.List;
import java.util.Optional;

/** Chooses the one command that should follow a diagnosis. */
final class NextStep {
  private NextStep() {}

  static Optional<String> after(DatabaseFiles db, List<Finding> findings, Holders holders) {
    return holders.retiredSidecars().stream()
        .filter(holder -> holder.role() == Holder.Role.WAL)
        .findFirst()
        .map(holder -> "cp " + holder.descriptor() + " " + Words.quoted(db.wal() + ".saved"));
  }
}
