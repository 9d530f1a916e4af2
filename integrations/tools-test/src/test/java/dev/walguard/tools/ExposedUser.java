package dev.walguard.tools;

import java.lang.reflect.Method;
import java.sql.Connection;
import java.util.List;
import java.util.stream.Stream;
import org.jetbrains.exposed.v1.jdbc.Database;
import org.jetbrains.exposed.v1.jdbc.transactions.TransactionsKt;

/** Calls Exposed as Kotlin code does. */
final class ExposedUser {
  private ExposedUser() {}

  /**
   * Does what {@code Database.connect(url, driver)} compiles to. A null driver is left to its
   * default.
   */
  static Database connect(String url, String driver) throws ReflectiveOperationException {
    Method withDefaults =
        Stream.of(Database.Companion.getClass().getMethods())
            .filter(
                method ->
                    method.getName().equals("connect$default")
                        && method.getParameterTypes()[1] == String.class)
            .findFirst()
            .orElseThrow();
    Object[] arguments = new Object[withDefaults.getParameterCount()];
    arguments[0] = Database.Companion;
    arguments[1] = url;
    arguments[2] = driver;
    // Each set bit of this mask stands for a parameter that takes its default.
    arguments[arguments.length - 2] = driver == null ? ~1 : ~3;
    return (Database) withDefaults.invoke(null, arguments);
  }

  /** Creates the table and one note in a transaction, and returns the dialect's name. */
  static String write(Database database) {
    return TransactionsKt.transaction(
        database,
        Connection.TRANSACTION_SERIALIZABLE,
        false,
        transaction -> {
          transaction.execInBatch(List.of(ToolTest.SCHEMA));
          transaction.execInBatch(List.of("INSERT INTO notes(body) VALUES ('one')"));
          return database.getDialect().getName();
        });
  }
}
