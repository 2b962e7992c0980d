"""The flatbed: a quick scan of the whole glass, and a fine one of a part of it."""

import math
import re
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import BinaryIO

import numpy as np
from PIL import Image

from solegate.errors import SolegateError
from solegate.sole.grey import to_grey
from solegate.sole.sane import Sane, ScannerFault
from solegate.sole.scan import MM_PER_INCH, Scan, spare_halvings
from solegate.sole.settings import Area, ScannerSettings

__all__ = ["Scanner", "ScannerFault"]

# The hp3500 back end waits 25 s for its lamp unless the same process has scanned within this time. Each of our scans
# is a new process, so we keep the time for it.
LAMP_STAYS_WARM_S = 300
SIZE_TOLERANCE = 0.02  # back ends round a scan's size to suit their buffers, by this share
SIZE_TOLERANCE_PX = 16  # and this much more
_EXTENT = re.compile(r"(?:auto\|)?[\d.]+\.\.([\d.]+)mm")  # "0..215.9mm", or as pixma has it, "auto|0..216.069mm"


@dataclass(frozen=True)
class _Device:
    name: str
    offers: dict[str, str]  # each option, and the values that it takes

    @property
    def bed(self) -> Area | None:
        """The area of the whole glass, or None if the device cannot scan only a part of it."""
        width, height = (_EXTENT.fullmatch(self.offers.get(side, "")) for side in "xy")
        if not (width and height and "l" in self.offers and "t" in self.offers):
            return None
        return Area(0, 0, float(width[1]), float(height[1]))

    def values(self, option: str) -> list[str]:
        return re.sub(r"(dpi|bit)$", "", self.offers.get(option, "")).split("|")

    def offers_dpi(self, dpi: int) -> bool:
        spans = (value.split("..") for value in self.values("resolution") if value[:1].isdigit())
        return any(float(span[0]) <= dpi <= float(span[-1]) for span in spans)

    def eight_bit_grey(self) -> dict[str, object]:
        """The options that ask for 8-bit grey, as far as the device offers them. Colour is only slower."""
        grey = [mode for mode in self.values("mode") if re.search("gr[ae]y(?!.*diffusion)", mode, re.IGNORECASE)]
        mode: dict[str, object] = {"mode": grey[0]} if grey else {}
        return mode | ({"depth": 8} if "8" in self.values("depth") else {})


class Scanner:
    """A flatbed scanner. Its calls block, and belong on one worker thread. Only `close` may come from another."""

    def __init__(self, settings: ScannerSettings, clock: Callable[[], float] = time.monotonic) -> None:
        self._settings = settings
        self._clock = clock
        self._sane = Sane(settings.backend, settings.timeout_s)
        self._device: _Device | None = None
        self._warm_until = -math.inf

    def check(self) -> str:
        """Find the scanner and try the settings against it, without scanning. Returns a line that describes it."""
        self._device = device = self._find()
        bed = f", {device.bed.width_mm:.0f} x {device.bed.height_mm:.0f} mm" if device.bed else ""
        virtual = "" if self._settings.real else ", not a real scanner"
        return f"{device.name}{bed}, at {self._settings.quick_dpi} and {self._settings.fine_dpi} dpi{virtual}"

    def quick(self) -> Scan:
        return self._scan_or_retry(self._settings.quick_dpi, None)

    def fine(self, area: Area) -> Scan:
        """Scan exactly this area at the fine resolution. Any part of it that is off the glass is black."""
        return self._scan_or_retry(self._settings.fine_dpi, area)

    def close(self) -> None:
        self._sane.close()

    def _scan_or_retry(self, dpi: int, area: Area | None) -> Scan:
        try:
            return self._scan(dpi, area)
        except ScannerFault:
            return self._scan(dpi, area)

    def _scan(self, dpi: int, area: Area | None) -> Scan:
        # The device is forgotten until this succeeds: its name holds a USB address, which a replug changes.
        device, self._device = self._device or self._find(), None
        window = _window(area, device.bed) if area and device.bed else device.bed
        options = device.eight_bit_grey() | self._settings.options | {"resolution": dpi}
        if window:
            options |= {"l": window.left_mm, "t": window.top_mm, "x": window.width_mm, "y": window.height_mm}
        warm = self._clock() < self._warm_until
        with self._sane.scan(device.name, options, {"HP3500_NOWARMUP": str(int(warm))}) as pnm:
            scan = _decode(pnm, dpi, window)
        self._device, self._warm_until = device, self._clock() + LAMP_STAYS_WARM_S
        return _cut(scan, window, area) if area else scan

    def _find(self) -> _Device:
        wanted = self._settings.device
        names = [name for name in self._sane.devices() if wanted in (name, self._settings.backend)]
        if not names:
            self._warm_until = -math.inf
            raise ScannerFault(f"SANE finds no scanner called {wanted}. Check its cable and power, and scanner.device.")
        if len(names) > 1:
            raise ScannerFault(f"SANE finds {' and '.join(names)}. Name one of them in scanner.device.")
        device = _Device(names[0], self._sane.options(names[0]))
        _check_settings(self._settings, device)
        return device


