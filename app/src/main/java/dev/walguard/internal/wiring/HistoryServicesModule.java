package dev.walguard.internal.wiring;

import dev.walguard.domain.backup.HistoryRestore;
import dev.walguard.domain.backup.Restore;
import dev.walguard.domain.changes.Diff;
import dev.walguard.domain.changes.LossForecast;
import dev.walguard.domain.changes.Revert;
import dev.walguard.domain.check.FastCheck;
import dev.walguard.domain.generation.DescriptorLeases;
import dev.walguard.domain.generation.JobLock;
import dev.walguard.domain.generation.SidecarOpener;
import dev.walguard.domain.guard.OpenPreconditions;
import dev.walguard.domain.history.HistoryLocator;
import dev.walguard.domain.history.HistoryReports;
import dev.walguard.domain.history.Replays;
import dev.walguard.domain.job.JobFiles;
import dev.walguard.domain.recording.ActiveHistory;
import dev.walguard.domain.recording.HistoryWriter;
import dev.walguard.domain.recording.PeriodicPoints;
import dev.walguard.domain.recording.Recorder;
import dev.walguard.domain.recording.RecorderLock;
import dev.walguard.domain.recording.Recording;
import dev.walguard.domain.recording.Resumption;
import dev.walguard.domain.recording.Shipper;
import dev.walguard.domain.recording.TableTracker;
import dev.walguard.domain.recording.WalAttacher;
import dev.walguard.domain.rot.PageAudit;
import dev.walguard.domain.snapshot.DatabaseFileSet;
import dev.walguard.domain.snapshot.LiveDatabaseReader;
import dev.walguard.domain.snapshot.WorkspaceOpener;
import dev.walguard.domain.usecase.HistoryJobs;
import dev.walguard.ports.format.HeaderReader;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.OpenFiles;
import dev.walguard.ports.history.Checkpointer;
import dev.walguard.ports.history.HistoryFormat;
import dev.walguard.ports.history.HistoryRecords;
import dev.walguard.ports.history.HistoryStores;
import dev.walguard.ports.history.PageLinks;
import dev.walguard.ports.history.WalCommits;
import dev.walguard.ports.runtime.Time;
import dev.walguard.ports.runtime.Workers;
import dev.walguard.ports.store.RepairRecords;

/** Binds the services that record, list, verify and restore a history. */
final class HistoryServicesModule extends ServicesModule {
  @Override
  void bindServices() {
    bindReading();
    bindRecording();
  }

  private void bindReading() {
    service(
        PageAudit.class,
        () ->
            new PageAudit(
                get(HistoryRecords.class),
                get(WalReader.class),
                get(WalCommits.class),
                get(LiveDatabaseReader.Factory.class),
                get(DatabaseFileSet.Factory.class),
                get(DescriptorLeases.class),
                get(Time.class)));
    service(
        HistoryLocator.class,
        () ->
            new HistoryLocator(
                get(HistoryStores.class), get(HistoryRecords.class), get(HistoryFormat.class)));
    service(
        Replays.class,
        () -> new Replays(get(OpenFiles.class), get(FileLookup.class), get(Workers.class)));
    service(
        HistoryReports.class,
        () ->
            new HistoryReports(
                get(HistoryLocator.class), get(Replays.class), get(WorkspaceOpener.class)));
    service(
        HistoryRestore.class,
        () ->
            new HistoryRestore(
                get(HistoryLocator.class),
                get(Replays.class),
                get(WorkspaceOpener.class),
                get(JobFiles.class),
                get(FastCheck.class),
                get(Restore.class),
                get(FileLookup.class)));
    service(
        HistoryJobs.class,
        () ->
            new HistoryJobs(
                get(Diff.class),
                get(Revert.class),
                get(LossForecast.class),
                get(HistoryReports.class),
                get(HistoryRestore.class)));
  }

  @SuppressWarnings("checkstyle:MethodLength") // It is a list, with one entry for each class.
  private void bindRecording() {
    service(
        WalAttacher.class,
        () ->
            new WalAttacher(
                get(OpenPreconditions.class),
                get(DescriptorLeases.class),
                get(SidecarOpener.class),
                get(Checkpointer.class),
                get(HeaderReader.class),
                get(FileLookup.class),
                get(Time.class)));
    service(Resumption.class, () -> new Resumption(get(WalCommits.class), get(PageFiles.class)));
    service(
        PeriodicPoints.class,
        () ->
            new PeriodicPoints(
                get(DescriptorLeases.class),
                get(Resumption.class),
                get(HeaderReader.class),
                get(FileLookup.class),
                get(OpenFiles.class),
                get(Time.class)));
    factory(
        TableTracker.Factory.class,
        (table, schema) ->
            new TableTracker(get(PageLinks.class), get(PageFiles.class), table, schema));
    factory(
        HistoryWriter.Factory.class,
        (outbox, state, settings) ->
            new HistoryWriter(
                get(TableTracker.Factory.class),
                get(PageLinks.class),
                get(Time.class),
                outbox,
                state,
                settings));
    factory(
        Shipper.Factory.class,
        (database, ownership, outbox) ->
            new Shipper(
                get(HistoryStores.class),
                get(HistoryFormat.class),
                get(HistoryRecords.class),
                get(Workers.class),
                get(FileLookup.class),
                get(Time.class),
                database,
                ownership,
                outbox));
    factory(
        ActiveHistory.Factory.class,
        (database, ownership, fresh) ->
            new ActiveHistory(
                get(HistoryRecords.class),
                get(HistoryWriter.Factory.class),
                get(Shipper.Factory.class),
                get(RepairRecords.class),
                get(FileLookup.class),
                get(Time.class),
                database,
                ownership,
                fresh));
    factory(
        RecorderLock.Factory.class,
        (db, gate) -> new RecorderLock(get(JobLock.class), get(FileLookup.class), db, gate));
    factory(
        Recorder.Factory.class,
        (database, gate) ->
            new Recorder(
                get(RecorderLock.Factory.class),
                get(ActiveHistory.Factory.class),
                get(WalAttacher.class),
                get(Resumption.class),
                get(PeriodicPoints.class),
                get(Time.class),
                database,
                gate));
    factory(
        Recording.Factory.class,
        (database) ->
            new Recording(
                get(Recorder.Factory.class), get(Workers.class), get(Time.class), database));
  }
}
