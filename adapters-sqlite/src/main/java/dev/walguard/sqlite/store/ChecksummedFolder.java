package dev.walguard.sqlite.store;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import dev.walguard.model.Progress;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.sqlite.io.DurableFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/**
 * Writes a folder of copied files, with a manifest of their checksums. The folder appears either
 * complete or not at all.
 */
final class ChecksummedFolder implements AutoCloseable {
  static final String MANIFEST = "manifest.json";

  private final SideFolder side;
  private final Path section;
  private final Path draft;
  private final List<DurableFiles.Digest> files = new ArrayList<>();

  /** Starts a draft, which {@link #close} removes unless it was published. */
  ChecksummedFolder(SideFolder side, String sectionName) throws IOException {
    this.side = side;
    this.section = side.section(sectionName);
    this.draft = side.draftFolder(section);
  }

  void add(String name, Bytes content, Progress progress) throws IOException {
    files.add(DurableFiles.copy(content, side.newFile(draft.resolve(name)), progress));
  }

  void readBack() throws IOException {
    verify(draft, files);
  }

  /**
   * Whether an older folder holds the same bytes as this draft, and still matches its checksums.
   */
  boolean hasSameFilesAs(Path older) {
    return holds(older, files);
  }

  /**
   * Renames the folder to a draft before deleting it, so that a crash cannot leave a partly deleted
   * folder among the complete ones.
   */
  static void remove(Path folder) throws IOException {
    DurableFiles.removeTree(
        Files.move(folder, folder.resolveSibling(SideFolder.DRAFT + UUID.randomUUID())));
  }

  Path publish(Instant time, JsonObject manifest) throws IOException {
    JsonArray listed = new JsonArray();
    for (DurableFiles.Digest file : files) {
      JsonObject entry = new JsonObject();
      entry.addProperty("name", file.name());
      entry.addProperty("size", file.size());
      entry.addProperty("sha256", file.sha256());
      listed.add(entry);
    }
    manifest.addProperty("time", time.toString());
    manifest.add("files", listed);
    side.publish(draft.resolve(MANIFEST), manifest);
    Path folder =
        section.resolve(
            SideFolder.stamp(time) + "-" + UUID.randomUUID().toString().substring(0, 4));
    DurableFiles.publish(draft, folder);
    return folder;
  }

  @Override
  public void close() throws IOException {
    DurableFiles.removeTree(draft);
  }

  /** Lists the folders in a section that are not drafts, oldest first. */
  static List<Path> published(Path section) throws IOException {
    return DurableFiles.list(section).stream()
        .filter(path -> !SideFolder.isDraft(path) && Files.isDirectory(path))
        .toList();
  }

  /** Throws unless every file matches the manifest. */
  static void verify(Path folder) throws IOException {
    verify(folder, readManifest(folder));
  }

  private static void verify(Path folder, List<DurableFiles.Digest> files) throws IOException {
    for (DurableFiles.Digest expected : files) {
      Path file = folder.resolve(expected.name());
      if (!DurableFiles.digest(file).equals(expected)) {
        throw new IOException(file + " does not match its checksum");
      }
    }
  }

  static boolean holds(Path folder, List<DurableFiles.Digest> files) {
    try {
      if (!readManifest(folder).equals(files)) {
        return false;
      }
      verify(folder);
      return true;
    } catch (IOException e) {
      return false;
    }
  }

  static List<DurableFiles.Digest> readManifest(Path folder) throws IOException {
    return SideFolder.read(
        folder.resolve(MANIFEST),
        manifest ->
            manifest.getAsJsonArray("files").asList().stream()
                .map(JsonElement::getAsJsonObject)
                .map(
                    file ->
                        new DurableFiles.Digest(
                            file.get("name").getAsString(),
                            file.get("size").getAsLong(),
                            file.get("sha256").getAsString()))
                .toList());
  }
}
