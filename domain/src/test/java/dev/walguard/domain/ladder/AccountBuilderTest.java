package dev.walguard.domain.ladder;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.check.DamageAssessment;
import dev.walguard.domain.check.DamageAssessor;
import dev.walguard.domain.repair.RepairCase;
import dev.walguard.domain.salvage.RecoverySources;
import dev.walguard.domain.snapshot.Workspace;
import dev.walguard.fakes.ArrayBytes;
import dev.walguard.model.Account;
import dev.walguard.model.Progress;
import dev.walguard.model.TableAccount;
import dev.walguard.ports.engine.SqlRepairs;
import dev.walguard.ports.store.ScratchSpace;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AccountBuilderTest extends RepairCase {
  private Account account(BiConsumer<AccountBuilder, DamageAssessment> entries) throws Exception {
    notes(3);
    try (ScratchSpace.Scratch scratch = app.get(ScratchSpace.class).in(TEMPORARY)) {
      Workspace workspace = new Workspace(scratch, Progress.NONE);
      Path copy = scratch.copyOf(new ArrayBytes(content()), Progress.NONE);
      try (DamageAssessment sound =
          app.get(DamageAssessor.class)
              .assess(workspace, copy, RecoverySources.NONE, DamageAssessment.Depth.AS_NEEDED)) {
        AccountBuilder accountBuilder = app.build(AccountBuilder.class);
        entries.accept(accountBuilder, sound);
        return accountBuilder.build(Progress.NONE, sound);
      }
    }
  }

  @Test
  void lossesOfTwoStepsInOneTableAddUp() throws Exception {
    TableAccount first =
        TableAccount.untouched("notes", 9)
            .rowsRebuilt(5)
            .rowsSetAside(3)
            .rowsLost(1)
            .addLostKeys("4")
            .addLostRanges("early")
            .sideTable("one")
            .build();
    TableAccount second =
        TableAccount.untouched("notes", 3)
            .rowsRebuilt(1)
            .rowsSetAside(4)
            .rowsLost(2)
            .addLostKeys("7", "8")
            .addLostRanges("late")
            .sideTable("two")
            .build();

    Account account =
        account(
            (accountBuilder, sound) ->
                accountBuilder.addSalvage(sound.analysis.damageReporter(), List.of(first, second)));

    assertThat(account.tables())
        .containsExactly(
            TableAccount.untouched("notes", 3)
                .rowsRebuilt(6)
                .rowsSetAside(7)
                .rowsLost(3)
                .addLostKeys("4", "7", "8")
                .addLostRanges("early", "late")
                .sideTable("one, two")
                .build());
  }

  @ParameterizedTest
  @CsvSource({"notes, 1, 1", "notes, 0, 0", "other, 1, 0"})
  void rowsRebuiltFromAnIndexThatProvesStaleAreDoubted(String table, int rebuilt, int doubts)
      throws Exception {
    Account account =
        account(
            (accountBuilder, sound) -> {
              accountBuilder.addSalvage(
                  sound.analysis.damageReporter(),
                  List.of(TableAccount.untouched(table, 3).rowsRebuilt(rebuilt).build()));
              accountBuilder.addReindex(
                  sound.analysis.damageReporter(), Set.copyOf(sound.analysis.shapes()));
            });

    assertThat(account.doubts())
        .hasSize(doubts)
        .allMatch(doubt -> doubt.startsWith("Rows of notes were rebuilt from an index"));
  }

  @Test
  void everyLostEntryIsCountedAndTheFirstThousandAreListed() throws Exception {
    List<Long> lost = LongStream.rangeClosed(1, 1500).boxed().toList();

    TableAccount table =
        account(
                (accountBuilder, sound) ->
                    accountBuilder.addLostEntries("search", new SqlRepairs.Entries(2, lost, false)))
            .tables()
            .get(0);

    assertThat(table.rowsLost()).isEqualTo(1500);
    assertThat(table.lostKeys()).hasSize(1000).endsWith("1000");
  }
}
