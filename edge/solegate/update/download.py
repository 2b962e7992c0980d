"""Fetch a bundle into the drop folder. Nothing here is trusted: the updater checks the signature."""

import os
import secrets
import time
from http.client import HTTPException, HTTPResponse
from pathlib import Path
from typing import BinaryIO
from urllib import request
from urllib.error import URLError

from solegate.errors import SolegateError
from solegate.tls import verifying_context
from solegate.update.limits import MAX_BUNDLE_BYTES, MB, SUFFIX, check_room

SILENCE_S = 30
DEADLINE_S = 3600  # a bundle of everything at 30 kB/s


def download(url: str, folder: Path, ca: str | None = None) -> Path:
    """Download a bundle into the folder and return its path, or raise and leave nothing.

    `ca` is one more certificate authority to trust, in PEM.
    """
    if not url.lower().startswith("https://"):
        raise SolegateError("An update's address must start with https://.")
    try:
        with _https_only(ca).open(url, timeout=SILENCE_S) as response:
            return _save(response, folder)
    except (OSError, HTTPException, ValueError) as error:
        # The address stays out of the message, because it may hold a token.
        cause = error.reason if isinstance(error, URLError) else error
        raise SolegateError(f"The download failed: {cause}. Check the address, and the unit's clock.") from None


def _https_only(ca: str | None) -> request.OpenerDirector:
    """An opener that knows only HTTPS, so that a redirect cannot lead to another scheme."""
    context = verifying_context()
    if ca:
        context.load_verify_locations(cadata=ca)
    opener = request.OpenerDirector()
    opener.add_handler(request.HTTPSHandler(context=context))
    opener.add_handler(request.HTTPRedirectHandler())
    opener.add_handler(request.HTTPErrorProcessor())
    opener.add_handler(request.HTTPDefaultErrorHandler())
    opener.add_handler(request.UnknownHandler())
    return opener


def _save(response: HTTPResponse, folder: Path) -> Path:
    """Save the response in the folder. The file has no name until it is whole, so a failure or kill leaves nothing."""
    name = f"download-{secrets.token_hex(4)}{SUFFIX}"
    descriptor = os.open(folder, os.O_DIRECTORY)
    try:
        with os.fdopen(os.open(folder, os.O_TMPFILE | os.O_WRONLY, 0o600), "wb") as file:
            _copy(response, file, folder)
            file.flush()
            os.fsync(file)
            os.link(f"/proc/self/fd/{file.fileno()}", name, dst_dir_fd=descriptor)
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
    return folder / name


def _copy(response: HTTPResponse, file: BinaryIO, folder: Path) -> None:
    deadline = time.monotonic() + DEADLINE_S
    while chunk := response.read1(MB):
        to_come = len(chunk) + (response.length or 0)  # a server need not announce the length
        if file.tell() + to_come > MAX_BUNDLE_BYTES:
            raise SolegateError(f"The download is over {MAX_BUNDLE_BYTES // MB} MB, so it is not a bundle.")
        if time.monotonic() > deadline:
            raise SolegateError(f"The download took over {DEADLINE_S // 60} minutes. Use a USB stick instead.")
        check_room(folder, to_come)
        file.write(chunk)
    if response.length:
        raise SolegateError("The download was cut short. Send the command again.")
