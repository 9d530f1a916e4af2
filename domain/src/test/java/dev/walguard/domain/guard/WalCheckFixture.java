package dev.walguard.domain.guard;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.RetiredWalFixture;
import dev.walguard.domain.generation.GenerationStatus;
import dev.walguard.domain.generation.SidecarOpener;
import dev.walguard.fakes.Engine;
import dev.walguard.fakes.FakeFormats;
import dev.walguard.fakes.Program;
import dev.walguard.fakes.Sheets;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.Bytes;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A {@link WalIntegrityCheck} on a WAL with two commits of one frame each. Its clock stands still,
 * except that verifying the WAL's checksums takes a millisecond.
 */
abstract class WalCheckFixture extends RetiredWalFixture {
  static final int FRAME = FakeFormats.FRAME_HEADER + Sheets.PAGE_SIZE;
  static final long MILLISECOND = 1_000_000;

  final AtomicLong clock = new AtomicLong(1000 * MILLISECOND);
  final List<String> calls = new ArrayList<>();
  Engine engine;
  long salts;
  WalIntegrityCheck integrity;
  private int version;

  /** Commits twice and starts the check, which has not looked at the files yet. */
  void start(Optional<Path> shm) throws IOException {
    engine = connect(gateway, "a", "b");
    salts = log(db.wal()).salts();
    app.program.hook(this::answer);
    integrity =
        app.build(
            WalIntegrityCheck.class,
            app.program.open(db.main(), false),
            app.get(SidecarOpener.class).open(db.wal(), shm, true));
  }

  Optional<GenerationStatus> check() throws IOException {
    return check(/* thorough= */ false);
  }

  Optional<GenerationStatus> check(boolean thorough) throws IOException {
    calls.clear();
    return integrity.check(facts(db.wal()), Optional.of(facts(db.shm())), thorough);
  }

  /** Checks the files, which must be intact, and returns whether that read the whole WAL. */
  boolean checkVerifies() throws IOException {
    assertThat(check()).isEmpty();
    return calls.contains("verification");
  }

  /** Commits one frame. */
  void commit() throws IOException {
    engine.run("PRAGMA user_version = " + ++version);
  }

  void ownCommit() throws IOException {
    commit();
    integrity.noteOwnCommit();
  }

  /** Has a third commit verified, after which verification pauses for 100 milliseconds. */
  void beginPause() throws IOException {
    commit();
    assertThat(checkVerifies()).isTrue();
  }

  void damageFirstPage() throws IOException {
    disk.patch(db.wal(), endOfFrame(1) - 1, new byte[] {7});
  }

  void writeIndex(long indexSalts, long frames) throws IOException {
    disk.patch(db.shm(), 0, FakeFormats.index(new WalReader.WalIndex(indexSalts, frames, 0, 0)));
  }

  /** Copies a file's own bytes over it, as {@code cp} would. */
  void rewrite(Path file) throws IOException {
    disk.write(file, disk.read(file));
  }

  GenerationStatus walDamaged(long frames) {
    return new GenerationStatus.WalDamaged(salts, frames);
  }

  static long endOfFrame(long frame) {
    return FakeFormats.WAL_HEADER + frame * FRAME;
  }

  private Object answer(Program.Call call) throws Throwable {
    calls.add(call.name());
    List<Object> arguments = call.arguments();
    if (call.name().equals("WalReader.read")
        || (call.name().equals("WalReader.lastCommit") && arguments.get(1).equals(0L))) {
      calls.add("verification");
      clock.addAndGet(MILLISECOND);
    }
    return switch (call.name()) {
      case "Time.nanos" -> clock.get();
      case "WalReader.hasCommitAt" ->
          frameHasSalts((Bytes) arguments.get(0), (long) arguments.get(1), (long) arguments.get(2));
      default -> call.proceed();
    };
  }

  /** Looks at one frame and the WAL's header only, as the port allows. */
  private static boolean frameHasSalts(Bytes wal, long expected, long frame) throws IOException {
    return frame > 0
        && wal.size() >= endOfFrame(frame)
        && new FakeFormats().walSalts(wal).equals(OptionalLong.of(expected))
        && ByteBuffer.wrap(wal.read(endOfFrame(frame - 1), FRAME)).getLong(8) == expected;
  }
}
