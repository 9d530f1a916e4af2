package dev.walguard.domain.history;

import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.rot.DamageNotes;
import dev.walguard.model.Cause;
import dev.walguard.model.Finding;
import dev.walguard.model.HistoryOptions;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.history.CommitRecord;
import dev.walguard.ports.history.HistoryFormat;
import dev.walguard.ports.history.HistoryRecords;
import dev.walguard.ports.history.HistoryStore;
import dev.walguard.ports.history.HistoryStores;
import dev.walguard.ports.history.PageTable;
import dev.walguard.ports.history.WalCommits;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Finds a database's history: by the id that the user gives, by the side folder's record, by the
 * database's path, or by its file name.
 */
public final class HistoryLocator {
  private static final Pattern ID = Pattern.compile("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}");
  private static final int MAX_LISTED = 20;

  private final HistoryStores stores;
  private final HistoryRecords records;
  private final HistoryFormat format;

  public HistoryLocator(HistoryStores stores, HistoryRecords records, HistoryFormat format) {
    this.stores = stores;
    this.records = records;
    this.format = format;
  }

  /** Whether the database's side folder names a history. */
  public boolean isKnown(DatabaseFiles db) {
    return records.link(db).isPresent();
  }

  public FoundHistory open(DatabaseFiles db, HistoryOptions options) throws Refusal, IOException {
    Optional<HistoryRecords.Link> link = records.link(db);
    String destination =
        Destinations.normalize(
            options
                .destination()
                .or(() -> link.map(HistoryRecords.Link::destination))
                .orElseThrow(
                    () ->
                        Refusal.badInput(
                            "No history of %s is known here, so nothing was changed. If it has one, say where with --history. Without one, diff, revert and restore can use a backup: name it with --from. A history is recorded only on request: by walguard watch with --history, or by history= in a JDBC URL."
                                .formatted(db.main()))));
    HistoryStore store = stores.open(destination, Ownership.PRIVATE);
    try {
      Map<String, Optional<HistoryFormat.Descriptor>> all = descriptors(store);
      Optional<String> linked =
          link.filter(
                  found ->
                      options.id().isEmpty()
                          && (found.destination().equals(destination)
                              || all.containsKey(found.id())))
              .map(HistoryRecords.Link::id);
      String id = linked.isPresent() ? linked.get() : choose(db, destination, options.id(), all);
      HistoryRecords.Local local = records.open(db, Ownership.PRIVATE, id);
      // The state is read before the listing, so that it knows of no commit which is too new for
      // that.
      // What is left of an earlier history here may have been fenced off, and then contradicts the
      // store.
      boolean own = link.filter(found -> found.id().equals(id)).isPresent();
      Optional<HistoryRecords.State> state = own ? local.load() : Optional.empty();
      StoredHistory stored =
          new StoredHistory(
              format, own ? new SpoolAndStore(local.spool(), store) : store, new HistoryKeys(id));
      return new FoundHistory(
          destination,
          id,
          stored,
          all.getOrDefault(id, Optional.empty()),
          state,
          new DamageNotes(local, id),
          others(db, id, all));
    } catch (Refusal | IOException e) {
      store.close();
      throw e;
    }
  }

  /**
   * Makes the side folder name this history, so that a recorder continues it after its last commit
   * with a new branch.
   */
  public void adopt(DatabaseFiles db, Ownership ownership, FoundHistory history)
      throws IOException {
    HistoryRecords.Local local = records.open(db, ownership, history.id());
    Optional<CommitRecord> latest = history.stored().latest();
    if (latest.isPresent() && history.lastRecorded() < latest.get().number()) {
      local.save(
          new HistoryRecords.State(
              latest.get(),
              WalCommits.Position.start(0),
              Optional.empty(),
              "",
              HistoryRecords.ImageAge.NONE,
              List.of(),
              new PageTable()));
    }
    records.setLink(
        db, ownership, new HistoryRecords.Link(history.destination(), history.id(), db.main()));
  }

  private Map<String, Optional<HistoryFormat.Descriptor>> descriptors(HistoryStore store)
      throws IOException {
    Map<String, Optional<HistoryFormat.Descriptor>> all = new TreeMap<>();
    for (String id : store.folders()) {
      try {
        if (ID.matcher(id).matches()) {
          all.put(id, Optional.of(format.descriptor(store, new HistoryKeys(id).descriptor())));
        }
      } catch (HistoryFormat.Damaged | NoSuchFileException | AccessDeniedException e) {
        all.put(id, Optional.empty());
      }
    }
    return all;
  }

  private static String choose(
      DatabaseFiles db,
      String destination,
      Optional<String> wanted,
      Map<String, Optional<HistoryFormat.Descriptor>> all)
      throws Refusal {
    List<String> fitting =
        wanted.isPresent()
            ? all.keySet().stream()
                .filter(id -> id.startsWith(wanted.get().strip().toLowerCase(Locale.ROOT)))
                .toList()
            : withPath(all, db.main().toString()::equals);
    if (fitting.isEmpty() && wanted.isEmpty()) {
      fitting =
          withPath(all, path -> path.endsWith("/" + db.name()) || path.endsWith("\\" + db.name()));
    }
    if (fitting.size() == 1) {
      return fitting.get(0);
    }
    if (all.isEmpty()) {
      throw Refusal.badInput(destination + " holds no history.");
    }
    throw new Refusal(
        Cause.IO,
        "%s holds %s of %s. Choose one with --id: %s."
            .formatted(
                destination,
                fitting.isEmpty() ? "no history" : fitting.size() + " histories",
                wanted.map(id -> "the id " + id).orElse(db.main().toString()),
                describe(fitting.isEmpty() ? all.keySet() : fitting, all)));
  }

  /**
   * After its folder was deleted, an application starts afresh, and so does its history. The user
   * then wants the earlier one.
   */
  private static List<Finding> others(
      DatabaseFiles db, String id, Map<String, Optional<HistoryFormat.Descriptor>> all) {
    List<String> others =
        withPath(all, db.main().toString()::equals).stream()
            .filter(other -> !other.equals(id))
            .toList();
    return others.isEmpty()
        ? List.of()
        : List.of(
            Finding.note(
                Finding.Kind.HISTORY,
                "This is the history %s. There are others of the same path, which --id chooses: %s."
                    .formatted(id, describe(others, all))));
  }

  private static List<String> withPath(
      Map<String, Optional<HistoryFormat.Descriptor>> all, Predicate<String> wanted) {
    return all.entrySet().stream()
        .filter(
            entry ->
                entry.getValue().map(HistoryFormat.Descriptor::path).filter(wanted).isPresent())
        .map(Map.Entry::getKey)
        .toList();
  }

  private static String describe(
      Collection<String> ids, Map<String, Optional<HistoryFormat.Descriptor>> all) {
    return ids.stream()
            .limit(MAX_LISTED)
            .map(
                id ->
                    id
                        + all.getOrDefault(id, Optional.empty())
                            .map(
                                found ->
                                    " (%s on %s, begun %s)"
                                        .formatted(
                                            found.path(),
                                            found.host(),
                                            found.created().truncatedTo(ChronoUnit.SECONDS)))
                            .orElse(" (its description cannot be read)"))
            .collect(Collectors.joining("; "))
        + (ids.size() > MAX_LISTED ? "; and " + (ids.size() - MAX_LISTED) + " more" : "");
  }
}
