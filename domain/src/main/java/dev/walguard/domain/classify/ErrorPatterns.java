package dev.walguard.domain.classify;

import dev.walguard.model.Cause;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Maps the text of an error message to its cause, using regular expressions. Every repetition in
 * them is bounded, so matching takes linear time on long input.
 */
final class ErrorPatterns {
  private record Rule(Pattern pattern, Cause cause) {
    Rule(String pattern, Cause cause) {
      this(Pattern.compile(pattern, Pattern.CASE_INSENSITIVE | Pattern.DOTALL), cause);
    }

    boolean matches(String text) {
      return pattern.matcher(text).find();
    }
  }

  /** Matches the tag at the start of walguard's own messages, such as "[corrupt] ". */
  private static final Pattern CAUSE_TAG = Pattern.compile("\\[([a-z_]{2,20})] ");

  private static final Rule FULL_DISK =
      new Rule(
          "disk is full|disk full|no space left|quota exceeded|not enough space|\\bENOSPC\\b",
          Cause.DISK_FULL);

  private static final Rule RTREE = new Rule("undersize RTree|\\bin RTree\\b", Cause.CORRUPT);

  private static final Rule MISSING_EXTENSION =
      new Rule(
          "no such (collation|tokenizer|module|function)|unknown (tokenizer|function)",
          Cause.MISSING_EXTENSION);

  /**
   * The errors that SQLite reports as SQLITE_ERROR or SQLITE_CORRUPT, although their cause is not
   * what that code suggests.
   */
  private static final List<Rule> CODE_OVERRIDES =
      List.of(
          MISSING_EXTENSION,
          new Rule("malformed JSON|malformed MATCH|fts5: syntax error", Cause.UNKNOWN),
          // This may be syntax from a newer SQLite, or damage. Only a check of the file can tell.
          new Rule(
              "malformed database schema.{0,300}(syntax error|unknown table option)",
              Cause.UNKNOWN),
          new Rule(
              "vtable constructor failed|malformed inverted index|invalid fts5 file format"
                  + "|fts5: (corrupt|missing row|checksum mismatch)|fts[345]? index.{0,40}(corrupt|malformed)"
                  + "|no such table: main\\.\\S{1,200}_(docsize|idx|segdir|segments)\\b",
              Cause.FTS_INDEX));

  private static final List<Rule> BEFORE_OVERRIDES =
      List.of(
          new Rule(
              "constraint (failed|violation)|violates.{0,40}constraint|datatype mismatch",
              Cause.CONSTRAINT),
          new Rule(
              "(holds?|holding|held|using|open on)\\b[^;\\n]{0,40}\\b(deleted|unlinked)\\s[^;\\n]{0,1000}?-(wal|shm)\\b|\\b(deleted|unlinked) \\S{1,1000}-(wal|shm)\\b|-(wal|shm)\\W{0,3}(\\(deleted\\)|(was|has been|is) (deleted|unlinked))"
                  + "|\\b(deleted|unlinked) WAL\\b",
              Cause.DELETED_WAL),
          new Rule("replaced (underneath|under|beneath|while)\\b", Cause.REPLACED),
          new Rule("\\b(database|table|schema) is (locked|busy)|locking protocol", Cause.LOCKED));

  private static final List<Rule> AFTER_OVERRIDES =
      List.of(
          // This message also mentions the disk, so it is tested before the rule for a full disk.
          new Rule(
              "disk image is malformed|malformed database schema|not a database|database corruption",
              Cause.CORRUPT),
          FULL_DISK,
          new Rule(
              "read-?only (database|file ?system)|permission denied|\\b(EROFS|EACCES)\\b",
              Cause.READ_ONLY),
          new Rule(
              "disk I/O error|unable to open database|input/output error|\\bEIO\\b", Cause.IO));

  private ErrorPatterns() {}

  static Optional<Cause> taggedCause(String text) {
    return CAUSE_TAG
        .matcher(text)
        .results()
        .flatMap(match -> Cause.ofCode(match.group(1)).stream())
        .findFirst();
  }

  static Optional<Cause> cause(String text) {
    return firstMatch(BEFORE_OVERRIDES, text)
        .or(() -> causeOverridingCode(text))
        .or(() -> firstMatch(AFTER_OVERRIDES, text));
  }

  static Optional<Cause> causeOverridingCode(String text) {
    return firstMatch(CODE_OVERRIDES, text);
  }

  static boolean mentionsFullDisk(String text) {
    return FULL_DISK.matches(text);
  }

  static boolean mentionsRtree(String text) {
    return RTREE.matches(text);
  }

  private static Optional<Cause> firstMatch(List<Rule> rules, String text) {
    return rules.stream().filter(rule -> rule.matches(text)).map(Rule::cause).findFirst();
  }
}
