package dev.walguard.desktop;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

class PublicApiTest {
  @Test
  void theExampleUsesOnlyThePublicApi() {
    classes()
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage(
            "dev.walguard",
            "dev.walguard.sessions",
            "dev.walguard.model..",
            "dev.walguard.desktop",
            "java..",
            "javax.swing..",
            "com.formdev..",
            "org.jspecify..")
        .check(
            new ClassFileImporter()
                .withImportOption(new ImportOption.DoNotIncludeTests())
                .importPackages("dev.walguard.desktop"));
  }
}
