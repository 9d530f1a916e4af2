package dev.walguard.sqlite.engine;

import java.util.Locale;

/** Tokenizes SQL, one token at a time, skipping white space and comments. */
final class SqlTokens {
  private final String sql;
  private int start;
  private int end;

  SqlTokens(String sql) {
    this.sql = sql;
  }

  /** Moves to the next token; false at the end. */
  boolean next() {
    start = skipBlank(end);
    if (start >= sql.length()) {
      start = sql.length();
      end = start;
      return false;
    }
    char first = sql.charAt(start);
    end = start + 1;
    if (first == '[') {
      end = after("]", end);
    } else if (isQuote(first)) {
      end = after(String.valueOf(first), end);
      while (end < sql.length() && sql.charAt(end) == first) {
        end = after(String.valueOf(first), end + 1);
      }
    } else {
      while (isWordPart(first) && end < sql.length() && isWordPart(sql.charAt(end))) {
        end++;
      }
    }
    return true;
  }

  /** Whether the token is this keyword or sign, unquoted. */
  boolean is(String word) {
    return end - start == word.length() && sql.regionMatches(true, start, word, 0, word.length());
  }

  /** Moves on if the token is this keyword, and says whether it was. */
  boolean skip(String word) {
    boolean found = is(word);
    if (found) {
      next();
    }
    return found;
  }

  /** The token without its quotes. */
  String value() {
    if (end - start < 2 || !(isQuote(sql.charAt(start)) || sql.charAt(start) == '[')) {
      return sql.substring(start, end);
    }
    String quote = sql.substring(start, start + 1);
    String inner = sql.substring(start + 1, end - 1);
    return quote.equals("[") ? inner : inner.replace(quote + quote, quote);
  }

  String lowerCase() {
    return value().toLowerCase(Locale.ROOT);
  }

  boolean atEnd() {
    return start == end || is(";");
  }

  int start() {
    return start;
  }

  int end() {
    return end;
  }

  private int skipBlank(int from) {
    int at = from;
    while (at < sql.length()) {
      if (sql.charAt(at) <= ' ' || sql.charAt(at) == '\uFEFF') {
        at++;
      } else if (sql.startsWith("--", at)) {
        at = after("\n", at);
      } else if (sql.startsWith("/*", at)) {
        at = after("*/", at + 2);
      } else {
        break;
      }
    }
    return at;
  }

  private int after(String closer, int from) {
    int found = sql.indexOf(closer, from);
    return found < 0 ? sql.length() : found + closer.length();
  }

  private static boolean isQuote(char c) {
    return c == '\'' || c == '"' || c == '`';
  }

  private static boolean isWordPart(char c) {
    return c >= 0x80 || c == '_' || c == '$' || Character.isLetterOrDigit(c);
  }
}
