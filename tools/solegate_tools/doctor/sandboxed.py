"""Examining a stopped unit from inside its service's sandbox. Root can open much that the service cannot."""

import json
import re
import subprocess

from solegate.errors import SolegateError
from solegate.protocol.findings import Finding, Findings
from solegate.update.bundle import LAUNCHER
from solegate.update.installed import ROOT, SERVICE, SETTINGS

# How the service is started and watched is no part of its sandbox, and its runtime folder is its own.
_NOT_SANDBOX = re.compile(r"Exec|Type=|Restart|Watchdog|Timeout|Syslog|Standard|RuntimeDirectory=|WorkingDirectory=")
_OWN = ("RuntimeDirectory=solegate-doctor", "WorkingDirectory=/run/solegate-doctor")


def examine_in_the_sandbox() -> Findings:
    unit_files = subprocess.run(["systemctl", "cat", SERVICE], capture_output=True, text=True)
    if unit_files.returncode:
        raise SolegateError(f"systemd does not know {SERVICE}. Run the installer again.")
    properties = [f"--property={each}" for each in (*sandbox_of(unit_files.stdout), *_OWN)]
    doctor = [str(ROOT / "current/program" / LAUNCHER), "doctor", "--json", f"--config={SETTINGS}"]
    command = ["systemd-run", "--quiet", "--pipe", "--collect", *properties, *doctor]
    done = subprocess.run(command, input="", capture_output=True, text=True)
    yield from (Finding(**json.loads(line)) for line in done.stdout.splitlines())
    if done.returncode and (done.returncode != 1 or "FAULT" not in done.stdout):
        cause = done.stderr.strip().rpartition("\n")[2] or f"exit status {done.returncode}"
        raise SolegateError(f"The checks failed in the service's sandbox ({cause}). See `systemctl status solegate`.")


def sandbox_of(unit_files: str) -> list[str]:
    """The settings of a unit file and its drop-ins, in order, that say what the service may do."""
    section, settings = "", []
    for line in map(str.strip, unit_files.replace("\\\n", " ").splitlines()):
        if line.startswith("["):
            section = line
        elif section == "[Service]" and line[:1].isalpha() and not _NOT_SANDBOX.match(line):
            settings.append(re.sub(r"\s*=\s*", "=", line, count=1))
    return settings
