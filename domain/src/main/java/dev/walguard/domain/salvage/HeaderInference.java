package dev.walguard.domain.salvage;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.walguard.ports.engine.SchemaMap;
import dev.walguard.ports.format.Cell;
import dev.walguard.ports.format.FileHeader;
import dev.walguard.ports.format.Geometry;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.format.Pages;
import dev.walguard.ports.format.SqlValue;
import dev.walguard.ports.format.TreePage;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * Checks a database header against the file's pages, and reconstructs it from them if it is
 * damaged.
 */
final class HeaderInference {
  private static final int SAMPLES = 200;
  private static final int NEWEST_SCHEMA_FORMAT = 4;

  /** The outcome of {@link #infer}. */
  sealed interface Result {}

  /**
   * A usable header, either as it was stored or reconstructed.
   *
   * @param reconstructed whether the header was reconstructed
   * @param unknownFields the fields that could not be inferred, and got their defaults
   * @param versionSource the schema map from which user_version and application_id were taken, if
   *     any
   */
  record Known(
      FileHeader header,
      boolean reconstructed,
      List<String> unknownFields,
      Optional<SchemaMap> versionSource)
      implements Result {}

  /**
   * No page of the file is a database page.
   *
   * @param random whether the bytes look random, as those of an encrypted file do
   */
  record Unreadable(boolean random) implements Result {}

  /** The header is well formed, and names a later file format than walguard can read. */
  record LaterFormat() implements Result {}

  private final PageFiles.PageFile pageFile;
  private final FileHeader stored;
  private final Optional<SchemaMap> schemaMap;

  HeaderInference(PageFiles.PageFile pageFile, FileHeader stored, Optional<SchemaMap> schemaMap) {
    this.pageFile = pageFile;
    this.stored = stored;
    this.schemaMap = schemaMap;
  }

  Result infer(boolean hasWal) throws IOException {
    boolean wellFormed =
        stored.magic()
            && stored.fractions()
            && isValidGeometry(stored.pageSize(), stored.reservedBytes());
    if (wellFormed && stored.readVersion() == 3 && stored.writeVersion() == 3) {
      return new LaterFormat();
    }
    boolean valid =
        wellFormed
            && stored.readVersion() <= 2
            && stored.writeVersion() <= 2
            && within(stored.schemaFormat(), 0, NEWEST_SCHEMA_FORMAT)
            && within(stored.encoding(), 0, 3);
    if (valid && firstPageMatchesHeader()) {
      return new Known(stored, /* reconstructed= */ false, List.of(), Optional.empty());
    }
    Optional<Geometry> geometry = inferGeometry(wellFormed);
    if (geometry.isEmpty()) {
      return new Unreadable(looksRandom());
    }
    Pages pages = pageFile.pages(geometry.get());
    int encoding = inferEncoding(pages);
    boolean autoVacuum =
        pages.startsWithPointerMap()
            || (valid && stored.largestRoot() != 0 && pages.tree(2).isEmpty());
    if (valid
        && new Geometry(pages.geometry().pageSize(), pages.geometry().reservedBytes(), autoVacuum)
            .equals(stored.geometry())
        && encoding == Math.max(1, stored.encoding())) {
      return new Known(stored, /* reconstructed= */ false, List.of(), Optional.empty());
    }
    return reconstruct(pages, encoding, autoVacuum, hasWal);
  }

  private boolean firstPageMatchesHeader() throws IOException {
    Pages pages =
        pageFile.pages(
            new Geometry(stored.pageSize(), stored.reservedBytes(), /* autoVacuum= */ false));
    Optional<TreePage> first = pages.tree(1).filter(page -> page.tidy() && page.rowids());
    return first.isPresent()
        && schemaEncoding(pages).orElse(Math.max(1, stored.encoding()))
            == Math.max(1, stored.encoding())
        && (stored.largestRoot() == 0 || pages.tree(2).isEmpty());
  }

