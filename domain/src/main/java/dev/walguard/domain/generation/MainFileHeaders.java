package dev.walguard.domain.generation;

import dev.walguard.ports.format.FileHeader;
import dev.walguard.ports.format.HeaderReader;
import dev.walguard.ports.format.PageFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;

/**
 * Reads the header of a main file by its path, without disturbing the locks that this process holds
 * on the file.
 */
public final class MainFileHeaders {
  private final DescriptorLeases descriptorLeases;
  private final HeaderReader headerReader;
  private final PageFiles pageFiles;

  public MainFileHeaders(
      DescriptorLeases descriptorLeases, HeaderReader headerReader, PageFiles pageFiles) {
    this.descriptorLeases = descriptorLeases;
    this.headerReader = headerReader;
    this.pageFiles = pageFiles;
  }

  /** Returns the header, or empty if the file does not start like a SQLite database. */
  public Optional<FileHeader> read(Path file) throws IOException {
    try (DescriptorCache.Lease main = descriptorLeases.lease(file, /* writable= */ false)) {
      return headerReader.database(main.file());
    }
  }

  /** Returns the header's fields as they are found, even if they are damaged. */
  public FileHeader readAsFound(Path file) throws IOException {
    try (DescriptorCache.Lease main = descriptorLeases.lease(file, /* writable= */ false)) {
      return pageFiles.header(main.file());
    }
  }
}
