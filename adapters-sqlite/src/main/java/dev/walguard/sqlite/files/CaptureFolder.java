package dev.walguard.sqlite.files;

import com.google.gson.JsonObject;
import dev.walguard.ports.Bytes;
import dev.walguard.ports.CaptureManifest;
import dev.walguard.ports.Captures;
import dev.walguard.ports.DatabaseFiles;
import dev.walguard.ports.Headers;
import dev.walguard.ports.Watch;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;

/** Captures, as bundles under {@code captures/}. */
public final class CaptureFolder implements Captures {
  private static final String SECTION = "captures";

  @Override
  public Path save(
      DatabaseFiles database, CaptureManifest manifest, Bytes wal, Optional<Bytes> main)
      throws IOException {
    try (Bundle bundle =
        new Bundle(new SideFolder(database.sideFolder(), manifest.main().ownership()), SECTION)) {
      bundle.add("wal", wal, Watch.NONE);
      if (main.isPresent()) {
        bundle.add("main", main.get(), Watch.NONE);
      }
      Optional<Path> twin = bundle.twin();
      return twin.isPresent()
          ? twin.get()
          : bundle.publish(manifest.time(), encode(database, manifest));
    }
  }

  @Override
  public List<Stored> list(DatabaseFiles database, boolean verify) throws IOException {
    List<Stored> stored = new ArrayList<>();
    for (Path folder : Bundle.published(database.sideFolder().resolve(SECTION))) {
      try {
        long commits =
            SideFolder.read(
                folder.resolve(Bundle.MANIFEST),
                manifest -> manifest.getAsJsonObject("wal").get("commits").getAsLong());
        if (verify) {
          Bundle.verify(folder);
        }
        stored.add(new Stored(folder, commits, Optional.empty()));
      } catch (IOException e) {
        stored.add(new Stored(folder, 0, Optional.of(String.valueOf(e.getMessage()))));
      }
    }
    return stored;
  }

  private static JsonObject encode(DatabaseFiles database, CaptureManifest manifest) {
    JsonObject main = new JsonObject();
    main.addProperty("identity", manifest.main().id().toString());
    main.addProperty("size", manifest.main().size());
    main.addProperty("modified", manifest.main().modified());
    main.addProperty("changed", manifest.main().changed());
    JsonObject wal = new JsonObject();
    wal.addProperty("identity", manifest.wal().toString());
    wal.addProperty("frames", manifest.content().frames());
    wal.addProperty("commits", manifest.content().commits());
    JsonObject record = SideFolder.newRecord();
    record.addProperty("database", database.main().toString());
    record.addProperty("cause", manifest.cause());
    record.add("main", main);
    record.add("wal", wal);
    manifest.index().ifPresent(index -> record.add("index", encode(index)));
    return record;
  }

  private static JsonObject encode(Headers.WalIndex index) {
    JsonObject json = new JsonObject();
    json.addProperty("salts", HexFormat.of().toHexDigits(index.salts()));
    json.addProperty("frames", index.frames());
    json.addProperty("backfilled", index.backfilled());
    json.addProperty("attempted", index.attempted());
    return json;
  }
}
