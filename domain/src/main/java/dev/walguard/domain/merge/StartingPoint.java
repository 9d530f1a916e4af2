package dev.walguard.domain.merge;

import dev.walguard.domain.retired.RetiredGeneration;
import dev.walguard.domain.retired.RetiredGenerations;
import dev.walguard.model.ImmutableRescuedGeneration;
import dev.walguard.model.RescuedGeneration;
import dev.walguard.ports.fs.FileStamp;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Describes the content that a rescue could start from, and merge the other generations into.
 *
 * @param generation the generation whose WAL is applied whole, or empty to start from the database
 *     as it is
 * @param savedMain the saved main file to apply that WAL to, or empty for the database's own main
 *     file
 */
record StartingPoint(Optional<RetiredGeneration> generation, Optional<Path> savedMain) {
  /**
   * Lists the possible starting points, the best first. Applying a WAL to a main file that it may
   * not belong to comes last, so it happens only if that file is damaged without it. That includes
   * a file that was truncated in place, whose lost pages may all be in the WAL.
   */
  static List<StartingPoint> inOrderOfPreference(
      List<RetiredGeneration> chosen, RetiredGenerations retiredGenerations) {
    List<RetiredGeneration> newestFirst = new ArrayList<>(chosen);
    Collections.reverse(newestFirst);
    Function<RetiredGeneration, StartingPoint> overMain =
        retired -> new StartingPoint(Optional.of(retired), Optional.empty());
    return Stream.of(
            newestFirst.stream()
                .filter(retired -> retired.replayStatus() != RetiredGeneration.ReplayStatus.WAITING)
                .sorted(Comparator.comparing(retired -> !retired.replayStatus().blocksUse()))
                .map(overMain),
            Stream.of(new StartingPoint(Optional.empty(), Optional.empty())),
            newestFirst.stream()
                .filter(retired -> retired.main().isPresent())
                .map(
                    retired ->
                        new StartingPoint(
                            Optional.of(retired),
                            retired.main().map(RetiredGeneration.SavedMain::file))),
            newestFirst.stream()
                .filter(retired -> mayCompleteMainFile(retired, retiredGenerations.main()))
                .map(overMain))
        .flatMap(stream -> stream)
        .distinct()
        .toList();
  }

  /** The rescue report's entry for this starting point's generation, which must be present. */
  RescuedGeneration reportEntry(Optional<FileStamp> main) {
    RetiredGeneration retired = generation.orElseThrow();
    ImmutableRescuedGeneration.Builder entry =
        retired.reportEntry(
            retired.replayStatus().replayable()
                ? RescuedGeneration.Action.REPLAYED
                : RescuedGeneration.Action.INSTALLED);
    if (savedMain.isEmpty() && !retired.isOfFile(main)) {
      entry.addDoubts(MergeMessages.APPLIED_TO_OVERWRITTEN_FILE);
    }
    return entry.build();
  }

  private static boolean mayCompleteMainFile(RetiredGeneration retired, Optional<FileStamp> main) {
    return retired.main().isEmpty()
        && (retired.isOfFile(main) ? retired.manifest().witnessed() : retired.hasInodeOf(main));
  }
}
