package dev.walguard.sqlite.engine;

import dev.walguard.ports.engine.SchemaReader;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Finds the functions and columns that an index's expressions use, by tokenizing its SQL. SQLite
 * has no pragma that reports them.
 */
final class Computations {
  private static final Set<String> OPERATORS = Set.of("like", "glob", "regexp", "match");
  private static final Set<String> FLOATING_POINT =
      Set.of(".", "real", "float", "double", "numeric", "decimal");
  private static final Set<String> KEYWORDS =
      Set.of(
          "in", "and", "or", "not", "is", "case", "when", "then", "else", "where", "between",
          "from");

  /** The expressions of the virtual generated columns, by the columns' names. */
  private final Map<String, String> generated = new HashMap<>();

  private final Set<String> functions = new HashSet<>();
  private final Set<String> words = new HashSet<>();

  private Computations(String table) {
    SqlTokens tokens = new SqlTokens(table);
    for (String definition : readList(table, tokens)) {
      readDefinition(definition);
    }
  }

  static SchemaReader.Computation ofIndex(
      String table, Optional<String> index, List<String> columns) {
    Computations found = new Computations(table);
    for (String column : columns) {
      found.read(found.generated.getOrDefault(column.toLowerCase(Locale.ROOT), ""));
    }
    if (index.isPresent()) {
      SqlTokens tokens = new SqlTokens(index.get());
      readList(index.get(), tokens).stream().filter(term -> !isColumn(term)).forEach(found::read);
      found.read(index.get().substring(tokens.end()));
    }
    return found.result();
  }

  private SchemaReader.Computation result() {
    return new SchemaReader.Computation(
        functions, words, !Collections.disjoint(words, FLOATING_POINT));
  }

  /** An AS in parentheses belongs to a CAST, and only one outside them makes a generated column. */
  private void readDefinition(String definition) {
    SqlTokens tokens = new SqlTokens(definition);
    tokens.next();
    String column = tokens.lowerCase();
    for (int depth = 0; tokens.next(); depth += tokens.is("(") ? 1 : tokens.is(")") ? -1 : 0) {
      if (depth == 0 && tokens.is("as")) {
        String expression = String.join(",", readList(definition, tokens));
        if (!(tokens.next() && tokens.is("stored"))) {
          generated.put(column, expression);
        }
        return;
      }
    }
  }

  private void read(String expression) {
    SqlTokens tokens = new SqlTokens(expression);
    for (String previous = ""; tokens.next(); previous = tokens.lowerCase()) {
      String word = tokens.lowerCase();
      if (tokens.is("(") && previous.matches("(?U)\\w+") && !KEYWORDS.contains(previous)) {
        functions.add(previous);
      } else if (tokens.is("|") && previous.equals("|")) {
        functions.add("concat");
      } else if (tokens.is(">") && previous.equals("-")) {
        functions.add("json_extract");
      } else if (OPERATORS.contains(word) && tokens.is(word)) {
        functions.add(word);
      } else if (expression.charAt(tokens.start()) != '\'' && words.add(word)) {
        read(generated.getOrDefault(word, ""));
      }
    }
  }

  private static boolean isColumn(String term) {
    SqlTokens tokens = new SqlTokens(term);
    tokens.next();
    return !tokens.next() || tokens.is("collate") || tokens.is("asc") || tokens.is("desc");
  }

  /**
   * Returns the items of the next list in parentheses, and leaves the tokenizer on the closing
   * parenthesis.
   */
  private static List<String> readList(String sql, SqlTokens tokens) {
    List<String> items = new ArrayList<>();
    int depth = 0;
    int start = 0;
    while (tokens.next()) {
      if (depth == 1 && (tokens.is(",") || tokens.is(")"))) {
        items.add(sql.substring(start, tokens.start()));
        start = tokens.end();
      }
      if (tokens.is("(") && ++depth == 1) {
        start = tokens.end();
      } else if (tokens.is(")") && --depth == 0) {
        break;
      }
    }
    return items;
  }
}
