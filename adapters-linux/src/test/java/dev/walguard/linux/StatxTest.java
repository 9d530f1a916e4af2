package dev.walguard.linux;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileId;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.junit.jupiter.api.Test;

/** Decodes a {@code struct statx} from literal bytes. */
class StatxTest {
  private final ByteBuffer struct = ByteBuffer.allocate(256).order(ByteOrder.nativeOrder());

  @Test
  void largeDeviceNumbersAreCombinedAsMakedevDoes() {
    struct.putInt(0, 0x7ff).putLong(32, 77).putInt(136, 0x12345).putInt(140, 0x6789a);

    assertThat(new Statx(0, struct.array()).facts().map(FileFacts::id))
        .contains(new FileId(0x1_2000_6783_459aL, 77));
  }

  @Test
  void aFactThatTheFileSystemLeftOutIsNotInvented() {
    int withoutSize = 0x7ff & ~0x200;
    Statx result = new Statx(0, struct.putInt(0, withoutSize).putLong(80, 5).array());

    assertThat(result.facts()).isEmpty();
    assertThat(result.birthTime()).isEmpty();
  }

  @Test
  void theFieldsOfAFailedCallAreIgnored() {
    assertThat(new Statx(LibC.EACCES, struct.putInt(0, 0xfff).array()).facts()).isEmpty();
  }
}
