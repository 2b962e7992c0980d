"""Enrolling a guest from their files."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from solegate.errors import SolegateError
from solegate.evidence import MODALITIES, Modality
from solegate.mat.geometry import Geometry
from solegate.packing import pack
from solegate.protocol.commands import Enrol
from solegate.protocol.results import Enrolled
from solegate.recognition.recognisers import pack_soles
from solegate_tools.client.unit import UnitClient
from solegate_tools.dataset.captures import read_captures


@dataclass(frozen=True)
class _Found:
    parts: list[bytes]  # the strides, and the scans
    sources: dict[Modality, list[Path]]  # the file that each of them came from
    problems: list[str]  # one for each file that gave none
    warnings: list[str]


def enrol_from_files(
    client: UnitClient, command: Enrol, paths: Sequence[Path], dpi: float | None, warn: Callable[[list[str]], object]
) -> Enrolled:
    """Send the files' captures with the command. `warn` hears of each file that is skipped, here or at the unit."""
    found = _read(paths, client.config.geometry, dpi)
    warn([f"Skipped a file. {problem}" for problem in found.problems] + found.warnings)
    enrolled = client.ask(client.with_captures(command, found.parts))
    warn([f"Skipped {found.sources[s.modality][s.index]}: {s.reason.replace('_', ' ')}." for s in enrolled.skipped])
    return enrolled


def _read(paths: Sequence[Path], geometry: Geometry, dpi: float | None) -> _Found:
    # One capture given twice would pass for two that agree.
    found: dict[Modality, dict[bytes, Path]] = {"mat": {}, "sole": {}}
    problems: list[str] = []
    warnings: list[str] = []
    for path, capture in zip(paths, read_captures(paths, geometry, dpi), strict=True):
        if isinstance(capture, SolegateError):
            problems.append(str(capture))
        elif capture.soles:
            found["sole"] |= {pack_soles(page.soles): path for page in capture.pages}
            warnings += capture.warnings
        else:
            found["mat"] |= {stride.to_bytes(): path for stride in capture.strides}
    if not any(found.values()):
        raise SolegateError(f"{problems[0]} No other file is usable either." if problems[1:] else problems[0])
    sources = {modality: list(captures.values()) for modality, captures in found.items()}
    return _Found([pack(found[modality]) for modality in MODALITIES], sources, problems, warnings)
