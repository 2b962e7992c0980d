import os

import numpy as np
import pytest

from solegate.kernel import ffi
from solegate.kernel.bridge import BLOCK_BYTES, gather, unpack


@pytest.mark.parametrize("channels", [2, 60, 176])
def test_unpack_agrees_with_numpy(channels):
    blocks = np.random.default_rng(0).integers(0, 256, (3, BLOCK_BYTES), np.uint8)
    bits = np.unpackbits(blocks[:, ffi.offsetof("struct sg_block", "scans") : -4], bitorder="little")
    expected = bits.reshape(30, 176, 12) @ 2 ** np.arange(12) - 2048
    np.testing.assert_array_equal(unpack(blocks.tobytes(), channels), expected[:, :channels])


@pytest.mark.parametrize(("size", "channels"), [(BLOCK_BYTES - 1, 176), (BLOCK_BYTES, 178), (BLOCK_BYTES, 3)])
def test_unpack_refuses_what_would_overrun(size, channels):
    with pytest.raises(ValueError, match="cannot unpack"):
        unpack(bytes(size), channels)


def test_gather_stops_when_it_has_enough_or_the_device_is_quiet_or_gone():
    reader, writer = os.pipe2(os.O_NONBLOCK)
    data = np.random.default_rng(0).bytes(10_000)
    os.write(writer, data)
    assert [gather(reader, 0, 9000) for _ in range(3)] == [data[:9000], data[9000:], b""]
    os.close(writer)
    with pytest.raises(OSError, match="No such device"):
        gather(reader, 1, 1)
    os.close(reader)
