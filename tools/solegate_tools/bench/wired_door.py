"""A unit as it is installed: behind the bridge's firmware logic at full rate, with its relay on the fake header."""

import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from solegate.config import Config, load_config
from solegate.door.settings import DoorSettings
from solegate.kernel.bridge import SCAN_HZ
from solegate_tools.bench.crowd import started_unit, status_of
from solegate_tools.simulator.doorway import LEAD_IN_S, LEAD_OUT_S, Doorway
from solegate_tools.simulator.hardware.bridge import VirtualBridge
from solegate_tools.simulator.tread import Tread
from solegate_tools.site.local_site import wait_for

Link = Literal["spi", "serial"]
LINKS: tuple[Link, ...] = ("spi", "serial")
RELAY = "[door]\nopen_s = 0.3"  # so short that it has dropped before the next guest
REST_BEFORE_S, REST_AFTER_S = 0.1, 0.2  # around each walk


@dataclass(frozen=True)
class WiredDoor:
    settings: Path
    config: Config
    bridge: VirtualBridge
    doorway: Doorway
    pid: int

    def cpu_s(self) -> float:
        tasks = Path(f"/proc/{self.pid}/task").iterdir()
        return sum(int((task / "schedstat").read_text().split()[0]) for task in tasks) / 1e9

    def toe_off_to_relay_s(self, strides: Sequence[Sequence[Tread]]) -> list[float]:
        """Play strides in real time, one after the other. For each that opens the door, say how long that took."""
        first, last = round((LEAD_IN_S - REST_BEFORE_S) * SCAN_HZ), round((REST_AFTER_S - LEAD_OUT_S) * SCAN_HZ)
        toe_offs_at, openings_at = [], set()
        for counts in [self.doorway.play(treads)[first:last] for treads in strides]:
            self.bridge.play(counts)
            time.sleep(len(counts) / SCAN_HZ)
            wait_for("the walker", lambda: self.bridge.has_played)
            toe_offs_at.append(self.bridge.began_playing_at + len(counts) / SCAN_HZ - REST_AFTER_S)
            openings_at.add(self.bridge.header.risen_at(DoorSettings().relay_pin))
        # A late opening is seen only after the next walk, so each is set against the last toe-off before it.
        return [min(at - off for off in toe_offs_at if off <= at) for at in sorted(openings_at) if at >= toe_offs_at[0]]


@contextmanager
def wired_door(folder: Path, link: Link, settings: str) -> Iterator[WiredDoor]:
    """Run a unit until it reads samples. `settings` begin its file, which is put in `folder`."""
    doorway, path = Doorway(0), folder / "wired.toml"
    with (
        tempfile.TemporaryDirectory() as wires,
        VirtualBridge(Path(wires), link, doorway.idle(2), patient=False) as bridge,
    ):
        path.write_text(f"{settings}\n{bridge.settings}")
        config = load_config(path)
        with started_unit(path, bridge.environment) as unit:
            wait_for("a second of samples", lambda: _blocks_read(config) > 160)
            yield WiredDoor(path, config, bridge, doorway, unit.pid)


def _blocks_read(config: Config) -> int:
    time.sleep(0.1)
    return int(status.source["blocks"]) if (status := status_of(config)) else 0
