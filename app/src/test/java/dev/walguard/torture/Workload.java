package dev.walguard.torture;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/**
 * Makes up the transactions of a small shop. SQLite chooses the ids, and reuses them. Every row
 * also has a tag that is never reused, and every note is unique, so that results can be compared.
 */
final class Workload {
  /** What the application runs each time it starts. */
  static final List<String> SCHEMA =
      List.of(
          "CREATE TABLE IF NOT EXISTS customer(id INTEGER PRIMARY KEY, tag TEXT NOT NULL UNIQUE,"
              + " note TEXT, spent INTEGER NOT NULL DEFAULT 0)",
          "CREATE TABLE IF NOT EXISTS purchase(id INTEGER PRIMARY KEY, tag TEXT NOT NULL,"
              + " customer INTEGER NOT NULL REFERENCES customer ON DELETE CASCADE,"
              + " amount INTEGER NOT NULL, note TEXT)",
          "CREATE INDEX IF NOT EXISTS purchase_customer ON purchase(customer)",
          "CREATE TABLE IF NOT EXISTS setting(tag TEXT PRIMARY KEY, note TEXT) WITHOUT ROWID",
          "CREATE TABLE IF NOT EXISTS receipt(tag TEXT NOT NULL)",
          "CREATE TRIGGER IF NOT EXISTS bought AFTER INSERT ON purchase BEGIN"
              + " UPDATE customer SET spent = spent + new.amount WHERE id = new.customer; END",
          "CREATE TRIGGER IF NOT EXISTS refunded AFTER DELETE ON purchase BEGIN"
              + " UPDATE customer SET spent = spent - old.amount WHERE id = old.customer; END");

  private final Random random;
  private final List<String> customers = new ArrayList<>();
  private final Map<String, String> buyerOfPurchase = new TreeMap<>();
  private final List<String> droppable = new ArrayList<>();
  private int serial;

  Workload(Random random) {
    this.random = random;
  }

  List<Transaction> initialRows() {
    List<Transaction> rows = new ArrayList<>();
    for (int i = 0; i < 60; i++) {
      rows.add(i < 16 ? addCustomer() : addPurchases(1, noteLength()));
    }
    return rows;
  }

  Transaction next() {
    if (customers.size() < 4) {
      return addCustomer();
    }
    return switch (random.nextInt(buyerOfPurchase.isEmpty() ? 9 : 13)) {
      case 0, 1 -> addCustomer();
      case 2, 3 -> addPurchases(1 + random.nextInt(3), noteLength());
      case 4 -> editNote("customer", anyOf(customers));
      case 5 -> deleteCustomer(anyOf(customers));
      case 6 -> reuseNewestId();
      case 7 -> putSetting();
      case 8 -> changeSchema();
      case 9, 10 -> editNote("purchase", anyOf(buyerOfPurchase.keySet()));
      default -> refund(anyOf(buyerOfPurchase.keySet()));
    };
  }

  /** Too large for the programs' page cache, so that it reaches the disk before its commit. */
  Transaction large() {
    return addPurchases(8, 9000);
  }

  private Transaction addCustomer() {
    String insert = insertCustomer();
    return transaction("add " + newestCustomer(), insert);
  }

  private String insertCustomer() {
    customers.add("c" + ++serial);
    return "INSERT INTO customer(tag, note) VALUES ('%s', %s)"
        .formatted(newestCustomer(), note(noteLength()));
  }

  private Transaction addPurchases(int count, int noteLength) {
    String buyer = random.nextInt(4) == 0 ? newestCustomer() : anyOf(customers);
    String[] inserts = new String[count];
    for (int i = 0; i < count; i++) {
      String tag = "p" + ++serial;
      buyerOfPurchase.put(tag, buyer);
      // Few amounts, so that two programs can bring a counter to the same value.
      inserts[i] =
          "INSERT INTO purchase(tag, customer, amount, note) SELECT '%s', id, %d, %s FROM customer WHERE tag = '%s'"
              .formatted(tag, 10 + 10 * random.nextInt(2), note(noteLength), buyer);
    }
    return transaction(buyer + " buys " + count, inserts);
  }

  private Transaction editNote(String table, String tag) {
    return transaction(
        "edit " + tag,
        "UPDATE %s SET note = %s WHERE tag = '%s'".formatted(table, note(noteLength()), tag));
  }

  private Transaction refund(String purchase) {
    buyerOfPurchase.remove(purchase);
    return transaction("delete " + purchase, "DELETE FROM purchase WHERE tag = '" + purchase + "'");
  }

  private Transaction deleteCustomer(String customer) {
    return transaction("delete " + customer, deletion(customer));
  }

  private String deletion(String customer) {
    customers.remove(customer);
    buyerOfPurchase.values().removeIf(customer::equals);
    return "DELETE FROM customer WHERE tag = '" + customer + "'";
  }

  private Transaction reuseNewestId() {
    String old = newestCustomer();
    String[] statements = {deletion(old), insertCustomer()};
    return transaction("give the id of " + old + " to " + newestCustomer(), statements);
  }

  private Transaction putSetting() {
    String tag = "s" + random.nextInt(3);
    return transaction(
        "set " + tag, "REPLACE INTO setting VALUES ('%s', %s)".formatted(tag, note(20)));
  }

  private Transaction changeSchema() {
    String name = "extra" + ++serial;
    switch (random.nextInt(droppable.isEmpty() ? 3 : 4)) {
      case 0:
        return transaction(
            "add column " + name,
            "ALTER TABLE customer ADD COLUMN " + name + " TEXT",
            "UPDATE customer SET %s = %s WHERE tag = '%s'"
                .formatted(name, note(20), anyOf(customers)));
      case 1:
        droppable.add("TABLE " + name);
        return transaction(
            "create table " + name,
            "CREATE TABLE " + name + "(tag TEXT PRIMARY KEY, note TEXT)",
            "INSERT INTO %s VALUES ('e%d', %s)".formatted(name, ++serial, note(noteLength())));
      case 2:
        droppable.add("INDEX " + name);
        return transaction(
            "create index " + name, "CREATE INDEX " + name + " ON purchase(amount, tag)");
      default:
        String drop = "DROP " + droppable.remove(random.nextInt(droppable.size()));
        return transaction(drop.toLowerCase(Locale.ROOT), drop);
    }
  }

  private Transaction transaction(String summary, String... statements) {
    String tag = "t" + ++serial;
    List<String> all = new ArrayList<>(List.of(statements));
    all.add("INSERT INTO receipt VALUES ('" + tag + "')");
    return new Transaction(tag, summary, all);
  }

  private String note(int length) {
    return "'n" + ++serial + "' || printf('%." + length + "c', '.')";
  }

  /** Some notes need overflow pages. */
  private int noteLength() {
    return random.nextInt(25) == 0 ? 5000 : 20 + random.nextInt(400);
  }

  private String newestCustomer() {
    return customers.get(customers.size() - 1);
  }

  private String anyOf(Collection<String> tags) {
    return List.copyOf(tags).get(random.nextInt(tags.size()));
  }
}
