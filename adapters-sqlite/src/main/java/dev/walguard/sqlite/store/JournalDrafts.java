package dev.walguard.sqlite.store;

import dev.walguard.model.Progress;
import dev.walguard.ports.format.JournalWriter;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.sqlite.format.JournalFile;
import dev.walguard.sqlite.io.DurableFiles;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.UUID;

/**
 * Writes draft journals in the side folder. That folder is on the database's volume, so one rename
 * can publish a draft.
 */
public final class JournalDrafts implements JournalWriter {
  private interface Content {
    void writeTo(OutputStream out) throws IOException;
  }

  @Override
  public Draft draft(
      DatabaseFiles database, Ownership ownership, Bytes content, int pageSize, BitSet pages)
      throws IOException {
    return draft(database, ownership, out -> JournalFile.write(out, content, pageSize, pages));
  }

  @Override
  public Draft draftCopy(DatabaseFiles database, Ownership ownership, Bytes content)
      throws IOException {
    return draft(database, ownership, out -> DurableFiles.transfer(content, out, Progress.NONE));
  }

  private static Draft draft(DatabaseFiles database, Ownership ownership, Content content)
      throws IOException {
    SideFolder side = new SideFolder(database.sideFolder(), ownership);
    Path file =
        side.newFile(
            side.section(ScratchFolders.SECTION).resolve(SideFolder.DRAFT + UUID.randomUUID()));
    try (FileOutputStream out = new FileOutputStream(file.toFile())) {
      content.writeTo(out);
      DurableFiles.sync(file);
    } catch (IOException e) {
      Files.deleteIfExists(file);
      throw e;
    }
    return new Draft() {
      @Override
      public void publish(Path target) throws IOException {
        DurableFiles.publish(file, target);
      }

      @Override
      public void close() throws IOException {
        Files.deleteIfExists(file);
      }
    };
  }
}
