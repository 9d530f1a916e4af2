package dev.walguard.domain.snapshot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.walguard.fakes.ArrayBytes;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.fs.LockRange;
import java.io.EOFException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Tests which pages of two files are reported as different. */
class PageComparisonTest {
  private static final int PAGE = 512;
  private static final int MIB = 1 << 20;

  /** A file that says it has this size, whatever its content. */
  private record ClaimedSize(long size, Bytes content) implements Bytes {
    @Override
    public int read(long offset, byte[] into, int length) throws IOException {
      return content.read(offset, into, length);
    }
  }

  private static Bytes zerosExcept(int size, int... offsets) {
    byte[] bytes = new byte[size];
    IntStream.of(offsets).forEach(offset -> bytes[offset] = 1);
    return new ArrayBytes(bytes);
  }

  private static int[] differing(Bytes one, Bytes other) throws IOException {
    return PageComparison.differing(one, other, PAGE).stream().toArray();
  }

  @Test
  void filesAreTheSameOnlyWithEqualSizeAndBytes() throws IOException {
    assertThat(PageComparison.same(zerosExcept(PAGE, 3), zerosExcept(PAGE, 3))).isTrue();
    assertThat(PageComparison.same(zerosExcept(PAGE, 3), zerosExcept(PAGE, 4))).isFalse();
    assertThat(PageComparison.same(zerosExcept(PAGE), zerosExcept(2 * PAGE))).isFalse();
  }

  @Test
  void pagesAreNumberedFromOneThroughoutALargeFile() throws IOException {
    int size = MIB + 2 * PAGE;

    assertThat(differing(zerosExcept(size, 0, 3 * PAGE - 1, size - 1), zerosExcept(size)))
        .containsExactly(1, 3, size / PAGE);
  }

  @Test
  void pagesThatTheOtherFileLacksDifferEvenIfTheyAreZeros() throws IOException {
    assertThat(differing(zerosExcept(3 * PAGE), zerosExcept(2 * PAGE - 1))).containsExactly(2, 3);
  }

  @Test
  void aPartialLastPageIsReportedWithItsOffsetBytesAndLength() throws IOException {
    List<String> reported = new ArrayList<>();

    PageComparison.differences(
        zerosExcept(PAGE + 3, PAGE + 1),
        zerosExcept(PAGE + 3),
        PAGE,
        (offset, page, length) ->
            reported.add(offset + " " + Arrays.toString(page) + " " + length));

    assertThat(reported).containsExactly("512 [0, 1, 0] 3");
  }

  @Test
  void aFileThatShrinksIsNotTakenForUnchanged() {
    Bytes shrunk = new ClaimedSize(2 * PAGE, zerosExcept(PAGE));

    assertThatThrownBy(() -> differing(shrunk, zerosExcept(2 * PAGE)))
        .isInstanceOf(EOFException.class);
  }

  @Test
  void thePageWithTheLockBytesIsNeverReported() throws IOException {
    int pageSize = 1 << 16;
    long lockPage = LockRange.DATABASE.start();
    Bytes zeros = new Zeros(lockPage + 2 * pageSize);
    List<Long> offsets = new ArrayList<>();

    PageComparison.differences(
        zeros, new Zeros(lockPage - pageSize), pageSize, (offset, page, n) -> offsets.add(offset));

    assertThat(offsets).containsExactly(lockPage - pageSize, lockPage + pageSize);
  }

  @Test
  void filesDifferIfThePageAfterTheLockBytesDoes() throws IOException {
    long nextPage = LockRange.DATABASE.start() + PAGE;
    Bytes zeros = new Zeros(nextPage + PAGE);
    assertThat(PageComparison.same(new LastByteSet(zeros), zeros)).isFalse();
  }

  /** Another file, with its last byte changed to 1. */
  private record LastByteSet(Bytes content) implements Bytes {
    @Override
    public long size() throws IOException {
      return content.size();
    }

    @Override
    public int read(long offset, byte[] into, int length) throws IOException {
      int count = content.read(offset, into, length);
      if (offset + count == size()) {
        into[count - 1] = 1;
      }
      return count;
    }
  }

  /** A file of any size, which reads as zeros into a buffer that was not used for anything else. */
  private record Zeros(long size) implements Bytes {
    @Override
    public int read(long offset, byte[] into, int length) {
      return (int) Math.max(0, Math.min(length, size - offset));
    }
  }
}
