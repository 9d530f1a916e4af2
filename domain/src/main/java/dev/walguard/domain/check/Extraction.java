package dev.walguard.domain.check;

import dev.walguard.domain.MessageText;
import dev.walguard.domain.salvage.EmbeddedDatabase;
import dev.walguard.domain.salvage.RestoredLineEnds;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.fs.Bytes;
import java.io.IOException;

/**
 * A database that must be extracted from a file, or converted back, before SQLite can read it.
 *
 * @param cause what happened to the file, in a sentence
 * @param exact whether the content is known to have the original's length
 */
record Extraction(Bytes content, String cause, boolean exact) {
  static Extraction of(EmbeddedDatabase database) throws IOException {
    long after = database.file().size() - database.offset() - database.size();
    return new Extraction(
        database,
        "The database in this file comes after a prefix of %s%s, so SQLite cannot open it."
            .formatted(
                MessageText.count(database.offset(), "byte"),
                after == 0 ? "" : ", and is followed by " + MessageText.count(after, "byte")),
        /* exact= */ true);
  }

  static Extraction of(RestoredLineEnds database, PageFiles pageFiles) throws IOException {
    return new Extraction(
        database,
        "The line ends in this database were converted from LF to CR LF, as by a transfer in text mode, so SQLite cannot read it.",
        database.isExact(pageFiles));
  }
}
