package dev.walguard.sqlite.check;

/**
 * Thrown where the checker cannot prove that something is sound. It need not be damaged: SQLite
 * decides that.
 */
final class Doubt extends Exception {
  private static final long serialVersionUID = 1;

  Doubt() {
    super(null, null, /* enableSuppression= */ false, /* writableStackTrace= */ false);
  }

  static void unless(boolean proven) throws Doubt {
    if (!proven) {
      throw new Doubt();
    }
  }
}
