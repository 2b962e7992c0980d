"""The unit as systemd/install lays it out."""

import subprocess
import time
import tomllib
from collections.abc import Callable
from pathlib import Path

from solegate.errors import SolegateError
from solegate.update import probe
from solegate.update.bundle import LAUNCHER, UF2
from solegate.update.health import ServiceHealth
from solegate.update.releases import Releases
from solegate.update.updater import Updater

ROOT = Path("/opt/solegate")
SETTINGS = Path("/etc/solegate/unit.toml")
TRUSTED_KEYS = Path("/etc/solegate/trusted")
SOCKET = Path("/var/lib/solegate/control.sock")
DROP_FOLDER = Path("/var/spool/solegate")
SERVICE = "solegate.service"

# Whatever opens the store does so as the service does: root would be following paths that the service controls.
AS_THE_SERVICE = (
    "User=solegate",
    "StateDirectory=solegate",
    "StateDirectoryMode=0700",
    "UMask=0077",
    "LoadCredential=store.key:/etc/solegate/store.key",
    "LoadCredential=join.toml:/etc/solegate/join.toml",
    "NoNewPrivileges=yes",
    "ProtectSystem=strict",
    "PrivateNetwork=yes",
    "PrivateTmp=yes",
    "LimitCORE=0",
    "Nice=10",
)
LONGEST_STEP_S = 1800  # templates for a full roster of soles


def installed_updater(say: Callable[[str], None]) -> Updater:
    return Updater(Releases(ROOT), TRUSTED_KEYS, SystemdUnit(), say)


class SystemdUnit:
    def prepare(self, release: Path) -> None:
        solegate = release / "program" / LAUNCHER
        # A release with a broken updater would be the last that the unit ever took.
        _run("Its updater does not work", solegate, "update", "status")
        properties = [f"--property={each}" for each in (*AS_THE_SERVICE, f"RuntimeMaxSec={LONGEST_STEP_S}")]
        sandbox = ["systemd-run", "--quiet", "--pipe", "--collect", *properties]
        model = ["--model", str(release / "model")] if (release / "model").exists() else []
        _run("Its self-test failed", *sandbox, solegate, "prepare", "--config", SETTINGS, *model)

    def stop(self) -> None:
        _run("The service did not stop", "systemctl", "stop", SERVICE)

    def flash(self, release: Path) -> None:
        if has_bridge(SETTINGS):
            solegate, uf2 = release / "program" / LAUNCHER, release / "firmware" / UF2
            _run("The bridge did not take its firmware", solegate, "bridge", "flash", uf2, "--config", SETTINGS)

    def restart(self) -> None:
        """Restart the service, and return once it says that it is ready."""
        _run("systemd did not reload", "systemctl", "daemon-reload")  # its units are links into the releases
        since = f"--since=@{time.time():.6f}"
        if subprocess.run(["systemctl", "restart", SERVICE], capture_output=True).returncode:
            # The central server has no shell to look for the cause with.
            log = ["journalctl", "--quiet", "--identifier=solegate", "--output=cat", since]
            raise SolegateError(
                f"The service did not start. {_last_line(subprocess.run(log, capture_output=True).stdout)}"
            )

    def health(self) -> ServiceHealth | None:
        return probe.ask_health(SOCKET)

    def report(self, step: str, release: str, detail: str) -> None:
        probe.report(SOCKET, step, release, detail)


def has_bridge(settings: Path) -> bool:
    """Whether the settings name a mat with a bridge. They are read leniently: some may be for a later release."""
    try:
        mat = tomllib.loads(settings.read_text("utf-8-sig").lower()).get("mat", {})
    except (OSError, ValueError) as error:
        raise SolegateError(f"{settings} cannot be read: {error}.") from None
    return mat.get("source") in ("spi", "serial")


def _run(failure: str, *command: str | Path) -> None:
    try:
        # lgpio makes a pipe in the working folder.
        subprocess.run(command, input=b"", capture_output=True, check=True, cwd="/run", timeout=LONGEST_STEP_S)
    except subprocess.TimeoutExpired:
        raise SolegateError(f"{failure}: it took over {LONGEST_STEP_S} s.") from None
    except subprocess.CalledProcessError as error:
        raise SolegateError(f"{failure}: {_last_line(error.stderr) or f'exit status {error.returncode}.'}") from None


def _last_line(output: bytes) -> str:
    """The output's last line, cut short and made printable, because the service's user may have written it."""
    return ascii(output.decode(errors="replace").strip().rpartition("\n")[2][:300])[1:-1]
