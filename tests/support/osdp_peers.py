"""The far end of an RS-485 cable: libosdp's own reader or controller, on its own thread, behind a pseudo-terminal."""

import os
import select
import tty
from contextlib import closing, contextmanager

import osdp
from osdp import Capability, LibFlag

KEY, OTHER_KEY = bytes(range(1, 17)), bytes(range(2, 18))
QUIET = osdp.LogLevel.Emergency
GREEN, RED = (
    osdp.commands.LED(temporary=osdp.commands.TemporaryLEDParams(on_color=colour, on_count=1, timer_count=20))
    for colour in (osdp.LEDColor.Green, osdp.LEDColor.Red)
)


class Cable(osdp.Channel):
    """While it is pulled, all that either end sends is lost. If it is only deaf, just what the unit sends."""

    def __init__(self, path):
        self.path, self.is_pulled, self.is_deaf = path, False, False
        self.heard = b""
        self._fd, self._port = os.openpty()
        tty.setraw(self._port)
        path.symlink_to(os.ttyname(self._port))

    def read(self, max_bytes):
        received = os.read(self._fd, max_bytes) if select.select([self._fd], [], [], 0)[0] else b""
        self.heard += received
        return b"" if self.is_pulled or self.is_deaf else received

    def write(self, buf):
        return len(buf) if self.is_pulled else os.write(self._fd, buf)

    def flush(self):
        self.read(4096)

    def close(self):
        self.path.unlink()
        os.close(self._fd)
        os.close(self._port)


@contextmanager
def _running(path, make, key, flags):
    with closing(Cable(path)) as cable:
        peer = make(osdp.PDInfo(0, cable, key, flags=flags or [LibFlag.EnforceSecure] * bool(key)))
        peer.cable = cable
        peer.start()
        try:
            yield peer
        finally:
            peer.teardown()


def far_reader(path, key=KEY, flags=()):
    """A reader at address 0. With no key it speaks plain text, unless it is in install mode."""
    can = [(Capability.CardDataFormat, 1, 0), (Capability.LEDControl, 4, 1), (Capability.AudibleControl, 2, 1)]
    return _running(path, lambda info: osdp.PeripheralDevice(info, osdp.PDCapabilities(can), QUIET), key, flags)


def far_controller(path, key=KEY, flags=()):
    """A controller that polls address 0."""
    return _running(path, lambda info: osdp.ControlPanel([info], QUIET), key, flags)


def wiegand26(bits):
    """A card, from a string of its 26 bits."""
    return osdp.events.CardRead(data=(int(bits.replace(" ", ""), 2) << 6).to_bytes(4), bits=26)


CARD = wiegand26("0 01110101 1011110011010001 1")  # facility 117, card 48337: the tag that is printed 7716049
OTHER_CARD = wiegand26("1 00000001 0000000000000001 0")  # 65537
