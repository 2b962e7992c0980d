"""Agreeing on a key with a new reader or a controller. Only here is the standard's default key ever used."""

import time
from collections.abc import Callable
from contextlib import closing
from threading import Event

import osdp

from solegate.door.osdp.controller import CAPABILITIES, PART
from solegate.door.osdp.keys import parse_key
from solegate.door.osdp.line import LOG_LEVEL, Line
from solegate.door.settings import OsdpSettings
from solegate.errors import SolegateError


def give_key_to_reader(part: str, settings: OsdpSettings, key: bytes) -> None:
    """Return once the reader has a secure channel under the key, whether it had that already or its default key."""
    with closing(Line(part, settings, time.monotonic)) as line:
        # If the key fails and nothing is enforced, the library tries the default key, and sets ours under that.
        panel, began = osdp.ControlPanel([line.device(key)], LOG_LEVEL), time.monotonic()
        while not (panel.is_online(settings.address) and panel.is_sc_active(settings.address)):
            if line.is_overdue(began):
                cure = "takes neither this key nor the default. Reset it as its manual says, or give its key: --enter."
                raise SolegateError(line.why_not_working(began, "reader", cure))
            line.wait(Event())
            panel.ctx.refresh()
            line.note_packets(panel.get_metrics(settings.address))


def take_key_from_controller(settings: OsdpSettings, keep: Callable[[bytes], object], wait_s: float) -> None:
    """Be a reader in install mode, until the controller has set a key and used it. `keep` must store that key."""
    with closing(Line(PART, settings, time.monotonic)) as line:
        device = osdp.PeripheralDevice(line.device(None, osdp.LibFlag.InstallMode), CAPABILITIES, LOG_LEVEL)
        began, has_key = time.monotonic(), False
        while not (has_key and device.is_sc_active()):
            if time.monotonic() > began + wait_s:
                cure = "polls, but has set no key. Have it link or pair this reader, and run this again."
                raise SolegateError(line.why_not_working(began, "controller", cure))
            line.wait(Event())
            device.ctx.refresh()
            line.note_packets(device.get_metrics())
            if isinstance(command := device.get_command(timeout=-1), osdp.commands.Keyset):
                keep(parse_key(command.data.hex()))
                has_key = True
