import struct
import subprocess
import sys

import numpy as np
import pytest
import soundfile
from scipy.io import wavfile

from solegate.errors import PoorCapture, SolegateError
from solegate.mat.geometry import Geometry
from solegate.mat.mark import is_marked
from solegate.mat.recording import MAX_SECONDS, read_counts, recording_to, write_recording
from solegate_tools.simulator import odd
from solegate_tools.simulator.doorway import Doorway
from solegate_tools.simulator.mark import mark_recording
from solegate_tools.simulator.walker import Walker
from tests.support.recordings import read_strides

MAT = Geometry()
COUNTS = Doorway(0).walk(Walker(0))


@pytest.fixture
def path(tmp_path):
    write_recording(tmp_path / "walk.wav", COUNTS, MAT)
    return tmp_path / "walk.wav"


def test_another_reader_sees_what_was_written_even_before_the_file_is_closed(path):
    with recording_to(path, MAT) as append:
        append(COUNTS[:100])
        append(COUNTS[100:])
        rate_hz, counts = wavfile.read(path)
    assert rate_hz == 1600
    np.testing.assert_array_equal(counts, COUNTS)


@pytest.mark.parametrize("options", ["-b 16", "-b 24", "-b 32", "-b 24 -t wavpcm", "-e float -b 32", "-e float -b 64"])
def test_as_sox_saves_it(path, options):
    subprocess.run(["sox", path, *options.split(), saved := path.with_name("saved.WAV")], check=True)
    np.testing.assert_array_equal(read_counts(saved, MAT), COUNTS, strict=True)


@pytest.mark.parametrize("container", ["WAVEX", "RF64", "W64", "AIFF"])
def test_another_container_is_read_whole_and_refused_when_cut_short(path, container):
    soundfile.write(path, COUNTS, 1600, format=container)
    np.testing.assert_array_equal(read_counts(path, MAT), COUNTS, strict=True)
    path.write_bytes(path.read_bytes()[:-1000])
    with pytest.raises(SolegateError, match="cut short"):
        read_counts(path, MAT)


def test_a_mat_of_more_sensors_than_libsndfile_has_channels_is_read(path):
    dense = MAT.denser(4)
    counts = np.random.default_rng(0).integers(-2048, 2048, (50, dense.channels), np.int16)
    write_recording(path, counts, dense)
    mark_recording(path)
    np.testing.assert_array_equal(read_counts(path, dense), counts, strict=True)
    assert is_marked(path)
    path.write_bytes(path.read_bytes()[:-1000])
    with pytest.raises(SolegateError, match="cut short"):
        read_counts(path, dense)


def test_as_sox_writes_it_to_a_pipe(path):
    command = ["sox", *["-t", "s16", "-r", "1600", "-c", "176", "-", "-t", "wav", "-"]]
    path.write_bytes(subprocess.run(command, input=COUNTS.tobytes(), capture_output=True, check=True).stdout)
    np.testing.assert_array_equal(read_counts(path, MAT), COUNTS)


def test_tags_before_and_after_the_samples_are_skipped(path):
    data, tags = path.read_bytes(), b"LIST\x05\0\0\0INFOx\0"
    path.write_bytes(data[:36] + tags + data[36:] + tags * 100)
    np.testing.assert_array_equal(read_counts(path, MAT), COUNTS)


@pytest.mark.parametrize(
    ("rate_hz", "samples", "cause"),
    [
        (44100, COUNTS, "44100 Hz, but the mat at 1600"),
        (1600, COUNTS[:, :2], "2 channels, but the mat has 176"),
        (1600, COUNTS[:0], "no samples"),
        (1600, COUNTS * 16, "amplifying"),
        (1600, COUNTS.astype(np.float32), "amplifying"),
        (1600, np.full((9, 176), np.nan, np.float32), "not numbers"),
        (1600, COUNTS.astype(np.uint8), "under 16 bits"),
    ],
)
def test_a_file_that_is_no_recording_of_this_mat_is_refused_by_name_and_cause(path, rate_hz, samples, cause):
    wavfile.write(path, rate_hz, samples)
    with pytest.raises(SolegateError, match=rf"walk\.wav: .*{cause}"):
        read_strides(path, MAT)


