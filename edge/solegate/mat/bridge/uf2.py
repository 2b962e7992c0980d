"""UF2, the form in which an RP2040's bootloader takes firmware. Run this to wrap an image: IMAGE.bin OUT.uf2."""

import re
import struct
import sys
from dataclasses import dataclass
from pathlib import Path

from solegate.errors import SolegateError
from solegate.files import write_atomically

# From the Pico SDK's boot/uf2.h.
SECTOR = struct.Struct("<8I476sI")
OPENING, CLOSING = (0x0A324655, 0x9E5D5157), 0x0AB16F30
NAMES_A_FAMILY, RP2040 = 0x2000, 0xE48BFF56
FLASH_START, FLASH_BYTES, PAGE_BYTES = 0x1000_0000, 2 << 20, 256
LABEL = re.compile(rb"solegate-bridge ([!-~]{1,15})\0")  # see firmware-bridge/board/main.c


@dataclass(frozen=True)
class Firmware:
    uf2: bytes
    version: str


def wrap(image: bytes) -> bytes:
    starts = range(0, len(image), PAGE_BYTES)
    return b"".join(
        SECTOR.pack(
            *(*OPENING, NAMES_A_FAMILY, FLASH_START + start, PAGE_BYTES, number, len(starts), RP2040),
            image[start : start + PAGE_BYTES],
            CLOSING,
        )
        for number, start in enumerate(starts)
    )


def unwrap(uf2: bytes) -> bytes:
    whole_sectors = uf2[: len(uf2) - len(uf2) % SECTOR.size]
    return b"".join(page[:PAGE_BYTES] for *_, page, _ in SECTOR.iter_unpack(whole_sectors))


def read_firmware(path: Path) -> Firmware:
    """Read a UF2 file, and refuse it unless it is whole and is the bridge's firmware.

    The bootloader itself would wait for ever on half a file, and would run any program.
    """
    with path.open("rb") as file:
        uf2 = file.read(FLASH_BYTES // PAGE_BYTES * SECTOR.size + 1)
    image = unwrap(uf2)
    if not image or wrap(image) != uf2:
        raise SolegateError(f"{path}: not a whole UF2 file for an RP2040. Copy it again, or run `make firmware`.")
    if not (label := LABEL.search(image)):
        raise SolegateError(f"{path}: not the firmware of a Solegate bridge. Use solegate-bridge.uf2.")
    return Firmware(uf2, label[1].decode())


if __name__ == "__main__":
    image_path, uf2_path = map(Path, sys.argv[1:])
    write_atomically(uf2_path, wrap(image_path.read_bytes()))
    print(uf2_path, read_firmware(uf2_path).version)
