package dev.walguard.torture;

import dev.walguard.torture.Contents.Key;
import dev.walguard.torture.Fault.Target;
import dev.walguard.torture.History.Answer;
import dev.walguard.torture.History.Attempt;
import dev.walguard.torture.Judgement.Kind;
import dev.walguard.torture.Oracle.Effect;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Compares a play with walguard with the plain play of the same incident, and both with the oracle.
 * Walguard's output is used only as a claim to check. {@code docs/torture.md} states the rules.
 */
final class Judge {
  private final Oracle oracle;
  private final History plain;
  private final History played;
  private final Map<Kind, List<Object>> found = new EnumMap<>(Kind.class);

  Judge(Oracle oracle, History plain, History played) {
    this.oracle = oracle;
    this.plain = plain;
    this.played = played;
  }

  List<Judgement> verdicts() throws SQLException, IOException {
    List<Effect> missing = missing(owed(played));
    compareRows(missing);
    compareSoundness();
    compareStarts();
    checkRefusals();
    // Plain SQLite can undo a restore by laying the newer WAL over it. Nothing is lost by that.
    boolean restoreUndone =
        played.anyHit(Fault::deliberate) && missing(committed(played)).isEmpty();
    checkSaved(restoreUndone ? List.of() : missing);
    checkClaims(restoreUndone ? List.of() : missing);
    checkNothingInvented();
    return found.entrySet().stream()
        .map(entry -> new Judgement(entry.getKey(), summary(entry.getValue())))
        .toList();
  }

  private void compareRows(List<Effect> missing) throws SQLException {
    Map<Key, Effect> plainEffects = missing.isEmpty() ? Map.of() : oracle.replay(owed(plain));
    for (Effect effect : missing) {
      // A later write that walguard refused may have overwritten the effect in the plain play.
      Optional<Effect> later =
          Optional.ofNullable(plainEffects.get(effect.key()))
              .filter(other -> other.value().isPresent() && time(other) > time(effect));
      if (plain.places.stream()
          .filter(place -> hasWriter(place, effect))
          .anyMatch(place -> effect.isIn(place) || later.filter(e -> e.isIn(place)).isPresent())) {
        add(exception(effect).orElse(Kind.WORSE_ROWS), effect);
      }
    }
  }

  private void compareSoundness() {
    Contents plainResult = plain.places.get(0);
    // A program that has started afresh on an empty file does not have a better database.
    if (plainResult.damage().isEmpty() && plainResult.facts().keySet().stream().anyMatch(isRow())) {
      played.places.get(0).damage().ifPresent(damage -> add(Kind.WORSE_UNSOUND, damage));
    }
  }

  private void compareStarts() {
    boolean loneProgramLostSidecars =
        played.attempts.stream().allMatch(attempt -> attempt.program() == Role.APPLICATION)
            && !played.anyHit(fault -> fault.isInPlace() || fault.hits(Target.MAIN));
    plain.starts.forEach(
        (time, plainReceipts) -> {
          Set<String> receipts = played.starts.get(time);
          if (receipts == null) {
            add(Kind.WORSE_START, "the start at step " + time + " failed");
          } else if (loneProgramLostSidecars) {
            committed(played).stream()
                .map(attempt -> attempt.transaction().tag())
                .filter(tag -> plainReceipts.contains(tag) && !receipts.contains(tag))
                .forEach(tag -> add(Kind.WORSE_START, tag + " was not seen at step " + time));
          }
        });
  }

  private void checkRefusals() {
    for (Attempt attempt : played.attempts) {
      if (attempt.answer() == Answer.REFUSED
          && played.isInAnyPlace(attempt.transaction())
          && !played.anyHit(fault -> fault.target() == Target.JOURNAL)) {
        add(Kind.REFUSED_BUT_COMMITTED, attempt.transaction());
      }
    }
  }