@pytest.mark.parametrize(("size", "cause"), [(0, "not a WAV"), (30, "not a WAV"), (44, "cut short"), (-1, "cut short")])
def test_a_truncated_file_is_refused(path, size, cause):
    path.write_bytes(path.read_bytes()[:size])
    with pytest.raises(SolegateError, match=cause):
        read_strides(path, MAT)


def test_a_damaged_header_gives_the_samples_or_a_message(path):
    data = path.read_bytes()[:44] + bytes(COUNTS.nbytes)
    for at, value in np.ndindex(44, 2):
        path.write_bytes(data[:at] + bytes([255 * value]) + data[at + 1 :])
        with pytest.raises(SolegateError, match=r"walk\.wav: "):
            read_strides(path, MAT)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(SolegateError, match=r"gone\.wav: No such file"):
        read_strides(tmp_path / "gone.wav", MAT)


def test_a_recording_past_the_limit_is_refused_from_its_header(path):
    size = (MAX_SECONDS + 1) * 1600 * 176 * 2
    with path.open("r+b") as file:
        file.seek(40)
        file.write(struct.pack("<I", size))
        file.truncate(44 + size)  # sparse
    with pytest.raises(SolegateError, match="lasts 601 s, and the limit is 600 s"):
        read_strides(path, MAT)


def test_only_good_entering_strides_are_read(path):
    door = Doorway(0)
    walks = [door.walk(Walker(0)), door.walk(Walker(1), leaving=True), door.walk(Walker(2), overhang_mm=220)]
    write_recording(path, np.concatenate([*walks, door.walk(Walker(3))]), MAT)
    assert len(read_strides(path, MAT)) == 2


def test_three_tenths_of_a_second_of_rest_are_enough(path):
    (whole,) = read_strides(path, MAT)
    write_recording(path, COUNTS[288:], MAT)  # the load begins to rise at scan 768
    np.testing.assert_allclose(read_strides(path, MAT)[0].first.force_n, whole.first.force_n, atol=0.5)


@pytest.mark.parametrize(
    ("reason", "record"),
    [
        ("no_rest", lambda door: COUNTS[600:]),
        ("no_stride", lambda door: door.idle(1)),
        ("cut_short", lambda door: COUNTS[:2200]),
        ("leaving", lambda door: door.walk(Walker(0), leaving=True)),
        ("footwear", lambda door: door.play(odd.sandals(Walker(0), door.rng, MAT))),
    ],
)
def test_a_recording_without_a_stride_says_why(path, reason, record):
    write_recording(path, record(Doorway(0)), MAT)
    with pytest.raises(PoorCapture, match=r"walk\.wav: ") as error:
        read_strides(path, MAT)
    assert error.value.reason == reason


def test_the_mat_needs_no_heavy_library():
    code = "import sys, solegate.mat.sources.replay; print({'scipy', 'cv2', 'PIL'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_a_recording_is_read_with_no_memory_that_is_both_written_and_run(path):
    """The service has MemoryDenyWriteExecute, which PR_SET_MDWE gives a process from Linux 6.3 on."""
    program = """
import ctypes, pathlib, sys
from solegate.mat.geometry import Geometry
from solegate.mat.recording import read_counts
if ctypes.CDLL(None).prctl(65, *map(ctypes.c_ulong, (1, 0, 0, 0))):
    sys.exit(77)
print(len(read_counts(pathlib.Path(sys.argv[1]), Geometry())))
"""
    done = subprocess.run([sys.executable, "-c", program, path], capture_output=True, text=True)
    if done.returncode == 77:
        pytest.skip("This kernel has no PR_SET_MDWE.")
    assert done.stdout == f"{len(COUNTS)}\n", done.stderr
