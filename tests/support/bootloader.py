"""An RP2040's boot ROM beside the virtual bridge: a drive that appears, takes UF2 sectors and starts what it got."""

import re
import struct
from threading import Event, Thread

from solegate.mat.bridge.settings import BridgeSettings
from solegate.mat.bridge.uf2 import wrap

PINS = BridgeSettings()


def firmware_file(folder, version):
    (folder / "bridge.uf2").write_bytes(wrap(bytes(1000) + f"solegate-bridge {version}\0".encode() + bytes(1000)))
    return folder / "bridge.uf2"


class Bootloader:
    """A `hung` bridge ignores USB, and one with `worn` flash keeps its old firmware."""

    def __init__(self, bridge, hung=False, worn=False, drive=None):
        self._bridge, self._hung, self._worn = bridge, hung, worn
        self._drive, self._stop = drive or bridge.usb.path.with_name("bootloader-1"), Event()
        self._thread = Thread(target=self._run)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._stop.set()
        self._thread.join()

    def enter(self):
        self._bridge.power_off()
        self._drive.touch()

    def _run(self):
        while not self._stop.wait(0.005):
            if self._drive.exists():
                self._start_if_complete(self._drive.read_bytes())
            elif self._is_called():
                self.enter()

    def _is_called(self):
        header = self._bridge.header
        by_pins = header.pulses(PINS.run_pin) and header.pulses(PINS.bootsel_pin) and not header.is_high(PINS.run_pin)
        return by_pins if self._hung else self._bridge.usb.is_set_to_1200_baud()

    def _start_if_complete(self, written):
        if not written or len(written) < 512 * struct.unpack_from("<I", written, 24)[0]:
            return
        image = b"".join(written[at + 32 : at + 288] for at in range(0, len(written), 512))
        self._drive.unlink()
        self._hung = False
        self._bridge.power_on("1.0.0+host" if self._worn else re.search(rb"bridge (.*?)\0", image)[1].decode())
