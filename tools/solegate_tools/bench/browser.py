"""Chromium, as the system has it, for the desk's benchmark and its tests."""

import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager

from playwright.sync_api import Browser, sync_playwright

from solegate.errors import SolegateError


@contextmanager
def chromium() -> Iterator[Browser]:
    if (program := shutil.which("chromium") or shutil.which("chromium-browser")) is None:
        raise SolegateError("Chromium is not on the PATH. Install it, as with `.ci/packages test`.")
    with (
        sync_playwright() as playwright,
        closing(
            playwright.chromium.launch(executable_path=program, args=["--disable-gpu", "--disable-quic"])
        ) as browser,
    ):
        yield browser
