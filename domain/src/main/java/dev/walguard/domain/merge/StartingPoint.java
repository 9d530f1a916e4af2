package dev.walguard.domain.merge;

import dev.walguard.domain.retired.RetiredGeneration;
import dev.walguard.domain.retired.RetiredGenerations;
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
   * not belong to comes last, so it happens only if that file is damaged without it.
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
                .filter(
                    retired ->
                        retired.isOfFile(retiredGenerations.main())
                            && retired.manifest().witnessed()
                            && retired.main().isEmpty())
                .map(overMain))
        .flatMap(stream -> stream)
        .distinct()
        .toList();
  }
}
