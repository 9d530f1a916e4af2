package dev.walguard.domain.rescue;

import dev.walguard.domain.Ports;
import dev.walguard.domain.Quietly;
import dev.walguard.domain.generation.Capturing;
import dev.walguard.domain.generation.HolderSearch;
import dev.walguard.domain.generation.Imprint;
import dev.walguard.domain.generation.Keeper;
import dev.walguard.domain.generation.Lineage;
import dev.walguard.domain.generation.Sidecars;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.model.Cause;
import dev.walguard.model.Holder;
import dev.walguard.ports.Bytes;
import dev.walguard.ports.Copies;
import dev.walguard.ports.DatabaseFiles;
import dev.walguard.ports.FileFacts;
import dev.walguard.ports.FileId;
import dev.walguard.ports.ImmutableCaptureManifest;
import dev.walguard.ports.Links;
import dev.walguard.ports.LockRange;
import dev.walguard.ports.OpenFile;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * Stands by a process that holds a deleted WAL. It keeps the WAL open and copies it as it grows,
 * and holds every checkpoint back, the one at the holder's exit included. It signals nobody.
 */
public final class Vigil implements AutoCloseable {
  private static final Duration LEAST_BETWEEN_COPIES = Duration.ofSeconds(1);

  /** One WAL and its latest capture. */
  private static final class Ward {
    final Sidecars files;
    Optional<Keeper.Lease> replacedMain;
    Optional<Capturing.Saved> saved = Optional.empty();
    Optional<Links.Baseline> base = Optional.empty();
    Optional<Path> withMain = Optional.empty();
    List<Object> extent = List.of();

    Ward(Sidecars files, Optional<Keeper.Lease> replacedMain) {
      this.files = files;
      this.replacedMain = replacedMain;
    }
  }

  private final Ports ports;
  private final Keeper keeper;
  private final DatabaseFiles db;
  private final Capturing capturing;
  private final Map<FileId, Ward> wards = new LinkedHashMap<>();
  private final List<Keeper.Lease> leases = new ArrayList<>();
  private final Endangered current;
  private Optional<Keeper.Lease> main = Optional.empty();
  private long nextCopy;
  private boolean finishing;

  public Vigil(Ports ports, Keeper keeper, DatabaseFiles db) {
    this.ports = ports;
    this.keeper = keeper;
    this.db = db;
    this.capturing = new Capturing(ports, db);
    this.current = new Endangered(ports, keeper, db);
    this.nextCopy = ports.time().nanos();
  }

  /** The holders that can still commit to a retired generation, or checkpoint it. */
  public static List<Holder> writers(List<Holder> holders) {
    return holders.stream()
        .filter(
            holder -> holder.retired() && holder.writable() && holder.role() != Holder.Role.MAIN)
        .toList();
  }

  /**
   * Takes hold of the WALs that these holders have, and saves what is new, unless that was done
   * just now.
   */
  public void attend(List<Holder> holders) throws Refusal, IOException {
    boolean anyNew = takeHold(holders);
    freeze();
    if (anyNew || ports.time().nanos() - nextCopy >= 0) {
      save();
    }
  }

  /** Saves all that is new. */
  public void save() throws Refusal, IOException {
    long start = ports.time().nanos();
    noticeReplacement();
    for (Ward ward : wards.values()) {
      save(ward);
    }
    if (main.isPresent() && wards.values().stream().anyMatch(ward -> ward.replacedMain.isEmpty())) {
      current.save(
          main.get().file(),
          wards.keySet(),
          wards.values().stream().allMatch(ward -> ward.base.isPresent()));
    }
    // A large WAL is copied less often, so that copying takes a tenth of the time at most.
    long now = ports.time().nanos();
    nextCopy = now + Math.max(LEAST_BETWEEN_COPIES.toNanos(), 9 * (now - start));
  }

