package dev.walguard.sqlite.format;

import dev.walguard.model.Progress;
import dev.walguard.ports.format.FileHeader;
import dev.walguard.ports.format.Geometry;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.format.Pages;
import dev.walguard.ports.format.Row;
import dev.walguard.ports.format.SqlValue;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.sqlite.io.FileBytes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Reads and writes database files on disk page by page, without SQLite. */
public final class DiskPageFiles implements PageFiles {
  @Override
  public PageFile open(Path file) throws IOException {
    FileBytes bytes = new FileBytes(file);
    long size = bytes.size();
    return new PageFile() {
      @Override
      public Pages pages(Geometry geometry) throws IOException {
        return new FilePages(this, geometry);
      }

      @Override
      public long size() {
        return size;
      }

      @Override
      public int read(long offset, byte[] into, int length) throws IOException {
        return bytes.read(offset, into, length);
      }

      @Override
      public void close() {
        bytes.close();
      }
    };
  }

  @Override
  public Pages pages(Bytes content, Geometry geometry) throws IOException {
    return new FilePages(content, geometry);
  }

  @Override
  public NewPageFile create(Path file, Geometry geometry, int trees) throws IOException {
    return new PageWriter(file, geometry, trees, 0);
  }

  @Override
  public NewPageFile extend(Path file, Geometry geometry, int trees) throws IOException {
    return new PageWriter(
        file,
        geometry,
        trees,
        Math.toIntExact((Files.size(file) + geometry.pageSize() - 1) / geometry.pageSize()));
  }

  @Override
  public FileHeader header(Bytes file) throws IOException {
    return FileHeaderReader.decode(file.read(0, FileHeaderReader.DATABASE_HEADER));
  }

  @Override
  public void writeHeader(Path file, FileHeader header) throws IOException {
    // The header of a damaged file may have an impossible page size. Only the header is written
    // then.
    int pageSize =
        Geometry.isPageSize(header.pageSize())
            ? header.pageSize()
            : FileHeaderReader.DATABASE_HEADER;
    try (PageSink sink = new PageSink(file, pageSize)) {
      sink.writeHeader(header);
      sink.flush();
    }
  }

  @Override
  public byte[] withChecksum(byte[] page) {
    return PageChecksums.withChecksum(page);
  }

  @Override
  public void writeChecksums(Path file, int pageSize, Progress progress) throws IOException {
    try (PageSink sink = new PageSink(file, pageSize)) {
      sink.writeChecksums(progress);
      sink.flush();
    }
  }

  @Override
  public Row row(long rowid, List<SqlValue> values) {
    byte[] record = Records.encode(values);
    return new Row() {
      @Override
      public long rowid() {
        return rowid;
      }

      @Override
      public long size() {
        return record.length;
      }

      @Override
      public void writeTo(Sink sink) throws IOException {
        sink.accept(record, 0, record.length);
      }

      @Override
      public List<SqlValue> values(int maxBytes) {
        return values;
      }
    };
  }
}
