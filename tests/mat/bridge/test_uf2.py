import struct

import pytest

from solegate.errors import SolegateError
from solegate.mat.bridge.uf2 import read_firmware, wrap

# The label straddles two sectors.
IMAGE = bytes(250) + b"solegate-bridge 2.0.0+cafe\0" + bytes(400)
UF2 = wrap(IMAGE)


def test_sectors_are_as_the_bootloader_wants_them():
    assert len(UF2) == 3 * 512
    assert UF2[512:544] == b"UF2\nWQ]\x9e" + struct.pack("<6I", 0x2000, 0x10000100, 256, 1, 3, 0xE48BFF56)
    assert UF2[544:1024] == IMAGE[256:512] + bytes(220) + b"0o\xb1\n"


def test_the_version_is_read_from_the_image(tmp_path):
    (tmp_path / "a.uf2").write_bytes(UF2)
    assert read_firmware(tmp_path / "a.uf2").version == "2.0.0+cafe"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not a whole UF2"),
        (IMAGE, "not a whole UF2"),
        (UF2[:1024], "not a whole UF2"),
        (UF2[:-1], "not a whole UF2"),
        (UF2.replace(b"\x56\xff\x8b\xe4", b"\x59\xff\x8b\xe4"), "for an RP2040"),
        (wrap(b"somebody else's program"), "not the firmware of a Solegate bridge"),
    ],
    ids=["empty", "raw", "sector missing", "byte missing", "RP2350", "foreign"],
)
def test_anything_else_is_refused(tmp_path, content, cause):
    (tmp_path / "a.uf2").write_bytes(content)
    with pytest.raises(SolegateError, match=cause):
        read_firmware(tmp_path / "a.uf2")
