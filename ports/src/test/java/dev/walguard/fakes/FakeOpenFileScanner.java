package dev.walguard.fakes;

import dev.walguard.ports.fs.FileId;
import dev.walguard.ports.process.Descriptor;
import dev.walguard.ports.process.OpenFileScanner;
import dev.walguard.ports.process.ScanFilter;
import java.io.File;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Lists no more than the port promises. */
public final class FakeOpenFileScanner implements OpenFileScanner {
  private final Program self;

  FakeOpenFileScanner(Program self) {
    this.self = self;
  }

  @Override
  public Scan scan(String name, Set<FileId> known) {
    Predicate<Program> visible = program -> !program.hidden || program.equals(self);
    return new Scan(
        self.machine
            .programs()
            .filter(visible)
            .flatMap(program -> of(program, name, known))
            .toList(),
        self.machine.programs().filter(visible.negate()).map(program -> program.pid).toList(),
        Optional.empty());
  }

  @Override
  public Scan scanOwn(String name, Set<FileId> known) {
    return new Scan(of(self, name, known).toList(), List.of(), Optional.empty());
  }

  @Override
  public Optional<Set<Long>> lockers(FileId file) {
    return self.likeLinux
        ? Optional.of(
            self.machine
                .handles()
                .filter(
                    handle ->
                        handle.sqlite
                            && handle.node.id.equals(file)
                            && handle.node.locks.stream()
                                .anyMatch(held -> held.owner().equals(handle)))
                .map(handle -> handle.program.pid)
                .collect(Collectors.toSet()))
        : Optional.empty();
  }

  @Override
  public boolean isStillOpen(Descriptor descriptor) {
    return self.machine.handles().anyMatch(handle -> handle.name().equals(descriptor.handle()));
  }

  @Override
  public OptionalInt countOwn(FileId file) {
    return OptionalInt.of(
        (int) self.handles.stream().filter(handle -> handle.node.id.equals(file)).count());
  }

  private Stream<Descriptor> of(Program program, String name, Set<FileId> known) {
    ScanFilter filter =
        new ScanFilter(name, program.handles.stream().map(FakeOpenFileScanner::path).toList());
    return program.handles.stream()
        .filter(
            handle ->
                filter.wants(
                    path(handle), () -> handle.writable, () -> known.contains(handle.node.id)))
        .map(
            handle ->
                new Descriptor(
                    program.pid,
                    program.command,
                    program.equals(self),
                    handle.writable,
                    handle.name(),
                    path(handle),
                    Optional.of(handle.node.id),
                    self.machine.disk.find(handle.path.getParent()).map(folder -> folder.id)));
  }

  private static String path(Handle handle) {
    return handle.path.toString().replace(File.separatorChar, '/');
  }
}
