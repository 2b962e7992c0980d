"""Through the real scanimage, with SANE's own `pnm` and `test` back ends."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import numpy as np
import pytest
from PIL import Image

from solegate.sole.scanner import LAMP_STAYS_WARM_S, Scanner, ScannerFault
from solegate.sole.settings import Area, ScannerSettings

STALLING = {"read-limit": True, "read-limit-size": 1, "read-delay": True, "read-delay-duration": 200_000}


@pytest.fixture
def scanner():
    with ExitStack() as stack:

        def opened(device="test:0", clock=lambda: 0, **settings):
            return stack.enter_context(closing(Scanner(ScannerSettings(device=device, **settings), clock)))

        yield opened


@pytest.fixture
def before_each_call(tmp_path, monkeypatch):
    """Run a line of shell in scanimage's process before it starts. Returns the log of the calls made."""
    real, script, log = shutil.which("scanimage"), tmp_path / "scanimage", tmp_path / "calls"
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")

    def install(line=""):
        script.write_text(f'#!/bin/sh\ncd {tmp_path}\necho "$HP3500_NOWARMUP $*" >> calls\n{line}\nexec {real} "$@"\n')
        script.chmod(0o755)
        return lambda word: [call for call in log.read_text().splitlines() if word in call]

    return install


@pytest.fixture
def picture(tmp_path):
    pixels = np.random.default_rng(0).integers(1, 256, (600, 450), np.uint8)
    Image.fromarray(pixels).save(path := tmp_path / "a bed; $HOME.pgm")
    return pixels, {"device": "pnm:0", "options": {"filename": str(path)}, "quick_dpi": 300, "fine_dpi": 300}


def test_a_file_comes_through_pixel_for_pixel(scanner, picture):
    pixels, settings = picture
    scan = scanner(**settings).quick()
    assert scan.dpi == 300
    np.testing.assert_array_equal(scan.pixels, pixels)


def test_an_area_is_cut_from_a_device_that_scans_only_everything(scanner, picture):
    pixels, settings = picture
    scan = scanner(**settings).fine(Area(25.4, 12.7, 25.4, 5.08))
    np.testing.assert_array_equal(scan.pixels[:, :150], pixels[150:210, 300:])
    assert scan.pixels.shape == (60, 300) and not scan.pixels[:, 150:].any()


def test_only_the_area_is_scanned_finely(scanner, before_each_call):
    calls = before_each_call()
    flatbed = scanner(options={"test-picture": "Solid white"})
    assert flatbed.check() == "test:0, 200 x 200 mm, at 150 and 600 dpi, not a real scanner"
    assert flatbed.quick().pixels.shape == (1181, 1181)
    ball = flatbed.fine(Area(30.4, 50.7, 50.8, 25.4))
    assert ball.scanned_dpi == 600 and ball.pixels.shape == (300, 600) and ball.pixels.all()
    assert calls("--resolution=600")[0].endswith("-l30 -t50 -x52 -y27")
    assert len(calls("--all-options")) == 1


def test_an_area_may_hang_over_the_glass(scanner):
    pixels = scanner(options={"test-picture": "Solid white"}).fine(Area(-12.7, 187.3, 25.4, 25.4)).pixels
    assert pixels[:148, 151:].all() and not pixels[152:].any() and not pixels[:, :150].any()


def test_colour_becomes_grey(scanner):
    assert scanner(options={"mode": "Color"}, quick_dpi=75).quick().pixels.shape == (590, 590)


