package dev.walguard.sqlite.history;

import dev.walguard.ports.format.Geometry;
import dev.walguard.ports.history.CommitRecord;
import dev.walguard.ports.history.Hash;
import dev.walguard.ports.history.SegmentIndex;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;

/**
 * The layout of a segment: a signature, the compressed pages, the compressed index, and a trailer.
 * The trailer has the index's length, the SHA-256 of the compressed pages, and the SHA-256 of the
 * index and those two fields. The index comes last because it is known only after the pages.
 */
final class SegmentLayout {
  static final int FORMAT = 1;
  static final String SIGNATURE = "walguard segment\n";
  static final int DIGEST_BYTES = 32;
  static final int TRAILER_BYTES = Integer.BYTES + 2 * DIGEST_BYTES;
  static final int MAX_INDEX_BYTES = 16 << 20;
  private static final int MAX_NAMES = 200_000;
  private static final int MAX_PAGE_RUNS = 100_000;

  private SegmentLayout() {}

  static byte[] encode(SegmentIndex index) throws IOException {
    Map<String, Integer> names = new LinkedHashMap<>();
    for (CommitRecord commit : index.commits()) {
      commit.tables().forEach(table -> names.putIfAbsent(table, names.size()));
    }
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (DataOutputStream out =
        new DataOutputStream(new BufferedOutputStream(new DeflaterOutputStream(bytes)))) {
      Fields.writeNumber(out, FORMAT);
      Fields.writeText(out, index.history());
      Fields.writeHash(out, index.before());
      Fields.writeNumber(out, names.size());
      for (String name : names.keySet()) {
        Fields.writeText(out, name);
      }
      Fields.writeNumber(out, index.first().number());
      Fields.writeNumber(out, index.commits().size());
      for (CommitRecord commit : index.commits()) {
        Fields.writeNumber(out, commit.tables().size());
        for (String table : commit.tables()) {
          Fields.writeNumber(out, Objects.requireNonNull(names.get(table)));
        }
        Fields.writeCommit(out, commit);
      }
      Fields.writeNumber(out, index.rows().size());
      for (Map.Entry<String, Long> table : index.rows().entrySet()) {
        Fields.writeText(out, table.getKey());
        Fields.writeNumber(out, table.getValue());
      }
      Fields.writeNumber(out, index.pages().size());
      for (SegmentIndex.PageRun run : index.pages()) {
        Fields.writeNumber(out, run.last());
        Fields.writeNumber(out, run.last() - run.first());
      }
    }
    return bytes.toByteArray();
  }

  static SegmentIndex decode(byte[] compressed) throws IOException {
    byte[] plain;
    try (InputStream inflated = new InflaterInputStream(new ByteArrayInputStream(compressed))) {
      plain = inflated.readNBytes(MAX_INDEX_BYTES);
    }
    DataInputStream in = new DataInputStream(new UnlockedInput(new ByteArrayInputStream(plain)));
    int format = Fields.readInt(in, Integer.MAX_VALUE);
    if (format != FORMAT) {
      throw new IOException("it has format " + format + ", which needs a newer walguard");
    }
    String history = Fields.readText(in);
    Hash before = Fields.readHash(in);
    List<String> names = new ArrayList<>();
    for (int left = Fields.readInt(in, MAX_NAMES); left > 0; left--) {
      names.add(Fields.readText(in));
    }
    List<CommitRecord> commits = readCommits(in, names);
    Map<String, Long> rows = new LinkedHashMap<>();
    for (int left = Fields.readInt(in, MAX_NAMES); left > 0; left--) {
      rows.put(Fields.readText(in), Fields.readNumber(in, 1L << 44));
    }
    List<SegmentIndex.PageRun> pages = new ArrayList<>();
    for (int left = Fields.readInt(in, MAX_PAGE_RUNS); left > 0; left--) {
      int last = Fields.readInt(in, commits.get(0).pageCount());
      pages.add(new SegmentIndex.PageRun(last - Fields.readInt(in, last), last));
    }
    return new SegmentIndex(history, before, commits, rows, pages);
  }

  private static List<CommitRecord> readCommits(DataInputStream in, List<String> names)
      throws IOException {
    long first = Fields.readNumber(in, Long.MAX_VALUE / 2);
    int count = Fields.readInt(in, SegmentIndex.MAX_COMMITS);
    Fields.require(count > 0, "it has no commit");
    List<CommitRecord> commits = new ArrayList<>();
    int mentionsLeft = SegmentIndex.MAX_TABLE_MENTIONS;
    while (commits.size() < count) {
      String[] tables = new String[Fields.readInt(in, mentionsLeft)];
      mentionsLeft -= tables.length;
      for (int i = 0; i < tables.length; i++) {
        tables[i] = names.get(Fields.readInt(in, names.size() - 1));
      }
      CommitRecord commit = Fields.readCommit(in, first + commits.size(), List.of(tables));
      Fields.require(
          Geometry.isPageSize(commit.pageSize()) && commit.entries() <= commit.pageCount(),
          "a commit has an impossible size");
      commits.add(commit);
    }
    return commits;
  }
}
