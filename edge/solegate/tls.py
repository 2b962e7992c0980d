"""Verifying a server from a Pi, which has no clock of its own."""

import ssl
import time
from pathlib import Path

from solegate.runtime.clock import EARLIEST_S

_NO_CHECK_TIME = 0x200000  # X509_V_FLAG_NO_CHECK_TIME, which the ssl module does not name


def verifying_context(ca: Path | None = None) -> ssl.SSLContext:
    """A context that verifies the server's signature and name, and its dates unless our clock is plainly unset.

    To a clock at 1970 no certificate is valid yet, and the unit would never hear the time from the site.
    """
    context = ssl.create_default_context(cafile=ca)
    if time.time() < EARLIEST_S:
        context.verify_flags |= _NO_CHECK_TIME
    return context
