package dev.walguard.domain.salvage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeyGapIndexTest {
  /** Gaps such as "3..7", which is the keys 4 to 7. A missing bound is open. */
  private static KeyGapIndex spans(String gaps) {
    return new KeyGapIndex(
        Stream.of(gaps.split(" "))
            .map(gap -> gap.split("\\.\\.", -1))
            .map(ends -> new KeyGap(bound(ends[0]), bound(ends[1]), 2, 1, KeyGap.Kind.UNREADABLE))
            .toList(),
        new KeyOrder(KeyedRecords.ROWIDS, UTF_8));
  }

  private static RecordKey bound(String rowid) {
    return rowid.isEmpty() ? null : RecordKey.ofRowid(Long.parseLong(rowid));
  }

  private static String text(KeyGapIndex.Span span) {
    return (span.after == null ? "" : span.after.rowid())
        + ".."
        + (span.upTo == null ? "" : span.upTo.rowid());
  }

  @ParameterizedTest
  @CsvSource({
    "6..9 1..5, 1..5 6..9",
    "5..9 1..5, 1..9",
    "1..9 3..4 8..12, 1..12",
    "1..9 3..4, 1..9",
    "..3 ..5 7.., ..5 7..",
    "1.. 4..6, 1..",
    "1..4 2.., 1..",
    "7..9 ..2 1..3 8..10, ..3 7..10"
  })
  void gapsThatTouchOrOverlapAreMerged(String gaps, String merged) {
    List<KeyGapIndex.Span> all = spans(gaps).all();

    assertThat(all).extracting(KeyGapIndexTest::text).containsExactly(merged.split(" "));
    assertThat(all.stream().flatMap(span -> span.gaps.stream())).hasSameSizeAs(gaps.split(" "));
  }

  @Test
  void aSpanHasItsUpperBoundButNotItsLower() {
    KeyGapIndex spans = spans("..1 3..5 7..8 10..");

    assertThat(
            IntStream.rangeClosed(0, 12).filter(rowid -> spans.contains(RecordKey.ofRowid(rowid))))
        .containsExactly(0, 1, 4, 5, 8, 11, 12);
    assertThat(spans("1..2").contains(RecordKey.ofRowid(3))).isFalse();
  }

  @ParameterizedTest
  @CsvSource({
    "-5, 1, ..1, ..1",
    "2, 3, , ",
    "3, 4, 3..5, ",
    "4, 5, 3..5, 3..5",
    "5, 6, 3..5, ",
    "2, 20, 3..5, ",
    "6, 7, , ",
    "11, 99, 10.., 10..",
    "9, 99, 10.., "
  })
  void aRangeTouchesTheFirstSpanThatSharesAKeyAndIsHeldByOneThatHasThemAll(
      long first, long last, String touching, String holding) {
    KeyGapIndex spans = spans("..1 3..5 7..8 10..");

    assertThat(
            spans
                .firstOverlapping(RecordKey.ofRowid(first), RecordKey.ofRowid(last))
                .map(KeyGapIndexTest::text))
        .isEqualTo(Optional.ofNullable(touching));
    assertThat(
            spans
                .containing(RecordKey.ofRowid(first), RecordKey.ofRowid(last))
                .map(KeyGapIndexTest::text))
        .isEqualTo(Optional.ofNullable(holding));
  }
}