  /**
   * Once the holders are gone or healed: saves the rest, and removes the copies that are not needed
   * any more.
   */
  public void finish() throws Refusal, IOException {
    finishing = true;
    noticeReplacement();
    for (Ward ward : List.copyOf(wards.values())) {
      if (ward.replacedMain.isEmpty() && ports.lookup().names(db.wal(), ward.files.walId())) {
        if (ward.saved.isPresent()) {
          ports.captures().remove(ward.saved.get().folder());
        }
        ward.saved = Optional.empty();
      } else {
        save(ward);
      }
    }
    if (main.isPresent()) {
      current.removeIfUnharmed(main.get().file());
    }
  }

  public List<Capturing.Saved> saved() {
    return wards.values().stream().flatMap(ward -> ward.saved.stream()).toList();
  }

  /**
   * What would be saved, for a run that must leave no trace. It can be read until this is closed.
   */
  List<Retired> glimpse(List<Holder> holders) throws Refusal, IOException {
    takeHold(holders);
    List<Retired> found = new ArrayList<>();
    for (Holder holder : holders) {
      for (Ward ward : wards.values()) {
        if (holds(holder, ward.files.walId())) {
          found.add(
              new Retired(
                  Capturing.describe(manifest(ward), ports.frames().read(ward.files.wal())),
                  holder.descriptor(),
                  Optional.empty(),
                  List.of(),
                  Optional.empty(),
                  Retired.Fate.WAITING));
        }
      }
    }
    return found;
  }

  @Override
  public void close() throws IOException {
    try (current) {
      for (Ward ward : wards.values()) {
        ward.files.close();
      }
    } finally {
      wards.clear();
      for (Keeper.Lease lease : leases) {
        try (lease) {
          Quietly.run(() -> lease.file().unlock(LockRange.SHARED));
        }
      }
      leases.clear();
      main = Optional.empty();
      keeper.sweep();
    }
  }

  /** Says whether any WAL is new. */
  private boolean takeHold(List<Holder> holders) throws Refusal, IOException {
    if (main.isEmpty() && ports.lookup().stat(db.main()).isPresent()) {
      main = Optional.of(lease(db.main()));
    }
    int before = wards.size();
    for (Holder holder : holders) {
      if (holder.retired()
          && holder.role() == Holder.Role.WAL
          && wards.keySet().stream().noneMatch(id -> holds(holder, id))) {
        takeHold(holder, holders.stream().filter(other -> other.pid() == holder.pid()).toList());
      }
    }
    return wards.size() > before;
  }

  private void takeHold(Holder wal, List<Holder> ofItsProcess) throws Refusal, IOException {
    Function<Holder.Role, Optional<Holder>> its =
        role ->
            ofItsProcess.stream()
                .filter(holder -> holder.role() == role)
                .max(Comparator.comparing(Holder::retired));
    Optional<Links.Kept> links =
        ports.links().list(db).stream().filter(kept -> holds(wal, kept.wal())).findFirst();
    try {
      Sidecars files =
          links.isPresent()
              ? Sidecars.ofLinks(ports, keeper, links.get())
              : Sidecars.hold(
                  ports,
                  keeper,
                  wal.descriptor(),
                  its.apply(Holder.Role.SHM).map(Holder::descriptor),
                  false);
      // The number may be another file's by now.
      if (!holds(wal, files.walId())) {
        files.close();
        return;
      }
      Optional<Holder> replaced = its.apply(Holder.Role.MAIN).filter(Holder::retired);
      Ward ward =
          new Ward(
              files,
              replaced.isPresent()
                  ? Optional.of(lease(replaced.get().descriptor()))
                  : Optional.empty());
      ward.base = links.flatMap(ports.links()::baseline);
      wards.put(files.walId(), ward);
    } catch (IOException e) {
      if (new HolderSearch(ports, keeper).glance(db).contains(wal)) {
        throw RescueWords.cannotCopy(db, wal, e);
      }
    }
  }

  private Keeper.Lease lease(Path file) throws IOException {
    Keeper.Lease lease = keeper.lease(ports, file, false);
    leases.add(lease);
    return lease;
  }

