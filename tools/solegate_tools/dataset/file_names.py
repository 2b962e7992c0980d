"""Finding a file whose name was written on another system."""

import unicodedata
from collections import defaultdict
from contextlib import suppress
from pathlib import Path


class FileFinder:
    """Finds files whatever their letter case, and however accents are stored: a Mac writes é as e and an accent."""

    def __init__(self) -> None:
        self._listings: dict[Path, dict[str, list[str]]] = {}

    def find(self, folder: Path, given: str) -> Path:
        """The path as it is given, except for each part that is missing and has exactly one look-alike."""
        for part in Path(given).parts:
            alike = self._listing(folder).get(_look(part), [])
            folder /= alike[0] if len(alike) == 1 else _same_letters(part, alike)
        return folder

    def _listing(self, folder: Path) -> dict[str, list[str]]:
        if folder not in self._listings:
            names = self._listings[folder] = defaultdict(list)
            with suppress(OSError):  # whoever opens the file says what is wrong
                for path in folder.iterdir():
                    names[_look(path.name)].append(path.name)
        return self._listings[folder]


def _look(name: str) -> str:
    return unicodedata.normalize("NFC", name).lower()


def _same_letters(name: str, alike: list[str]) -> str:
    """Of several look-alikes, the name itself, or else the one that differs only in how its accents are stored."""
    same = [each for each in alike if unicodedata.normalize("NFC", each) == unicodedata.normalize("NFC", name)]
    return same[0] if len(same) == 1 else name
