"""The people of a manifest with their captures, and training a model on them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from solegate.errors import SolegateError
from solegate.evidence import Modality
from solegate.mat.geometry import Geometry
from solegate.mat.mark import is_marked
from solegate.models.folder import Part
from solegate.models.mat import MethodName
from solegate_tools.dataset.captures import Capture, read_captures
from solegate_tools.dataset.manifest import Row, by_subject, read_manifest


@dataclass(frozen=True, eq=False)
class Sample:
    """One stride or one scan. A file with no usable foot is a sample too, with no capture."""

    row: Row
    label: str  # the path as given, and which stride or scan of the file if it holds several
    capture: Capture | None
    problem: str = ""

    @property
    def warnings(self) -> tuple[str, ...]:
        return self.capture.warnings if self.capture else ()


def read_samples(manifest: Path, geometry: Geometry, dpi: float | None) -> list[Sample]:
    """Read the samples of every file in a manifest, in its order. A file that cannot be read at all is an error."""
    return samples_of(distinct_rows(manifest), geometry, dpi)


def samples_of(rows: Sequence[Row], geometry: Geometry, dpi: float | None = None) -> list[Sample]:
    captures = read_captures([row.path for row in rows], geometry, dpi, strict=True)
    return [sample for row, capture in zip(rows, captures, strict=True) for sample in _samples(row, capture)]


def train_parts(samples: Sequence[Sample], method: MethodName) -> dict[Modality, Part]:
    """Train a model part for each kind of capture that the samples hold."""
    walks = [(sample.row, sample.capture.strides) for sample in samples if sample.capture and sample.capture.strides]
    scans = [(sample.row, sample.capture.soles) for sample in samples if sample.capture and sample.capture.soles]
    parts: dict[Modality, Part] = {}
    if walks:
        from solegate_tools.training.mat import train_mat

        strides = by_subject((row, stride) for row, (stride,) in walks)
        parts["mat"] = train_mat(strides, method, any(row.simulated for row, _ in walks))
    if scans:
        from solegate_tools.training.sole import train_sole

        soles = by_subject((row, list(feet)) for row, feet in scans)
        parts["sole"] = train_sole(soles, any(row.simulated for row, _ in scans))
    if not parts:
        raise SolegateError("No file holds a usable stride or sole.")
    return parts


def distinct_rows(manifest: Path) -> list[Row]:
    """Read a manifest with one row for each file, and raise if a file is missing or is listed for two people.

    A file that counted twice would match itself, and make a model seem better than it is.
    """
    first: dict[Path, Row] = {}
    for row in read_manifest(manifest):
        if not row.path.exists():
            raise SolegateError(f"{manifest} lists {row.given}, but there is no {row.path}. Correct the path.")
        if (owner := first.setdefault(row.path.resolve(), row).subject) != row.subject:
            raise SolegateError(f"{manifest} lists {row.given} for both {owner} and {row.subject}. Remove one row.")
    return list(first.values())


def _samples(row: Row, capture: Capture | SolegateError) -> list[Sample]:
    strides = capture.strides if isinstance(capture, Capture) else ()
    if is_marked(row.path) or any(stride.simulated for stride in strides):
        row = replace(row, simulated=True)
    if isinstance(capture, SolegateError):
        return [Sample(row, row.given, None, str(capture))]
    if len(capture.strides) > 1:
        return [Sample(row, f"{row.given}#{n}", Capture((stride,))) for n, stride in enumerate(capture.strides, 1)]
    if capture.later_pages:
        return [Sample(row, f"{row.given}#{n}", page) for n, page in enumerate(capture.pages, 1)]
    return [Sample(row, row.given, replace(capture, on_lane=0))]
