"""Real steps from the CAD WALK data sets (Booth, Keijsers, Huysmans and Sijbers), pressed on the model of the mat."""

import zlib
from math import prod
from pathlib import Path

import nibabel
import numpy as np
from nibabel.filebasedimages import ImageFileError
from nibabel.spatialimages import HeaderDataError
from nibabel.wrapstruct import WrapStructError

from solegate.arrays import Doubles
from solegate.errors import SolegateError
from solegate.mat.geometry import FRAME_HZ, Geometry
from solegate.mat.recording import write_recording
from solegate_tools.dataset.manifest import Row
from solegate_tools.parallel import each
from solegate_tools.simulator.doorway import Doorway
from solegate_tools.simulator.tread import Tread, place_stride

MAX_VOXELS = 20_000_000  # a published step has about 300,000
_PRINT_MM, _STANCE_S = (100, 700), (0.1, 5)  # the sizes that a step can have


def import_steps(source: Path, out: Path, geometry: Geometry, seed: int) -> tuple[list[Row], list[str]]:
    """Write a recording for each left step and the right step of the same trial. Returns them, and what was skipped.

    Each recording has a doorway of its own, so that the gains of the sensors cannot tell who walked.
    """

    def record(left: Path) -> Row | str:
        folder = left.parent.relative_to(source)
        subject = folder.as_posix() if folder.name else source.resolve().name
        path = out / subject / f"{left.name.removeprefix('left_foot_').partition('.')[0]}.wav"
        try:
            feet = read_step(left), read_step(left.with_name(left.name.replace("left", "right", 1)))
        except SolegateError as error:
            return f"Skipped {error}"
        door = Doorway(seed << 32 | zlib.crc32(bytes(path.relative_to(out))), geometry)
        path.parent.mkdir(parents=True, exist_ok=True)
        write_recording(path, door.play(place_stride(feet, door.rng, geometry)), geometry)
        return Row(subject, path)

    lefts = sorted(source.rglob("left_foot_trial_*.nii*"))
    if not lefts:
        raise SolegateError(f"{source}: holds no left_foot_trial_NN.nii files. Name the unpacked CAD WALK folder.")
    results = each(record, lefts, "Pressing steps on the mat")
    return [row for row in results if isinstance(row, Row)], [text for text in results if isinstance(text, str)]


def read_step(path: Path) -> Tread:
    """Read a step from a NIfTI array of (row, column, frame) in N/cm2, seen from above with the heel in row 0."""
    pressure, (row_mm, column_mm, frame_ms) = _read_nifti(path)
    rows, columns = np.nonzero(pressure.any(axis=2))
    cells_mm = np.stack([columns * column_mm, rows * row_mm], axis=1)
    length_mm, stance_s = len(pressure) * row_mm, pressure.shape[2] * frame_ms / 1000
    if not (len(rows) and _PRINT_MM[0] < length_mm < _PRINT_MM[1] and _STANCE_S[0] < stance_s < _STANCE_S[1]):
        raise SolegateError(f"{path}: is empty or not of a step's size. Its pixdim must be in mm, mm and ms.")
    cells_mm -= (cells_mm.min(axis=0) + cells_mm.max(axis=0)) / 2
    force_n = pressure[rows, columns].T * (row_mm * column_mm / 100)
    return Tread(cells_mm[:, None], _averaged(force_n, frame_ms * FRAME_HZ / 1000))


def _read_nifti(path: Path) -> tuple[Doubles, list[float]]:
    try:
        image = nibabel.Nifti1Image.from_filename(path)
        if len(image.shape) != 3 or prod(image.shape) > MAX_VOXELS:
            raise ValueError("not the shape of a step")
        return np.nan_to_num(image.get_fdata(), posinf=0).clip(0), image.header["pixdim"][1:4].tolist()
    except FileNotFoundError:
        raise SolegateError(f"{path}: is missing, so the other foot's step makes no stride.") from None
    except (OSError, EOFError, ValueError, zlib.error, ImageFileError, HeaderDataError, WrapStructError):
        raise SolegateError(f"{path}: is not a NIfTI file of one step. Download it again.") from None


def _averaged(force_n: Doubles, frame_length: float) -> Doubles:
    """Resample to FRAME_HZ, keeping the impulse. `frame_length` is that of a given frame, in frames of the result."""
    given, wanted = np.arange(len(force_n)) * frame_length, np.arange(np.ceil(len(force_n) * frame_length))[:, None]
    overlap = np.minimum(given + frame_length, wanted + 1) - np.maximum(given, wanted)
    averaged_n: Doubles = overlap.clip(0) @ force_n
    return averaged_n
