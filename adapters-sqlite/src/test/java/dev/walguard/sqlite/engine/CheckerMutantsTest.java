package dev.walguard.sqlite.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The page checker never passes a seeded mutant of a real database that SQLite rejects. */
class CheckerMutantsTest {
  private static final int MUTANTS = Integer.getInteger("check.mutants", 25_000);
  private static final long SEED = Long.getLong("check.seed", 1);
  private static final List<String> SCRIPTS =
      Stream.concat(CheckerSamples.PROVABLE.stream(), Stream.of(CheckerSamples.MIXED)).toList();

  @TempDir Path folder;

  static IntStream samples() {
    return IntStream.range(0, SCRIPTS.size());
  }

  @ParameterizedTest
  @MethodSource("samples")
  void noMutantThatSqliteRejectsIsPassed(int sample) throws Exception {
    byte[] original = CheckerSamples.create(folder.resolve("sample.db"), SCRIPTS.get(sample));
    int pageSize = ByteBuffer.wrap(original).getChar(16);
    Map<CheckerOracle.Verdict, Integer> verdicts = new EnumMap<>(CheckerOracle.Verdict.class);
    SplittableRandom random = new SplittableRandom(SEED * SCRIPTS.size() + sample);
    SchemaRules rules = CheckerOracle.rulesOf(original);
    Set<Integer> schemaPages = CheckerOracle.schemaPages(original);
    for (int i = 0; i < MUTANTS / SCRIPTS.size(); i++) {
      byte[] mutant = original.clone();
      do {
        mutate(mutant, pageSize, random);
      } while (random.nextInt(4) == 0);
      CheckerOracle.Verdict verdict =
          schemaPages.stream().allMatch(page -> isSame(original, mutant, page, pageSize))
              ? CheckerOracle.judge(mutant, rules)
              : CheckerOracle.judge(mutant);
      assertThat(verdict)
          .as(
              "mutant %d of seed %d, which first differs at byte %d",
              i, SEED, Arrays.mismatch(original, mutant))
          .isNotEqualTo(CheckerOracle.Verdict.WRONGLY_PASSED);
      verdicts.merge(verdict, 1, Integer::sum);
    }
    System.out.println("Sample " + sample + ": " + verdicts);
    assertThat(verdicts)
        .containsOnlyKeys(
            CheckerOracle.Verdict.UNPROVEN,
            CheckerOracle.Verdict.TABLE_REJECTED,
            CheckerOracle.Verdict.PASSED);
  }

  private static boolean isSame(byte[] one, byte[] other, int page, int pageSize) {
    int end = page * pageSize;
    return Arrays.equals(one, end - pageSize, end, other, end - pageSize, end);
  }

  private static void mutate(byte[] file, int pageSize, SplittableRandom random) {
    int page = pageSize * random.nextInt(file.length / pageSize);
    int otherPage = pageSize * random.nextInt(file.length / pageSize);
    int at = page + random.nextInt(random.nextInt(4) == 0 ? 24 : pageSize - 8);
    int pointer = page + 8 + 2 * random.nextInt(8);
    int cell = page + ByteBuffer.wrap(file).getChar(pointer) % (pageSize - 16);
    switch (random.nextInt(12)) {
      case 0 -> file[at] = (byte) random.nextInt();
      case 1 -> file[at] += (byte) (random.nextBoolean() ? 1 : -1);
      case 2 -> Arrays.fill(file, at, at + 1 + random.nextInt(8), (byte) -random.nextInt(2));
      case 3 -> System.arraycopy(file, otherPage, file, page, pageSize);
      case 4 -> swap(file, page, otherPage, pageSize);
      case 5 -> swap(file, pointer, pointer + 2, 2);
      case 6 -> swap(file, at, at + 1 + random.nextInt(4), 1);
      // The first bytes of a cell are its length, its rowid and its serial types.
      case 7 -> file[cell + random.nextInt(10)] = (byte) random.nextInt(16);
      case 8 -> file[cell + random.nextInt(10)] ^= 1;
      default -> file[at] ^= (byte) (1 << random.nextInt(8));
    }
  }

  private static void swap(byte[] file, int one, int other, int length) {
    byte[] kept = Arrays.copyOfRange(file, one, one + length);
    System.arraycopy(file, other, file, one, length);
    System.arraycopy(kept, 0, file, other, length);
  }
}
