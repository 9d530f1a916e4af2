package dev.walguard.domain.follow;

import dev.walguard.domain.RetiredWalFixture;
import dev.walguard.domain.capture.WalCapturer;
import dev.walguard.domain.generation.OpenSidecars;
import dev.walguard.domain.generation.SidecarOpener;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.fakes.Engine;
import dev.walguard.ports.fs.DatabaseFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** A database with a follower, and the ways of staging the lost files that it follows. */
abstract class FollowerFixture extends RetiredWalFixture {
  final DeletedFileFollower follower = app.get(DeletedFileFollower.Factory.class).create(db);
  final DatabaseFiles moved = new DatabaseFiles(Path.of("/data/moved.db"));

  Engine holderOfADeletedWal() throws IOException {
    Engine holder = connect(gateway, "a");
    world.deleteSidecars();
    return holder;
  }

  void follow() throws Refusal, IOException {
    follower.follow(follower.findHolders());
  }

  List<Long> commitsSaved() {
    return follower.saved().stream().map(WalCapturer.Saved::commits).toList();
  }

  OpenSidecars openSidecars() throws IOException {
    return app.get(SidecarOpener.class).open(db.wal(), Optional.of(db.shm()), false);
  }
}
