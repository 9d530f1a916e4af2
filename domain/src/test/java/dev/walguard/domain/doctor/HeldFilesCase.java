package dev.walguard.domain.doctor;

import dev.walguard.domain.World;
import dev.walguard.domain.repair.RepairCase;
import dev.walguard.domain.retired.RetiredGeneration;
import dev.walguard.fakes.FakeFormats;
import dev.walguard.fakes.Sheets;
import dev.walguard.model.Cause;
import dev.walguard.model.Holder;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.FileStamp;
import dev.walguard.ports.process.Descriptor;
import dev.walguard.ports.store.CaptureManifest;
import dev.walguard.ports.store.CopyStore;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;

/** A test fixture with a lost main file and a lost WAL, their holders, and saved copies. */
abstract class HeldFilesCase extends RepairCase {
  static final long SALTS = 7;
  static final Path FOLDER = Path.of("/saved/first");

  final List<RetiredGeneration> saved = new ArrayList<>();

  @BeforeEach
  void createLostFiles() throws IOException {
    disk.write(fileOf(Holder.Role.MAIN), bytesOf(World.NOTES));
    disk.write(fileOf(Holder.Role.WAL), FakeFormats.walHeader(SALTS, Sheets.PAGE_SIZE));
    disk.patch(
        fileOf(Holder.Role.WAL),
        FakeFormats.WAL_HEADER,
        FakeFormats.frame(SALTS, SALTS, 2, 2, new byte[Sheets.PAGE_SIZE]));
  }

  static Path fileOf(Holder.Role role) {
    return TEMPORARY.resolve(role.name());
  }

  static Holder writer(Holder.Role role) {
    return holder(1, "gateway", /* writable= */ true, role, /* retired= */ true);
  }

  static Holder walguard(Holder.Role role) {
    return holder(9, Descriptor.WALGUARD, /* writable= */ false, role, /* retired= */ true);
  }

  static Holder holder(
      long pid, String command, boolean writable, Holder.Role role, boolean retired) {
    return new Holder(
        pid,
        command,
        /* own= */ false,
        writable,
        role,
        retired,
        Optional.of(role.name()),
        fileOf(role));
  }

  FileStamp mainStamp() throws IOException {
    return FileStamp.of(app.get(FileLookup.class).stat(fileOf(Holder.Role.MAIN)).orElseThrow());
  }

  RetiredGeneration save(FileStamp main, long salts, boolean stillHeld) {
    CaptureManifest manifest =
        CaptureManifest.builder()
            .time(Instant.EPOCH)
            .cause(Cause.REPLACED.code())
            .witnessed(true)
            .main(main)
            .salts(salts)
            .frames(1)
            .commits(1)
            .stillHeld(stillHeld)
            .build();
    RetiredGeneration copy =
        new RetiredGeneration(
            manifest,
            FOLDER.resolve(CopyStore.WAL),
            Optional.of(new RetiredGeneration.SavedMain(FOLDER.resolve(CopyStore.MAIN), main)),
            List.of(),
            Optional.empty(),
            RetiredGeneration.ReplayStatus.WAITING);
    saved.add(copy);
    return copy;
  }

  HeldCopies copies(Holder... holders) {
    return app.build(HeldCopies.class, List.of(holders), saved);
  }
}
