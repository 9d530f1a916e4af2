package dev.walguard.domain.check;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.walguard.domain.catalog.BackupCatalog;
import dev.walguard.domain.refusal.GuardErrors;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.salvage.FileAnalysis;
import dev.walguard.domain.salvage.RecoverySources;
import dev.walguard.domain.salvage.SchemaSource;
import dev.walguard.domain.snapshot.LiveDatabaseReader;
import dev.walguard.domain.snapshot.Workspace;
import dev.walguard.model.Finding;
import dev.walguard.ports.engine.EngineFailure;
import dev.walguard.ports.engine.SchemaMap;
import dev.walguard.ports.engine.SchemaReader;
import dev.walguard.ports.engine.SchemaRow;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.store.CopyStore;
import dev.walguard.ports.store.SchemaMaps;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Loads the information from outside a database's file that can help to repair it: the recorded
 * schema map, backups, and a schema file that the user names.
 */
public final class RecoverySourceLoader {
  private static final int MAX_SCRIPT_BYTES = 64 << 20;

  private final BackupCatalog backupCatalog;
  private final SnapshotExaminer snapshotExaminer;
  private final LiveDatabaseReader.Factory liveDatabaseReaderFactory;
  private final FileLookup lookup;
  private final SchemaMaps schemaMaps;
  private final PageFiles pageFiles;
  private final SchemaReader schemaReader;

  public RecoverySourceLoader(
      BackupCatalog backupCatalog,
      SnapshotExaminer snapshotExaminer,
      LiveDatabaseReader.Factory liveDatabaseReaderFactory,
      FileLookup lookup,
      SchemaMaps schemaMaps,
      PageFiles pageFiles,
      SchemaReader schemaReader) {
    this.backupCatalog = backupCatalog;
    this.snapshotExaminer = snapshotExaminer;
    this.liveDatabaseReaderFactory = liveDatabaseReaderFactory;
    this.lookup = lookup;
    this.schemaMaps = schemaMaps;
    this.pageFiles = pageFiles;
    this.schemaReader = schemaReader;
  }

  /**
   * Loads only the schemas, which are cheap to read: from the named file, the schema map and the
   * newest backup, in that order.
   */
  public RecoverySources schemas(Workspace workspace, DatabaseFiles db, Optional<Path> named)
      throws Refusal, IOException {
    List<SchemaSource> schemaSources = new ArrayList<>();
    List<SchemaMap> maps = new ArrayList<>();
    if (named.isPresent()) {
      addNamed(workspace, schemaSources, maps, fileOf(named.get()));
    }
    schemaMaps
        .read(db)
        .ifPresent(
            map -> add(schemaSources, maps, "the schema map", map, SchemaSource.Origin.KEPT));
    Optional<Path> backup = newestBackup(db);
    try {
      if (backup.isPresent()) {
        FileAnalysis.schemaOf(pageFiles, backup.get().resolve(CopyStore.MAIN))
            .ifPresent(
                map ->
                    add(
                        schemaSources,
                        maps,
                        "the backup " + backup.get(),
                        map,
                        SchemaSource.Origin.KEPT));
      }
    } catch (IOException e) {
      // The repair can go on without the schema of an unreadable backup.
    }
    return new RecoverySources(
        maps.stream().findFirst(),
        List.copyOf(schemaSources),
        Optional.empty(),
        /* fillFromBackup= */ false,
        lookup.size(db.wal()) > 0);
  }

  /** Adds the backup in which to search for lost rows: the named one, or else the newest. */
  public RecoverySources withBackup(
      Workspace workspace, DatabaseFiles db, RecoverySources sources, Optional<Path> named)
      throws Refusal, IOException {
    Optional<Path> file = Optional.empty();
    if (named.isPresent()) {
      file =
          Optional.of(soundSnapshot(workspace, named.get(), "no rows were taken from it").file());
    } else if (newestBackup(db).filter(copy -> backupCatalog.isWhole(copy)).isPresent()) {
      file = newestBackup(db).map(folder -> folder.resolve(CopyStore.MAIN));
    }
    return new RecoverySources(
        sources.schemaMap(), sources.schemaSources(), file, named.isPresent(), sources.hasWal());
  }

