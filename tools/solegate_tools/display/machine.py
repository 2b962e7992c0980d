"""A unit's computer, in words."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from solegate.protocol.machine import Machine


def machine_facts(machine: "Machine") -> dict[str, str]:
    """Those that could be measured, by name."""
    free_mb, degrees = machine.disk_free_mb, machine.temperature_c
    facts = {
        "address": machine.address,
        "uptime": _uptime(machine.uptime_s),
        "disk": None if free_mb is None else f"{free_mb / 1000:,.1f} GB free",
        "temperature": None if degrees is None else f"{degrees:.0f} °C",
    }
    return {name: value for name, value in facts.items() if value}


def _uptime(seconds: int) -> str:
    days, hours, minutes = seconds // 86400, seconds // 3600 % 24, seconds // 60 % 60
    return f"{days} d {hours} h" if days else f"{hours} h {minutes} min"
