package dev.walguard.sqlite.store;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.FileStamp;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.store.SidecarLinkStore;
import java.util.HexFormat;
import java.util.Optional;

/**
 * Converts file stamps, wal-index headers and ownership to and from JSON, for the records of links
 * and captures.
 */
final class StampJson {
  private StampJson() {}

  static JsonObject encode(FileStamp stamp) {
    JsonObject json = new JsonObject();
    json.addProperty("inode", stamp.inode());
    json.addProperty("size", stamp.size());
    json.addProperty("modified", stamp.modified());
    json.addProperty("changed", stamp.changed());
    return json;
  }

  static JsonObject encode(WalReader.WalIndex index) {
    JsonObject json = new JsonObject();
    json.addProperty("salts", HexFormat.of().toHexDigits(index.salts()));
    json.addProperty("frames", index.frames());
    json.addProperty("backfilled", index.backfilled());
    json.addProperty("attempted", index.attempted());
    return json;
  }

  static JsonObject encode(SidecarLinkStore.Baseline baseline, JsonObject json) {
    json.add("main", encode(baseline.main()));
    baseline.index().ifPresent(index -> json.add("index", encode(index)));
    return json;
  }

  static SidecarLinkStore.Baseline baseline(JsonObject json) {
    return new SidecarLinkStore.Baseline(stamp(json, "main").orElseThrow(), index(json));
  }

  static Optional<FileStamp> stamp(JsonObject record, String name) {
    return Optional.ofNullable(record.getAsJsonObject(name))
        .map(
            json ->
                new FileStamp(
                    json.get("inode").getAsLong(),
                    json.get("size").getAsLong(),
                    json.get("modified").getAsLong(),
                    json.get("changed").getAsLong()));
  }

  static Optional<WalReader.WalIndex> index(JsonObject record) {
    return Optional.ofNullable(record.getAsJsonObject("index"))
        .map(
            json ->
                new WalReader.WalIndex(
                    salts(json),
                    json.get("frames").getAsLong(),
                    json.get("backfilled").getAsLong(),
                    json.get("attempted").getAsLong()));
  }

  static long salts(JsonObject json) {
    return HexFormat.fromHexDigitsToLong(json.get("salts").getAsString());
  }

  static JsonObject encode(Ownership ownership) {
    JsonObject json = new JsonObject();
    json.addProperty("user", ownership.user());
    json.addProperty("group", ownership.group());
    json.addProperty("mode", ownership.mode());
    return json;
  }

  static Ownership ownership(JsonElement element) {
    JsonObject json = element.getAsJsonObject();
    return new Ownership(
        json.get("user").getAsInt(), json.get("group").getAsInt(), json.get("mode").getAsInt());
  }
}