  private Known reconstruct(Pages pages, int encoding, boolean autoVacuum, boolean hasWal) {
    // Damage to a header nearly always starts at its first byte, so its later fields may be intact.
    boolean laterFieldsIntact =
        stored.spareBytesZero()
            && (within(stored.schemaFormat(), 1, NEWEST_SCHEMA_FORMAT)
                || stored.encoding() == encoding);
    boolean versionsValid =
        within(stored.readVersion(), 1, 2) && stored.readVersion() == stored.writeVersion();
    List<String> unknown = new ArrayList<>();
    if (!versionsValid && !hasWal && schemaMap.isEmpty()) {
      unknown.add("journal_mode");
    }
    if (!laterFieldsIntact && schemaMap.isEmpty()) {
      unknown.addAll(List.of("user_version", "application_id"));
    }
    if (!laterFieldsIntact && autoVacuum) {
      unknown.add("auto_vacuum");
    }
    int version =
        versionsValid
            ? stored.readVersion()
            : hasWal || schemaMap.filter(SchemaMap::wal).isPresent() ? 2 : 1;
    boolean keepFreelist = laterFieldsIntact && within(stored.freePages(), 0, pages.count());
    FileHeader header =
        stored.toBuilder()
            .pageSize(pages.geometry().pageSize())
            .reservedBytes(pages.geometry().reservedBytes())
            .readVersion(version)
            .writeVersion(version)
            .pageCount(pages.count())
            .validFor(stored.changeCounter())
            .firstTrunk(keepFreelist ? stored.firstTrunk() : 0)
            .freePages(keepFreelist ? stored.freePages() : 0)
            .schemaFormat(
                laterFieldsIntact && within(stored.schemaFormat(), 1, NEWEST_SCHEMA_FORMAT)
                    ? stored.schemaFormat()
                    : NEWEST_SCHEMA_FORMAT)
            .defaultCacheSize(laterFieldsIntact ? stored.defaultCacheSize() : 0)
            .largestRoot(autoVacuum ? Math.max(1, laterFieldsIntact ? stored.largestRoot() : 0) : 0)
            .incrementalVacuum(autoVacuum && laterFieldsIntact ? stored.incrementalVacuum() : 0)
            .encoding(encoding)
            .userVersion(
                laterFieldsIntact
                    ? stored.userVersion()
                    : schemaMap.map(SchemaMap::userVersion).orElse(0))
            .applicationId(
                laterFieldsIntact
                    ? stored.applicationId()
                    : schemaMap.map(SchemaMap::applicationId).orElse(0))
            .libraryVersion(laterFieldsIntact ? stored.libraryVersion() : 0)
            .build();
    return new Known(
        header, /* reconstructed= */ true, unknown, schemaMap.filter(map -> !laterFieldsIntact));
  }

  /**
   * Finds the page size and number of reserved bytes under which the most sampled pages are tidy.
   * With wrong values, hardly any page is.
   */
  private Optional<Geometry> inferGeometry(boolean wellFormed) throws IOException {
    List<Geometry> candidates = new ArrayList<>();
    if (wellFormed) {
      candidates.add(
          new Geometry(stored.pageSize(), stored.reservedBytes(), /* autoVacuum= */ false));
    }
    for (int size = 512; size <= 65536; size *= 2) {
      int pageSize = size;
      candidates.add(new Geometry(size, 0, /* autoVacuum= */ false));
      sample(pageFile.pages(new Geometry(size, 0, /* autoVacuum= */ false))).stream()
          .map(page -> pageSize - page.end())
          .filter(reserved -> isValidGeometry(pageSize, reserved))
          .distinct()
          .limit(4)
          .forEach(
              reserved ->
                  candidates.add(new Geometry(pageSize, reserved, /* autoVacuum= */ false)));
    }
    Optional<Geometry> best =
        wellFormed && !looksRandom() ? Optional.of(candidates.get(0)) : Optional.empty();
    long bestScore = 0;
    for (Geometry candidate : candidates) {
      long score = sample(pageFile.pages(candidate)).stream().filter(TreePage::tidy).count();
      if (score > bestScore) {
        best = Optional.of(candidate);
        bestScore = score;
      }
    }
    return best;
  }

