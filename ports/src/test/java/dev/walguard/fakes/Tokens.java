package dev.walguard.fakes;

import dev.walguard.ports.fs.Bytes;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The fakes' file format. A value is stored as a number that stands for it, so equal values are
 * equal bytes, and bytes that were copied, torn or zeroed behave as they would in a real file.
 */
final class Tokens {
  static final int SIZE = 8;
  private static final int TAG = 0x746f7921;
  private static final List<Object> VALUES = new ArrayList<>();
  private static final Map<Object, Integer> NUMBERS = new HashMap<>();

  private Tokens() {}

  static synchronized byte[] of(Object value) {
    int number = NUMBERS.computeIfAbsent(value, unused -> VALUES.size());
    if (number == VALUES.size()) {
      VALUES.add(value);
    }
    return ByteBuffer.allocate(SIZE).putInt(TAG).putInt(number).array();
  }

  static <T> Optional<T> read(Bytes source, long offset, Class<T> type) throws IOException {
    return read(source.read(offset, SIZE), type);
  }

  static synchronized <T> Optional<T> read(byte[] bytes, Class<T> type) {
    ByteBuffer token = ByteBuffer.wrap(bytes);
    boolean valid =
        bytes.length == SIZE
            && token.getInt(0) == TAG
            && token.getInt(4) >= 0
            && token.getInt(4) < VALUES.size();
    return valid
        ? Optional.of(VALUES.get(token.getInt(4))).filter(type::isInstance).map(type::cast)
        : Optional.empty();
  }
}
