"""From any kind of pixel that Pillow decodes to 8-bit grey."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from PIL.PpmImagePlugin import PpmImageFile
from PIL.TiffImagePlugin import BITSPERSAMPLE, PHOTOMETRIC_INTERPRETATION, SAMPLEFORMAT

from solegate.arrays import Pixels
from solegate.errors import SolegateError
from solegate.sole.imaging import halved

BAND_ROWS = 48  # converted whole, a scan would be held three times over
_WHITE_IS_ZERO, _SIGNED = 0, 2  # values of TIFF's tags
_BRIGHTEST_FLOAT = 1.5  # white is 1, and sharpening overshoots it


def to_grey(image: Image.Image, halvings: int = 0) -> Pixels:
    """Convert an image, and halve it so many times, a band at a time. An error's message follows the file's name."""
    if image.mode == "1":
        raise SolegateError("has only black and white, which shows no skin. Scan in grey or colour.")
    pixels = np.empty((image.height >> halvings, image.width >> halvings), np.uint8)
    for top, band in _grey_bands(image):
        if (small := halved(band, halvings)).size:
            pixels[top >> halvings : (top + BAND_ROWS) >> halvings] = small
    return pixels


def _grey_bands(image: Image.Image) -> Iterator[tuple[int, Pixels]]:
    if isinstance(image, PpmImageFile) and image.fp and [(tile[0], tile[3]) for tile in image.tile] == [("raw", "L")]:
        # What a scanner sends needs no decoding, and Pillow would first copy all of it.
        image.fp.seek(image.tile[0][2])
        for top in range(0, image.height, BAND_ROWS):
            rows = min(BAND_ROWS, image.height - top)
            if len(band := image.fp.read(rows * image.width)) < rows * image.width:
                raise EOFError("it ends before its last row")
            yield top, np.frombuffer(band, np.uint8).reshape(rows, image.width)
    else:
        convert = _deep_to_grey(image) if image.mode[0] in "IF" else _shallow_to_grey
        yield from ((top, convert(band)) for top, band in _bands(image))


def _bands(image: Image.Image) -> Iterator[tuple[int, Image.Image]]:
    for top in range(0, image.height, BAND_ROWS):
        yield top, image.crop((0, top, image.width, min(top + BAND_ROWS, image.height)))


def _shallow_to_grey(image: Image.Image) -> Pixels:
    if image.mode in ("LAB", "La"):  # lightness, and grey that is already darkened by its transparency
        return np.asarray(image.getchannel("L"))
    if image.has_transparency_data:  # what is cut away becomes an empty, dark bed
        grey, alpha = image.convert("RGBA").convert("LA").split()
        image = Image.composite(grey, Image.new("L", image.size), alpha)
    return np.asarray(image if image.mode == "L" else image.convert("L"))


def _deep_to_grey(image: Image.Image) -> Callable[[Image.Image], Pixels]:
    """Make the conversion for grey of over 8 bits. Pillow hands that over as it is stored, unscaled and uninverted."""
    tags = getattr(image, "tag_v2", {})
    is_signed, is_float = _SIGNED in tags.get(SAMPLEFORMAT, ()), image.mode == "F"
    if image.mode in ("I", "F") and getattr(tags, "prefix", None) == b"MM":  # Pillow swaps their bytes twice
        raise SolegateError("has big-endian signed or floating-point pixels. Save it with 8 or 16 unsigned bits.")

    def values(band: Image.Image) -> NDArray[Any]:
        return np.asarray(band).view(np.uint32) if image.mode == "I" and not is_signed else np.asarray(band)

    extremes = np.array([(each.min(), each.max()) for each in (values(band) for _, band in _bands(image))])
    if is_float and not -0.5 <= extremes.min() <= extremes.max() <= _BRIGHTEST_FLOAT:
        raise SolegateError("has floating-point pixels that are not between 0 and 1. Save it with 8 or 16 bits.")
    if not is_float and extremes.min() < 0:
        raise SolegateError("has pixels below zero. Save it with 8 or 16 unsigned bits.")
    shift = 0 if is_float else _bits_used(int(extremes.max()), tags.get(BITSPERSAMPLE, (16,))[0] - is_signed) - 8

    def convert(band: Image.Image) -> Pixels:
        grey = np.asarray(np.rint(255 * values(band).clip(0, 1)) if is_float else values(band) >> shift, np.uint8)
        return ~grey if tags.get(PHOTOMETRIC_INTERPRETATION) == _WHITE_IS_ZERO else grey

    return convert


def _bits_used(brightest: int, stored_bits: int) -> int:
    """How many bits white has. Scanners put the 10, 12 or 14 bits of their sensor into 16 without saying so."""
    return min(stored_bits, max(8, brightest.bit_length() + brightest.bit_length() % 2))
