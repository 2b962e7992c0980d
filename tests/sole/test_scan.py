import struct

import numpy as np
import pytest
from PIL import ExifTags, Image, TiffImagePlugin

from solegate.errors import SolegateError
from solegate.sole.scan import pages_in, read_scan

GREY = np.random.default_rng(0).integers(0, 256, (60, 40), np.uint8)
DEEP = GREY.astype(np.uint16) * 257


def saved(path, image, dpi=(300, 300), **options):
    image.save(path, **({"dpi": dpi} if dpi else {}), **options)
    return path


@pytest.mark.parametrize(
    ("name", "image", "options"),
    [
        ("16-bit.png", Image.fromarray(DEEP), {}),
        ("16-bit.tif", Image.fromarray(DEEP), {}),
        ("big-endian.tif", Image.frombytes("I;16B", (40, 60), DEEP.astype(">u2").tobytes()), {}),
        ("palette.png", Image.fromarray(GREY).convert("P"), {}),
        ("alpha.png", Image.fromarray(GREY).convert("RGBA"), {}),
        ("12-bits-in-16.png", Image.fromarray(DEEP >> 4), {}),
        ("16-bits-in-32.tif", Image.fromarray(DEEP.astype(np.int32)), {}),
        ("float.tif", Image.fromarray(GREY.astype(np.float32) / 255), {}),
        ("cmyk.tif", Image.fromarray(GREY).convert("CMYK"), {}),
        ("lab.tif", Image.merge("LAB", [Image.fromarray(GREY)] * 3), {}),
        ("colour.bmp", Image.fromarray(GREY).convert("RGB"), {}),
        ("lzw.tif", Image.fromarray(GREY).convert("RGB"), {"compression": "tiff_lzw"}),
    ],
)
def test_every_way_to_save_a_scan_reads_the_same(tmp_path, name, image, options):
    scan = read_scan(saved(tmp_path / name, image, **options))
    assert scan.dpi == 300
    assert (scan.pixels == GREY).all()


@pytest.mark.parametrize(("top", "pixels"), [(255, GREY), (65535, DEEP.astype(">u2"))])
def test_a_pgm_from_sane_needs_its_resolution(tmp_path, top, pixels):
    path = tmp_path / "scan.pgm"
    path.write_bytes(b"P5\n# SANE data follows\n40 60\n%d\n" % top + pixels.tobytes())
    assert (read_scan(path, 150).pixels == GREY).all()
    with pytest.raises(SolegateError, match=r"does not state its resolution.*--dpi"):
        read_scan(path)


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif"])
def test_an_exif_rotation_is_applied(tmp_path, suffix):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    path = saved(
        tmp_path / f"turned{suffix}",
        Image.fromarray(np.rot90(GREY)),
        exif=exif,
        **{"quality": 100} if suffix == ".jpg" else {},
    )
    assert np.abs(read_scan(path).pixels.astype(int) - GREY).max() <= 2


def test_what_is_cut_away_becomes_bed(tmp_path):
    pixels = read_scan(
        saved(tmp_path / "cut.png", Image.fromarray(np.dstack([GREY, np.uint8(255) * (GREY > 99)])))
    ).pixels
    assert (pixels == GREY * (GREY > 99)).all()


def test_pixels_are_made_square(tmp_path):
    scan = read_scan(saved(tmp_path / "oblong.tif", Image.fromarray(GREY), dpi=(300, 600)))
    assert (scan.dpi, scan.pixels.shape) == (300, (30, 40))


@pytest.mark.parametrize(
    ("suffix", "dpi"), [(".jpg", (72, 72)), (".jpg", None), (".tif", None), (".png", (9600, 9600))]
)
def test_an_absurd_resolution_asks_for_the_true_one(tmp_path, suffix, dpi):
    path = saved(tmp_path / f"scan{suffix}", Image.fromarray(GREY), dpi)
    with pytest.raises(SolegateError, match="--dpi"):
        read_scan(path)
    assert read_scan(path, 200).dpi == 200


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"P5 9000 9000 255 ", "over 80 million pixels"),
        (b"P5 90000 90000 255 ", "over 80 million pixels"),
        (b"P5 5000 5000 255 ", "847 mm long"),
        (b"P5 40 60 255 short", "damaged or cut short"),
        (b"subject,path\n", "not an image"),
        (b"", "not an image"),
        (b"%PDF-1.7", "is a PDF"),
        (b"\0\0\0\x18ftypheic", "is a HEIC"),
        (b"II*\0\x08\0\0\0", "is a TIFF that is cut short"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, content, message):
    (tmp_path / "bad.pgm").write_bytes(content)
    with pytest.raises(SolegateError, match=f"bad.pgm.*{message}"):
        read_scan(tmp_path / "bad.pgm", 150)


@pytest.mark.parametrize(
    ("pixels", "cause"),
    [
        (GREY.astype(np.float32), "not between 0 and 1"),
        (GREY > 99, "black and white"),
        (-GREY.astype("i4"), "below zero"),
    ],
)
def test_pixels_that_cannot_be_read_as_grey_are_named(tmp_path, pixels, cause):
    with pytest.raises(SolegateError, match=f"odd.tif .*{cause}"):
        read_scan(saved(tmp_path / "odd.tif", Image.fromarray(pixels)))


