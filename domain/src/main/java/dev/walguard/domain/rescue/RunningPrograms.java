package dev.walguard.domain.rescue;

import dev.walguard.domain.generation.HolderSearch;
import dev.walguard.domain.guard.ExternalWalHealer;
import dev.walguard.domain.job.JobFiles;
import dev.walguard.domain.refusal.GuardErrors;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.model.Event;
import dev.walguard.model.Finding;
import dev.walguard.model.Holder;
import dev.walguard.model.Holders;
import dev.walguard.model.RescuedGeneration;
import java.io.IOException;
import java.util.HexFormat;
import java.util.Optional;

/**
 * Looks at the programs that have a database open during a rescue, and heals their WAL where that
 * needs no restart.
 */
public final class RunningPrograms {
  private final ExternalWalHealer externalWalHealer;
  private final JobFiles jobFiles;
  private final HolderSearch holderSearch;

  public RunningPrograms(
      ExternalWalHealer externalWalHealer, JobFiles jobFiles, HolderSearch holderSearch) {
    this.externalWalHealer = externalWalHealer;
    this.jobFiles = jobFiles;
    this.holderSearch = holderSearch;
  }

  /**
   * Links a deleted WAL back while its program runs, if the options allow it and it is safe.
   * Returns whether it did, or in a dry run whether it would.
   */
  boolean heal(RescueRun run) {

    Optional<ExternalWalHealer.Healed> healed = Optional.empty();
    try {
      if (run.options().heal() && !run.options().discard()) {
        healed =
            run.job().dryRun()
                ? externalWalHealer.forecast(run.db())
                : externalWalHealer.attempt(run.db());
      }
    } catch (IOException e) {
      // The rescue goes on to save the WAL instead, and that step reports any failure.
      return false;
    }
    healed.ifPresent(
        wal ->
            run.report()
                .addGenerations(
                    RescuedGeneration.of(
                            HexFormat.of().toHexDigits(wal.salts()),
                            wal.commits(),
                            RescuedGeneration.Action.HEALED)
                        .build()));
    if (healed.filter(ExternalWalHealer.Healed::hadSecondIndex).isPresent()) {
      run.report()
          .addFindings(
              Finding.problem(Finding.Kind.DELETED_WAL, GuardErrors.secondShmWarning(run.db())));
    }
    if (healed.isPresent() && !run.job().dryRun()) {
      run.job()
          .events()
          .announce(
              Event.Type.HEALED,
              externalWalHealer.message(run.db(), healed.get()),
              Optional.empty());
    }
    return healed.isPresent();
  }

  /**
   * Whether a process holds a lost file that must be saved. Even a program that only reads may have
   * the last copy of a deleted database.
   */
  boolean holdsLostFile(RescueRun run, Holders holders) throws IOException {
    boolean missing = jobFiles.isMissing(run.db());
    return holders.holders().stream()
        .anyMatch(
            holder ->
                holder.retired()
                    && (holder.role() != Holder.Role.MAIN || holder.writable() || missing));
  }

  /** Finds the database's holders, and reports what the search could not check. */
  Holders findHolders(RescueRun run) throws Refusal, IOException {
    Holders holders = holderSearch.find(run.db());
    holders
        .notes()
        .forEach(note -> run.report().addFindings(Finding.note(Finding.Kind.UNCHECKED, note)));
    return holders;
  }

  /** Refuses while any process holds a deleted WAL, or the WAL of a replaced main file. */
  void refuseSplit(RescueRun run) throws Refusal, IOException {
    holderSearch.refuseSplit(run.db());
  }
}
