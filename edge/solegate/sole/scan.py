"""A flatbed scan, and reading one from a file."""

import math
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageOps, ImageSequence, TiffImagePlugin, UnidentifiedImageError

from solegate.arrays import Pixels
from solegate.errors import SolegateError
from solegate.sole.grey import to_grey
from solegate.sole.imaging import halved
from solegate.sole.ridges.minutiae import DPI as RIDGE_DPI

MM_PER_INCH = 25.4
FORMATS = ("JPEG", "PNG", "TIFF", "PPM", "BMP", "JPEG2000", "WEBP", "GIF")
MAX_PIXELS = 80_000_000  # A3 at 600 dpi is 70 million
MIN_DPI, MAX_DPI = 100, 1200  # 72 and 96 are what programs write when they do not know
MAX_PAGES = 20
MAX_BED_MM = 650  # the long side of A2, and a margin
_THUMBNAIL_OR_MASK = 0b101  # in TIFF's NewSubfileType
_UNITS_PER_INCH = {2: 1, 3: 2.54}  # by EXIF's ResolutionUnit: inches, which is the default, or centimetres
_UNREADABLE = {  # by what the file's first bytes hold
    (b"%PDF",): "is a PDF, which cannot be read.",
    (b"ftyphei", b"ftypmif1", b"ftypavif"): "is a HEIC or AVIF image, which cannot be read.",
    (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"): "is a TIFF that is cut short, or whose kind of pixel cannot be read.",
    (b"\xff\xd8\xff",): "is a JPEG that is cut short, or has over 8 bits.",
}

# Pillow's own decoder, which it uses for uncompressed files, garbles those that keep their colours in separate planes.
TiffImagePlugin.READ_LIBTIFF = True
# It decodes 12 and 16-bit grey, but does not list it in both byte orders with either end as white.
TiffImagePlugin.OPEN_INFO |= {
    (order, photometric, (1,), 1, (bits,), ()): modes
    for photometric in (0, 1)
    for order, bits, modes in (
        (b"II", 12, ("I;16", "I;12")),
        (b"MM", 12, ("I;16", "I;12")),
        (b"MM", 16, ("I;16B", "I;16B")),
    )
}


@dataclass(frozen=True)
class Scan:
    """A grey image with square pixels, as seen from under the glass."""

    pixels: Pixels
    dpi: float
    halvings: int = 0  # since it was scanned

    @property
    def px_per_mm(self) -> float:
        return self.dpi / MM_PER_INCH

    @property
    def scanned_dpi(self) -> float:
        return self.dpi * (1 << self.halvings)

    def coarsened(self) -> "Scan":
        """The scan, halved as often as it can be without losing its ridges."""
        times = spare_halvings(self.dpi)
        return Scan(halved(self.pixels, times), self.dpi / (1 << times), self.halvings + times)


def pages_in(path: Path) -> int:
    """How many scans a file holds. Only a TIFF can hold several."""
    with _opened(path) as image:
        return len(_frames(path, image))


def read_scan(path: Path, dpi: float | None = None, page: int = 1) -> Scan:
    """Read a page of an image file as a scan. `dpi` overrides the file's own resolution.

    Size and resolution are checked before any pixel is decoded. The scan comes `coarsened`, and is never held finer.
    """
    with _opened(path) as image:
        image.seek(_frames(path, image)[page - 1])
        if image.width * image.height > MAX_PIXELS:
            raise Image.DecompressionBombError
        across, down = _resolution(path, image, dpi)
        halvings, whole_width = spare_halvings(min(across, down)), image.width
        # A JPEG need not be decoded in colour, or at its whole size.
        image.draft("L", (max(1, image.width >> halvings), max(1, image.height >> halvings)))
        done = round(math.log2(whole_width / image.width))
        if (orientation := image.getexif().get(ExifTags.Base.Orientation, 1)) in (5, 6, 7, 8):  # it is on its side
            across, down = down, across
        if orientation != 1:
            ImageOps.exif_transpose(image, in_place=True)
        try:
            pixels = _with_square_pixels(to_grey(image, halvings - done), across / down)
            return Scan(pixels, min(across, down) / (1 << halvings), halvings)
        except SolegateError as error:
            raise SolegateError(f"{path} {error}") from None


def spare_halvings(dpi: float) -> int:
    """How often a scan can be halved and still have the resolution at which ridges are read."""
    return max(0, math.floor(math.log2(dpi / RIDGE_DPI)))


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    """Open an image, and put whatever goes wrong with it into words."""
    try:
        # Given a path, Pillow maps the file into memory, and then turns a TIFF wrongly.
        with warnings.catch_warnings(action="ignore"), path.open("rb") as file:
            start = file.read(16)
            yield Image.open(file, formats=FORMATS)
    except Image.DecompressionBombError:
        raise SolegateError(f"{path} has over {MAX_PIXELS // 10**6} million pixels. Scan at 600 dpi or less.") from None
    except UnidentifiedImageError:
        known = (cause for marks, cause in _UNREADABLE.items() if any(mark in start for mark in marks))
        cause = next(known, "is not an image that can be read, or is cut short.")
        cure = "Save a scan as PNG, JPEG or TIFF with 8 bits, and a recording as .wav."
        raise SolegateError(f"{path} {cause} {cure}") from None
    except (OSError, ValueError, SyntaxError, TypeError, KeyError, EOFError, struct.error) as error:
        if strerror := getattr(error, "strerror", None):
            raise SolegateError(f"{path}: {strerror}. Check the path.") from None
        raise SolegateError(f"{path} is damaged or cut short ({error}). Scan again.") from None


def _frames(path: Path, image: Image.Image) -> list[int]:
    """The numbers of the frames that are pages, and not thumbnails or masks."""
    if not isinstance(image, TiffImagePlugin.TiffImageFile):
        return [0]
    pages = []
    for number, _ in enumerate(ImageSequence.Iterator(image)):
        if not image.tag_v2.get(ExifTags.Base.NewSubfileType, 0) & _THUMBNAIL_OR_MASK:
            pages.append(number)
        if len(pages) > MAX_PAGES or number > 3 * MAX_PAGES:
            raise SolegateError(f"{path} has over {MAX_PAGES} pages. Split it.")
    return pages or [0]


def _resolution(path: Path, image: Image.Image, given: float | None) -> tuple[float, float]:
    stated = (given, given) if given is not None else image.info.get("dpi") or _exif_dpi(image)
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


def _exif_dpi(image: Image.Image) -> tuple[float, float]:
    """The resolution in the image's EXIF data, or zeros. A WebP file has no other place for it."""
    exif, tags = image.getexif(), ExifTags.Base
    units_per_inch = _UNITS_PER_INCH.get(exif.get(tags.ResolutionUnit, 2), 0)
    across = exif.get(tags.XResolution, 0)
    return units_per_inch * across, units_per_inch * exif.get(tags.YResolution, across)


def _with_square_pixels(pixels: Pixels, stretch: float) -> Pixels:
    if stretch == 1:
        return pixels
    height, width = pixels.shape
    size = max(1, round(width / max(stretch, 1))), max(1, round(height * min(stretch, 1)))
    return np.asarray(Image.fromarray(pixels).resize(size))
