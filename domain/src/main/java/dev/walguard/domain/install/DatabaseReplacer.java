package dev.walguard.domain.install;

import dev.walguard.domain.generation.DescriptorCache;
import dev.walguard.domain.generation.JobLock;
import dev.walguard.domain.job.JobFiles;
import dev.walguard.domain.job.JobRequest;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.snapshot.DatabaseFileSet;
import dev.walguard.domain.snapshot.Workspace;
import dev.walguard.model.Holders;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.Ownership;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;

/**
 * The one way to replace a database's content, which repair, restore, undo and merge share. A job
 * locks the database, builds its content in the locked database's workspace, and installs it.
 *
 * <p>Every installation is preceded by a forensic copy, which an undo puts back. If an installation
 * throws or is killed, the database keeps its old content. The start of an installation is the last
 * point at which the job can be cancelled.
 */
public final class DatabaseReplacer {
  private final JobLock jobLock;
  private final JobFiles jobFiles;
  private final ExclusiveAccess exclusiveAccess;
  private final ReplacementSpace replacementSpace;
  private final ContentInstaller contentInstaller;
  private final DatabaseFileSet.Factory databaseFileSetFactory;
  private final ForensicCopies forensicCopies;

  public DatabaseReplacer(
      JobLock jobLock,
      JobFiles jobFiles,
      ExclusiveAccess exclusiveAccess,
      ReplacementSpace replacementSpace,
      ContentInstaller contentInstaller,
      DatabaseFileSet.Factory databaseFileSetFactory,
      ForensicCopies forensicCopies) {
    this.jobLock = jobLock;
    this.jobFiles = jobFiles;
    this.exclusiveAccess = exclusiveAccess;
    this.replacementSpace = replacementSpace;
    this.contentInstaller = contentInstaller;
    this.databaseFileSetFactory = databaseFileSetFactory;
    this.forensicCopies = forensicCopies;
  }

  /**
   * Takes the job lock, checks that no process holds the database, takes SQLite's exclusive lock,
   * and checks the disk space.
   *
   * @param ownership the owner of any file that has to be created
   * @param incoming the size of any content that comes from elsewhere, such as a backup
   */
  public LockedDatabase lock(JobRequest job, Ownership ownership, long incoming)
      throws Refusal, IOException {
    return lock(job, ownership, incoming, /* creates= */ false);
  }

  private LockedDatabase lock(JobRequest job, Ownership ownership, long incoming, boolean creates)
      throws Refusal, IOException {
    DatabaseFiles db = job.db();
    jobFiles.requireWritable(db);
    Deque<Runnable> releases = new ArrayDeque<>();
    Runnable releaseAll = () -> releases.forEach(Runnable::run);
    boolean locked = false;
    try {
      for (JobLock.Kind kind : List.of(JobLock.Kind.JOBS, JobLock.Kind.REPLACING)) {
        releases.push(
            jobLock.acquire(db, ownership, kind, job.options().lockWait(), job.progress())::close);
      }
      if (creates && jobFiles.isMissing(db)) {
        exclusiveAccess.requireNoHolders(db);
        replacementSpace.createEmptyFile(job, ownership, incoming);
      }
      Holders holders = exclusiveAccess.requireNoHolders(db);
      DescriptorCache.Lease main = exclusiveAccess.lock(db);
      releases.push(() -> ExclusiveAccess.release(main));
      Ownership owner = main.file().facts().ownership();
      List<Optional<ContentInstaller.ContentStamp>> stamps = contentInstaller.stamps(db);
      DatabaseFileSet content = databaseFileSetFactory.create(main.file(), db.wal(), db.journal());
      releases.push(content::close);
      Workspace workspace = replacementSpace.openWorkspace(job, content, owner, incoming);
      releases.push(workspace::close);
      locked = true;
      return new LockedDatabase(
          job,
          new LockedDatabase.LockedFiles(main.file(), content, owner, stamps),
          workspace,
          holders.notes(),
          releaseAll);
    } finally {
      if (!locked) {
        releaseAll.run();
      }
    }
  }

  /**
   * Does what {@link #lock} does, but creates an empty database if it is missing. A refusal because
   * of holders or disk space leaves it missing.
   */
  public LockedDatabase lockCreating(JobRequest job, Ownership ownership, long incoming)
      throws Refusal, IOException {
    return lock(job, ownership, incoming, /* creates= */ true);
  }

  /** Returns the forensic copy of the locked database's files. The first call saves it. */
  public Path forensicCopy(LockedDatabase locked) throws IOException {
    if (locked.forensicCopy().isEmpty()) {
      locked.setForensicCopy(forensicCopies.save(locked));
    }
    return locked.forensicCopy().orElseThrow();
  }

  /** Saves a copy of the sidecars that is never removed automatically, and returns its folder. */
  public Path setSidecarsAside(LockedDatabase locked) throws IOException {
    return forensicCopies.saveSidecars(locked);
  }

  /**
   * Replaces the whole content with that of the file {@code result}, and returns the forensic copy.
   */
  public Path install(LockedDatabase locked, Path result) throws Refusal, IOException {
    return install(locked, result, 1);
  }

  /**
   * Like {@link #install(LockedDatabase, Path)}, but raises the schema cookie by this much instead
   * of by one.
   */
  public Path install(LockedDatabase locked, Path result, int cookieStep)
      throws Refusal, IOException {
    Path copy = forensicCopy(locked);
    contentInstaller.raiseHeaderCounters(locked, result, cookieStep);
    contentInstaller.installFile(locked, result, copy, /* keepSidecars= */ true);
    return copy;
  }

  /**
   * Installs content that was made from the main file alone, and discards the pages of the WAL and
   * the journal, which belong to another file.
   */
  public void installWithoutSidecars(LockedDatabase locked, Path result)
      throws Refusal, IOException {
    contentInstaller.installFile(locked, result, forensicCopy(locked), /* keepSidecars= */ false);
  }

  /**
   * Puts the files of an earlier forensic copy back. Returns the failure if their content is back,
   * but not as the very same files.
   */
  public Optional<IOException> installExactly(LockedDatabase locked, DatabaseFileSet original)
      throws Refusal, IOException {
    return contentInstaller.installExactly(locked, original, forensicCopy(locked));
  }

  /**
   * Clears the records of damage, for a database that has proved sound without any installation.
   */
  public void confirmSound(LockedDatabase locked) {
    contentInstaller.forgetDamage(locked);
  }
}
