package dev.walguard.domain.check;

import dev.walguard.domain.snapshot.ReservedBytes;
import dev.walguard.model.Progress;
import dev.walguard.ports.format.FileHeader;
import dev.walguard.ports.format.Geometry;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.fs.Bytes;
import java.io.IOException;
import java.nio.file.Path;

/**
 * Preserves what the application's SQLite wrote into a file, and walguard's SQLite and page writer
 * would destroy: the library version in the header, and the use of the reserved bytes. These facts
 * are read before a copy is changed, and applied again afterwards.
 */
public record FileOrigin(int libraryVersion, Geometry geometry, ReservedBytes reservedBytes) {
  public static FileOrigin of(PageFiles pageFiles, Path file) throws IOException {
    try (PageFiles.PageFile image = pageFiles.open(file)) {
      return of(pageFiles, image, pageFiles.header(image));
    }
  }

  static FileOrigin of(PageFiles pageFiles, Bytes file, FileHeader header) throws IOException {
    return new FileOrigin(
        header.libraryVersion(),
        header.geometry(),
        ReservedBytes.of(pageFiles, file, header.geometry()));
  }

  /** Whether the application will accept pages that walguard has changed. */
  public boolean maintainable() {
    return reservedBytes != ReservedBytes.UNKNOWN;
  }

  /**
   * Restores the library version and the page checksums. The application's version is kept because
   * it is the only evidence of which SQLite computed the indexes.
   */
  public void applyTo(PageFiles pageFiles, Path file, Progress progress) throws IOException {
    FileHeader header;
    try (PageFiles.PageFile image = pageFiles.open(file)) {
      header = pageFiles.header(image);
    }
    if (header.libraryVersion() != libraryVersion) {
      pageFiles.writeHeader(file, header.toBuilder().libraryVersion(libraryVersion).build());
    }
    if (reservedBytes == ReservedBytes.CHECKSUMS) {
      pageFiles.writeChecksums(file, geometry.pageSize(), progress);
    }
  }
}
