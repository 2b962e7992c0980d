"""The roll call as one HTML file to print, with a box to tick beside each name. It needs no network, and no colour."""

from collections import Counter
from html import escape

from solegate.protocol.presence import GuestInside, RollCall, ZoneCount
from solegate_tools.display.roll_call import about_zone, clock, doubts, marks_of, name_of, people, taken
from solegate_tools.display.terminal import printable

_STYLE = """
@page { margin: 12mm; @bottom-right { content: "Page " counter(page) " of " counter(pages); font: 8pt sans-serif } }
body { font: 10pt/1.3 system-ui, sans-serif; color: #000; background: #fff; max-width: 60rem; margin: 0 auto }
@media screen { body { padding: 1rem } }
h1 { font-size: 18pt; margin: 0 }
h2 { font-size: 13pt; margin: 1em 0 .2em; border-bottom: 1.5pt solid; break-after: avoid }
p { margin: .3em 0; break-after: avoid }
.doubt { border: 2pt solid; padding: .4em .6em; font-weight: bold }
ul { columns: 15em; column-gap: 1.5em; list-style: none; margin: .4em 0 0; padding: 0 }
li { display: flex; gap: .5em; align-items: baseline; padding: .12em 0; border-bottom: .5pt solid #bbb;
     break-inside: avoid }
li::before { content: ""; flex: none; width: .8em; height: .8em; border: 1pt solid }
li span { flex: 1; min-width: 0; overflow-wrap: anywhere }
small, time { font-size: 8pt }
small { display: inline-block }
"""


def roll_call_page(roll: RollCall) -> str:
    warnings = [f'<p class="doubt">{_text(doubt)}</p>' for doubt in doubts(roll)]
    names = Counter(guest.guest for zone in roll.zones for guest in zone.guests)
    return "\n".join(
        [
            '<!doctype html><html lang="en"><meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f"<title>Roll call of {_text(roll.site)}</title><style>{_STYLE}</style>",
            f"<h1>Roll call of {_text(roll.site)}: {people(roll.people, roll.give_or_take)}</h1>",
            f"<p>{_text(taken(roll))}{'' if warnings else ' Every door has been heard up to now.'}</p>",
            *warnings,
            *(_zone(zone, names) for zone in roll.zones),
            "</html>\n",
        ]
    )


def _zone(zone: ZoneCount, names: Counter[str | None]) -> str:
    heading = f"<h2>{_text(zone.zone)}: {people(zone.people, zone.give_or_take)}</h2>"
    guests = "".join(_guest(guest, has_namesake=names[guest.guest] > 1) for guest in zone.guests)
    return f"{heading}<p>{' '.join(about_zone(zone))}</p><ul>{guests}</ul>"


def _guest(guest: GuestInside, has_namesake: bool) -> str:
    marks = f" <small><b>{marks}</b></small>" if (marks := marks_of(guest)) else ""
    if has_namesake:
        marks = f" <small><bdi>{_text(guest.customer or (guest.guest_key or '')[:8])}</bdi></small>{marks}"
    return f"<li><span><bdi>{_text(name_of(guest))}</bdi>{marks}</span><time>{clock(guest.since)}</time></li>\n"


def _text(words: str) -> str:
    return escape(printable(words))
