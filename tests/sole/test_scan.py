import numpy as np
import pytest
from PIL import ExifTags, Image

from solegate.errors import SolegateError
from solegate.sole.scan import read_scan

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
        (b"subject,path\n", "not a JPEG"),
        (b"", "not a JPEG"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, content, message):
    (tmp_path / "bad.pgm").write_bytes(content)
    with pytest.raises(SolegateError, match=f"bad.pgm.*{message}"):
        read_scan(tmp_path / "bad.pgm", 150)


def test_floating_point_pixels_are_not_taken_for_an_empty_bed(tmp_path):
    with pytest.raises(SolegateError, match="floating-point"):
        read_scan(saved(tmp_path / "float.tif", Image.fromarray(GREY.astype(np.float32) / 255)))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(SolegateError, match=r"gone\.png: No such file"):
        read_scan(tmp_path / "gone.png")