def raw_tiff(path, order, pixels, bits, photometric):
    """Write a grey TIFF as the specification has it, for the kinds that Pillow does not write."""
    if bits == 12:
        strip = np.packbits(np.unpackbits(pixels.astype(">u2").view("u1")).reshape(-1, 16)[:, 4:]).tobytes()
    else:
        strip = pixels.astype(f"{order}u{bits // 8}").tobytes()
    start = {"<": b"II*\0", ">": b"MM\0*"}[order] + struct.pack(f"{order}I", 8)
    tags = TiffImagePlugin.ImageFileDirectory_v2(start)
    tags.update({256: 40, 257: 60, 258: bits, 262: photometric, 273: 0, 278: 60, 279: len(strip)})
    path.write_bytes(start + tags.tobytes(8) + strip)
    return path


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("bits", [8, 12, 16])
@pytest.mark.parametrize("photometric", [0, 1])
def test_grey_tiffs_of_every_depth_and_polarity_read_the_same(tmp_path, order, bits, photometric):
    stored = (GREY if photometric else ~GREY).astype(np.uint16) << bits - 8
    assert (read_scan(raw_tiff(tmp_path / "grey.tif", order, stored, bits, photometric), 300).pixels == GREY).all()


def test_a_cmyk_jpeg_is_no_negative(tmp_path):
    path = saved(tmp_path / "cmyk.jpg", Image.fromarray(GREY).convert("CMYK"), quality=100)
    assert np.abs(read_scan(path).pixels.astype(int) - GREY).max() <= 2


def test_every_page_is_read_and_no_thumbnail(tmp_path):
    with TiffImagePlugin.AppendingTiffWriter(tmp_path / "pages.tif", new=True) as file:
        for pixels, kind, dpi in ((GREY[::4, ::4], 1, 75), (GREY, 2, 300), (~GREY, 2, 150)):
            Image.fromarray(pixels).save(file, "TIFF", dpi=(dpi, dpi), tiffinfo={254: kind})
            file.newFrame()
    assert pages_in(tmp_path / "pages.tif") == 2
    first, second = (read_scan(tmp_path / "pages.tif", page=page) for page in (1, 2))
    assert (first.dpi, second.dpi) == (300, 150)
    assert (first.pixels == GREY).all() and (second.pixels == ~GREY).all()


@pytest.mark.parametrize("suffix", [".png", ".tif"])
def test_oblong_pixels_are_made_square_in_an_image_on_its_side(tmp_path, suffix):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    path = saved(tmp_path / f"turned{suffix}", Image.fromarray(GREY), (300, 600), exif=exif)
    assert read_scan(path).pixels.shape == (40, 30)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(SolegateError, match=r"gone\.png: No such file"):
        read_scan(tmp_path / "gone.png")


@pytest.mark.parametrize("suffix", [".pgm", ".png", ".jpg"])
@pytest.mark.parametrize(("dpi", "factor"), [(599, 1), (600, 2), (1200, 4)])
def test_a_scan_that_is_finer_than_ridges_need_is_read_smaller(tmp_path, suffix, dpi, factor):
    slope = np.add.outer(np.arange(147), np.arange(101)).astype(np.uint8)
    scan = read_scan(saved(tmp_path / f"fine{suffix}", Image.fromarray(slope)), dpi)
    rows, columns = 147 // factor, 101 // factor
    means = slope[: rows * factor, : columns * factor].reshape(rows, factor, columns, factor).mean(axis=(1, 3))
    assert (scan.dpi, scan.scanned_dpi) == (dpi / factor, dpi)
    assert scan.pixels.shape == pytest.approx(means.shape, abs=1)
    assert np.abs(scan.pixels[:rows, :columns] - means).max() <= 2


@pytest.mark.parametrize(("name", "unit", "stated"), [("a.webp", 2, 300), ("a.webp", 3, 118.11), ("a.png", 2, 300)])
def test_a_resolution_in_exif_counts(tmp_path, name, unit, stated):
    exif, tags = Image.Exif(), ExifTags.Base
    exif.update({tags.XResolution: stated, tags.YResolution: stated, tags.ResolutionUnit: unit})
    scan = read_scan(saved(tmp_path / name, Image.fromarray(GREY), dpi=None, exif=exif, lossless=True))
    assert scan.dpi == 300
    assert (scan.pixels == GREY).all()


@pytest.mark.parametrize("name", ["a.webp", "a.jp2", "a.gif"])
def test_a_format_that_is_saved_with_no_resolution_is_read_once_it_is_given(tmp_path, name):
    path = saved(tmp_path / name, Image.fromarray(GREY), dpi=None, lossless=True)
    assert (read_scan(path, 300).pixels == GREY).all()
    with pytest.raises(SolegateError, match="does not state its resolution"):
        read_scan(path)
