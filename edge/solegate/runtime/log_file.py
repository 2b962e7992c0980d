"""The unit's recent log lines, kept in its state folder for a desk to read, and why its last run ended.

The system's journal is closed to the service, and on a Pi it does not outlast a power cut. A technician, who may see
no guest, reads these lines. So nothing that is logged may name a guest, and an unexpected error's own text is left out.
"""

import faulthandler
import fcntl
import logging
import os
import threading
import time
import traceback
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from solegate.errors import SolegateError
from solegate.files import write_atomically

FILE = "unit.log"
LAST_EXIT = "last-exit"  # systemd's $SERVICE_RESULT and more: see ExecStopPost in solegate.service
MOST_BYTES = 500_000
_ENDINGS = {
    "running": "It lost its power, or was killed.",
    "watchdog": "It hung, and systemd ended it.",
    "timeout": "It took too long to start or to stop, and systemd ended it.",
    "oom-kill": "The machine ran out of memory.",
    "signal": "It crashed, or was killed.",
    "core-dump": "It crashed.",
}
log = logging.getLogger("solegate")


class DiscreetFormatter(logging.Formatter):
    """Logs an error's type and traceback. Most errors' own text is left out, because it could name a guest."""

    def formatException(self, ei: "logging._SysExcInfoType") -> str:
        _, error, trace = ei
        said = f": {error}" if isinstance(error, SolegateError | OSError | ImportError) else ""
        return "".join([*traceback.format_tb(trace), type(error).__name__, said])


class _BoundedFile(logging.Handler):
    """Appends to one open file, which a crash can write to as well, and drops the older half when it is full."""

    def __init__(self, descriptor: int) -> None:
        super().__init__()
        self._descriptor = descriptor
        self.setFormatter(formatter := DiscreetFormatter("%(asctime)s %(message)s", "%Y-%m-%dT%H:%M:%SZ"))
        formatter.converter = time.gmtime

    def emit(self, record: logging.LogRecord) -> None:
        text = f"{self.format(record)}\n".encode(errors="replace")
        with suppress(OSError):  # a full disk is reported by other means
            if (size := os.fstat(self._descriptor).st_size) > MOST_BYTES:
                text = os.pread(self._descriptor, MOST_BYTES, size - MOST_BYTES // 2).partition(b"\n")[2] + text
                os.ftruncate(self._descriptor, 0)
            os.write(self._descriptor, text)


@contextmanager
def keeping_a_log(folder: Path) -> Iterator[None]:
    """Log this run to a file in the folder. If the disk fails or another run has the file, run with no such log."""
    threading.excepthook = lambda failure: log.error("A thread has failed.", exc_info=failure.exc_value)
    with ExitStack() as stack:
        with suppress(OSError):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            stack.enter_context(_logging_to(folder / FILE))
            stack.enter_context(_noting_the_end(folder))
        try:
            yield
        except (SolegateError, OSError) as error:
            log.error("%s", error)
            raise SystemExit(1) from None
        except Exception:
            log.exception("The unit has failed.")
            raise SystemExit(1) from None


def recent_lines(folder: Path, most: int) -> list[str]:
    """The last lines of the log. If the unit has failed and is still stopped, a final line says why."""
    with suppress(FileNotFoundError), (folder / FILE).open(errors="replace") as file:
        lines = file.read(2 * MOST_BYTES).splitlines()
        with suppress(BlockingIOError):
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            lines += filter(None, [_why_the_last_run_ended(folder)])
        return lines[-most:]
    return []


@contextmanager
def _logging_to(path: Path) -> Iterator[None]:
    with os.fdopen(os.open(path, os.O_RDWR | os.O_CREAT | os.O_APPEND | os.O_NOFOLLOW, 0o600), "ab") as file:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        if os.geteuid() == 0:  # a technician's sudo must not make a file that the service cannot write
            os.fchown(file.fileno(), path.parent.stat().st_uid, path.parent.stat().st_gid)
        log.addHandler(handler := _BoundedFile(file.fileno()))
        faulthandler.enable(file)  # where each thread was, in a crash or when the watchdog's SIGABRT comes
        try:
            yield
        finally:
            faulthandler.disable()
            log.removeHandler(handler)


@contextmanager
def _noting_the_end(folder: Path) -> Iterator[None]:
    if why := _why_the_last_run_ended(folder):
        log.warning("%s", why)
    write_atomically(folder / LAST_EXIT, b"running")
    result = "exit-code"
    try:
        yield
        result = "success"
        log.info("The unit has stopped.")
    finally:
        with suppress(OSError):
            write_atomically(folder / LAST_EXIT, result.encode())


def _why_the_last_run_ended(folder: Path) -> str | None:
    with suppress(FileNotFoundError):
        result, _, how = (folder / LAST_EXIT).read_text(errors="replace").strip().partition(", ")
        if result != "success":
            return f"The last run failed{f' ({how})' if how else ''}. {_ENDINGS.get(result, 'It ended with an error.')}"
    return None
