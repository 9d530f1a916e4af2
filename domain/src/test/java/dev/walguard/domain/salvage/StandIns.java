package dev.walguard.domain.salvage;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.walguard.fakes.ArrayBytes;
import dev.walguard.fakes.Sheets;
import dev.walguard.ports.format.FileHeader;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.fs.Bytes;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;

/** Makes stand-ins for ports, in which one method answers as a test needs it to. */
final class StandIns {
  static final String MAGIC = "SQLite format 3\0";

  /** The body of the replaced method. */
  interface Body {
    Object call(Object[] arguments) throws IOException;
  }

  private StandIns() {}

  /** Returns a port that passes every call on to the original, except calls of the named method. */
  static <T> T replacing(Class<T> port, T original, String name, Body body) {
    return port.cast(
        Proxy.newProxyInstance(
            port.getClassLoader(),
            new Class<?>[] {port},
            (proxy, method, arguments) -> {
              try {
                return method.getName().equals(name)
                    ? body.call(arguments)
                    : method.invoke(original, arguments);
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
            }));
  }

  /** Returns page files that read this header from any bytes that start with the magic string. */
  static PageFiles readingHeader(FileHeader header) {
    return replacing(
        PageFiles.class,
        null,
        "header",
        arguments ->
            new String(((Bytes) arguments[0]).read(0, MAGIC.length()), ISO_8859_1).equals(MAGIC)
                ? header
                : Sheets.NO_HEADER);
  }

  /** Returns one byte for each character. */
  static Bytes bytesOf(String characters) {
    return new ArrayBytes(characters.getBytes(ISO_8859_1));
  }

  /** Returns one character for each byte. */
  static String charactersOf(Bytes bytes) throws IOException {
    return new String(ArrayBytes.all(bytes), ISO_8859_1);
  }

  /** Returns the magic string and then the content, padded to this size. */
  static String database(String content, int size) {
    return MAGIC + content + ".".repeat(size - MAGIC.length() - content.length());
  }

  static FileHeader headerOfPages(int pageCount) {
    return Sheets.NEW_HEADER.toBuilder().pageCount(pageCount).build();
  }
}
