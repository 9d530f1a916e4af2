package dev.walguard.darwin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileId;
import dev.walguard.ports.fs.Ownership;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;

class VnodeTest {
  @Test
  void aStructIsReadAtApplesOffsetsWithItsDeviceSignedAsStatHasIt() {
    byte[] struct = new byte[1200];
    ByteBuffer.wrap(struct)
        .put(0, HexFormat.of().parseHex("03000000"))
        .put(
            24,
            HexFormat.of()
                .parseHex(
                    "110000f1" + "a481" + "0000" + "2a00000001000000" + "f5010000" + "14000000"))
        .put(
            64,
            HexFormat.of()
                .parseHex(
                    "0100000000000000"
                        + "0200000000000000"
                        + "0300000000000000"
                        + "0400000000000000"
                        + "0500000000000000"
                        + "0600000000000000"
                        + "0010000000000000"))
        .put(176, "/private/var/é.db-wal\0junk".getBytes(UTF_8));
    assertThat(Vnode.decode(struct))
        .isEqualTo(
            new Vnode(
                new FileFacts(
                    new FileId(0xfffffffff1000011L, 0x10000002aL),
                    FileFacts.Kind.FILE,
                    4096,
                    1_000_000_002,
                    3_000_000_004L,
                    0,
                    new Ownership(501, 20, 0644)),
                5_000_000_006L,
                true,
                "/private/var/é.db-wal"));
  }
}
