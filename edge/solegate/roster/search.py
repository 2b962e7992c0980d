"""Finding guests from the beginnings of words, as a receptionist types them."""

import re
import unicodedata
from collections.abc import Generator, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from solegate.roster.guest import Guest
from solegate.roster.roster import BUCKETS, Roster, bucket_of, fold
from solegate.roster.stricter import conflicts

MOST_CANDIDATES = 300  # beyond this, typing another letter helps more than a better order would
_KEY_LENGTH = 32
_WORD = re.compile(r"[^\W_]+")
_SPELT_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})
_WITHOUT_STROKE = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "\u0131": "i", "æ": "ae", "'": None, "\u2019": None})


class _Page(NamedTuple):
    """One bucket of the roster, laid out for searching."""

    lines: str  # for each guest: their key, and then each of their words behind a space
    disputed: list[str]  # the keys of those who were in conflict when it was made


def words_of(text: str) -> list[str]:
    """The words of a text, without case, accents and punctuation."""
    plain = fold(text).translate(_WITHOUT_STROKE)
    if not plain.isascii():
        plain = "".join(each for each in unicodedata.normalize("NFKD", plain) if not unicodedata.combining(each))
    return _WORD.findall(plain)


class GuestSearch:
    """Its searches yield after each bucket. A bucket is laid out when first searched, and again after a change."""

    def __init__(self, roster: Roster) -> None:
        self._roster = roster
        self._pages: dict[str, _Page] = {}

    def follow(self, key: str, _before: object) -> None:
        self._pages.pop(bucket_of(key), None)

    def matching(self, text: str, now_s: float) -> Generator[None, None, list[Guest]]:
        """Those with a word that begins with each of the text's. Exact matches and guests with a pass come first."""
        # Some scripts put no space between the parts of a name.
        needles = sorted((f" {word}" if word.isascii() else word for word in words_of(text)), key=len, reverse=True)
        keys: list[str] = []
        for bucket in BUCKETS if needles else ():
            keys += islice(_keys_with(needles, self._page(bucket).lines), MOST_CANDIDATES - len(keys))
            if len(keys) == MOST_CANDIDATES:
                break
            yield
        exact = self._exactly(text)
        others = (guest for key in keys if (guest := self._roster.guest(key)) and guest not in exact)
        return [*_in_order(exact, now_s), *_in_order(list(others), now_s)]

    def in_conflict(self) -> Generator[None, None, list[Guest]]:
        keys: set[str] = set()
        for bucket in BUCKETS:
            for guest in filter(None, map(self._roster.guest, self._page(bucket).disputed)):
                # Of two guests who have come to share a label, only the one who changed was looked at again.
                keys.update([guest.key], *self._roster.shared_labels(guest).values())
            yield
        disputed = filter(self._is_disputed, filter(None, map(self._roster.guest, keys)))
        return sorted(disputed, key=lambda guest: (fold(guest.name), guest.key))

    def _exactly(self, text: str) -> list[Guest]:
        roster = self._roster
        found = roster.wearers("".join(words_of(text)).upper()) + roster.customers(text) + roster.named(text)
        return list({guest.key: guest for guest in found[:MOST_CANDIDATES]}.values())

    def _page(self, bucket: str) -> _Page:
        if bucket not in self._pages:
            guests = list(filter(None, map(self._roster.guest, self._roster.bucket(bucket))))
            disputed = [guest.key for guest in guests if self._is_disputed(guest)]
            self._pages[bucket] = _Page("".join(map(_line, guests)), disputed)
        return self._pages[bucket]

    def _is_disputed(self, guest: Guest) -> bool:
        return bool(conflicts(guest.record) or self._roster.shared_labels(guest))


def _line(guest: Guest) -> str:
    labels = [guest.name, guest.customer or "", guest.label("wristband") or ""]
    if not guest.name.isascii():
        labels.append(fold(guest.name).translate(_SPELT_OUT))
    return f"{guest.key} {' '.join(words_of(' '.join(labels)))}\n"


def _keys_with(needles: Sequence[str], lines: str) -> Iterator[str]:
    end = 0
    while (found := lines.find(needles[0], end)) >= 0:
        start, end = lines.rfind("\n", 0, found) + 1, lines.index("\n", found)
        if all(lines.find(needle, start, end) >= 0 for needle in needles[1:]):
            yield lines[start : start + _KEY_LENGTH]


def _in_order(guests: list[Guest], now_s: float) -> list[Guest]:
    return sorted(guests, key=lambda guest: (all(each.end_s <= now_s for each in guest.passes), fold(guest.name)))
