"""A real `solegate run` behind the virtual bridge, with its pins on the fake header."""

import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Literal

from solegate.config import load_config
from solegate.models.folder import Part
from solegate.protocol import commands
from solegate.protocol.messages import Status
from solegate_tools.client.local_socket import NotRunning, ask
from solegate_tools.simulator.doorway import Doorway
from solegate_tools.simulator.hardware.bridge import VirtualBridge
from solegate_tools.simulator.walker import Walker
from solegate_tools.site.local_site import wait_for
from solegate_tools.training.mat import train_mat

SOLEGATE = [sys.executable, "-m", "solegate_tools"]


def mat_part() -> Part:
    """Not marked as simulated, or it would open no door from a bridge."""
    doorway = Doorway(1)
    strides = {str(seed): [doorway.stride(Walker(seed)) for _ in range(10)] for seed in range(100, 140)}
    return train_mat(strides, "plda", simulated=False)


class Entrance:
    """`before` and `after` are settings that go above and below the [mat] section."""

    def __init__(
        self, folder: Path, link: Literal["spi", "serial"], before: str = "", after: str = "", patient: bool = True
    ) -> None:
        self.doorway, self.path = Doorway(0), folder / "unit.toml"
        self.bridge = VirtualBridge(folder, link, self.doorway.idle(2), patient)
        self.header = self.bridge.header
        self.path.write_text(f'site = "spa"\nunit = "door"\n{before}\n{self.bridge.settings}{after}')
        self.config = load_config(self.path)

    def add_second_pair(self) -> VirtualBridge:
        """Make it a lane. Call this before anything is started."""
        (folder := self.path.with_name("second")).mkdir()
        second = VirtualBridge(folder, "serial", Doorway(1).idle(2))
        self.path.write_text(f'{self.path.read_text()}\n[mat.second_pair]\nusb_port = "{second.usb.path}"\n')
        self.config = load_config(self.path)
        return second

    def start(self, *arguments: object, **options: Any) -> subprocess.Popen[str]:
        command = [*SOLEGATE, *map(str, arguments), "--config", str(self.path)]
        return subprocess.Popen(command, env=os.environ | self.bridge.environment, text=True, **options)

    def command(self, *arguments: object) -> tuple[int, str]:
        """The exit status, and all that it printed."""
        with self.start(*arguments, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
            printed, _ = process.communicate()
        return process.returncode, printed

    @contextmanager
    def running(self) -> Iterator[subprocess.Popen[str]]:
        with self.start("run") as unit:
            try:
                wait_for("samples to reach the unit", lambda: unit.poll() is not None or self._is_reading())
                assert unit.returncode is None, "the unit did not start"
                yield unit
            finally:
                unit.terminate()

    def enrol(self, guest: str, walker: Walker, scans: Sequence[Path] = ()) -> None:
        files = [self.path.with_name(f"{guest}-{number}.stride") for number in range(8)]
        for file in files:
            file.write_bytes(self.doorway.stride(walker).to_bytes())
        status, printed = self.command("enrol", guest, *files, *scans, "--until", "never")
        assert status == 0, printed

    def status(self) -> Status:
        return ask(self.config, commands.Status())

    def journal(self, field: str) -> list[dict[str, Any]]:
        """Verdicts have a `decision`, and events a `type`."""
        messages: list[dict[str, Any]] = []
        while page := ask(self.config, commands.ReadJournal(from_seq=len(messages) + 1)).messages:
            messages += page
        return [message for message in messages if field in message]

    def _is_reading(self) -> bool:
        with suppress(NotRunning):
            return bool(self.status().source.get("blocks"))
        return False
