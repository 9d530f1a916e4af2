package dev.walguard.domain.doctor;

import dev.walguard.domain.MessageText;
import dev.walguard.domain.Ports;
import dev.walguard.domain.check.ContentCheck;
import dev.walguard.domain.check.RecoverySourceLoader;
import dev.walguard.domain.generation.DescriptorCache;
import dev.walguard.domain.refusal.RecoveryOutput;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.repair.RepairForecast;
import dev.walguard.domain.snapshot.DiskSpaceCheck;
import dev.walguard.domain.snapshot.LiveDatabaseReader;
import dev.walguard.domain.snapshot.Workspace;
import dev.walguard.model.Finding;
import dev.walguard.model.Progress;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.store.ScratchSpace;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * Tries the repair of a damaged database on a copy, so that a diagnosis can say what a repair will
 * do.
 */
final class TrialRepair {
  private final Ports ports;
  private final DescriptorCache descriptorCache;
  private final DatabaseFiles db;
  private final Progress progress;

  TrialRepair(Ports ports, DescriptorCache descriptorCache, DatabaseFiles db, Progress progress) {
    this.ports = ports;
    this.descriptorCache = descriptorCache;
    this.db = db;
    this.progress = progress;
  }

  /** Returns the result with the remedies that the trial repair has confirmed. */
  ContentCheck.Result addTo(ContentCheck.Result found, Optional<Path> workDir) throws IOException {
    if (found.findings().stream().allMatch(finding -> finding.remedy() == Finding.Remedy.NONE)) {
      return found;
    }
    RepairForecast forecast =
        forecast(found.findings(), workDir.orElse(ports.tools().scratchSpace().temporaryFolder()));
    return new ContentCheck.Result(
        found.checked(),
        forecast.findings(),
        found
            .nextCommand()
            .or(
                () ->
                    forecast
                        .backup()
                        .map(
                            backup ->
                                MessageText.command(
                                    "repair", db.main(), "--accept-loss", "--fill-from", backup))),
        forecast.fails());
  }

  private RepairForecast forecast(List<Finding> findings, Path folder)
      throws InterruptedIOException {
    try {
      DiskSpaceCheck.require(
          ports, Map.of(folder, 3 * ports.lookup().size(db)), OptionalLong.of(0));
      try (ScratchSpace.Scratch scratch = ports.tools().scratchSpace().in(folder)) {
        Workspace workspace = new Workspace(ports.tools(), scratch, progress);
        return RepairForecast.of(
            workspace,
            db,
            new LiveDatabaseReader(ports, descriptorCache, db),
            new RecoverySourceLoader(ports, descriptorCache, workspace, db),
            findings,
            RecoveryOutput.suggest(
                ports.lookup(), db, ports.tools().scratchSpace().temporaryFolder()));
      }
    } catch (InterruptedIOException cancelled) {
      throw cancelled;
    } catch (IOException e) {
      return RepairForecast.unknown(findings, MessageText.reason(e) + ".");
    } catch (Refusal e) {
      return RepairForecast.unknown(findings, e.explanation());
    }
  }
}
