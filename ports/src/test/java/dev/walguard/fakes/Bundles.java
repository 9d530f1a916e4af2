package dev.walguard.fakes;

import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.fs.Ownership;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Folders of copied files, which appear whole or not at all. */
final class Bundles {
  private record Manifest(Map<String, ByteBuffer> files) {}

  private Bundles() {}

  static Map<String, ByteBuffer> read(Map<String, Bytes> files) throws IOException {
    Map<String, ByteBuffer> content = new TreeMap<>();
    for (Map.Entry<String, Bytes> file : files.entrySet()) {
      content.put(file.getKey(), ByteBuffer.wrap(ArrayBytes.all(file.getValue())));
    }
    return content;
  }

  static Path publish(
      Disk disk, Path section, Instant time, Ownership ownership, Map<String, ByteBuffer> files)
      throws IOException {
    disk.admit(1 + files.values().stream().mapToLong(ByteBuffer::limit).sum());
    Path folder = disk.folder(vacant(disk, section, time));
    for (Map.Entry<String, ByteBuffer> file : files.entrySet()) {
      disk.publish(folder.resolve(file.getKey()), ownership, file.getValue().array());
    }
    disk.record(folder.resolve("manifest.json"), ownership, Optional.of(new Manifest(files)));
    return folder;
  }

  /** A name that sorts by time. */
  static Path vacant(Disk disk, Path section, Instant time) {
    return IntStream.range(0, 1000)
        .mapToObj(
            n ->
                section.resolve("%d.%09d-%03d".formatted(time.getEpochSecond(), time.getNano(), n)))
        .filter(path -> !disk.exists(path))
        .findFirst()
        .orElseThrow();
  }

  static void verify(Disk disk, Path folder) throws IOException {
    Manifest manifest =
        disk.record(folder.resolve("manifest.json"), Manifest.class)
            .orElseThrow(() -> new NoSuchFileException(folder + "/manifest.json"));
    if (!holds(disk, folder, manifest.files)) {
      throw new IOException(folder + " does not match its checksum");
    }
  }

  static boolean holds(Disk disk, Path folder, Map<String, ByteBuffer> files) {
    return disk.record(folder.resolve("manifest.json"), Manifest.class)
            .equals(Optional.of(new Manifest(files)))
        && files.entrySet().stream()
            .allMatch(
                file ->
                    disk.find(folder.resolve(file.getKey()))
                        .filter(node -> Arrays.equals(node.bytes, file.getValue().array()))
                        .isPresent());
  }
}
