"""The device's end of a serial port: a pseudo-terminal behind a link that comes and goes, as udev's does."""

import fcntl
import os
import select
import struct
import termios
import tty
from pathlib import Path
from typing import Self

from solegate.roster.tags import code_in, with_checksum

REPEATS = 3  # in the fifth of a second that a brisk tap lasts


class SerialDevice:
    def __init__(self, path: Path) -> None:
        self.path = path

    def __enter__(self) -> Self:
        self.plug_in()
        return self

    def __exit__(self, *_: object) -> None:
        if self.path.is_symlink():
            self.unplug()

    def plug_in(self) -> None:
        self.fd, self._port = os.openpty()
        tty.setraw(self._port)
        fcntl.ioctl(self.fd, termios.TIOCPKT, struct.pack("i", 1))  # tell us of flushes
        self._flushed = False
        self.path.symlink_to(os.ttyname(self._port))

    def unplug(self) -> None:
        self.path.unlink()
        os.close(self.fd)
        os.close(self._port)

    def is_being_read(self) -> bool:
        """Whether a reader has opened the port. Its last step is to drop whatever was sent before."""
        while not self._flushed and select.select([], [], [self.fd], 0)[2]:
            self._flushed = bool(os.read(self.fd, 1)[0] & termios.TIOCPKT_FLUSHREAD)
        return self._flushed

    def is_set_to_1200_baud(self) -> bool:
        return bool(termios.tcgetattr(self._port)[tty.OSPEED] == termios.B1200)

    def tap(self, number: str) -> None:
        """Be a wristband reader."""
        os.write(self.fd, as_a_reader_sends(number))


def as_a_reader_sends(number: str) -> bytes:
    """A tap as an RDM6300 sends it, repeats and all. A number that is no EM4100 code comes as a line of text."""
    code = code_in(number)
    return f"\x02{with_checksum(code)}\x03".encode() * REPEATS if code else f"{number}\r\n".encode()
