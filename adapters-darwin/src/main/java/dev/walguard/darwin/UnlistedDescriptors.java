package dev.walguard.darwin;

import dev.walguard.ports.Descriptors;
import dev.walguard.ports.FileId;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;

/** Answers every question about descriptors with "could not look". */
public final class UnlistedDescriptors implements Descriptors {
  private final String system;

  public UnlistedDescriptors(String system) {
    this.system = system;
  }

  /** Why a database cannot be protected on this system. */
  public String reason() {
    return "this version of walguard cannot list or lock open files on " + system;
  }

  @Override
  public Scan scan(String name, Set<FileId> known) {
    return Scan.failed(reason());
  }

  @Override
  public Scan scanOwn(String name, Set<FileId> known) {
    return Scan.failed(reason());
  }

  @Override
  public OptionalInt countOwn(FileId file) {
    return OptionalInt.empty();
  }

  @Override
  public Optional<Set<Long>> lockers(FileId file) {
    return Optional.empty();
  }
}
