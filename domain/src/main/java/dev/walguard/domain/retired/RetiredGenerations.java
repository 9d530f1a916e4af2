package dev.walguard.domain.retired;

import dev.walguard.domain.CaptureLocator;
import dev.walguard.model.Finding;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileStamp;
import dev.walguard.ports.store.CaptureStore;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * A database's retired generations, each classified against the main file as it was when {@link
 * RetiredGenerationReader} read them.
 */
public final class RetiredGenerations {
  private final CaptureLocator captureLocator;
  private final DatabaseFiles db;
  private final Optional<FileStamp> main;
  private final List<RetiredGeneration> generations = new ArrayList<>();
  private final Map<Path, Finding> damage = new HashMap<>();
  private final List<Path> partlyMergedCaptures = new ArrayList<>();
  private final List<CaptureStore.Stored> untrusted = new ArrayList<>();
  private final Set<Path> stoppedUnobserved = new HashSet<>();
  private Optional<RetiredGeneration> deletedDatabaseToRestore = Optional.empty();

  RetiredGenerations(CaptureLocator captureLocator, DatabaseFiles db, Optional<FileStamp> main) {
    this.captureLocator = captureLocator;
    this.db = db;
    this.main = main;
  }

  /** The generations whose commits the database may lack, oldest first. */
  public List<RetiredGeneration> waiting() {
    return generations.stream()
        .filter(retired -> retired.replayStatus() != RetiredGeneration.ReplayStatus.APPLIED)
        .toList();
  }

  public List<RetiredGeneration> applied() {
    return generations.stream()
        .filter(retired -> retired.replayStatus() == RetiredGeneration.ReplayStatus.APPLIED)
        .toList();
  }

  /** The captures that do not match their manifests. */
  public List<CaptureStore.Stored> untrusted() {
    return List.copyOf(untrusted);
  }

  /** Returns a note for each capture that is kept although nothing more can be merged from it. */
  public List<Finding> notes() {
    return partlyMergedCaptures.stream()
        .map(
            folder ->
                Finding.note(
                    Finding.Kind.CAPTURE_WAITING,
                    "The saved copy in "
                        + folder
                        + " may hold changes that could not be brought back. Keeping it does no harm. To delete it for good, once you have checked your data, run: "
                        + captureLocator.rescueCommand(db, folder, "--discard")))
        .toList();
  }

  /** The findings about generations that count as applied, and so need no replay or merge. */
  public List<Finding> doubtsAboutApplied() {
    return applied().stream().flatMap(retired -> damageOf(retired).stream()).toList();
  }

  /** The newest generation that is a whole database, if the path has no file or an empty one. */
  public Optional<RetiredGeneration> deletedDatabaseToRestore() {
    return deletedDatabaseToRestore;
  }

  /**
   * Whether the generation's holder stopped while walguard was not following it, and other programs
   * may have committed in that time.
   */
  public boolean stoppedUnobserved(RetiredGeneration retired) {
    return stoppedUnobserved.contains(retired.wal());
  }

  /**
   * Returns a warning for each generation that is {@linkplain #isDue due}, for jobs that read the
   * database without those commits.
   */
  public List<String> missingCommitWarnings() {
    return waiting().stream().filter(this::isDue).map(this::describeWithAdvice).toList();
  }

  /** Reports a damaged WAL, or a holder that stopped while walguard was not following it. */
  public Optional<Finding> damageOf(RetiredGeneration retired) {
    return Optional.ofNullable(damage.get(retired.wal()));
  }

  /** The stamp of the main file when the generations were classified. */
  public Optional<FileStamp> main() {
    return main;
  }

  /**
   * Whether a rescue restores this generation without {@code --generation}. A loss that walguard
   * did not witness may be no loss at all: another program can checkpoint a WAL without leaving
   * proof, and the user may have restored a backup on purpose.
   */
  public boolean isDue(RetiredGeneration retired) {
    return retired.replayStatus() != RetiredGeneration.ReplayStatus.WAITING
        || retired.belongsOn(main)
        || deletedDatabaseToRestore.equals(Optional.of(retired))
        || (retired.isOfFile(main) && retired.ancestorCopy().isPresent())
        || (retired.isOfFile(main)
            && retired.manifest().witnessed()
            && (!stoppedUnobserved(retired) || capturedAncestor(retired).isPresent()));
  }

  public boolean anyDue() {
    return waiting().stream().anyMatch(this::isDue);
  }

  /** The rescue command that restores this generation. */
  public String command(RetiredGeneration retired) {
    return isDue(retired)
        ? captureLocator.rescueCommand(db, retired.folder())
        : captureLocator.rescueCommand(db, retired.folder(), "--generation", retired.name());
  }

  /** Describes the generation for the user. */
  public String describe(RetiredGeneration retired) {
    return messagesFor(retired).describe();
  }

  /** Describes the generation for the user, and says which command to run. */
  public String describeWithAdvice(RetiredGeneration retired) {
    return describe(retired) + " " + advice(retired);
  }

  /** Says which command to run and, if the generation is not due, when to discard it instead. */
  String advice(RetiredGeneration retired) {
    return messagesFor(retired).advice(command(retired));
  }

  private GenerationMessages messagesFor(RetiredGeneration retired) {
    GenerationMessages.Situation situation = GenerationMessages.Situation.POSSIBLY_UNWANTED;
    if (deletedDatabaseToRestore.equals(Optional.of(retired))) {
      situation = GenerationMessages.Situation.DELETED_DATABASE;
    } else if (isDue(retired)) {
      situation = GenerationMessages.Situation.DUE;
    } else if (retired.main().isEmpty() && main.filter(file -> file.size() > 0).isEmpty()) {
      situation = GenerationMessages.Situation.WITHOUT_MAIN_FILE;
    } else if (stoppedUnobserved(retired)) {
      situation = GenerationMessages.Situation.POSSIBLY_APPLIED;
    }
    return new GenerationMessages(captureLocator, db, retired, situation);
  }

  /** A saved copy of the main file that is this generation's base, if any capture has one. */
  public Optional<Path> capturedAncestor(RetiredGeneration retired) {
    return generations.stream()
        .flatMap(other -> other.main().stream())
        .filter(saved -> retired.base().equals(Optional.of(saved.stamp())))
        .map(RetiredGeneration.SavedMain::file)
        .findFirst();
  }

  // The methods below are for the reader, which fills this object in before it returns it.

  /** All the generations, whatever their status. The reader changes this list. */
  List<RetiredGeneration> all() {
    return generations;
  }

  void addUntrusted(CaptureStore.Stored capture) {
    untrusted.add(capture);
  }

  void addPartlyMerged(Path capture) {
    partlyMergedCaptures.add(capture);
  }

  void addDamage(RetiredGeneration retired, Finding finding) {
    damage.put(retired.wal(), finding);
  }

  void markStoppedUnobserved(RetiredGeneration retired) {
    stoppedUnobserved.add(retired.wal());
  }

  void setDeletedDatabaseToRestore(RetiredGeneration retired) {
    deletedDatabaseToRestore = Optional.of(retired);
  }
}
