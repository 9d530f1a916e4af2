package dev.walguard.domain.salvage;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Finds the gap of a damaged b-tree that a key falls into. Gaps that touch or overlap are merged
 * into spans, which are searched by bisection.
 */
final class KeyGapIndex {
  /** One or more merged gaps, with the same kind of bounds as a {@link KeyGap}. */
  static final class Span {
    final List<KeyGap> gaps = new ArrayList<>();
    final @Nullable RecordKey after;
    @Nullable RecordKey upTo;

    /** How many orphan pages, or single rows of such pages, were put back into this span. */
    int reattachedPages;

    Span(KeyGap gap) {
      after = gap.after();
      upTo = gap.upTo();
    }
  }

  private final List<Span> spans = new ArrayList<>();
  private final KeyOrder order;

  KeyGapIndex(List<KeyGap> gaps, KeyOrder order) {
    this.order = order;
    List<KeyGap> sorted = new ArrayList<>(gaps);
    sorted.sort((left, right) -> Comparator.nullsFirst(order).compare(left.after(), right.after()));
    for (KeyGap gap : sorted) {
      Span last = spans.isEmpty() ? null : spans.get(spans.size() - 1);
      if (last == null
          || (last.upTo != null
              && gap.after() != null
              && order.compare(gap.after(), last.upTo) > 0)) {
        last = new Span(gap);
        spans.add(last);
      }
      last.upTo =
          Comparator.nullsLast(order).compare(last.upTo, gap.upTo()) < 0 ? gap.upTo() : last.upTo;
      last.gaps.add(gap);
    }
  }

  List<Span> all() {
    return spans;
  }

  /** Returns the first span that overlaps the keys from {@code first} to {@code last}. */
  Optional<Span> firstOverlapping(RecordKey first, RecordKey last) {
    int found = search(first, last);
    return found < 0 ? Optional.empty() : Optional.of(spans.get(found));
  }

  /** Whether the key lies in a gap. */
  boolean contains(RecordKey key) {
    return search(key, key) >= 0;
  }

  private int search(RecordKey first, RecordKey last) {
    int low = 0;
    for (int high = spans.size(); low < high; ) {
      int middle = (low + high) >>> 1;
      RecordKey upTo = spans.get(middle).upTo;
      if (upTo != null && order.compare(upTo, first) < 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low < spans.size() && startsBefore(spans.get(low), last) ? low : -1;
  }

  /** Returns the span that contains all the keys from {@code first} to {@code last}. */
  Optional<Span> containing(RecordKey first, RecordKey last) {
    return firstOverlapping(first, last)
        .filter(
            span ->
                startsBefore(span, first)
                    && (span.upTo == null || order.compare(last, span.upTo) <= 0));
  }

  private boolean startsBefore(Span span, RecordKey key) {
    return span.after == null || order.compare(span.after, key) < 0;
  }
}
