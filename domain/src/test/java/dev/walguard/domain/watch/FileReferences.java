package dev.walguard.domain.watch;

import dev.walguard.fakes.Machine;
import dev.walguard.fakes.Program;
import dev.walguard.ports.fs.FileReference;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.process.OpenFileScanner;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Gives a program the file references that Linux has, and counts the references and overwrite marks
 * that the program has not closed. A reference is a descriptor that no scan lists.
 */
final class FileReferences {
  private final Program keeper;
  private final Set<OpenFile.Mark> marks = new HashSet<>();
  private int lastDescriptor = 2;

  FileReferences(Machine machine) {
    this.keeper = machine.start("references");
  }

  /** Replaces the program's hook. */
  void offerTo(Program program) {
    program.hook(this::answer);
  }

  Object answer(Program.Call call) throws Throwable {
    return switch (call.name()) {
      case "OpenFiles.reference" -> Optional.of(reference((Path) call.arguments().get(0)));
      case "OpenFileScanner.scan", "OpenFileScanner.scanAllHolders" ->
          withoutReferences((OpenFileScanner.Scan) call.proceed());
      case "OpenFile.mark" ->
          ((Optional<?>) call.proceed()).map(mark -> count((OpenFile.Mark) mark));
      default -> call.proceed();
    };
  }

  List<Path> files() {
    return keeper.openFiles();
  }

  int marks() {
    return marks.size();
  }

  private FileReference reference(Path path) throws IOException {
    OpenFile file = keeper.open(path, false);
    Path handle = Path.of("/proc/" + keeper.pid + "/fd/" + ++lastDescriptor);
    return new FileReference() {
      @Override
      public Path handle() {
        return handle;
      }

      @Override
      public void close() {
        file.close();
      }
    };
  }

  private OpenFileScanner.Scan withoutReferences(OpenFileScanner.Scan scan) {
    return new OpenFileScanner.Scan(
        scan.descriptors().stream().filter(file -> file.pid() != keeper.pid).toList(),
        scan.uninspected(),
        scan.failure());
  }

  private OpenFile.Mark count(OpenFile.Mark mark) {
    marks.add(mark);
    return new OpenFile.Mark() {
      @Override
      public boolean erased() throws IOException {
        return mark.erased();
      }

      @Override
      public void close() {
        marks.remove(mark);
        mark.close();
      }
    };
  }
}
