"""A large invented site, for the benchmarks of the running unit. It is built once in each run."""

import atexit
import os
import secrets
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from functools import cache
from pathlib import Path

from solegate.config import Config, load_config
from solegate.errors import SolegateError
from solegate.mat.recording import recording_to, write_recording
from solegate.models.folder import write_model
from solegate.protocol import commands
from solegate.protocol.messages import Status
from solegate.roster.dossier import Dossier
from solegate.roster.guest import Changes, Consent, Enrolment, Wristband, to_facts
from solegate.roster.passes import Pass
from solegate.roster.record import Record
from solegate.roster.versions import Author, changed
from solegate.service import prepare_model
from solegate.store.store import Store
from solegate_tools.client import local_socket
from solegate_tools.parallel import each
from solegate_tools.simulator.doorway import Doorway
from solegate_tools.simulator.odd import barefoot
from solegate_tools.simulator.tread import Tread
from solegate_tools.simulator.walker import Walker
from solegate_tools.site.folder import write_site
from solegate_tools.site.local_site import free_port, private_broker, wait_for
from solegate_tools.site.plan import Plan
from solegate_tools.training.mat import train_mat

GUESTS = 10_000
STRIDES = 100  # in the recording of walks, which takes nearly four minutes
COHORT = range(GUESTS, GUESTS + 70)  # as many as the real cohort, so that the model is as large
SOLEGATE = [sys.executable, "-m", "solegate_tools"]


class Crowd:
    """`door-1` knows every guest, each a walker of their own. `door-2` and `door-3` start empty."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.port = folder, free_port()
        plan = Plan.new("spa", ["127.0.0.1"], self.port, folder / "site/broker")
        for unit in ("door-1", "door-2", "door-3"):
            plan.add(unit, "door")
        write_site(folder / "site", plan)
        door = Doorway(0)
        cohort = {str(seed): [door.stride(Walker(seed)) for _ in range(16)] for seed in COHORT}
        write_model(folder / "model", {"mat": train_mat(cohort, "plda", simulated=False)})  # or no relay
        write_recording(folder / "rest.wav", door.idle(120), door.geometry)
        config = load_config(self.settings("door-1"))
        with closing(self.store(config)) as store, store.transaction():
            for dossier in each(_guest, range(GUESTS), "Inventing guests"):
                store.guests.save(None, dossier)
        prepare_model(config)

    def settings(
        self, unit: str, recording: str = "rest.wav", speed: float = 1, more: str = "", state: str = ""
    ) -> Path:
        path = self.folder / f"{unit}.toml"
        top = f'join = "site/{unit}.toml"\nstate_dir = "{state or unit}"\nmodel = "model"\n{more}\n'
        path.write_text(f'{top}[mat]\nsource = "replay"\npath = "{recording}"\nspeed = {speed}\n')
        return path

    def store(self, config: Config) -> Store:
        config.state_dir.mkdir(exist_ok=True)
        return Store.open(config.state_dir, config.store_key)

    @contextmanager
    def broker(self) -> Iterator[None]:
        """A broker that starts empty, so that no benchmark meets the guests of another."""
        (self.folder / "site/broker/mosquitto.db").unlink(missing_ok=True)
        with private_broker(self.folder, self.port, (self.folder / "site/broker/mosquitto.conf").read_text()):
            yield


@cache
def crowd() -> Crowd:
    folder = Path(tempfile.mkdtemp(prefix="solegate-bench-"))
    atexit.register(shutil.rmtree, folder)
    return Crowd(folder)


@contextmanager
def unit_process(settings: Path) -> Iterator[Config]:
    with started_unit(settings, {}):
        yield load_config(settings)


@contextmanager
def started_unit(settings: Path, environment: Mapping[str, str]) -> Iterator["subprocess.Popen[bytes]"]:
    command = [*SOLEGATE, "run", "--config", str(settings)]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, env={**os.environ, **environment}) as unit:
        try:
            yield unit
        finally:
            unit.terminate()


@cache
def record_walks(folder: Path) -> Path:
    """Guests and strangers in turn, close enough together that about half are scored jointly with the one before."""
    door = Doorway(1)
    with recording_to(folder / "walks.wav", door.geometry) as write:
        for number in range(STRIDES):
            write(door.walk(Walker(number + 2 * GUESTS * (number % 2))))
    return folder / "walks.wav"


def type_command(arguments: Sequence[object]) -> None:
    environment = os.environ | {"SOLEGATE_PASSPHRASE": "only for the benchmark"}
    subprocess.run([*SOLEGATE, *map(str, arguments)], capture_output=True, check=True, env=environment)


def status_of(config: Config) -> Status | None:
    with suppress(SolegateError):
        return local_socket.ask(config, commands.Status())
    return None


def await_in_step(config: Config, guests: int = GUESTS, recognised: int = GUESTS) -> None:
    """Wait until a unit has caught up with the site, holds so many guests, and knows so many by their stride."""

    def is_in_step() -> bool:
        time.sleep(0.1)  # a status is work for the unit
        if (status := status_of(config)) is None:
            return False
        return status.caught_up and status.guests >= guests and (status.mat.guests if status.mat else 0) >= recognised

    wait_for(f"{config.name} to catch up", is_in_step, 300)


def sure_stride(guest: int) -> list[Tread]:
    """The first stride that a guest enrolled. Invented people walk so alike that a new one would seldom be named."""
    door = Doorway(guest)
    return barefoot(Walker(guest), door.rng, door.geometry)


def _guest(seed: int) -> Dossier:
    door, walker = Doorway(seed), Walker(seed)
    changes: Changes = {
        "name": f"guest {seed}",
        "recognition": Consent(True, "2027-01-01T09:00:00.000Z", "desk"),
        "mat": Enrolment(secrets.token_hex(8), 5, 1.8e9),
        "wristband": Wristband(f"{seed:08X}"),
        "passes": (Pass(from_s=0, until_s=4e9),),
    }
    record = changed(Record(secrets.token_hex(16), {}), Author("desk", ""), to_facts(changes))
    return Dossier(record, {"mat": [door.stride(walker).to_bytes() for _ in range(5)]})
