"""The keys of erased guests. A site gathers 200,000 in a year, so they are kept as text and not as objects."""

from bisect import bisect_left
from collections.abc import Iterable

KEY_LENGTH = 32


class Tombstones:
    """A set of keys, in order."""

    def __init__(self) -> None:
        self._text = ""

    def __len__(self) -> int:
        return len(self._text) // KEY_LENGTH

    def __getitem__(self, place: int) -> str:
        return self._text[place * KEY_LENGTH : (place + 1) * KEY_LENGTH]

    def __contains__(self, key: str) -> bool:
        return self[bisect_left(self, key)] == key

    def as_list(self) -> list[str]:
        return split_keys(self._text)

    def add(self, key: str) -> None:
        if self[place := bisect_left(self, key)] != key:
            self._text = self._text[: place * KEY_LENGTH] + key + self._text[place * KEY_LENGTH :]

    def add_all(self, keys: Iterable[str]) -> None:
        self._text = "".join(dict.fromkeys(sorted([*self.as_list(), *keys])))

    def discard(self, key: str) -> None:
        if self[place := bisect_left(self, key)] == key:
            self._text = self._text[: place * KEY_LENGTH] + self._text[(place + 1) * KEY_LENGTH :]


def split_keys(text: str) -> list[str]:
    return [text[start : start + KEY_LENGTH] for start in range(0, len(text), KEY_LENGTH)]
