package dev.walguard.domain.salvage;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.walguard.domain.MessageText;
import dev.walguard.domain.Shell;
import dev.walguard.model.Finding;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.fs.DatabaseFiles;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Recognizes the file formats that are commonly found where a database was expected, such as
 * archives and SQL dumps, and gives the command that gets the database out of each.
 */
public enum ForeignFormat {
  GZIP("a gzip file", "\\x1f\\x8b\\x08", "gzip -dc < %1$s > %3$s"),
  XZ("an xz file", "\\xfd7zXZ\\x00", "xz -dc < %1$s > %3$s"),
  ZSTD("a zstd file", "\\x28\\xb5\\x2f\\xfd", "zstd -dc < %1$s > %3$s"),
  BZIP2("a bzip2 file", "BZh[1-9]1AY&SY", "bzip2 -dc < %1$s > %3$s"),
  ZIP("a zip archive", "PK\\x03\\x04", "unzip %1$s -d %2$s"),
  SEVEN_ZIP("a 7z archive", "7z\\xbc\\xaf\\x27\\x1c", "7z x -o%2$s %1$s"),
  TAR("a tar archive", ".{257}ustar[\\x00 ]", "tar -xf %1$s -C %2$s"),
  GIT_LFS_POINTER("a Git LFS pointer", "version https://(git-lfs|hawser)\\.github\\.com/spec/", ""),
  SQL_DUMP("SQL text, such as a dump", ForeignFormat.SQL_START, "sqlite3 %3$s < %1$s"),
  UTF16_SQL_DUMP(
      "SQL text in UTF-16, such as a dump",
      "(?!)",
      "iconv -f UTF-16 -t UTF-8 < %1$s | sqlite3 %3$s");

  private static final String SQL_START =
      "(?i)(?:\\xef\\xbb\\xbf)?(?:\\s++|--[^\\n]*+\\n|/\\*.*?\\*/|\\.dbconfig[^\\n]*+\\n){0,200}+"
          + "(?:PRAGMA\\s+\\w+\\s*[=;(]|BEGIN(?:\\s+\\w+){0,2}\\s*;|INSERT\\s+(?:INTO|OR)\\s"
          + "|(?:CREATE|DROP)\\s+(?:(?:VIRTUAL|UNIQUE)\\s+)?(?:TABLE|INDEX|VIEW|TRIGGER)\\b)";
  private static final int BYTES_READ = 8192;

  private final String description;
  private final Pattern signature;

  /**
   * A format string whose arguments are the file, a new folder, and an output file in that folder.
   */
  private final String commandTemplate;

  ForeignFormat(String description, String signature, String commandTemplate) {
    this.description = description;
    this.signature = Pattern.compile(signature, Pattern.DOTALL);
    this.commandTemplate = commandTemplate;
  }

  /**
   * Recognizes a format by the file's first bytes alone. The file may still be a database whose
   * start was overwritten with such bytes.
   */
  public static Optional<ForeignFormat> of(Bytes file) throws IOException {
    byte[] bytes = file.read(0, BYTES_READ);
    String text = new String(bytes, ISO_8859_1);
    if (text.startsWith("\u00ff\u00fe") || text.startsWith("\u00fe\u00ff")) {
      return Optional.of(UTF16_SQL_DUMP)
          .filter(
              unused ->
                  SQL_DUMP
                      .signature
                      .matcher(new String(bytes, StandardCharsets.UTF_16))
                      .lookingAt());
    }
    return Stream.of(values())
        .filter(format -> format.signature.matcher(text).lookingAt())
        .findFirst();
  }

  /**
   * Whether this format is an archive or compressed file, which can contain a database byte for
   * byte.
   */
  public boolean isArchive() {
    return this != GIT_LFS_POINTER && this != SQL_DUMP && this != UTF16_SQL_DUMP;
  }

  public Finding finding(Path file) {
    String advice =
        this == GIT_LFS_POINTER
            ? "The database itself is on the LFS server. To fetch it"
            : isArchive()
                ? "To unpack it into a new folder"
                : "To make a database from it in a new folder";
    return Finding.problem(
        Finding.Kind.NOT_A_DATABASE,
        "This is %s, not a SQLite database, and walguard leaves it alone. %s, run: %s"
            .formatted(description, advice, command(file)));
  }

  /**
   * Returns a shell command that gets the database. It cannot overwrite data, because it unpacks
   * into a new folder and {@code mkdir} fails if that folder exists.
   */
  public String command(Path file) {
    if (this == GIT_LFS_POINTER) {
      return "git -C " + MessageText.quoted(new DatabaseFiles(file).folder()) + " lfs pull";
    }
    Path folder = file.resolveSibling(file.getFileName() + ".unpacked");
    String name =
        file.getFileName().toString().replaceFirst("(?i)(?<=.)\\.(gz|xz|zst|bz2|sql)$", "");
    // Windows has no unzip, but its tar reads zip archives.
    String template =
        this == ZIP && Shell.CURRENT == Shell.WINDOWS ? TAR.commandTemplate : commandTemplate;
    return "mkdir "
        + MessageText.quoted(folder)
        + " && "
        + template.formatted(
            MessageText.quoted(file),
            MessageText.quoted(folder),
            MessageText.quoted(folder.resolve(name)));
  }
}
