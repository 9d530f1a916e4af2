package dev.walguard.contracts;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Fails when a port is added without a contract. */
class EveryContractTest {
  /** Interfaces that a port takes or returns. The contract of that port covers them. */
  private static final Set<String> VALUES =
      Set.of(
          "Bytes",
          "Cell",
          "FileHeader",
          "CaptureManifest",
          "FileReference",
          "OpenFile",
          "Pages",
          "PlainLeaf",
          "Row",
          "SharedRows",
          "WritableBytes");

  @Test
  void everyPortHasAContract() {
    List<String> expected =
        org.junit.platform.commons.support.ReflectionSupport.findAllClassesInPackage(
                "dev.walguard.ports",
                type -> type.isInterface() && !type.isMemberClass(),
                name -> !name.endsWith("package-info"))
            .stream()
            .map(Class::getSimpleName)
            .filter(name -> !VALUES.contains(name))
            .map(name -> name + "Contract")
            .toList();

    assertThat(expected).contains("PageFilesContract");
    assertThat(
            Stream.concat(
                namesOfSupertypes(EveryContract.class), namesOfSupertypes(HistoryContracts.class)))
        .containsAll(expected);
  }

  private static Stream<String> namesOfSupertypes(Class<?> type) {
    return Stream.of(type.getInterfaces())
        .flatMap(
            parent -> Stream.concat(Stream.of(parent.getSimpleName()), namesOfSupertypes(parent)));
  }
}
