"""The fake RPi.GPIO, inside a test's own process."""

from solegate_tools.simulator.hardware.gpio import FAKE


def attach(header, monkeypatch):
    """Make `import RPi.GPIO` find the fake, wired to this header, until the test ends."""
    monkeypatch.setenv("FAKE_GPIO", str(header.path))
    monkeypatch.syspath_prepend(FAKE)
