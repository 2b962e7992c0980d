"""From a file to what it holds: the strides of a recording, or the soles of a scan."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from solegate.errors import PoorCapture, SolegateError
from solegate.evidence import Modality
from solegate.mat.geometry import Geometry
from solegate.mat.mark import is_marked
from solegate.mat.recording import pairs_in, read_walks
from solegate.mat.stride import Stride
from solegate_tools.parallel import each

if TYPE_CHECKING:
    from solegate.sole.sole import Sole

RECORDING, STORED_STRIDE = ".wav", ".stride"  # the second is what `solegate collect` writes
MAX_STRIDE_BYTES = 8 << 20  # one takes about 3 KB


@dataclass(frozen=True)
class Capture:
    """The strides or the soles that were read from a file. One file holds only one kind."""

    strides: tuple[Stride, ...] = ()
    soles: "tuple[Sole, ...]" = ()
    on_lane: int = 0  # in a recording of a lane, how many of the strides are of its first walk
    later_pages: "tuple[Capture, ...]" = ()  # of a file with several scans; `soles` are of the first that is usable
    warnings: tuple[str, ...] = ()  # each names the file

    @property
    def pages(self) -> "list[Capture]":
        return [replace(self, later_pages=()), *self.later_pages] if self.later_pages else [self]

    @staticmethod
    def of_all(captures: Sequence["Capture"]) -> "Capture":
        strides = tuple(stride for capture in captures for stride in capture.strides)
        return Capture(strides, tuple(sole for capture in captures for page in capture.pages for sole in page.soles))


def is_scan(path: Path) -> bool:
    return path.suffix.lower() not in (RECORDING, STORED_STRIDE)


def modality_of(path: Path) -> Modality:
    return "sole" if is_scan(path) else "mat"


def read_capture(path: Path, geometry: Geometry, dpi: float | None = None) -> Capture:
    """Read a file's strides or soles. Raises PoorCapture if it has no usable foot, and SolegateError if unreadable."""
    try:
        if is_scan(path):
            return _read_scans(path, dpi)
        if path.suffix.lower() == STORED_STRIDE:
            with path.open("rb") as file:
                return Capture(strides=(Stride.from_bytes(file.read(MAX_STRIDE_BYTES)),))
        walks, simulated = read_walks(path, geometry), is_marked(path)
        on_lane = len(walks[0]) if pairs_in(path, geometry) > 1 else 0
        strides = tuple(replace(stride, simulated=simulated) for walk in walks for stride in walk)
        return Capture(strides=strides, on_lane=on_lane)
    except OSError as error:
        raise SolegateError(f"{path}: {error.strerror}. Check the path.") from None
    except SolegateError as error:
        raise naming(path, error) from None


def read_captures(
    paths: Iterable[Path], geometry: Geometry, dpi: float | None = None, *, strict: bool = False
) -> list[Capture | SolegateError]:
    """A capture or an error for each file. With `strict`, a file that cannot be read at all ends the work."""

    def read(path: Path) -> Capture | SolegateError:
        try:
            return read_capture(path, geometry, dpi)
        except SolegateError as error:
            if strict and not isinstance(error, PoorCapture):
                raise
            return error

    return each(read, paths, "Reading files")


def naming(path: Path, error: SolegateError) -> SolegateError:
    """The same error, with a message that names the file."""
    message = str(error) if str(path) in str(error) else f"{path}: {error}"
    return PoorCapture(error.reason, message) if isinstance(error, PoorCapture) else SolegateError(message)


def _read_scans(path: Path, dpi: float | None) -> Capture:
    """Read every page. One that is not usable is a warning, unless all are."""
    # Recordings alone should not wait for the imaging libraries.
    from solegate.sole.resolution import doubt_about
    from solegate.sole.scan import pages_in, read_scan
    from solegate.sole.soles import find_soles

    pages: list[Capture] = []
    errors: dict[int, SolegateError] = {}
    doubt = ""
    for number in range(1, pages_in(path) + 1):
        try:
            scan = read_scan(path, dpi, number)
            doubt = doubt or doubt_about(scan)
            pages.append(Capture(soles=tuple(find_soles(scan))))
        except SolegateError as error:
            errors[number] = error
    if not pages:
        first = errors[1]
        raise PoorCapture(first.reason, f"{first} {doubt}") if doubt and isinstance(first, PoorCapture) else first
    warnings = [f"Skipped page {number} of {naming(path, error)}" for number, error in errors.items()]
    if doubt:
        warnings.append(f"{path}: {doubt}")
    return replace(pages[0], later_pages=tuple(pages[1:]), warnings=tuple(warnings))
