"""The device's end of a serial port: a pseudo-terminal behind a link that comes and goes, as udev's does."""

import os
import termios
import tty
from pathlib import Path
from typing import Self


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
        self.path.symlink_to(os.ttyname(self._port))

    def unplug(self) -> None:
        self.path.unlink()
        os.close(self.fd)
        os.close(self._port)

    def is_being_read(self) -> bool:
        """Whether a reader has set the port up. It drops whatever was sent before that."""
        return termios.tcgetattr(self._port)[tty.CC][termios.VMIN] in (0, b"\0")

    def tap(self, number: str) -> None:
        """Be a wristband reader."""
        os.write(self.fd, f"\x02{number}\r\n\x03".encode())
