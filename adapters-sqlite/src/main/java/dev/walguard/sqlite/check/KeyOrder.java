package dev.walguard.sqlite.check;

/** Proves that one entry of an index or a WITHOUT ROWID table comes before the next. */
final class KeyOrder {
  private static final double TWO_TO_THE_63 = 0x1p63;

  private final TreeRules.Collation[] collations;
  private final boolean[] descending;
  private final int uniqueFields;

  KeyOrder(TreeRules rules) {
    collations = new TreeRules.Collation[rules.order().size()];
    descending = new boolean[collations.length];
    for (int i = 0; i < collations.length; i++) {
      collations[i] = rules.order().get(i).collation();
      descending[i] = rules.order().get(i).descending();
    }
    uniqueFields = rules.uniqueFields();
  }

  /** Whether a real number has exactly the value of a 64-bit integer. */
  static boolean isWhole(double real) {
    return (double) (long) real == real && real < TWO_TO_THE_63;
  }

  /**
   * Also proves that the two do not share a unique key. A key with a NULL in it is always unique.
   */
  void requireAscending(RecordView earlier, RecordView later) throws Doubt {
    boolean hasNull = false;
    for (int field = 0; field < collations.length; field++) {
      int order = compare(earlier, later, field);
      if (order != 0) {
        Doubt.unless(
            (order < 0) != descending[field]
                && (uniqueFields == 0 || field < uniqueFields || hasNull));
        return;
      }
      hasNull |= field < uniqueFields && earlier.types[field] == RecordView.NULL;
    }
    throw new Doubt();
  }

  private int compare(RecordView left, RecordView right, int field) throws Doubt {
    int leftType = left.types[field];
    int rightType = right.types[field];
    int rank = rank(leftType);
    if (rank != rank(rightType) || leftType == RecordView.NULL) {
      return rank - rank(rightType);
    }
    if (leftType < RecordView.FIRST_VARIABLE) {
      return compareNumbers(left, right, field);
    }
    TreeRules.Collation collation =
        RecordView.isText(leftType) ? collations[field] : TreeRules.Collation.BINARY;
    int leftStart = left.offsets[field];
    int rightStart = right.offsets[field];
    int leftLength = length(left, field, collation);
    int rightLength = length(right, field, collation);
    byte[] leftBytes = left.bytes;
    byte[] rightBytes = right.bytes;
    boolean ignoreCase = collation == TreeRules.Collation.NOCASE;
    for (int i = 0, shared = Math.min(leftLength, rightLength); i < shared; i++) {
      int a = leftBytes[leftStart + i] & 0xff;
      int b = rightBytes[rightStart + i] & 0xff;
      int difference = a == b || !ignoreCase ? a - b : lowerCase(a) - lowerCase(b);
      if (difference != 0) {
        return difference;
      }
      // NOCASE stops at a NUL, and then goes by the lengths.
      if (ignoreCase && a == 0) {
        break;
      }
    }
    return leftLength - rightLength;
  }

  /** NULL sorts first, then numbers, text and blobs. */
  private static int rank(int type) {
    if (type < RecordView.FIRST_VARIABLE) {
      return type == RecordView.NULL ? 0 : 1;
    }
    return 3 - (type & 1);
  }

  private static int length(RecordView record, int field, TreeRules.Collation collation) {
    int start = record.offsets[field];
    int end = record.offsets[field + 1];
    while (collation == TreeRules.Collation.RTRIM && end > start && record.bytes[end - 1] == ' ') {
      end--;
    }
    return end - start;
  }

  private static int lowerCase(int ascii) {
    return ascii >= 'A' && ascii <= 'Z' ? ascii + ('a' - 'A') : ascii;
  }

  private static int compareNumbers(RecordView left, RecordView right, int field) throws Doubt {
    boolean leftIsReal = left.types[field] == RecordView.REAL;
    boolean rightIsReal = right.types[field] == RecordView.REAL;
    if (leftIsReal && rightIsReal) {
      // Adding zero turns -0.0 into 0.0, to which SQLite finds it equal.
      return Double.compare(left.real(field) + 0.0, right.real(field) + 0.0);
    }
    if (leftIsReal) {
      return -compareExactly(right.integer(field), left.real(field));
    }
    return rightIsReal
        ? compareExactly(left.integer(field), right.real(field))
        : Long.compare(left.integer(field), right.integer(field));
  }

  /**
   * Converting the integer to a double could round it, so the whole parts are compared as integers.
   */
  private static int compareExactly(long integer, double real) {
    if (real >= TWO_TO_THE_63 || real < -TWO_TO_THE_63) {
      return real > 0 ? -1 : 1;
    }
    long whole = (long) real;
    return integer != whole
        ? Long.compare(integer, whole)
        : Double.compare((double) whole, real + 0.0);
  }
}