def test_the_lamp_warms_up_only_after_a_rest(scanner, before_each_call):
    calls, now = before_each_call(), [0]
    flatbed = scanner(quick_dpi=75, clock=lambda: now[0])
    for rest_s in (0, LAMP_STAYS_WARM_S - 1, LAMP_STAYS_WARM_S - 1, LAMP_STAYS_WARM_S + 1):
        now[0] += rest_s
        flatbed.quick()
    assert [call[0] for call in calls("--resolution")] == ["0", "1", "1", "0"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"device": "test:7"}, "no scanner called test:7"),
        ({"device": "test"}, "finds test:0 and test:1"),
        ({"options": {"output-file": "elsewhere"}}, "no option 'output-file'"),
        ({"device": "pnm:0", "quick_dpi": 600}, "285, 300 dpi, not 600"),
        ({"options": {"read-return-value": "SANE_STATUS_IO_ERROR"}}, "Error during device I/O"),
        ({"options": {"read-return-value": "SANE_STATUS_EOF"}}, "only part of an image"),
        ({"options": {"ppl-loss": 128}}, "1053 x 1181 pixels where 150 dpi makes 1181 x 1181"),
    ],
)
def test_a_fault_names_its_cause(scanner, settings, message):
    with pytest.raises(ScannerFault, match=message):
        scanner(**settings).quick()


def test_a_broken_pipe_inside_the_driver_does_not_hide_the_fault(scanner, before_each_call):
    before_each_call("kill -PIPE $$")
    with pytest.raises(ScannerFault, match="Error during device I/O"):
        scanner(options={"read-return-value": "SANE_STATUS_IO_ERROR"}).quick()


def test_a_truncated_image_is_refused(scanner, picture):
    _, settings = picture
    os.truncate(settings["options"]["filename"], 200_000)
    with pytest.raises(ScannerFault, match="only part of an image"):
        scanner(**settings).quick()


def test_after_a_failure_the_device_is_found_again_and_tried_once_more(scanner, before_each_call):
    calls = before_each_call('case "$*" in *--resolution*) mkdir failed-once && exit 9;; esac')
    assert scanner(quick_dpi=75).quick().pixels.shape == (590, 590)
    assert len(calls("device-list")) == len(calls("--resolution")) == 2


def test_a_stalled_scan_is_given_up(scanner):
    with pytest.raises(ScannerFault, match=r"did not finish in 0\.5 s"):
        scanner(options=STALLING, timeout_s=0.5).quick()


def test_a_driver_that_ignores_term_is_killed(scanner, before_each_call, tmp_path):
    before_each_call("trap '' TERM; echo $$ > pid; exec sleep 600")
    with pytest.raises(ScannerFault, match="did not finish"):
        scanner(timeout_s=1).check()
    with pytest.raises(ProcessLookupError):
        os.kill(int((tmp_path / "pid").read_text()), 0)


def test_closing_ends_a_scan_under_way(scanner, before_each_call, tmp_path):
    os.mkfifo(tmp_path / "started")
    before_each_call('case "$*" in *--resolution*) echo > started;; esac')
    flatbed = scanner(options=STALLING, timeout_s=600)
    with ThreadPoolExecutor() as worker:
        scan = worker.submit(flatbed.quick)
        (tmp_path / "started").read_text()
        flatbed.close()
        assert "closed" in str(scan.exception())


def test_sane_loads_one_back_end(scanner, before_each_call, tmp_path):
    before_each_call('cat "$SANE_CONFIG_DIR/dll.conf" > loaded')
    scanner().check()
    assert (tmp_path / "loaded").read_text() == "test\n"


def test_without_sane_the_package_is_named(scanner, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(ScannerFault, match="Install sane-utils"):
        scanner().check()


def test_a_pixma_scans_only_the_area_and_has_its_size_checked(scanner, before_each_call):
    """Its back end lets each of these be `auto`, which scanimage puts before the values."""
    as_pixma = r"s/^(    (-[ltxy]|--mode)) /\1 auto|/; s/^(    --resolution) .*/\1 auto||75|150|300|600dpi [75]/"
    listing = f"""{shutil.which("scanimage")} "$@" | sed -E '{as_pixma}' | sed 's/mm (in steps of 1)/mm/'; exit"""
    calls = before_each_call(f'case "$*" in *--all-options*) {listing};; esac')
    assert scanner().fine(Area(30, 50, 25.4, 25.4)).pixels.shape == (300, 300)
    assert calls("--resolution=600")[0].endswith("--mode=Gray --depth=8 --resolution=600 -l30 -t50 -x26 -y26")
    with pytest.raises(ScannerFault, match="pixels where 150 dpi"):
        scanner(options={"ppl-loss": 128}).quick()
