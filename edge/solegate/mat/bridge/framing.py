"""Finding whole, undamaged blocks in a stream of bytes that may start anywhere and hold anything."""

import zlib

from solegate.kernel import lib
from solegate.kernel.bridge import BLOCK_BYTES

MAGIC: bytes = lib.SG_BLOCK_MAGIC.to_bytes(4, "little")
FORMAT: bytes = lib.SG_BLOCK_FORMAT.to_bytes(2, "little")
CRC_OF_INTACT = 0x2144DF1C  # the CRC-32 of any message that ends with its own


class Framer:
    def __init__(self) -> None:
        self.damaged = 0
        self.foreign = False  # the last thing to look like a block was of another format
        self._unread = b""

    def feed(self, data: bytes) -> list[bytes]:
        stream, blocks, at = self._unread + data, [], 0
        while (start := stream.find(MAGIC, at)) >= 0 and start + BLOCK_BYTES <= len(stream):
            block = stream[start : start + BLOCK_BYTES]
            self.foreign = not block.startswith(FORMAT, len(MAGIC))
            if not self.foreign and zlib.crc32(block) == CRC_OF_INTACT:
                blocks.append(block)
                at = start + BLOCK_BYTES
            else:
                self.damaged += 1
                at = start + 1  # if bytes were dropped, the next block starts inside this one
        self._unread = stream[start if start >= 0 else max(at, len(stream) - len(MAGIC)) :]
        return blocks

    def forget(self) -> None:
        self._unread = b""
