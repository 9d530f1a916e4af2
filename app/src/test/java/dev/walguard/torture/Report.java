package dev.walguard.torture;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The figures of a run, and its failures. */
final class Report {
  /** One play that broke a rule, with everything that happened in it. */
  record Failure(long seed, String headline, String text) {}

  private final Map<String, Integer> faults = new TreeMap<>();
  private final Map<String, Integer> verdicts = new TreeMap<>();
  private final Map<Way, Integer> plays = new EnumMap<>(Way.class);
  private final Map<Way, Integer> playsWithLoss = new EnumMap<>(Way.class);
  private final List<Failure> failures = new ArrayList<>();
  private int stories;

  /** Counts a story, and those of its faults that hit a file in every way. */
  synchronized void countStory(List<Fault> hitInEveryWay) {
    stories++;
    hitInEveryWay.forEach(fault -> faults.merge(fault.kind(), 1, Integer::sum));
  }

  synchronized void add(
      Story story, int incident, History plain, History played, List<Judgement> found) {
    plays.merge(played.way, 1, Integer::sum);
    found.forEach(verdict -> verdicts.merge(verdict.kind() + " " + played.way, 1, Integer::sum));
    List<Judgement> broken = found.stream().filter(verdict -> verdict.kind().isFailure()).toList();
    if (broken.isEmpty()) {
      return;
    }
    String headline =
        "%d/%d %s %s %s after %s"
            .formatted(
                story.seed(),
                incident + 1,
                played.way,
                story.journalMode(),
                broken.stream().map(Judgement::kind).toList(),
                played.hits.stream().map(hit -> hit.fault().kind()).toList());
    List<String> lines = new ArrayList<>(List.of("=== " + headline, story.toString()));
    lines.add("To play it alone: -Dtorture.story=" + story.seed());
    broken.forEach(verdict -> lines.add(verdict.kind() + ": " + verdict.detail()));
    for (History history : List.of(played, plain)) {
      lines.add("--- " + history.way);
      lines.addAll(history.transcript);
      history.places.forEach(place -> lines.add("Result: " + place.damage().orElse("sound")));
    }
    failures.add(new Failure(story.seed(), headline, String.join("\n", lines)));
  }

  synchronized int faults() {
    return faults.values().stream().mapToInt(Integer::intValue).sum();
  }

  /** The shortest comes first. */
  synchronized List<Failure> failures() {
    return failures.stream()
        .sorted(Comparator.comparingInt(failure -> failure.text.length()))
        .toList();
  }

  @Override
  public synchronized String toString() {
    return "%d faults in %d stories, of which %d failed.%nIncidents played: %s%nVerdicts: %s%nFaults: %s"
        .formatted(
            faults(),
            stories,
            failures.stream().map(Failure::seed).distinct().count(),
            plays,
            verdicts,
            faults);
  }
}
