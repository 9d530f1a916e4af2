package dev.walguard.domain.repair;

import dev.walguard.domain.MessageText;
import dev.walguard.domain.check.ExaminedSnapshot;
import dev.walguard.domain.check.SnapshotExaminer;
import dev.walguard.domain.history.FoundHistory;
import dev.walguard.domain.history.HistoryLocator;
import dev.walguard.domain.history.Replays;
import dev.walguard.domain.install.LockedDatabase;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.rot.AuditResult;
import dev.walguard.domain.rot.PageAudit;
import dev.walguard.domain.salvage.RecoverySources;
import dev.walguard.domain.snapshot.SnapshotSource;
import dev.walguard.domain.snapshot.Workspace;
import dev.walguard.model.Cause;
import dev.walguard.model.Finding;
import dev.walguard.model.HistoryOptions;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.history.CommitRecord;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;

/**
 * Examines a copy of a database as {@link SnapshotExaminer} does, after it has taken the damaged
 * pages from the database's history. That is the first step of a repair. The later steps deal with
 * whatever the history lacks.
 */
public final class HistoryRepair {
  private static final int MAX_SEGMENTS_TO_GAP = 2000;

  private final SnapshotExaminer snapshotExaminer;
  private final PageAudit pageAudit;
  private final HistoryLocator locator;
  private final Replays replays;
  private final PageReplacer pageReplacer;

  public HistoryRepair(
      SnapshotExaminer snapshotExaminer,
      PageAudit pageAudit,
      HistoryLocator locator,
      Replays replays,
      PageReplacer pageReplacer) {
    this.snapshotExaminer = snapshotExaminer;
    this.pageAudit = pageAudit;
    this.locator = locator;
    this.replays = replays;
    this.pageReplacer = pageReplacer;
  }

  public ExaminedSnapshot examine(
      Workspace workspace, DatabaseFiles db, SnapshotSource source, RecoverySources schemas)
      throws Refusal, IOException {
    ExaminedSnapshot found =
        snapshotExaminer.examine(workspace, db, source, schemas, /* thorough= */ false);
    if (!locator.isKnown(db) || !found.isPlainCopy()) {
      return found;
    }
    Attempt attempt = new Attempt(workspace, db, source, schemas, found);
    Optional<ExaminedSnapshot> better = Optional.of(found);
    try {
      // The audit comes after the snapshot, so that no page which it calls damaged has a later
      // commit.
      Optional<AuditResult> audit =
          source instanceof LockedDatabase locked
              ? pageAudit.ofLocked(db, locked.fileSet(), locked.mainStamp(), workspace.progress())
              : pageAudit.ofLive(db, workspace.progress());
      better = audit.isPresent() ? attempt.run(audit.get()) : Optional.empty();
      return better.orElse(found);
    } finally {
      if (better.isPresent()) {
        found.close();
      }
    }
  }

  /** The work on one snapshot. */
  private final class Attempt {
    private final Workspace workspace;
    private final DatabaseFiles db;
    private final SnapshotSource source;
    private final RecoverySources schemas;
    private final ExaminedSnapshot found;

    Attempt(
        Workspace workspace,
        DatabaseFiles db,
        SnapshotSource source,
        RecoverySources schemas,
        ExaminedSnapshot found) {
      this.workspace = workspace;
      this.db = db;
      this.source = source;
      this.schemas = schemas;
      this.found = found;
    }

