package dev.walguard.domain.retired;

import dev.walguard.domain.MessageText;
import dev.walguard.domain.generation.HolderSearch;
import dev.walguard.domain.refusal.GuardErrors;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.model.Holder;
import dev.walguard.ports.fs.DatabaseFiles;
import java.io.IOException;
import java.util.List;

/**
 * Tells a job that copies a database whether the files at the path lack commits, because those are
 * in a lost WAL.
 */
public final class MissingCommits {
  private final HolderSearch holderSearch;
  private final RetiredWalResolver retiredWalResolver;
  private final RetiredGenerationReader retiredGenerationReader;

  public MissingCommits(
      HolderSearch holderSearch,
      RetiredWalResolver retiredWalResolver,
      RetiredGenerationReader retiredGenerationReader) {
    this.holderSearch = holderSearch;
    this.retiredWalResolver = retiredWalResolver;
    this.retiredGenerationReader = retiredGenerationReader;
  }

  /**
   * Refuses while a process holds a deleted WAL, or after an unfinished checkpoint. The files at
   * the path then lack commits although they look sound.
   */
  public void refuseIfIncomplete(DatabaseFiles db) throws Refusal, IOException {
    holderSearch.refuseSplit(db);
    retiredWalResolver.check(db, /* writable= */ false);
  }

  /** Returns a warning for each saved generation that a rescue would bring back. */
  public List<String> saved(DatabaseFiles db) throws IOException {
    return retiredGenerationReader.readUnverified(db).missingCommitWarnings();
  }

  /**
   * Returns a warning about the holders of a deleted WAL if there are any, and otherwise those of
   * {@link #saved}.
   */
  public List<String> heldOrSaved(DatabaseFiles db) throws Refusal, IOException {
    List<Holder> holders = holderSearch.find(db).retiredSidecars();
    return holders.isEmpty()
        ? saved(db)
        : List.of(
            "%s holds a deleted WAL, whose commits the new file may lack. Do not stop it yet; run: %s"
                .formatted(
                    GuardErrors.processes(holders), MessageText.command("rescue", db.main())));
  }
}