  /**
   * Decodes the first {@link #SAMPLES} pages and about as many from all over the file, and returns
   * those that have cells.
   */
  private static List<TreePage> sample(Pages pages) throws IOException {
    List<TreePage> sample = new ArrayList<>();
    int step = Math.max(1, pages.count() / SAMPLES);
    for (long page = 1; page <= pages.count(); page += page < SAMPLES ? 1 : step) {
      pages.tree((int) page).filter(decoded -> !decoded.cells().isEmpty()).ifPresent(sample::add);
    }
    return sample;
  }

  private int inferEncoding(Pages pages) throws IOException {
    OptionalInt ofSchema = schemaEncoding(pages);
    if (ofSchema.isPresent()) {
      return ofSchema.getAsInt();
    }
    if (stored.spareBytesZero() && within(stored.encoding(), 1, 3)) {
      return stored.encoding();
    }
    return schemaMap.isPresent() ? schemaMap.get().encoding() : guessEncoding(pages);
  }

  /**
   * Finds the text encoding from a schema row. Its first value is "table", "index", "view" or
   * "trigger", and decodes to that word only in the right encoding.
   */
  private static OptionalInt schemaEncoding(Pages pages) throws IOException {
    Optional<TreePage> page = pages.tree(1);
    for (int depth = 0; depth < 8 && page.isPresent() && !page.get().leaf(); depth++) {
      page = pages.tree(page.get().rightChild());
    }
    for (Cell cell : page.filter(TreePage::leaf).map(TreePage::cells).orElse(List.of())) {
      List<SqlValue> values = cell.values(0);
      List<Charset> encodings =
          List.of(UTF_8, StandardCharsets.UTF_16LE, StandardCharsets.UTF_16BE);
      for (int i = 0; i < encodings.size() && !values.isEmpty(); i++) {
        if (SchemaEntry.TYPES.contains(new String(values.get(0).bytes(), encodings.get(i)))) {
          return OptionalInt.of(i + 1);
        }
      }
    }
    return OptionalInt.empty();
  }

  /**
   * Guesses the encoding from the zero bytes in text values. UTF-8 text has none, while every other
   * byte of Latin text in UTF-16 is zero. Returns the header's code: 1 for UTF-8, 2 for UTF-16LE
   * and 3 for UTF-16BE.
   */
  private static int guessEncoding(Pages pages) throws IOException {
    long[] zeros = new long[2];
    long total = 0;
    for (TreePage page : sample(pages).stream().filter(TreePage::leaf).toList()) {
      for (SqlValue value : page.cells().get(0).values(0)) {
        for (int i = 0;
            value.storage() == SqlValue.Storage.TEXT && i < value.bytes().length;
            i++, total++) {
          zeros[i % 2] += value.bytes()[i] == 0 ? 1 : 0;
        }
      }
    }
    if ((zeros[0] + zeros[1]) * 10 <= total) {
      return 1;
    }
    return zeros[1] > zeros[0] ? 2 : 3;
  }

  /** Whether the file looks encrypted: no byte value is much more common than the others. */
  private boolean looksRandom() throws IOException {
    byte[] bytes = pageFile.read(100, 1 << 16);
    int[] counts = new int[256];
    for (byte value : bytes) {
      counts[value & 0xff]++;
    }
    return bytes.length >= 400 && Arrays.stream(counts).max().orElse(0) < 12 + bytes.length / 128;
  }

  private static boolean isValidGeometry(int pageSize, int reserved) {
    return Geometry.isPageSize(pageSize) && within(reserved, 0, 255) && pageSize - reserved >= 480;
  }

  private static boolean within(int value, int min, int max) {
    return value >= min && value <= max;
  }
}
