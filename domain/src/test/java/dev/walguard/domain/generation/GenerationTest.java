package dev.walguard.domain.generation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.model.Holder;
import dev.walguard.ports.fs.FileId;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class GenerationTest {
  static Stream<Arguments> comparisons() {
    return Stream.of(
        Arguments.of(of(1, 2, 3), of(1, 2, 3), new GenerationStatus.Intact()),
        Arguments.of(of(1, 0, 0), of(1, 2, 3), new GenerationStatus.Intact()),
        Arguments.of(
            of(1, 2, 3), of(0, 0, 0), new GenerationStatus.Replaced(GenerationStatus.How.REMOVED)),
        Arguments.of(
            of(1, 2, 3),
            of(4, 0, 0),
            new GenerationStatus.Replaced(GenerationStatus.How.RENAMED_OVER)),
        Arguments.of(of(1, 2, 3), of(1, 4, 5), new GenerationStatus.SidecarLost(Holder.Role.WAL)),
        Arguments.of(of(1, 2, 3), of(1, 2, 0), new GenerationStatus.SidecarLost(Holder.Role.SHM)));
  }

  @ParameterizedTest
  @MethodSource("comparisons")
  void theMostSeriousDifferenceInWhatIsHeldDecides(
      Generation held, Generation atPath, GenerationStatus status) {
    assertThat(held.compareWith(atPath)).isEqualTo(status);
  }

  @ParameterizedTest
  @CsvSource({"MAIN, 1", "WAL, 2", "SHM, 3"})
  void eachRoleHasItsFile(Holder.Role role, long inode) {
    assertThat(of(1, 2, 3).of(role)).isEqualTo(file(inode));
  }

  private static Generation of(long main, long wal, long shm) {
    return new Generation(file(main), file(wal), file(shm));
  }

  private static Optional<FileId> file(long inode) {
    return inode == 0 ? Optional.empty() : Optional.of(new FileId(1, inode));
  }
}
