"""The mat's samples on the local socket, for a client that stalls."""

import socket
from contextlib import closing

import numpy as np
import pytest

from solegate.broadcast import Broadcast
from solegate.control.server import SocketServer
from solegate.kernel.bridge import BLOCK_S, BLOCK_SCANS
from solegate.mat.stream import Block
from solegate.protocol.samples import decode_samples
from solegate.protocol.wire import short_address


@pytest.mark.parametrize(("stall_s", "is_whole"), [(15, True), (30, False)])
def test_a_client_may_stall_for_seconds_while_guests_cross_but_not_for_ever(tmp_path, stall_s, is_whole):
    sampled, blocks, received = Broadcast(), round(stall_s / BLOCK_S), 0
    with closing(SocketServer(tmp_path / "socket", None, None, sampled)), socket.socket(socket.AF_UNIX) as client:
        with short_address(tmp_path / "socket") as address:
            client.connect(address)
        client.sendall(b'{"command": "samples"}\n')
        with client.makefile("rb") as lines:
            lines.readline()
            for number in range(blocks):
                sampled.send(Block(np.zeros((BLOCK_SCANS, 176), np.int16), read_at=number))
            while received < blocks and (line := lines.readline()):
                assert decode_samples(line, lines).read_at == received
                received += 1
    assert (received == blocks) == is_whole
