"""One guest's data, in forms that they can open: JSON, CSV and PNG in a ZIP file."""

import io
import json
import zipfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import numpy as np
from PIL import Image

from solegate.files import replacing
from solegate.mat.mark import MARK
from solegate.mat.stride import FRAME_HZ, Stride
from solegate.packing import unpack
from solegate.protocol import commands, results
from solegate.recognition.recognisers import unpack_soles
from solegate_tools.client.arguments import build
from solegate_tools.client.site import SiteClient
from solegate_tools.client.unit import UnitClient


@dataclass(frozen=True)
class Holdings:
    """What one unit holds of a guest."""

    record: results.Export
    strides: list[bytes]
    scans: list[bytes]
    observed: list[bytes]  # for training
    learnt: list[bytes]


def fetch_holdings(client: UnitClient, **who: str) -> Holdings:
    command = build(commands.Export, **who)
    record = client.ask(command)
    strides, scans, seen = map(unpack, client.transit.unwrap(command, record.sealed))
    observed = len(seen) - record.learnt
    return Holdings(record, strides, scans, seen[:observed], seen[observed:])


def gather_holdings(site: SiteClient, **who: str) -> tuple[dict[str, Holdings], dict[str, str]]:
    """Fetch what each unit holds of a guest, with the best-informed unit first. Also returns the units left out."""
    source, found = site.at_any_unit(lambda client: (client.unit, client.guests(**who)))
    guest = found[0] if len(found) == 1 else fetch_holdings(site.unit(), **who).record.guest  # the unit says why not
    survey = site.survey()
    survey.units.sort(key=lambda client: client.unit != source)
    # By key, since at a unit that is behind a name could find someone else.
    return survey.ask(lambda client: fetch_holdings(client, guest=guest.guest_key)), survey.left_out


def write_export(path: Path, holdings: Mapping[str, Holdings]) -> None:
    with replacing(path, mode=0o600) as file:
        zip_holdings(file, holdings)


def zip_holdings(file: IO[bytes], holdings: Mapping[str, Holdings]) -> None:
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in _files(holdings):
            archive.writestr(name, content)


def _files(holdings: Mapping[str, Holdings]) -> Iterator[tuple[str, bytes | str]]:
    first = next(iter(holdings.values()))
    about = first.record.guest.model_dump() | {
        "models_trained_on_guest": sorted({model for held in holdings.values() for model in held.record.models}),
        "passages": first.record.passages,
        "journal": {unit: held.record.messages for unit, held in holdings.items()},
    }
    yield "guest.json", json.dumps(about, indent=1, ensure_ascii=False)
    observed = [stride for held in holdings.values() for stride in held.observed]
    learnt = {f"learnt/{unit}": held.learnt for unit, held in holdings.items()}
    for folder, strides in {"enrolled": first.strides, "observed": observed, **learnt}.items():
        for number, stride in enumerate(strides, 1):
            read = Stride.from_bytes(stride)
            yield f"{folder}/stride-{number}.csv", _forces(read)
            if read.simulated:
                yield f"{folder}/stride-{number}.txt", MARK + "\n"
    for number, scan in enumerate(first.scans, 1):
        for sole in unpack_soles(scan):
            Image.fromarray(sole.pixels).save(png := io.BytesIO(), "PNG")
            yield f"enrolled/scan-{number}-{sole.side}.png", png.getvalue()
            if sole.ridges:
                yield f"enrolled/scan-{number}-{sole.side}.minutiae", sole.ridges


def _forces(stride: Stride) -> str:
    lines, sensors_mm = ["step,time_s,x_mm,y_mm,force_n"], stride.geometry.sensors_mm
    for number, step in enumerate(stride.steps, 1):
        for frame, sensor in np.argwhere(step.force_n):
            (x_mm, y_mm), time_s = sensors_mm[sensor], step.start_s + frame / FRAME_HZ
            lines.append(f"{number},{time_s:.2f},{x_mm:.1f},{y_mm:.1f},{step.force_n[frame, sensor]:g}")
    return "\n".join(lines) + "\n"
