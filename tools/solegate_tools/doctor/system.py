"""The checks that need no device and no store."""

import os
import shutil
from pathlib import Path

from solegate.config import Config
from solegate.models.folder import check_test_cases
from solegate.protocol.machine import Machine
from solegate.recognition.delivered import load_running
from solegate_tools.doctor.finding import Finding, Findings

ENOUGH_FREE_MB = 1000  # for a release beside the running one
LEAST_FREE_MB = 50
HOT_C = 80  # where a Pi begins to throttle


def disk(state_dir: Path) -> Findings:
    folder = next(folder for folder in (state_dir, *state_dir.absolute().parents) if folder.exists())
    free_mb = shutil.disk_usage(folder).free // 10**6
    if os.statvfs(folder).f_flag & os.ST_RDONLY:
        yield Finding("FAULT", "disk", f"{folder} is on a read-only disk. If that is the SD card, replace it.")
    else:
        yield _free_space(str(folder), free_mb)


def machine(reported: Machine) -> Findings:
    if reported.disk_free_mb is not None:
        yield _free_space("Its disk", reported.disk_free_mb)
    if (degrees := reported.temperature_c) is not None and degrees >= HOT_C:
        yield Finding(
            "note", "heat", f"Its processor is at {degrees:.0f} °C, and slows down. Give it air or a heat sink."
        )
    elif degrees is not None:
        yield Finding("ok", "heat", f"{degrees:.0f} °C")


def _free_space(where: str, free_mb: int) -> Finding:
    if free_mb < LEAST_FREE_MB:
        return Finding("FAULT", "disk", f"{where} has {free_mb} MB free. Free some space: a full disk shuts the door.")
    if free_mb < ENOUGH_FREE_MB:
        return Finding("note", "disk", f"{where} has {free_mb} MB free. Free some space before the next update.")
    return Finding("ok", "disk", f"{free_mb / 1000:,.1f} GB free")


def model(config: Config) -> Findings:
    recognisers = load_running(config)
    if recognisers.folder is None:
        yield Finding("note", "model", "There is none, so only wristbands open the door. See `solegate train`.")
        return
    check_test_cases(recognisers.folder.path)
    if recognisers.simulated and config.has_real_sensors:
        yield Finding("FAULT", "model", "It comes from simulated feet, and opens no real door. Train on real ones.")
    else:
        yield Finding("ok", "model", f"{recognisers.version} answers its test case")
    for sensor, part, captures in (("mat", "mat", "recordings"), ("scanner", "sole", "scans")):
        if getattr(config, sensor) and part not in recognisers.modalities:
            yield Finding("note", "model", f"It knows nothing of the {sensor}. Train it with {captures} too.")


def pins_after_a_crash(modules: Path = Path("/sys/module")) -> Findings:
    if any(flag.read_text().strip() == "Y" for flag in modules.glob("pinctrl_*/parameters/persist_gpio_outputs")):
        yield Finding(
            "FAULT",
            "door",
            "This kernel leaves the relay's pin as it was when the unit is killed. "
            "Put dtparam=strict_gpiod in /boot/firmware/config.txt and reboot.",
        )