  private void checkSaved(List<Effect> missing) {
    if (played.reach.sawEveryFault() && !played.anyHit(this::destroysData)) {
      missing.forEach(effect -> add(exception(effect).orElse(Kind.NOT_SAVED), effect));
    }
  }

  private void checkClaims(List<Effect> missing) {
    if (played.endsHealthy()) {
      played.places.get(0).damage().ifPresent(why -> add(Kind.WRONG_EXIT_0, "healthy, but " + why));
    }
    if (missing.isEmpty() || admittedLoss()) {
      return;
    }
    boolean saidNothingLost =
        played.commands.stream().anyMatch(command -> command.output().contains("nothing lost"));
    boolean silent =
        !played.warned && played.commands.stream().allMatch(command -> command.exitCode() == 0);
    boolean wrong;
    if (!played.reach.sawEveryFault()) {
      wrong = silent && sideFolderShowsLoss();
    } else if (played.anyHit(this::destroysData)) {
      wrong = (silent || saidNothingLost) && !played.anyHit(this::destroysInvisibly);
    } else {
      wrong = played.endsHealthy() || saidNothingLost;
    }
    if (wrong) {
      missing.forEach(effect -> add(Kind.WRONG_EXIT_0, effect));
    }
  }

  /** Rows that no acknowledged transaction wrote, or that were deleted before the incident. */
  private void checkNothingInvented() throws SQLException {
    if (played.reach.sawEveryFault()
        && !played.anyHit(this::destroysData)
        && played.endsHealthy()
        && !admittedLoss()) {
      Set<Key> unknown = new HashSet<>(played.places.get(0).facts().keySet());
      unknown.removeAll(oracle.replay(committed(played)).keySet());
      unknown.removeAll(oracle.replay(owed(played)).keySet());
      unknown.forEach(key -> add(Kind.WRONG_EXIT_0, key + " was never acknowledged"));
    }
  }

  /** The driver records a database's tables, so it knows when the database comes back empty. */
  private boolean sideFolderShowsLoss() {
    return played.way == Way.DRIVER
        && !played.anyHit(fault -> fault.target() == Target.FOLDER || fault.isReplacement())
        && played.anyHit(fault -> fault.hits(Target.MAIN) && !fault.isInPlace());
  }

  /** Whether the fault leaves data in no file and behind no descriptor. */
  private boolean destroysData(Fault fault) {
    // A -shm holds no data, but a plain program that trusts a wrong one overwrites its own WAL.
    return fault.target() == Target.JOURNAL
        || deletesEarlierCaptures(fault)
        || spoilsRestoredFolder(fault)
        || mixesPrograms(fault)
        || (fault.isInPlace() && (fault.target() != Target.SHM || !onlyGuardedProgramWrote()));
  }

  /** A main file that was replaced is gone once its last holder has ended unobserved. */
  private boolean lostMainFileUnseen(Fault fault) {
    return fault.hits(Target.MAIN) && fault.isReplacement() && !played.reach.sawEveryFault();
  }

  /** Whether the destruction leaves files that look right to anyone who was not there before. */
  private boolean destroysInvisibly(Fault fault) {
    if (!destroysData(fault)) {
      return false;
    }
    return fault.target() == Target.JOURNAL
        || deletesEarlierCaptures(fault)
        || spoilsRestoredFolder(fault)
        || switch (played.way) {
          case WATCH -> fault.target() == Target.SHM || fault.deliberate();
          case RESCUE -> fault.target() != Target.WAL;
          default -> fault.target() == Target.SHM;
        };
  }

  /** What walguard saved after an earlier fault is in the side folder, and goes with it. */
  private boolean deletesEarlierCaptures(Fault fault) {
    return fault.target() == Target.FOLDER
        && !fault.isInPlace()
        && fault != played.hits.get(0).fault();
  }

