package dev.walguard.domain.salvage;

import dev.walguard.ports.engine.SchemaReader;
import dev.walguard.ports.format.SqlValue;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.charset.Charset;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Tells for which inputs two versions of SQLite may compute different index entries.
 *
 * <p>Versions differ in how they convert between text and floating point, in how they treat a NUL,
 * invalid text and impossible dates, and in functions such as {@code round} and {@code printf}. A
 * function that is not listed here is assumed to differ.
 */
final class VersionDependence {
  /** The functions that never convert a number to text. */
  private static final Set<String> NON_CONVERTING_FUNCTIONS =
      Set.of("abs", "coalesce", "ifnull", "iif", "max", "min", "nullif", "sign", "typeof");

  /** The functions that treat a blob as bytes. The text and date functions read a blob as text. */
  private static final Set<String> BYTE_FUNCTIONS = Set.of("hex", "length", "substr", "substring");

  private static final Set<String> TEXT_FUNCTIONS =
      Set.of(
          "cast",
          "char",
          "concat",
          "glob",
          "instr",
          "json_array_length",
          "json_extract",
          "json_type",
          "json_valid",
          "like",
          "lower",
          "ltrim",
          "replace",
          "rtrim",
          "trim",
          "unicode",
          "upper");
  private static final Set<String> DATE_FUNCTIONS =
      Set.of("date", "datetime", "julianday", "strftime", "time", "unixepoch");

  private static final Pattern UNPORTABLE_CHARACTER = Pattern.compile("[\\x00\\uFFFD-\\uFFFF]");
  private static final Pattern UNPORTABLE_JSON = Pattern.compile("\\\\u(?i:0000|d[89a-f])");
  private static final Pattern UNPORTABLE_DATE =
      Pattern.compile("-02-(29|3)|-(04|06|09|11)-31|(^|[ T])24:|:\\d\\d\\.(\\d{4}|999)|^[\\d.]+$");

  /**
   * The precision up to which all versions print a number alike. Older versions print 15 digits,
   * and newer ones up to 17.
   */
  private static final MathContext SHORT_NUMBER = new MathContext(12);

  private final Charset encoding;

  VersionDependence(Charset encoding) {
    this.encoding = encoding;
  }

  /**
   * Whether the computation's result for these inputs may differ between versions by more than the
   * rounding of its last digits.
   *
   * @param numeric whether the result is known to be a floating-point number
   */
  boolean mayDiffer(SchemaReader.Computation computation, List<SqlValue> inputs, boolean numeric) {
    Set<String> converting = new HashSet<>(computation.functions());
    converting.removeAll(NON_CONVERTING_FUNCTIONS);
    if (converting.isEmpty()) {
      return false;
    }
    if (!converting.stream().allMatch(VersionDependence::isListed)
        || (computation.floatingPoint() && !numeric)) {
      return true;
    }
    for (SqlValue input : inputs) {
      boolean unportable =
          switch (input.storage()) {
            case NULL, INTEGER -> false;
            case REAL -> !numeric;
            case BLOB -> !BYTE_FUNCTIONS.containsAll(converting);
            case TEXT -> isUnportableFor(converting, text(input));
          };
      if (unportable) {
        return true;
      }
    }
    return false;
  }

  /** Whether two versions may split this value into different full-text tokens. */
  boolean tokensMayDiffer(SqlValue value, boolean trigram) {
    return switch (value.storage()) {
      case NULL, INTEGER -> false;
      case REAL ->
          !(Math.abs(value.asReal()) < 1e15)
              || new BigDecimal(value.asReal()).round(SHORT_NUMBER).doubleValue() != value.asReal();
      case TEXT, BLOB -> trigram && UNPORTABLE_CHARACTER.matcher(text(value)).find();
    };
  }

  /** Whether two values are equal, or are numbers that differ only in their last digits. */
  static boolean equalButForRounding(SqlValue one, SqlValue other) {
    if (!isNumber(one) || !isNumber(other) || !(isReal(one) || isReal(other))) {
      return one.equals(other);
    }
    return Math.abs(one.asReal() - other.asReal()) <= 64 * Math.ulp(one.asReal());
  }

  static boolean isReal(SqlValue value) {
    return value.storage() == SqlValue.Storage.REAL;
  }

  static boolean isNumber(SqlValue value) {
    return isReal(value) || value.storage() == SqlValue.Storage.INTEGER;
  }

  private static boolean isListed(String function) {
    return BYTE_FUNCTIONS.contains(function)
        || TEXT_FUNCTIONS.contains(function)
        || DATE_FUNCTIONS.contains(function);
  }

  private static boolean isUnportableFor(Set<String> functions, String text) {
    return UNPORTABLE_CHARACTER.matcher(text).find()
        || (functions.stream().anyMatch(name -> name.startsWith("json"))
            && UNPORTABLE_JSON.matcher(text).find())
        || (!Collections.disjoint(functions, DATE_FUNCTIONS)
            && UNPORTABLE_DATE.matcher(text).find());
  }

  private String text(SqlValue value) {
    return new String(value.bytes(), encoding);
  }
}
