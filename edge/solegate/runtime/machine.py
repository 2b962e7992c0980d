"""Measuring the computer that the unit runs on."""

import shutil
import time
from pathlib import Path

from solegate.protocol.machine import Machine

THERMOMETER = Path("/sys/class/thermal/thermal_zone0/temp")  # a Pi's processor, in thousandths of a degree


def measure_machine(state_dir: Path, address: str | None, thermometer: Path = THERMOMETER) -> Machine:
    free_mb, total_mb = _disk_mb(state_dir)
    return Machine(
        disk_free_mb=free_mb,
        disk_mb=total_mb,
        temperature_c=_temperature_c(thermometer),
        uptime_s=int(time.clock_gettime(time.CLOCK_BOOTTIME)),
        address=address,
    )


def _disk_mb(folder: Path) -> tuple[int, int] | tuple[None, None]:
    try:
        usage = shutil.disk_usage(folder)
    except OSError:
        return None, None
    return usage.free // 10**6, usage.total // 10**6


def _temperature_c(thermometer: Path) -> float | None:
    try:
        return round(int(thermometer.read_text()) / 1000, 1)
    except (OSError, ValueError):
        return None