  /**
   * A program takes the restored folder's hot journal for its own. It deletes that journal, or
   * rolls it back into its old file.
   */
  private boolean spoilsRestoredFolder(Fault fault) {
    return fault.target() == Target.FOLDER
        && fault.isReplacement()
        && (plain.places.get(0).damage().isPresent()
            || (played.copyHasHotJournal && played.way != Way.DRIVER));
  }

  /**
   * A plain program that opens the database after one of its three files has gone shares the other
   * two with the program that is still running, and the two overwrite each other's frames.
   */
  private boolean mixesPrograms(Fault fault) {
    int time = timeOf(fault);
    return Set.of(Target.MAIN, Target.WAL, Target.SHM).contains(fault.target())
        && played.attempts.stream()
            .anyMatch(
                late ->
                    late.openedAt() > time
                        && played.attempts.stream()
                            .anyMatch(
                                early ->
                                    early.program() != late.program() && early.openedAt() < time));
  }

  private int timeOf(Fault fault) {
    return played.hits.stream()
        .filter(hit -> hit.fault() == fault)
        .findFirst()
        .orElseThrow()
        .time();
  }

  private boolean onlyGuardedProgramWrote() {
    return played.way == Way.DRIVER
        && played.attempts.stream().allMatch(attempt -> attempt.program() == Role.APPLICATION);
  }

  /** The documented limits. Each holds only if walguard told the user. */
  private Optional<Kind> exception(Effect effect) {
    if (played.anyHit(fault -> fault.isInPlace() && fault.target() == Target.WAL)
        && time(effect) > played.checkpointedAt
        && (played.warned || admittedLoss())) {
      return Optional.of(Kind.EXCUSED_DESTROYED_FRAMES);
    }
    if (played.warned
        && played.anyHit(
            fault -> fault.hits(Target.WAL) && !plain.anyHit(other -> other == fault))) {
      return Optional.of(Kind.EXCUSED_DEFERRED_CHECKPOINT);
    }
    if ((played.warned || admittedLoss())
        && plain.places.stream().anyMatch(place -> place.damage().isPresent())
        && played.anyHit(
            fault ->
                (destroysData(fault) || lostMainFileUnseen(fault))
                    && (!fault.deliberate() || time(effect) > timeOf(fault)))) {
      return Optional.of(Kind.EXCUSED_BOTH_DAMAGED);
    }
    if (played.warned
        && played.way == Way.DRIVER
        && played.anyHit(
            fault -> fault.action() == Fault.Action.TRUNCATE && fault.target() == Target.MAIN)
        && played.attempts.stream().anyMatch(attempt -> attempt.answer() == Answer.REFUSED)) {
      return Optional.of(Kind.EXCUSED_DESTROYED_PAGES);
    }
    if (!admittedLoss()) {
      return Optional.empty();
    }
    if ((effect.key().table().equals(Key.SCHEMA) && said("merged"))
        || isDeleteFromChangedTable(effect)) {
      return Optional.of(Kind.EXCUSED_SCHEMA_CHANGE);
    }
    if (played.commands.stream()
        .anyMatch(command -> command.is("restore") && command.exitCode() <= 1)) {
      return Optional.of(Kind.EXCUSED_CHOSEN_RESTORE);
    }
    if (effect.writer().isEmpty()) {
      return Optional.empty();
    }
    if (played.anyHit(Fault::deliberate) && played.places.size() > 1) {
      return Optional.of(Kind.EXCUSED_MOVED_AFTER_RESTORE);
    }
    return effect.value().isEmpty() && said("only its new rows")
        ? Optional.of(Kind.EXCUSED_UNKNOWN_DELETES)
        : Optional.empty();
  }

  private boolean isDeleteFromChangedTable(Effect effect) {
    String table = "table " + effect.key().table();
    return effect.value().isEmpty()
        && (said("dropped " + table + ".") || said(table + " were NOT deleted"));
  }

  private boolean said(String words) {
    return played.commands.stream()
        .anyMatch(command -> command.is("rescue") && command.output().contains(words));
  }

