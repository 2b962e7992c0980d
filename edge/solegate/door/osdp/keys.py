"""The keys of a unit's secure channels. They are in a file of their own, since anyone may read its settings."""

import stat
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from solegate.errors import SolegateError
from solegate.files import write_atomically

KEY_BYTES = 16
_KNOWN_TO_ALL = (bytes(range(0x30, 0x40)), bytes(KEY_BYTES))  # the standard's default key, SCBK-D, and no key


def parse_key(text: str) -> bytes:
    try:
        key = bytes.fromhex(text)
    except ValueError:
        key = b""
    if len(key) != KEY_BYTES:
        raise SolegateError(f"An OSDP key is {2 * KEY_BYTES} hex digits.")
    if key in _KNOWN_TO_ALL:
        raise SolegateError("That OSDP key is a default, which everyone knows. Choose another.")
    return key


@dataclass(frozen=True)
class KeyFile:
    """A line for each section of the settings that speaks OSDP, such as `wristband = "…"`."""

    path: Path

    def require(self, part: str) -> bytes:
        if key := self.read().get(part):
            return key
        raise SolegateError(f"There is no OSDP key for [{part}]. Stop the unit, and run `solegate osdp key {part}`.")

    def read(self) -> dict[str, bytes]:
        try:
            if self.path.stat().st_mode & stat.S_IROTH:
                raise SolegateError("Anyone can read it. Run `chmod 600` on it.")
            return {part: parse_key(str(text)) for part, text in tomllib.loads(self.path.read_text()).items()}
        except FileNotFoundError:
            return {}
        except OSError as error:
            raise SolegateError(f"{self.path}: {error.strerror}. Use sudo, or run the installer again.") from None
        except ValueError:
            raise SolegateError(f'{self.path} is damaged. Each line must be like `wristband = "KEY"`.') from None
        except SolegateError as error:
            raise SolegateError(f"{self.path}: {error}") from None

    def add(self, keys: Mapping[str, bytes]) -> None:
        lines = (f'{part} = "{key.hex()}"\n' for part, key in {**self.read(), **keys}.items())
        write_atomically(self.path, "".join(lines).encode(), mode=0o600)
