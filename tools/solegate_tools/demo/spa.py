"""Inventing the spa: its model, its settings and its guests."""

from pathlib import Path

import numpy as np

from solegate.evidence import Modality
from solegate.models.folder import Part, write_model
from solegate.packing import pack
from solegate.protocol.arguments import PassTerms
from solegate.protocol.commands import Enrol
from solegate.recognition.recognisers import pack_soles
from solegate.sole.sole import Sole
from solegate.sole.soles import find_soles
from solegate_tools.client.unit import UnitClient
from solegate_tools.parallel import each
from solegate_tools.simulator.doorway import Doorway
from solegate_tools.simulator.sole import scan_of
from solegate_tools.simulator.walker import Walker
from solegate_tools.training.mat import train_mat
from solegate_tools.training.sole import train_sole

# A person is a seed. No guest or stranger is in the cohort.
GUESTS = {"Alder": 1, "Birch": 2, "Cedar": 3, "Hazel": 4, "Juniper": 5, "Rowan": 6}
STRANGERS = (11, 12)
COHORT = range(100, 140)
SCANNED_COHORT = COHORT[:6]

SETTINGS = """\
site = "spa"
unit = "door-1"
model = "model"

[mat]
source = "replay"
path = "simulated"

[scanner]
device = "test"
quick_dpi = 150
fine_dpi = 150
"""


def train_model(folder: Path) -> None:
    workshop = Doorway(0)
    strides = {f"walker-{seed}": [workshop.stride(Walker(seed)) for _ in range(10)] for seed in COHORT}
    soles = each(lambda seed: _soles(seed, scans=2), SCANNED_COHORT, "Scanning invented soles")
    parts: dict[Modality, Part] = {
        "mat": train_mat(strides, "plda", simulated=True),
        "sole": train_sole(dict(zip(strides, soles, strict=False)), simulated=True),
    }
    write_model(folder / "model", parts)


def write_settings(folder: Path, port: int | None) -> Path:
    (folder / "unit.toml").write_text(SETTINGS + (f'\n[mqtt]\nhost = "127.0.0.1"\nport = {port}\n' if port else ""))
    return folder / "unit.toml"


def enrol_guests(unit: UnitClient) -> None:
    reception = Doorway(1)
    scans = each(lambda seed: pack_soles(_soles(seed, scans=1)[0]), GUESTS.values(), "Enrolling guests")
    for (name, seed), scan in zip(GUESTS.items(), scans, strict=True):
        strides = pack(reception.stride(Walker(seed)).to_bytes() for _ in range(5))
        unit.ask(
            unit.with_captures(
                Enrol(guest=name, operator="demo", add_pass=PassTerms(valid_until=None)), [strides, pack([scan])]
            )
        )


def _soles(seed: int, scans: int) -> list[list[Sole]]:
    rng = np.random.default_rng(seed)
    return [find_soles(scan_of(seed, rng)) for _ in range(scans)]