  /** A job has exited 1, or the user has chosen to go back to a backup. */
  private boolean admittedLoss() {
    return played.commands.stream()
        .anyMatch(
            command ->
                command.is("restore")
                    ? command.exitCode() <= 1
                    : command.exitCode() == 1 && (command.is("rescue") || command.is("repair")));
  }

  /** The effects of these transactions that are neither in a database nor set aside. */
  private List<Effect> missing(List<Attempt> attempts) throws SQLException, IOException {
    Map<Key, Effect> effects = oracle.replay(attempts);
    Set<Set<String>> setAside = new HashSet<>();
    Map<Key, String> atPath = played.places.get(0).facts();
    if (admittedLoss()) {
      played.places.forEach(place -> setAside.addAll(place.setAside()));
      setAside.removeAll(oracle.before().setAside());
    }
    return effects.values().stream()
        .filter(effect -> !effect.isInAny(played.places))
        .filter(effect -> setAside.stream().noneMatch(row -> keeps(row, effect, atPath)))
        .sorted(Comparator.comparing(Effect::toString))
        .toList();
  }

  /**
   * A note must be there as it was written. A counter or a reference is that of one side alone, so
   * the row is enough. A purchase stays if the deletion of its customer was set aside, and keeps
   * its reference if the customer itself was.
   */
  private static boolean keeps(Set<String> row, Effect effect, Map<Key, String> atPath) {
    Key key = effect.key();
    if (effect.value().isEmpty()) {
      String buyer = atPath.get(new Key(key.table(), key.tag(), "customer"));
      return recordsDeletion(row, key.tag()) || (buyer != null && recordsDeletion(row, buyer));
    }
    if (key.column().equals("customer")
        && "nobody".equals(atPath.get(key))
        && row.contains(effect.value().get())) {
      return true;
    }
    return row.contains(key.tag())
        && (Set.of(Key.ROW, "spent", "customer").contains(key.column())
            || row.contains(effect.value().get()));
  }

  private static boolean recordsDeletion(Set<String> row, String tag) {
    return row.contains(tag) || row.contains(Contents.replacementOf(tag));
  }

  /** The acknowledged transactions, and those without a clear answer that turn out to be there. */
  private static List<Attempt> committed(History history) {
    return history.attempts.stream()
        .filter(
            attempt ->
                attempt.answer() == Answer.ACKNOWLEDGED
                    || (attempt.answer() == Answer.UNKNOWN
                        && history.isInAnyPlace(attempt.transaction())))
        .toList();
  }

  /**
   * A user who restores an older copy on purpose gives up what was committed after it was taken.
   */
  private static List<Attempt> owed(History history) {
    List<Attempt> owed = new ArrayList<>(committed(history));
    history.hits.stream()
        .filter(hit -> hit.fault().deliberate())
        .reduce((earlier, later) -> later)
        .ifPresent(
            restore -> {
              int copiedAt = restore.fault().target() == Target.FOLDER ? history.copiedAt : 0;
              owed.removeIf(
                  attempt ->
                      attempt.time() > copiedAt
                          && (restore.fault().isInPlace() ? attempt.time() : attempt.openedAt())
                              < restore.time());
            });
    return owed;
  }

  private static boolean hasWriter(Contents place, Effect effect) {
    return effect.writer().map(by -> place.hasReceipt(by.transaction().tag())).orElse(true);
  }

  private static int time(Effect effect) {
    return effect.writer().map(Attempt::time).orElse(0);
  }

  private static Predicate<Key> isRow() {
    return key -> !key.table().equals(Key.SCHEMA);
  }

  private void add(Kind kind, Object crossCheck) {
    found.computeIfAbsent(kind, unused -> new ArrayList<>()).add(crossCheck);
  }

  private static String summary(List<Object> crossCheck) {
    List<Object> all = crossCheck.stream().distinct().toList();
    return all.size() <= 6
        ? all.toString()
        : all.subList(0, 6) + " and " + (all.size() - 6) + " more";
  }
}
