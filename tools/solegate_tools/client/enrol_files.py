"""A guest's files, as the captures of an `enrol` command."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from solegate.errors import SolegateError
from solegate.evidence import MODALITIES, Modality
from solegate.mat.geometry import Geometry
from solegate.packing import pack
from solegate.recognition.recognisers import pack_soles
from solegate_tools.dataset.captures import read_captures


@dataclass(frozen=True)
class EnrolFiles:
    parts: list[bytes]  # the strides, and the scans
    sources: dict[Modality, list[Path]]  # the file that each of them came from
    problems: list[str]  # one for each file that gave none


def read_enrol_files(paths: Sequence[Path], geometry: Geometry, dpi: float | None) -> EnrolFiles:
    # One capture given twice would pass for two that agree.
    found: dict[Modality, dict[bytes, Path]] = {"mat": {}, "sole": {}}
    problems = []
    for path, capture in zip(paths, read_captures(paths, geometry, dpi), strict=True):
        if isinstance(capture, SolegateError):
            problems.append(str(capture))
        elif capture.soles:
            found["sole"][pack_soles(capture.soles)] = path
        else:
            found["mat"] |= {stride.to_bytes(): path for stride in capture.strides}
    if not any(found.values()):
        raise SolegateError(problems[0] + " No other file is usable either." * (len(problems) > 1))
    sources = {modality: list(captures.values()) for modality, captures in found.items()}
    return EnrolFiles([pack(found[modality]) for modality in MODALITIES], sources, problems)