def _check_settings(settings: ScannerSettings, device: _Device) -> None:
    """Raise unless the device offers both resolutions and every option in the settings.

    scanimage would round a resolution that it lacks, and every length measured on the scan would be wrong.
    """
    for setting, dpi in (("quick_dpi", settings.quick_dpi), ("fine_dpi", settings.fine_dpi)):
        if not device.offers_dpi(dpi):
            offered = ", ".join(filter(None, device.values("resolution"))) or "no choice of"
            raise ScannerFault(f"{device.name} offers {offered} dpi, not {dpi}. Change scanner.{setting}.")
    if unknown := [name for name in settings.options if name not in device.offers]:
        raise ScannerFault(f"{device.name} has no option {unknown[0]!r}. Remove it from scanner.options.")


def _window(area: Area, bed: Area) -> Area:
    """The whole millimetres of glass that cover an area, since some scanners move by no less."""

    def span(start_mm: float, length_mm: float, bed_mm: float) -> tuple[float, float]:
        first = min(max(math.floor(start_mm), 0), math.floor(bed_mm) - 1)
        return first, min(max(math.ceil(start_mm + length_mm), first + 1), bed_mm) - first

    left, width = span(area.left_mm, area.width_mm, bed.width_mm)
    top, height = span(area.top_mm, area.height_mm, bed.height_mm)
    return Area(left, top, width, height)


def _decode(pnm: BinaryIO, dpi: int, window: Area | None) -> Scan:
    """Read an image, `coarsened`, and check that it is of the window that was asked for."""
    halvings = spare_halvings(dpi)
    try:
        image = Image.open(pnm, formats=["PPM"])
        pixels = to_grey(image, halvings)
    except SolegateError as error:
        raise ScannerFault(f"The scanner's image {error}") from None
    except (OSError, ValueError, EOFError, Image.DecompressionBombError):
        raise ScannerFault("The scanner sent only part of an image. Check its cable and power.") from None
    if window:
        _check_size(image, window, dpi)
    return Scan(pixels, dpi / (1 << halvings), halvings)


def _check_size(image: Image.Image, window: Area, dpi: int) -> None:
    expected = np.array([window.width_mm, window.height_mm]) * dpi / MM_PER_INCH
    if not np.allclose(image.size, expected, rtol=SIZE_TOLERANCE, atol=SIZE_TOLERANCE_PX):
        raise ScannerFault(
            f"The scanner sent {image.width} x {image.height} pixels where {dpi} dpi makes {expected[0]:.0f} x "
            f"{expected[1]:.0f}. Set a resolution that it really has."
        )


def _cut(scan: Scan, window: Area | None, area: Area) -> Scan:
    corner_mm = np.subtract((area.left_mm, area.top_mm), (window.left_mm, window.top_mm) if window else 0)
    left, top, width, height = (round(mm * scan.px_per_mm) for mm in (*corner_mm, area.width_mm, area.height_mm))
    return replace(scan, pixels=np.asarray(Image.fromarray(scan.pixels).crop((left, top, left + width, top + height))))