    /** Returns the snapshot with pages from the history; empty if the history does not help. */
    Optional<ExaminedSnapshot> run(AuditResult audit) throws Refusal, IOException {
      if (audit.damaged().isEmpty() && !found.hasDamagedPages()) {
        return Optional.empty();
      }
      String failure;
      try (FoundHistory history = locator.open(db, HistoryOptions.defaults())) {
        boolean allProven =
            !audit.damaged().isEmpty()
                && (audit.unexplained().isEmpty() || !found.hasDamagedPages());
        Optional<ExaminedSnapshot> guessed =
            allProven ? Optional.empty() : withoutProof(history, audit);
        return guessed.isPresent() || audit.damaged().isEmpty()
            ? guessed
            : withProof(history, audit);
      } catch (InterruptedIOException cancelled) {
        throw cancelled;
      } catch (IOException e) {
        failure = MessageText.reason(e) + ".";
      } catch (Refusal e) {
        failure = e.explanation();
      }
      if (found.healthy()) {
        throw new Refusal(
            Cause.CORRUPT,
            audit.damageFindings().get(0).message()
                + " Only the history has the right content, and it cannot be read: "
                + failure);
      }
      found.addFindings(
          List.of(
              Finding.note(
                  Finding.Kind.HISTORY,
                  "Could not take the damaged pages from the history: " + failure)));
      if (!audit.damaged().isEmpty()) {
        found.addDoubt(
            "Pages have changed without a commit, and could not be taken from the history, so values may be wrong.");
      }
      return Optional.empty();
    }

    /**
     * The rebuilt file has the recorded hash, and the audit has shown that every other page has its
     * own.
     */
    private Optional<ExaminedSnapshot> withProof(FoundHistory history, AuditResult audit)
        throws Refusal, IOException {
      CommitRecord head = audit.state().head();
      Path recorded = replays.rebuild(workspace, history.stored(), head);
      ExaminedSnapshot repaired = examineWith(recorded, head, audit.damaged());
      workspace.scratch().discard(recorded);
      if (!repaired.isReadable()) {
        repaired.close();
        return Optional.empty();
      }
      repaired.notePagesRestored(
          pageReplacer.nameRows(
              audit.damageFindings(), repaired.snapshot(), found.snapshot(), workspace.progress()),
          Optional.empty());
      return Optional.of(repaired);
    }

    /**
     * Nothing was recording when the pages changed. The last commit from before that is tried, and
     * is used only if its pages make the database sound.
     */
    private Optional<ExaminedSnapshot> withoutProof(FoundHistory history, AuditResult audit)
        throws Refusal, IOException {
      Optional<CommitRecord> commit = Optional.of(audit.state().head());
      if (audit.unexplained().isEmpty()) {
        Optional<CommitRecord> gap =
            history.stored().findLast(CommitRecord::gap, MAX_SEGMENTS_TO_GAP);
        commit = gap.isEmpty() ? gap : history.stored().find(gap.get().number() - 1);
      }
      if (commit.isEmpty()) {
        return Optional.empty();
      }
      Path recorded = replays.rebuild(workspace, history.stored(), commit.get());
      try {
        for (BitSet pages : pageReplacer.suspects(found, recorded, commit.get(), audit.state())) {
          pages.or(audit.damaged());
          ExaminedSnapshot repaired = examineWith(recorded, commit.get(), pages);
          if (repaired.healthy()) {
            repaired.notePagesRestored(
                found.findings().stream().filter(Finding::isProblem).toList(),
                Optional.of(
                    "%s came from commit %d of the history, made at %s. Nothing was recording when the damage happened, so any later change to those pages is lost."
                        .formatted(
                            MessageText.count(pages.cardinality(), "page"),
                            commit.get().number(),
                            commit.get().time())));
            return Optional.of(repaired);
          }
          repaired.close();
          workspace.scratch().discard(repaired.snapshot());
        }
        return Optional.empty();
      } finally {
        workspace.scratch().discard(recorded);
      }
    }

    private ExaminedSnapshot examineWith(Path recorded, CommitRecord commit, BitSet pages)
        throws Refusal, IOException {
      SnapshotSource.SidecarState state = source.sidecarState();
      SnapshotSource replaced =
          new SnapshotSource() {
            @Override
            public Path take(Workspace into, boolean withSidecars) throws IOException {
              return pageReplacer.copyWith(
                  into, found.snapshot(), recorded, commit.pageSize(), pages);
            }

            @Override
            public SidecarState sidecarState() {
              return new SidecarState(
                  /* wal= */ false,
                  /* journal= */ false,
                  state.strandedCommits(),
                  /* mainIsNewer= */ false);
            }
          };
      return snapshotExaminer.examine(workspace, db, replaced, schemas, /* thorough= */ false);
    }
  }
}
