"""sd_notify(3): telling systemd that we are ready, and that the deciding loop still turns."""

import os
import socket
from contextlib import suppress


def notify(state: str) -> None:
    if address := os.environ.get("NOTIFY_SOCKET"):
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM | socket.SOCK_NONBLOCK) as systemd, suppress(OSError):
            systemd.sendto(state.encode(), "\0" + address[1:] if address.startswith("@") else address)
