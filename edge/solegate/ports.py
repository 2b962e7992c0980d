"""Opening a device that only one process may read, and saying why it would not open."""

import errno
import os
from pathlib import Path

from serial import Serial

CURES = {
    errno.EACCES: "Run as a member of the group that owns it.",
    errno.EPERM: "The service's sandbox forbids it. Add a DeviceAllow line with `systemctl edit solegate`.",
    errno.EAGAIN: "Another program is reading it: stop that one.",
}


def open_serial(path: Path, baud: int, timeout_s: float = 0) -> Serial:
    """Open a serial port and lock it, because two readers would each get half of the bytes."""
    return Serial(str(path), baud, timeout=timeout_s, exclusive=True)


def explain(path: Path, error: OSError, cure: str) -> str:
    cause = os.strerror(error.errno) if error.errno else "The device went away"
    return f"{path}: {cause}. {CURES.get(error.errno or 0, cure)}"
