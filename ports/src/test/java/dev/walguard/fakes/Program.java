package dev.walguard.fakes;

import dev.walguard.ports.format.JournalWriter;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.store.ScratchSpace;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.file.AccessDeniedException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A process, with a strict fake of every port. A call that its port forbids is an {@link
 * AssertionError}.
 */
public final class Program {
  /** What every call of a dead program throws, so that not even a {@code finally} can act. */
  public static final class Killed extends Error {
    private static final long serialVersionUID = 1;

    Killed() {
      super("killed", null, true, false);
    }
  }

  /** Stands between a caller and each call of a port, or of what a port has handed out. */
  public interface Hook {
    Object around(Call call) throws Throwable;
  }

  /** A call that is about to be made. */
  public record Call(Class<?> port, Object target, Method method, List<Object> arguments) {
    /** Such as {@code OpenFile.write}. */
    public String name() {
      return port.getSimpleName() + "." + method.getName();
    }

    public boolean canFail() {
      return List.of(method.getExceptionTypes()).contains(IOException.class);
    }

    public Object proceed() throws Throwable {
      try {
        return method.invoke(target, arguments.toArray());
      } catch (InvocationTargetException e) {
        throw e.getCause();
      }
    }
  }

  private static final Set<Class<?>> HANDED_OUT =
      Set.of(
          OpenFile.class,
          JournalWriter.Draft.class,
          ScratchSpace.Scratch.class,
          PageFiles.PageFile.class,
          PageFiles.NewPageFile.class,
          PageFiles.NewTree.class);

  public final long pid;

  /** Whether other programs are refused a look at its descriptors. */
  public boolean hidden;

  /** False for a system that, like macOS, has neither truncation marks nor a table of locks. */
  public boolean likeLinux = true;

  /** False for a system without native code, which grants read locks without taking them. */
  public boolean takesReadLocks = true;

  public Optional<String> whyUnprotected = Optional.empty();

  final Machine machine;
  final String command;
  final List<Handle> handles = new ArrayList<>();
  private final List<Object> fakes;
  private Hook hook = Call::proceed;
  private boolean alive = true;
  private boolean inHook;
  private long calls;
  private int lastDescriptor = 2;

  Program(Machine machine, long pid, String command) {
    this.machine = machine;
    this.pid = pid;
    this.command = command;
    Disk disk = machine.disk;
    this.fakes =
        List.of(
            new FakePaths(this),
            new FakeOpenFileScanner(this),
            new FakeSystem(this),
            new FakeFormats(),
            new FakePageChecker(),
            new FakePageFiles(this),
            new FakeSidecarLinkStore(disk),
            new FakeCaptureStore(disk),
            new FakeCopyStore(disk),
            new FakeRecords(disk),
            new FakeScratchSpace(disk),
            new FakeSpool(disk),
            new FakeSchemaReader(disk),
            new FakeIntegrityChecker(disk),
            new FakeSqlRepairs(disk),
            new FakeMerger(disk),
            new FakeSessionFiles(disk),
            new FakeBackupRecords(disk),
            new FakeRowCounter(disk),
            new FakeSchemaMaps(disk),
            WithoutHistory.create());
  }

  public <T> T port(Class<T> port) {
    return hooked(port, fakes.stream().filter(port::isInstance).findFirst().orElseThrow());
  }

  /** Its SQLite opens a database. */
  public Engine connect(Path database) throws IOException {
    return new Engine(this, new DatabaseFiles(machine.disk.resolve(database)), true);
  }

  /** It opens a file without SQLite, as a backup tool does. */
  public OpenFile open(Path file, boolean writable) throws IOException {
    return handle(file, writable);
  }

  public void hook(Hook around) {
    hook = around;
  }

  /** Has something happen just before the n-th call of this name from now, counted from 1. */
  public void before(String call, int nth, Machine.Action action) {
    Hook earlier = hook;
    AtomicInteger left = new AtomicInteger(nth);
    hook =
        each -> {
          if (!inHook && each.name().equals(call) && left.decrementAndGet() == 0) {
            inHook = true;
            try {
              action.run();
            } finally {
              inHook = false;
            }
            requireAlive();
          }
          return earlier.around(each);
        };
  }

  /** Every call of this name fails from now on, until the hook is set anew. */
  public void fail(String call, IOException failure) {
    Hook earlier = hook;
    hook =
        each -> {
          if (each.name().equals(call)) {
            throw failure;
          }
          return earlier.around(each);
        };
  }

  /** As {@code kill -9} does. */
  public void kill() {
    alive = false;
    List.copyOf(handles).forEach(Handle::close);
  }

  public boolean alive() {
    return alive;
  }

  /** The last names of the files that it has open. */
  public List<Path> openFiles() {
    return handles.stream().map(handle -> handle.path).toList();
  }

  void requireAlive() {
    if (!alive) {
      throw new Killed();
    }
  }

  Handle handle(Path path, boolean writable) throws IOException {
    requireAlive();
    Node node = machine.disk.require(path);
    if (!node.readable || (writable && !node.writable)) {
      throw new AccessDeniedException(path.toString());
    }
    Path name =
        machine
            .handles()
            .filter(other -> other.name().equals(path))
            .map(other -> other.path)
            .findFirst()
            .orElse(machine.disk.resolve(path));
    Handle handle = new Handle(this, ++lastDescriptor, node, name, writable);
    handles.add(handle);
    return handle;
  }

  private <T> T hooked(Class<T> port, Object fake) {
    return port.cast(
        Proxy.newProxyInstance(
            port.getClassLoader(),
            new Class<?>[] {port},
            (proxy, method, arguments) -> {
              if (method.getDeclaringClass() == Object.class) {
                return method.getName().equals("equals")
                    ? proxy == arguments[0]
                    : method.invoke(fake, arguments);
              }
              requireAlive();
              if (++calls > 1_000_000) {
                throw new AssertionError("a loop does not end");
              }
              Object result =
                  hook.around(
                      new Call(
                          port,
                          fake,
                          method,
                          arguments == null ? List.of() : Arrays.asList(arguments)));
              requireAlive();
              return HANDED_OUT.contains(method.getReturnType())
                  ? hooked(method.getReturnType(), result)
                  : result;
            }));
  }
}
