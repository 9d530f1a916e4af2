package dev.walguard.domain.session;

import dev.walguard.model.sessions.Hit;
import dev.walguard.model.sessions.Message;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Parses a user's search text into words and phrases, for searching the session store with or
 * without its FTS5 index. It also tokenizes message text for that index.
 *
 * <p>Emoji, and scripts that are written without spaces, are indexed one character at a time, so
 * that any sequence of them can be found as a phrase.
 */
final class SearchQuery {
  private static final Pattern TERM =
      Pattern.compile("[\"“”]([^\"“”]*+)[\"“”](\\*?)|[^\\s\\p{Z}\\p{Cc}\"“”]++");
  private static final Set<Character.UnicodeScript> SCRIPTS_WITHOUT_SPACES =
      EnumSet.of(
          Character.UnicodeScript.HAN,
          Character.UnicodeScript.HIRAGANA,
          Character.UnicodeScript.KATAKANA,
          Character.UnicodeScript.HANGUL,
          Character.UnicodeScript.THAI,
          Character.UnicodeScript.LAO,
          Character.UnicodeScript.KHMER,
          Character.UnicodeScript.MYANMAR);

  /** Matches text that SQLite's own tokenizer splits into the same words as this class does. */
  private static final Pattern PLAIN_TEXT =
      Pattern.compile(
          "[\\x00-\\x1a\\x1c-\\x7f\\xa0\\xab\\xbb\\xc0-\\u0131\\u0134-\\u013e\\u0141-\\u0148\\u014a-\\u017e\\u2010-\\u2023]*+");

  /**
   * Matches the marks that people leave out when they type a search: accents, the vowel marks of
   * Hebrew and Arabic, and variation selectors.
   */
  private static final Pattern OPTIONAL_MARKS =
      Pattern.compile("[\\u0300-\\u036f\\u0591-\\u05c7\\u064b-\\u065f\\u0670\\ufe00-\\ufe0f]");

  private static final Pattern ANSI_ESCAPE = Pattern.compile("\\e\\[[0-9;?]{0,40}[A-Za-z]");
  private static final int CHARS_BEFORE_MATCH = 40;
  private static final int SNIPPET_LENGTH = 160;

  /**
   * A word or a quoted phrase to find. If {@code prefix} is set, its last token matches any token
   * that starts with it.
   */
  private record Term(List<Token> tokens, boolean prefix) {}

  /** A token in lower case and without accents, with its offsets in the original text. */
  private record Token(String folded, int start, int end) {}

  private final List<Term> terms = new ArrayList<>();
  private final String literal;

  SearchQuery(String typed) {
    this.literal = typed.strip().replaceFirst("(?s)^\"(.+)\"$", "$1");
    for (Matcher term = TERM.matcher(typed); term.find(); ) {
      String text = Objects.requireNonNullElse(term.group(1), term.group());
      List<Token> tokens = tokens(text);
      if (!tokens.isEmpty()) {
        terms.add(new Term(tokens, term.group().endsWith("*")));
      }
    }
  }

  /** Returns the form of a text to put into the index, or empty if it can be indexed as it is. */
  static Optional<String> indexed(String text) {
    return PLAIN_TEXT.matcher(text).matches()
        ? Optional.empty()
        : Optional.of(joined(tokens(text)));
  }

  /**
   * Returns the text to index for a message and its tool calls, or empty if that is its content.
   */
  static Optional<String> termsOf(Message message) {
    String text = textOf(message);
    return indexed(text).or(() -> Optional.of(text).filter(all -> !all.equals(message.content())));
  }

  /** Returns the text in which a search looks: the content, followed by the tool calls. */
  static String textOf(Message message) {
    String calls = message.toolCalls().map(ToolCallText::of).orElse("");
    return calls.isEmpty() || message.content().isEmpty()
        ? message.content() + calls
        : message.content() + "\n" + calls;
  }

  private static String joined(List<Token> tokens) {
    return tokens.stream().map(Token::folded).collect(Collectors.joining(" "));
  }

  boolean blank() {
    return literal.isEmpty();
  }

  /**
   * Returns the FTS5 MATCH expression. It is empty if the query has only punctuation, which is not
   * indexed.
   */
  Optional<String> expression() {
    return Optional.of(
            terms.stream()
                .map(term -> '"' + joined(term.tokens) + (term.prefix ? "\"*" : "\""))
                .distinct()
                .collect(Collectors.joining(" ")))
        .filter(expression -> !expression.isEmpty());
  }

  /**
   * Whether the content has every term, tested without the index. A query that has only punctuation
   * is searched for literally.
   */
  boolean matches(String content) {
    if (terms.isEmpty()) {
      return content.contains(literal);
    }
    List<Token> tokens = tokens(content);
    return terms.stream().allMatch(term -> occurrences(term, tokens).findAny().isPresent());
  }

