"""Loading firmware: send the bridge to its bootloader, write to the drive that appears, and see the version come up.

The bootloader is in ROM, so no image and no power cut can put a bridge beyond another try.
"""

import os
import termios
import time
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from pathlib import Path
from threading import Event
from typing import TypeVar

from serial import Serial

from solegate.errors import SolegateError
from solegate.gpio import GpioFault, Pins
from solegate.mat.bridge.settings import BridgeSettings
from solegate.mat.bridge.uf2 import read_firmware
from solegate.mat.settings import MatSettings
from solegate.mat.sources.bridge import Bridge

BOOTLOADER_BAUD = 1200
RESET_S = 0.1
BridgeHealth = Mapping[str, object]
Found = TypeVar("Found")


def flash(uf2: Path, settings: MatSettings, ask_unit: Callable[[], BridgeHealth | None], patience_s: float = 8) -> str:
    """Write firmware to the bridge, and return the version that it then reports.

    `ask_unit` gives the running unit's view of the bridge, or None.
    """
    firmware = read_firmware(uf2)
    if settings.source == "replay":
        raise SolegateError('mat.source is "replay", so this unit has no bridge. Set it to "spi" or "serial".')
    drive = _enter_bootloader(settings, patience_s)
    boot_before = (ask_unit() or {}).get("boot")
    _write(drive, firmware.uf2)

    def version_since() -> object:
        health = ask_unit() or _listen(settings)
        return health.get("firmware") if health.get("boot") != boot_before else None

    version = _await(version_since, patience_s)
    if version != firmware.version:
        seen = f"still runs {version}" if version else "sends no samples"
        raise SolegateError(
            f"{firmware.version} was written, but the bridge {seen}. Run `solegate doctor`, then flash it again."
        )
    return firmware.version


def _enter_bootloader(settings: MatSettings, patience_s: float) -> Path:
    bridge, port = settings.bridge, settings.usb_port
    drive = _find_drive(bridge)
    if not drive and port.exists():
        # The running unit's lock is advisory, so it need not let go. The port vanishes in the middle of this.
        with suppress(OSError, termios.error):
            Serial(str(port), BOOTLOADER_BAUD).close()
        drive = _await(lambda: _find_drive(bridge), patience_s)
    if not drive:
        with suppress(GpioFault):  # a PC has no pins
            _reset_with_bootsel_held(bridge)
        drive = _await(lambda: _find_drive(bridge), patience_s)
    if not drive:
        raise SolegateError(
            "The bridge's bootloader did not appear. Plug its USB cable in while you hold its BOOTSEL button, "
            "and try again."
        )
    return drive


def _reset_with_bootsel_held(bridge: BridgeSettings) -> None:
    """Reset the bridge into its bootloader through two pins. Each works a transistor that pulls a line low."""
    with closing(Pins()) as pins:
        for pin in (bridge.run_pin, bridge.bootsel_pin):
            pins.claim_output(pin)
            pins.drive(pin, True)
        for pin in (bridge.run_pin, bridge.bootsel_pin):
            time.sleep(RESET_S)
            pins.drive(pin, False)


def _find_drive(bridge: BridgeSettings) -> Path | None:
    drives = list(bridge.boot_drive.parent.glob(bridge.boot_drive.name))
    if len(drives) > 1:
        raise SolegateError(f"{len(drives)} RP2040 boards are in their bootloaders. Unplug all but the bridge.")
    return drives[0] if drives else None


def _write(drive: Path, uf2: bytes) -> None:
    """Write the firmware to the bootloader's raw drive. It takes UF2 sectors anywhere, so it need not be mounted."""
    try:
        file = drive.open("r+b")
    except PermissionError as error:
        raise SolegateError(f"{drive}: Permission denied. Run this again with sudo.") from error
    # The bridge restarts on the last sector and may not acknowledge it. Its version is the proof.
    with suppress(OSError), file:
        file.write(uf2)
        file.flush()
        os.fsync(file.fileno())


def _listen(settings: MatSettings) -> BridgeHealth:
    source = Bridge(settings)
    with closing(source.read(Event())) as items:
        next(items)
    return source.health()


def _await(look: Callable[[], Found | None], patience_s: float) -> Found | None:
    deadline = time.monotonic() + patience_s
    while not (found := look()) and time.monotonic() < deadline:
        time.sleep(0.1)
    return found
