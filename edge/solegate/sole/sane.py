"""SANE's `scanimage`, run as a child that can always be stopped: scanner drivers do hang."""

import os
import re
import signal
import subprocess
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

from solegate.errors import SolegateError

SYSTEM_CONFIG = Path("/etc/sane.d")
GRACE_S = 2  # to cancel the scan and park the carriage, before it is killed

# "    --mode Gray|Color [Gray]", "    -x 0..215.9mm (in steps of 1) [80]", "    --preview[=(yes|no)] [no]"
_OPTION = re.compile(r"^    --?([\w-]+) ?(.*?)(?: \(in steps.*| \[.*)?$", re.MULTILINE)


class ScannerFault(SolegateError):
    """The scanner gave no usable image."""


class Sane:
    """Runs `scanimage` with only one back end. Debian's own list would probe every USB device and the network."""

    def __init__(self, backend: str, timeout_s: float) -> None:
        self._timeout_s = timeout_s
        self._config = TemporaryDirectory(prefix="solegate-sane-")
        Path(self._config.name, "dll.conf").write_text(f"{backend}\n")
        # Many back ends know their scanners' USB ids only from this file.
        Path(self._config.name, f"{backend}.conf").symlink_to(SYSTEM_CONFIG / f"{backend}.conf")
        self._lock = threading.Lock()
        self._child: subprocess.Popen[bytes] | None = None
        self._closed = False

    def devices(self) -> list[str]:
        return self._ask(["--formatted-device-list=%d%n"]).splitlines()

    def options(self, device: str) -> dict[str, str]:
        """Each option's name, with the values that it takes as scanimage words them."""
        return dict(_OPTION.findall(self._ask([f"--device-name={device}", "--all-options"])))

    def scan(
        self, device: str, options: Mapping[str, object], variables: Mapping[str, str]
    ) -> AbstractContextManager[BinaryIO]:
        """Scan, and open the PNM image. It may be cut short: scanimage calls that a success."""
        return self._output([f"--device-name={device}", *map(_argument, options, options.values())], variables)

    def close(self) -> None:
        """End any scan that is under way, and refuse further ones. May be called from any thread."""
        with self._lock:
            self._closed = True
        if self._child:
            _stop(self._child)
        self._config.cleanup()

    def _ask(self, arguments: Sequence[str]) -> str:
        with self._output(arguments, {}) as output:
            return output.read().decode(errors="replace")

    @contextmanager
    def _output(self, arguments: Sequence[str], variables: Mapping[str, str]) -> Iterator[BinaryIO]:
        """What scanimage wrote, in a file that is on no disk. Read from a pipe, a scan would be held twice over."""
        with os.fdopen(os.memfd_create("scan"), "rb") as output:
            self._run(arguments, variables, output)
            output.seek(0)
            yield output

    def _run(self, arguments: Sequence[str], variables: Mapping[str, str], output: BinaryIO) -> None:
        child = self._start(arguments, variables, output)
        try:
            _, complaints = child.communicate(timeout=self._timeout_s)
        except subprocess.TimeoutExpired:
            raise ScannerFault(
                f"The scanner did not finish in {self._timeout_s:g} s. Plug it in again, or raise scanner.timeout_s."
            ) from None
        finally:
            _stop(child)
            if child.stderr:
                child.stderr.close()
        if child.returncode:
            cause = complaints.decode(errors="replace").strip().rpartition("\n")[2] or f"status {child.returncode}"
            raise ScannerFault(f"The scanner failed ({cause}). Check its cable and power, then run `solegate doctor`.")

    def _start(
        self, arguments: Sequence[str], variables: Mapping[str, str], output: BinaryIO
    ) -> subprocess.Popen[bytes]:
        with self._lock, _sigpipe_blocked():
            if self._closed:
                raise ScannerFault("The scanner was closed, because the unit is stopping.")
            try:
                self._child = subprocess.Popen(
                    ["scanimage", "--format=pnm", *arguments],
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=subprocess.PIPE,
                    env={**os.environ, **variables, "SANE_CONFIG_DIR": self._config.name, "LC_ALL": "C"},
                    start_new_session=True,  # some back ends fork a reader, which must be stopped too
                )
            except OSError as error:
                raise ScannerFault(f"scanimage cannot be run ({error.strerror}). Install sane-utils.") from None
            return self._child


@contextmanager
def _sigpipe_blocked() -> Iterator[None]:
    """Block SIGPIPE in any child that this thread starts meanwhile.

    When a scan fails, a back end closes the pipe that its reader thread still writes to. scanimage takes the SIGPIPE
    for a request to stop, and reports that in place of the fault.
    """
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGPIPE})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _argument(name: str, value: object) -> str:
    if isinstance(value, bool):
        value = "yes" if value else "no"
    return f"-{name}{value}" if len(name) == 1 else f"--{name}={value}"


def _stop(child: subprocess.Popen[bytes]) -> None:
    """Stop the child's process group with TERM, then KILL. One that is stuck in the kernel is left behind."""
    for request in (signal.SIGTERM, signal.SIGKILL):
        if child.returncode is None:  # once it is reaped, its number may be another's
            with suppress(ProcessLookupError, subprocess.TimeoutExpired):
                os.killpg(child.pid, request)
                child.wait(GRACE_S)
