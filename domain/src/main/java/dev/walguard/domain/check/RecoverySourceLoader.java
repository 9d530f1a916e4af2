package dev.walguard.domain.check;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.walguard.domain.Ports;
import dev.walguard.domain.catalog.BackupCatalog;
import dev.walguard.domain.generation.DescriptorCache;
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
import dev.walguard.ports.engine.SchemaRow;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.store.CopyStore;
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

  private final Ports ports;
  private final DescriptorCache descriptorCache;
  private final Workspace workspace;
  private final DatabaseFiles db;
  private final List<SchemaSource> schemaSources = new ArrayList<>();
  private final List<SchemaMap> schemaMaps = new ArrayList<>();

  public RecoverySourceLoader(
      Ports ports, DescriptorCache descriptorCache, Workspace workspace, DatabaseFiles db) {
    this.ports = ports;
    this.descriptorCache = descriptorCache;
    this.workspace = workspace;
    this.db = db;
  }

  /**
   * Loads only the schemas, which are cheap to read: from the named file, the schema map and the
   * newest backup, in that order.
   */
  public RecoverySources schemas(Optional<Path> named) throws Refusal, IOException {
    if (named.isPresent()) {
      addNamed(fileOf(named.get()));
    }
    ports.schemas().read(db).ifPresent(map -> add("the schema map", map, SchemaSource.Origin.KEPT));
    Optional<Path> backup = newestBackup();
    try {
      if (backup.isPresent()) {
        FileAnalysis.schemaOf(ports.tools().pageFiles(), backup.get().resolve(CopyStore.MAIN))
            .ifPresent(map -> add("the backup " + backup.get(), map, SchemaSource.Origin.KEPT));
      }
    } catch (IOException e) {
      // The repair can go on without the schema of an unreadable backup.
    }
    return new RecoverySources(
        schemaMaps.stream().findFirst(),
        List.copyOf(schemaSources),
        Optional.empty(),
        false,
        ports.lookup().size(db.wal()) > 0);
  }

  /** Adds the backup in which to search for lost rows: the named one, or else the newest. */
  public RecoverySources withBackup(RecoverySources sources, Optional<Path> named)
      throws Refusal, IOException {
    Optional<Path> file = Optional.empty();
    if (named.isPresent()) {
      file = Optional.of(soundSnapshot(named.get(), "no rows were taken from it").file());
    } else if (newestBackup().filter(copy -> BackupCatalog.isWhole(ports, copy)).isPresent()) {
      file = newestBackup().map(folder -> folder.resolve(CopyStore.MAIN));
    }
    return new RecoverySources(
        sources.schemaMap(), sources.schemaSources(), file, named.isPresent(), sources.hasWal());
  }

  /** A temporary copy of a sound database, with notes on what could not be checked. */
  record Sound(Path file, List<Finding> notes) {}

  /** Copies a database, or a backup's folder, and refuses it unless it is sound. */
  Sound soundSnapshot(Path source, String consequence) throws Refusal, IOException {
    DatabaseFiles files = new DatabaseFiles(fileOf(source));
    try (ExaminedSnapshot examined =
        ExaminedSnapshot.begin(
            workspace,
            files,
            new LiveDatabaseReader(ports, descriptorCache, files),
            RecoverySources.NONE,
            false)) {
      examined.requireSound(consequence);
      return new Sound(examined.snapshot(), examined.findings());
    }
  }

  public Optional<Path> newestBackup() {
    return BackupCatalog.newest(ports, db);
  }

  /**
   * Resolves a path that the user named to a file. For a backup's folder, verifies the checksum and
   * returns the main file in it.
   */
  private Path fileOf(Path named) throws Refusal, IOException {
    Path path = ports.lookup().resolve(named);
    FileFacts.Kind kind =
        ports.lookup().stat(path).orElseThrow(() -> GuardErrors.noSuchFile(path)).kind();
    if (kind == FileFacts.Kind.FILE) {
      return path;
    }
    if (ports.lookup().stat(path.resolve(CopyStore.MAIN)).isEmpty()) {
      throw GuardErrors.notAFile(new DatabaseFiles(path));
    }
    BackupCatalog.requireWhole(ports, path);
    return path.resolve(CopyStore.MAIN);
  }

  private void addNamed(Path file) throws Refusal, IOException {
    Path copy =
        new LiveDatabaseReader(ports, descriptorCache, new DatabaseFiles(file))
            .take(workspace, true);
    Optional<SchemaMap> map = FileAnalysis.schemaOf(ports.tools().pageFiles(), copy);
    if (map.isPresent()) {
      add(file.toString(), map.get(), SchemaSource.Origin.NAMED);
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
    try (PageFiles.PageFile image = ports.tools().pageFiles().open(copy)) {
      if (image.size() > MAX_SCRIPT_BYTES) {
        throw Refusal.badInput(
            file + " is no database, and is over 64 MiB. Give its CREATE statements alone.");
      }
      return ports.tools().schemaReader().compile(decode(image.read(0, (int) image.size())));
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

  private void add(String source, SchemaMap map, SchemaSource.Origin origin) {
    schemaSources.add(new SchemaSource(source, map.rows(), origin));
    schemaMaps.add(map);
  }
}