  /** A temporary copy of a sound database, with notes on what could not be checked. */
  record Sound(Path file, List<Finding> notes) {}

  /** Copies a database, or a backup's folder, and refuses it unless it is sound. */
  Sound soundSnapshot(Workspace workspace, Path source, String consequence)
      throws Refusal, IOException {
    DatabaseFiles files = new DatabaseFiles(fileOf(source));
    try (ExaminedSnapshot examined =
        snapshotExaminer.examine(
            workspace,
            files,
            liveDatabaseReaderFactory.create(files),
            RecoverySources.NONE,
            /* thorough= */ false)) {
      examined.requireSound(consequence);
      return new Sound(examined.snapshot(), examined.findings());
    }
  }

  public Optional<Path> newestBackup(DatabaseFiles db) {
    return backupCatalog.newest(db);
  }

  /**
   * Resolves a path that the user named to a file. For a backup's folder, verifies the checksum and
   * returns the main file in it.
   */
  private Path fileOf(Path named) throws Refusal, IOException {
    Path path = lookup.resolve(named);
    FileFacts.Kind kind = lookup.stat(path).orElseThrow(() -> GuardErrors.noSuchFile(path)).kind();
    if (kind == FileFacts.Kind.FILE) {
      return path;
    }
    if (lookup.stat(path.resolve(CopyStore.MAIN)).isEmpty()) {
      throw GuardErrors.notAFile(new DatabaseFiles(path));
    }
    backupCatalog.requireWhole(path);
    return path.resolve(CopyStore.MAIN);
  }

  private void addNamed(
      Workspace workspace, List<SchemaSource> schemaSources, List<SchemaMap> maps, Path file)
      throws Refusal, IOException {
    Path copy =
        liveDatabaseReaderFactory
            .create(new DatabaseFiles(file))
            .take(workspace, /* withSidecars= */ true);
    Optional<SchemaMap> map = FileAnalysis.schemaOf(pageFiles, copy);
    if (map.isPresent()) {
      add(schemaSources, maps, file.toString(), map.get(), SchemaSource.Origin.NAMED);
    } else {
      schemaSources.add(
          new SchemaSource(file.toString(), compile(file, copy), SchemaSource.Origin.SCRIPT));
    }
    workspace.scratch().discard(copy);
    if (schemaSources.get(0).rows().isEmpty()) {
      throw Refusal.badInput(
          file
              + " holds no schema: it is neither a database with tables nor SQL with CREATE statements.");
    }
  }

  private List<SchemaRow> compile(Path file, Path copy) throws Refusal, IOException {
    try (PageFiles.PageFile image = pageFiles.open(copy)) {
      if (image.size() > MAX_SCRIPT_BYTES) {
        throw Refusal.badInput(
            file + " is no database, and is over 64 MiB. Give its CREATE statements alone.");
      }
      return schemaReader.compile(decode(image.read(0, (int) image.size())));
    } catch (CharacterCodingException e) {
      throw Refusal.badInput(
          file + " is neither a database nor text in UTF-8 or UTF-16. Save it as UTF-8.");
    } catch (EngineFailure e) {
      throw Refusal.badInput("The SQL in " + file + " cannot be run: " + e.getMessage() + ".");
    }
  }

  /**
   * Decodes UTF-8, or UTF-16 with a byte order mark, which Windows PowerShell writes for redirected
   * output.
   */
  private static String decode(byte[] bytes) throws CharacterCodingException {
    boolean hasByteOrderMark =
        bytes.length >= 2 && (bytes[0] & 0xfe) == 0xfe && (bytes[1] & 0xfe) == 0xfe;
    String text =
        (hasByteOrderMark ? StandardCharsets.UTF_16 : UTF_8)
            .newDecoder()
            .decode(ByteBuffer.wrap(bytes))
            .toString();
    return text.replaceAll("\r\n?", "\n");
  }

  private static void add(
      List<SchemaSource> schemaSources,
      List<SchemaMap> maps,
      String source,
      SchemaMap map,
      SchemaSource.Origin origin) {
    schemaSources.add(new SchemaSource(source, map.rows(), origin));
    maps.add(map);
  }
}
