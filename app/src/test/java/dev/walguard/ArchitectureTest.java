package dev.walguard;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.methods;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.google.inject.Injector;
import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.library.dependencies.SlicesRuleDefinition;
import dev.walguard.domain.install.ContentInstaller;
import dev.walguard.domain.install.DatabaseReplacer;
import dev.walguard.domain.install.InPlaceInstaller;
import dev.walguard.internal.jdbc.ConnectionFactory;
import dev.walguard.internal.jdbc.GuardedConnection;
import dev.walguard.internal.sessions.Ids;
import dev.walguard.internal.wiring.ProcessState;
import dev.walguard.internal.wiring.ServicesModule;
import dev.walguard.ports.sessions.SessionFiles;
import dev.walguard.sessions.SessionStore;
import dev.walguard.sqlite.engine.Connections;
import dev.walguard.sqlite.session.SessionJson;
import dev.walguard.sqlite.session.Times;
import java.io.File;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.sql.Connection;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          // That option misses the contracts and fakes once Maven has packaged them as a test jar.
          .withImportOption(location -> !location.contains("-tests.jar"))
          .importPackages("dev.walguard");

  private static void mayUse(String module, String... allowed) {
    String[] all =
        Stream.concat(
                Stream.of(allowed),
                Stream.of(module, "java..", "org.jspecify..", "org.immutables.."))
            .toArray(String[]::new);
    classes()
        .that()
        .resideInAPackage(module)
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage(all)
        .check(CLASSES);
  }

  @Test
  void eachModuleUsesOnlyWhatItMay() {
    mayUse("dev.walguard.ports..", "dev.walguard.model..");
    mayUse("dev.walguard.model..");
    mayUse("dev.walguard.domain..", "dev.walguard.model..", "dev.walguard.ports..");
    mayUse("dev.walguard.linux..", "dev.walguard.ports..", "com.sun.jna..");
    mayUse("dev.walguard.darwin..", "dev.walguard.ports..", "com.sun.jna..");
    mayUse("dev.walguard.windows..", "dev.walguard.ports..", "com.sun.jna..");
    mayUse("dev.walguard.s3..", "dev.walguard.ports..", "software.amazon.awssdk..");
    mayUse(
        "dev.walguard.sqlite..",
        "dev.walguard.ports..",
        "org.sqlite..",
        "dev.walguard.model..",
        "com.google.gson..");
  }

  /** Each package of the domain may use only the domain's root package and those before it here. */
  private static final List<String> DOMAIN_LAYERS =
      List.of(
          "classify",
          "refusal",
          "event",
          "generation",
          "capture",
          "snapshot",
          "salvage",
          "rot",
          "catalog",
          "check",
          "ladder",
          "retired",
          "follow",
          "guard",
          "job",
          "history",
          "install",
          "merge",
          "changes",
          "backup",
          "recording",
          "repair",
          "doctor",
          "rescue",
          "usecase",
          "upkeep",
          "watch",
          "session");

  @Test
  void eachLayerOfTheDomainUsesOnlyLowerOnes() {
    List<String> allowed = new ArrayList<>(List.of("dev.walguard.ports..", "dev.walguard.model.."));
    mayUse("dev.walguard.domain", allowed.toArray(String[]::new));
    allowed.add("dev.walguard.domain");
    for (String layer : DOMAIN_LAYERS) {
      mayUse("dev.walguard.domain." + layer, allowed.toArray(String[]::new));
      allowed.add("dev.walguard.domain." + layer);
    }
    classes()
        .that()
        .resideInAPackage("dev.walguard.domain..")
        .should()
        .resideInAnyPackage(allowed.toArray(String[]::new))
        .check(CLASSES);
  }

  @Test
  void theLibraryHasNoPackageCyclesButThroughItsEntryPoints() {
    SlicesRuleDefinition.slices()
        .matching("dev.(**)")
        .should()
        .beFreeOfCycles()
        .ignoreDependency(
            JavaClass.Predicates.belongToAnyOf(WalGuard.class), DescribedPredicate.alwaysTrue())
        .ignoreDependency(SessionStore.class, Ids.class)
        .check(CLASSES);
  }

  @Test
  void eachInternalPackageUsesOnlyLowerOnes() {
    List<String> layers =
        Stream.of("", ".error", ".jdbc", ".plugins", ".pool", ".sessions", ".wiring")
            .map(layer -> "dev.walguard.internal" + layer)
            .toList();
    for (int i = 0; i < layers.size() - 1; i++) {
      noClasses()
          .that()
          .resideInAPackage(layers.get(i))
          .should()
          .dependOnClassesThat()
          .resideInAnyPackage(layers.subList(i + 1, layers.size()).toArray(String[]::new))
          .check(CLASSES);
    }
    noClasses()
        .that()
        .resideInAPackage("dev.walguard.internal..")
        .should()
        .dependOnClassesThat()
        .belongToAnyOf(WalGuard.class)
        .check(CLASSES);
  }

  @Test
  void onlyTheWiringLooksObjectsUp() {
    noClasses()
        .that()
        .resideOutsideOfPackage("dev.walguard.internal.wiring")
        .should()
        .dependOnClassesThat()
        .belongToAnyOf(ProcessState.class, ServicesModule.class, Injector.class)
        .check(CLASSES);
  }

  @Test
  void theCommandUsesNoPortOrAdapterButTheExportFormat() {
    noClasses()
        .that()
        .resideInAPackage("dev.walguard.cli")
        .should()
        .dependOnClassesThat(
            JavaClass.Predicates.resideInAnyPackage(
                    "dev.walguard.ports..",
                    "dev.walguard.sqlite..",
                    "dev.walguard.linux..",
                    "dev.walguard.darwin..",
                    "dev.walguard.windows..")
                .and(
                    DescribedPredicate.not(
                        JavaClass.Predicates.belongToAnyOf(
                            SessionFiles.class, SessionJson.class, Times.class))))
        .check(CLASSES);
  }

  @Test
  void onlyTheDatabaseReplacerInstallsContent() {
    methods()
        .that()
        .areDeclaredIn(InPlaceInstaller.class)
        .should()
        .onlyBeCalled()
        .byClassesThat()
        .belongToAnyOf(InPlaceInstaller.class, ContentInstaller.class)
        .check(CLASSES);
    methods()
        .that()
        .areDeclaredIn(ContentInstaller.class)
        .should()
        .onlyBeCalled()
        .byClassesThat()
        .belongToAnyOf(ContentInstaller.class, DatabaseReplacer.class)
        .check(CLASSES);
  }

  @Test
  void thePortsHaveNoPackageCycles() {
    SlicesRuleDefinition.slices()
        .matching("dev.walguard.ports.(*)..")
        .should()
        .beFreeOfCycles()
        .check(CLASSES);
  }

  @Test
  void theSqliteAdaptersHaveNoPackageCycles() {
    SlicesRuleDefinition.slices()
        .matching("dev.walguard.sqlite.(*)..")
        .should()
        .beFreeOfCycles()
        .check(CLASSES);
  }

  @Test
  void theDomainHasNoIoSqlClockOrThreadsOfItsOwn() {
    noClasses()
        .that()
        .resideInAnyPackage("dev.walguard.domain..", "dev.walguard.model..")
        .should()
        .dependOnClassesThat(
            JavaClass.Predicates.resideInAnyPackage(
                "java.sql..", "java.nio.channels..", "java.net.."))
        .orShould()
        .dependOnClassesThat()
        .belongToAnyOf(
            Files.class,
            File.class,
            RandomAccessFile.class,
            Thread.class,
            Executors.class,
            CompletableFuture.class)
        .orShould()
        .callMethod(Instant.class, "now")
        .orShould()
        .callMethod(System.class, "nanoTime")
        .orShould()
        .callMethod(System.class, "currentTimeMillis")
        .check(CLASSES);
  }

  @Test
  void theLibraryNeverPrintsExitsOrNeedsTheCommandsDependencies() {
    noClasses()
        .that()
        .resideOutsideOfPackage("dev.walguard.cli..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("dev.walguard.cli..", "picocli..", "me.tongfei..")
        .orShould()
        .accessField(System.class, "out")
        .orShould()
        .accessField(System.class, "err")
        .orShould()
        .callMethod(System.class, "exit", int.class)
        .check(CLASSES);
  }

  @Test
  void everyConnectionOfWalguardsOwnComesFromTheOneFactory() {
    noClasses()
        .that()
        .resideOutsideOfPackage("dev.walguard.cli.drill..")
        .and()
        .doNotBelongToAnyOf(Connections.class, ConnectionFactory.class, GuardedConnection.class)
        .should()
        .callCodeUnitWhere(
            DescribedPredicate.describe(
                "opens a connection",
                call ->
                    call.getTargetOwner().isAssignableTo(Connection.class)
                        ? call.getName().equals("<init>")
                        : call.getName().matches("getConnection|createConnection|connect")
                            && !call.getTargetOwner().getName().startsWith("dev.walguard")))
        .check(CLASSES);
  }
}
