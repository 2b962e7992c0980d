"""The checks that only the unit's own process can make, since its sandbox decides them. None touches a device."""

import os
from pathlib import Path

from solegate.config import Config
from solegate.models.folder import check_test_cases
from solegate.protocol.findings import Finding, Findings, guarded
from solegate.recognition.recognisers import Recognisers

SYS = Path("/sys")


def check_self(config: Config, recognisers: Recognisers) -> Findings:
    yield from guarded("disk", _disk(config.state_dir))
    yield from guarded("model", _model(config, recognisers))
    if config.key_file and config.release_dir:  # as the installer has it
        yield _secrets(config.key_file)
    if config.door:
        yield from pins_after_a_crash()
    yield from readers_on_the_console(config)


def _disk(state_dir: Path) -> Findings:
    if os.statvfs(state_dir).f_flag & os.ST_RDONLY:
        yield Finding("FAULT", "disk", f"{state_dir} is on a read-only disk. If that is the SD card, replace it.")


def _model(config: Config, recognisers: Recognisers) -> Findings:
    if recognisers.folder is None:
        yield Finding("note", "model", "There is none, so only wristbands open the door. See `solegate model`.")
        return
    check_test_cases(recognisers.folder.path)
    if recognisers.simulated and config.has_real_sensors:
        yield Finding("FAULT", "model", "It comes from simulated feet, and opens no real door. Train on real ones.")
    else:
        yield Finding("ok", "model", f"{recognisers.version} answers its test case")
    for sensor, part, captures in (("mat", "mat", "recordings"), ("scanner", "sole", "scans")):
        if getattr(config, sensor) and part not in recognisers.modalities:
            yield Finding("note", "model", f"It knows nothing of the {sensor}. Train it with {captures} too.")


def _secrets(key_file: Path) -> Finding:
    if key_file.is_symlink() and key_file.with_name(f"{key_file.name}.sealed").exists():
        return Finding("ok", "secrets", "sealed to this Pi")
    return Finding("note", "secrets", "They are not sealed, so the card alone reveals every guest. Run the installer.")


def pins_after_a_crash(sys: Path = SYS) -> Findings:
    """Report a kernel that would leave the relay's pin high after the unit is killed.

    One kernel has the pin drivers of both boards, and `strict_gpiod` clears the flag only in this board's driver.
    """
    if {flag.read_text().strip() for flag in sys.glob("module/pinctrl_*/parameters/persist_gpio_outputs")} == {"Y"}:
        yield Finding(
            "FAULT",
            "door",
            "This kernel leaves the relay's pin as it was when the unit is killed. "
            "Put dtparam=strict_gpiod in /boot/firmware/config.txt and reboot.",
        )


def readers_on_the_console(config: Config, sys: Path = SYS) -> Findings:
    """Report each reader whose port is also a console. Raspberry Pi OS puts one on the header's UART."""
    consoles = [name for active in sys.glob("class/tty/console/active") for name in active.read_text().split()]
    for part, reader in config.readers.items():
        if reader.path.resolve() in [Path("/dev", name) for name in consoles]:
            cure = "Run `sudo raspi-config nonint do_serial_cons 1` and reboot."
            yield Finding("FAULT", part, f"{reader.path} is the system's console. {cure}")
