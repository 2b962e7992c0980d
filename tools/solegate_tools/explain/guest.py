"""The guest whom a capture is compared with."""

from dataclasses import dataclass
from pathlib import Path

from solegate.errors import SolegateError
from solegate.mat.geometry import Geometry
from solegate.mat.stride import Stride
from solegate.recognition.recognisers import unpack_soles
from solegate_tools.client.export import fetch_holdings
from solegate_tools.client.site import reach
from solegate_tools.dataset.captures import Capture, read_captures
from solegate_tools.dataset.manifest import read_manifest


@dataclass(frozen=True)
class Guest:
    name: str
    key: str
    enrolment: Capture  # all their strides and all their soles


def guest_of_manifest(name: str, manifest: Path, geometry: Geometry, dpi: float | None) -> Guest:
    paths = dict.fromkeys(row.path for row in read_manifest(manifest) if row.subject == name)
    if not paths:
        raise SolegateError(f"{manifest} lists no subject {name!r}. Check the spelling.")
    captures = [capture for capture in read_captures(paths, geometry, dpi) if isinstance(capture, Capture)]
    return Guest(name, name, Capture.of_all(captures))


def guest_of_unit(name: str, config: Path) -> Guest:
    """Fetch a guest's enrolment from a unit, which may be running or stopped."""
    with reach(config, None) as client:
        held = fetch_holdings(client, guest=name)
    soles = tuple(sole for scan in held.scans for sole in unpack_soles(scan))
    return Guest(
        held.record.guest.guest,
        held.record.guest.guest_key,
        Capture(tuple(map(Stride.from_bytes, held.strides)), soles),
    )
