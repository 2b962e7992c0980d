"""Which column of a ticketing system's export holds what."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass

from solegate.errors import SolegateError
from solegate.protocol.imports import LONGEST_HEADING, Column, ImportFields
from solegate.table import Table, find_table

_PERSON = "(customer|member|client|guest|contact|attendee|visitor)"
_PASS = "(pass|ticket|membership|subscription|contract|validity|valid)"
_NUMBER = "(id|no|nr|num|number|code|ref|uid)"
# Headings in English and German, as `_plain` spells them.
_HEADINGS: dict[Column, str] = {
    "customer": f"({_PERSON}|membership|cust|kunden|mitglieds){_NUMBER}|(kunden|mitglieds)nummer",
    "name": f"{_PERSON}?(full|display)?name|guest",
    "first_name": f"{_PERSON}?(first|given|fore)names?|vorname",
    "last_name": f"{_PERSON}?(last|family|sur)name|nachname|familienname",
    "wristband": f"(wristband|band|rfid|rfidtag|nfc|chip|transponder|armband)({_NUMBER}|nummer)?",
    "from": f"{_PASS}?(from|starts?|begins?)(date|on|at)?|datefrom|gu?e?ltig(ab|von)|beginn|startdatum",
    "until": f"{_PASS}?(until|till|to|thru|through|ends?|expiry|expires|expiration)(date|on|at)?|dateto"
    "|gu?e?ltigbis|ende|enddatum|ablaufdatum",
    "doors": "(access|allowed)?(doors?|gates?|zones?|areas?)|access|tue?ren|bereiche?|zugang|zutritt",
    "companions": "companions?|(extra|additional)guests|plusones|begleitpersonen",
    "status": f"({_PASS}|{_PERSON})?status",
    "ticket": "(ticket|pass|membership)(type|name|art|typ)|tariff?",
}
# These can mean something else, so they count only where no column has a heading from above.
_SECOND_BEST: list[tuple[Column, str]] = [
    ("customer", "customer"),
    ("customer", "member|id"),
    ("ticket", "ticket"),
    ("ticket", "produ[ck]t(name)?"),
    ("wristband", f"(card|tag){_NUMBER}"),
]
# To pass over a column that may limit a pass would open more than was sold.
_MAY_LIMIT: dict[Column, str] = {
    "doors": "door|(?<!time)zone|area(?!code)|access|entrance|zutritt|zugang",
    "from": "start|begin|from|effective|activation|(visit|ticket|entry|arrival)da(te|y)|of(visit|entry)|besuchs",
    "status": "cancel|refund|active|blocked|suspend|revoked|barred|banned|storn|sperr",
}
# What only a ticket's terms can say.
_TICKET_TERMS = re.compile(
    "(remaining)?(visits|entries)(left|remaining)?|(rest)?eintritte|hours|duration|dauer|lasts|stay"
)
_KNOWN = [(column, re.compile(pattern)) for column, pattern in _HEADINGS.items()]


@dataclass(frozen=True)
class Layout:
    table: Table
    places: dict[Column, int]

    @property
    def headings(self) -> dict[Column, str]:
        return {column: self.table.headings[place][:LONGEST_HEADING] for column, place in self.places.items()}

    @property
    def ignored(self) -> list[str]:
        unused = (heading for place, heading in enumerate(self.table.headings) if place not in self.places.values())
        return [heading[:LONGEST_HEADING] for heading in unused if heading]


def find_layout(command: ImportFields, has_tickets: bool) -> Layout:
    """Find the header and what its columns mean. A file that could be misread is refused as a whole."""
    told = {_plain(heading): meaning for heading, meaning in command.columns.items()}
    table = find_table("The file", command.csv, lambda headings: _is_header(_candidates(headings, told)))
    if table is None:
        raise SolegateError(
            "The file has no header row that is recognised. Start it with `customer,name,wristband,from,until,doors`, "
            "or say what its columns hold, as in --column 'Account=customer'."
        )
    present = set(map(_plain, table.headings))
    if missing := [heading for heading in command.columns if _plain(heading) not in present]:
        raise SolegateError(f"The file has no column {missing[0]!r}. Check the spelling in --column.")
    candidates = _candidates(table.headings, told)
    if not has_tickets and "ticket" not in told.values():
        candidates.pop("ticket", None)
    for column, places in candidates.items():
        if len(places) > 1:
            one, other = (table.headings[place][:LONGEST_HEADING] for place in places[:2])
            raise SolegateError(f"Both {one!r} and {other!r} look like {column}. Rename one, or say {_ignore(other)}.")
    layout = Layout(table, {column: places[0] for column, places in candidates.items()})
    unknown = [heading for heading in layout.ignored if _plain(heading) not in told]
    _check_no_limit_is_missed(layout, unknown)
    if has_tickets and (terms := [heading for heading in unknown if _TICKET_TERMS.fullmatch(_plain(heading))]):
        raise SolegateError(
            f"The column {terms[0]!r} may limit the passes, and an import takes such limits only from a ticket. "
            f"Name each row's ticket in a column headed `ticket`, and say {_ignore(terms[0])}."
        )
    return layout


def _candidates(headings: list[str], told: Mapping[str, str]) -> dict[Column, list[int]]:
    """The places of the headings that fit each column."""
    plain = {place: _plain(heading) for place, heading in enumerate(headings) if heading}
    untold = {place: heading for place, heading in plain.items() if heading not in told}
    found: dict[Column, list[int]] = {}
    for column, known in _KNOWN:
        places = [place for place, heading in plain.items() if told.get(heading) == column]
        if places := places or [place for place, heading in untold.items() if known.fullmatch(heading)]:
            found[column] = places
    for column, pattern in _SECOND_BEST:
        if places := [place for place, heading in untold.items() if re.fullmatch(pattern, heading)]:
            found.setdefault(column, places)
    return found


def _is_header(found: Mapping[Column, object]) -> bool:
    return len(found) >= 2 and ("customer" in found or "wristband" in found)


def _check_no_limit_is_missed(layout: Layout, unknown: list[str]) -> None:
    if layout.places.keys().isdisjoint({"until", "ticket"}):
        if layout.places.keys() & {"from", "doors", "companions"}:
            raise SolegateError(
                "No column says when a pass ends. Head one `until`, or name it, as in --column 'Last day=until'."
            )
        return
    for column, pattern in _MAY_LIMIT.items():
        for heading in unknown:
            if column not in layout.places and re.search(pattern, _plain(heading)):
                raise SolegateError(
                    f"The column {heading!r} is not recognised, and may limit the passes. "
                    f"Say --column '{heading}={column}', or {_ignore(heading)}."
                )


def _ignore(heading: str) -> str:
    return f"--column '{heading}=ignore'"


def _plain(heading: str) -> str:
    """The text without case, accents, punctuation or spaces."""
    letters = unicodedata.normalize("NFKD", heading[:LONGEST_HEADING].casefold().replace("#", "no"))
    return re.sub(r"[\W_]", "", letters)