  /**
   * Builds the search result for a message: a snippet around its first match, with the positions of
   * the matches in it.
   */
  Hit hit(Message message) {
    String content = textOf(message);
    List<Token> tokens = tokens(content);
    int at = terms.isEmpty() ? content.indexOf(literal) : -1;
    List<Hit.Span> all =
        at >= 0
            ? List.of(new Hit.Span(at, at + literal.length()))
            : terms.stream()
                .flatMap(term -> occurrences(term, tokens))
                .sorted(Comparator.comparingInt(Hit.Span::start))
                .toList();
    int start =
        codePointBoundary(
            content, Math.max(0, all.isEmpty() ? 0 : all.get(0).start() - CHARS_BEFORE_MATCH));
    int end = codePointBoundary(content, Math.min(content.length(), start + SNIPPET_LENGTH));
    String ellipsis = start > 0 ? "…" : "";
    List<Hit.Span> shown = new ArrayList<>();
    int covered = start;
    for (Hit.Span span : all) {
      if (span.start() >= covered && span.start() < end) {
        covered = Math.min(end, span.end());
        shown.add(
            new Hit.Span(
                span.start() - start + ellipsis.length(), covered - start + ellipsis.length()));
      }
    }
    return new Hit(
        message,
        ellipsis
            + content.substring(start, end).replaceAll("\\s", " ")
            + (end < content.length() ? "…" : ""),
        shown);
  }

  private static Stream<Hit.Span> occurrences(Term term, List<Token> tokens) {
    int length = term.tokens.size();
    return IntStream.rangeClosed(0, tokens.size() - length)
        .filter(
            at ->
                IntStream.range(0, length)
                    .allMatch(
                        i ->
                            (term.prefix && i == length - 1)
                                ? tokens.get(at + i).folded.startsWith(term.tokens.get(i).folded)
                                : tokens.get(at + i).folded.equals(term.tokens.get(i).folded)))
        .mapToObj(at -> new Hit.Span(tokens.get(at).start, tokens.get(at + length - 1).end));
  }

  private static List<Token> tokens(String text) {
    List<Token> tokens = new ArrayList<>();
    for (int start = 0, end; start < text.length(); start = end) {
      int first = text.codePointAt(start);
      end = start + Character.charCount(first);
      Matcher escape =
          first == 0x1b ? ANSI_ESCAPE.matcher(text).region(start, text.length()) : null;
      end = escape != null && escape.lookingAt() ? escape.end() : end;
      if (isWordCharacter(first) || isSingleCharacterToken(first)) {
        while (end < text.length()
            && ((isWordCharacter(first) && isWordCharacter(text.codePointAt(end)))
                || continuesPreviousCharacter(text.codePointAt(end)))) {
          end += Character.charCount(text.codePointAt(end));
        }
        tokens.add(new Token(fold(text.substring(start, end)), start, end));
      }
    }
    return tokens;
  }

  private static String fold(String token) {
    String bare =
        OPTIONAL_MARKS.matcher(Normalizer.normalize(token, Normalizer.Form.NFKD)).replaceAll("");
    return Normalizer.normalize(bare, Normalizer.Form.NFC)
        .toLowerCase(Locale.ROOT)
        .replace('ς', 'σ');
  }

  /**
   * Whether this is a combining mark, or the vowel or final consonant of a decomposed Korean
   * syllable.
   */
  private static boolean continuesPreviousCharacter(int c) {
    return Character.getType(c) == Character.NON_SPACING_MARK
        || Character.getType(c) == Character.COMBINING_SPACING_MARK
        || (c >= 0x1160 && c <= 0x11ff);
  }

  private static boolean isWordCharacter(int c) {
    return Character.isLetterOrDigit(c) && !isSingleCharacterToken(c);
  }

  /**
   * Whether this character is a token by itself: a symbol, an emoji, or a letter of a script
   * without spaces. The emoji range is explicit because older JDKs know fewer emoji.
   */
  private static boolean isSingleCharacterToken(int c) {
    return c >= 0x80
        && ((c >= 0x1f000 && c <= 0x1faff)
            || Character.getType(c) == Character.OTHER_SYMBOL
            || (Character.isLetter(c)
                && (c == 'ー' || SCRIPTS_WITHOUT_SPACES.contains(Character.UnicodeScript.of(c)))));
  }

  private static int codePointBoundary(String text, int at) {
    return at > 0 && at < text.length() && Character.isLowSurrogate(text.charAt(at)) ? at - 1 : at;
  }
}
