"""A flatbed scan, and reading one from a file."""

import struct
import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from solegate.arrays import Pixels
from solegate.errors import SolegateError

MM_PER_INCH = 25.4
FORMATS = ("JPEG", "PNG", "TIFF", "PPM")
MAX_PIXELS = 80_000_000  # A3 at 600 dpi is 70 million
MIN_DPI, MAX_DPI = 100, 1200  # 72 and 96 are what programs write when they do not know
BAND_ROWS = 48
MAX_BED_MM = 650  # the long side of A2, and a margin


@dataclass(frozen=True)
class Scan:
    """A grey image with square pixels, as seen from under the glass."""

    pixels: Pixels
    dpi: float

    @property
    def px_per_mm(self) -> float:
        return self.dpi / MM_PER_INCH


def read_scan(path: Path, dpi: float | None = None) -> Scan:
    """Read an image file as a scan. `dpi` overrides the file's own resolution.

    Size and resolution are checked before any pixel is decoded.
    """
    try:
        # Given a path, Pillow maps the file into memory, and then turns a TIFF wrongly.
        with warnings.catch_warnings(action="ignore"), path.open("rb") as file:
            image = Image.open(file, formats=FORMATS)
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            if image.mode == "F":  # such a file does not say which value is white
                raise SolegateError(f"{path} has floating-point pixels. Save it with 8 or 16 bits.")
            across, down = _resolution(path, image, dpi)
            return Scan(_pixels(_upright(image, across / down)), min(across, down))
    except Image.DecompressionBombError:
        raise SolegateError(f"{path} has over {MAX_PIXELS // 10**6} million pixels. Scan at 600 dpi or less.") from None
    except UnidentifiedImageError:
        cure = "Save a scan as one of those, and a recording as .wav."
        raise SolegateError(f"{path} is not a JPEG, PNG, TIFF or PNM image, or is cut short. {cure}") from None
    except (OSError, ValueError, SyntaxError, struct.error) as error:
        if cause := getattr(error, "strerror", None):
            raise SolegateError(f"{path}: {cause}. Check the path.") from None
        raise SolegateError(f"{path} is damaged or cut short ({error}). Scan again.") from None


def _resolution(path: Path, image: Image.Image, given: float | None) -> tuple[float, float]:
    stated = (given, given) if given is not None else image.info.get("dpi", (0, 0))
    across, down = (round(float(value), 1) for value in stated)  # PNG holds dots per metre
    if given is None and not across > 1:  # Pillow reads a TIFF with no resolution as 1 dpi
        raise SolegateError(f"{path} does not state its resolution. Give it with --dpi.")
    if not (MIN_DPI <= across <= MAX_DPI and MIN_DPI <= down <= MAX_DPI):
        problem = f"is outside {MIN_DPI} to {MAX_DPI}"
    elif (bed_mm := MM_PER_INCH * max(image.width / across, image.height / down)) > MAX_BED_MM:
        problem = f"would make it {bed_mm:.0f} mm long"
    else:
        return across, down
    raise SolegateError(f"{path}: {across:g} x {down:g} dpi {problem}. Give the true resolution with --dpi.")


def _upright(image: Image.Image, stretch: float) -> Image.Image:
    """Turn an image as its EXIF tag says, and make its pixels square."""
    image.draft("L", None)  # a JPEG's colour need not be decoded
    if stretch != 1:
        image = image.resize((round(image.width / max(stretch, 1)), round(image.height * min(stretch, 1))))
    ImageOps.exif_transpose(image, in_place=True)
    return image


def _pixels(image: Image.Image) -> Pixels:
    """Convert an image to 8-bit grey, a band at a time. Converted whole, a scan would be held three times over."""
    pixels = np.empty((image.height, image.width), np.uint8)
    for top in range(0, image.height, BAND_ROWS):
        pixels[top : top + BAND_ROWS] = _grey(image.crop((0, top, image.width, min(top + BAND_ROWS, image.height))))
    return pixels


def _grey(image: Image.Image) -> Pixels:
    if image.mode.startswith("I"):
        return np.asarray(np.asarray(image) >> 8, np.uint8)
    if image.has_transparency_data:  # what is cut away becomes an empty, dark bed
        grey, alpha = image.convert("RGBA").convert("LA").split()
        image = Image.composite(grey, Image.new("L", image.size), alpha)
    return np.asarray(image if image.mode == "L" else image.convert("L"))