  /**
   * A main file that loses its name during the vigil has to be saved like one that had lost it
   * before.
   */
  private void noticeReplacement() throws IOException {
    if (main.isEmpty() || ports.lookup().names(db.main(), main.get().id())) {
      return;
    }
    for (Ward ward : wards.values()) {
      if (ward.replacedMain.isEmpty()) {
        ward.replacedMain = main;
      }
    }
    main = Optional.empty();
  }

  private void freeze() throws IOException {
    if (main.isPresent()) {
      main.get().file().tryLock(LockRange.SHARED, OpenFile.Lock.READ);
    }
    for (Ward ward : wards.values()) {
      ward.files.blockCheckpoints();
    }
    current.blockCheckpoints();
  }

  private void save(Ward ward) throws IOException {
    FileFacts wal = ward.files.wal().facts();
    ImmutableCaptureManifest.Builder manifest = manifest(ward);
    Optional<Capturing.Saved> earlier = ward.saved;
    Optional<Bytes> ownMain = mainToSave(ward, wal.size());
    List<Object> extent =
        List.of(
            wal.size(),
            wal.modified(),
            ward.files.index(),
            ward.base,
            finishing,
            ward.replacedMain.isPresent());
    if (extent.equals(ward.extent) && ownMain.isEmpty()) {
      return;
    }
    ward.saved =
        capturing.save(ownerOf(ward).facts().ownership(), manifest, ward.files.wal(), ownMain);
    ward.extent = extent;
    if (ownMain.isPresent()) {
      ward.withMain = ward.saved.map(Capturing.Saved::folder);
    }
    if (earlier.isPresent() && isSuperseded(earlier.get().folder(), ward)) {
      ports.captures().remove(earlier.get().folder());
    }
  }

  /**
   * A main file without a name goes with its holder, so one capture has it, and stays. Waiting for
   * room for it must not end a vigil that is under way.
   */
  private Optional<Bytes> mainToSave(Ward ward, long walSize) throws IOException {
    if (ward.replacedMain.isEmpty() || ward.withMain.isPresent()) {
      return Optional.empty();
    }
    OpenFile file = ward.replacedMain.get().file();
    long needed = file.size() + walSize;
    boolean canWait = !finishing && !ward.extent.isEmpty();
    return canWait
            && ports.lookup().space(db.folder()).filter(space -> space.free() < needed).isPresent()
        ? Optional.empty()
        : Optional.of(file);
  }

  /** A WAL that has started again went into its main file, which may be one without a name. */
  private boolean isSuperseded(Path earlier, Ward ward) {
    Optional<Path> later = ward.saved.map(Capturing.Saved::folder);
    if (later.equals(Optional.of(earlier)) || ward.withMain.equals(Optional.of(earlier))) {
      return false;
    }
    try {
      return ward.replacedMain.isEmpty()
          || (later.isPresent()
              && Imprint.startsWith(
                  ports, later.get().resolve(Copies.WAL), earlier.resolve(Copies.WAL)));
    } catch (IOException e) {
      // Another vigil shares these captures, and may have removed one.
      return false;
    }
  }

  private ImmutableCaptureManifest.Builder manifest(Ward ward) throws IOException {
    boolean replaced = ward.replacedMain.isPresent() || main.isEmpty();
    ward.base =
        replaced
            ? Optional.empty()
            : new Lineage(ports, db, main.get().file(), ward.files).prove(ward.base, false);
    return capturing
        .manifest(replaced ? Cause.REPLACED : Cause.DELETED_WAL, ownerOf(ward))
        .stillHeld(!finishing)
        .base(ward.base)
        .index(ward.files.index());
  }

  private OpenFile ownerOf(Ward ward) {
    return ward.replacedMain.or(() -> main).map(Keeper.Lease::file).orElse(ward.files.wal());
  }

  private static boolean holds(Holder holder, FileId file) {
    return holder.identity().equals(Optional.of(file.toString()));
  }
}
