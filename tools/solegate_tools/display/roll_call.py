"""The roll call in words, for a terminal and for a page. Its times are the site's already."""

from collections.abc import Iterator, Sequence

from solegate.protocol.presence import GuestInside, RollCall, UnheardDoor, ZoneCount
from solegate_tools.display.terminal import print_table, printable


def clock(time: str | None) -> str:
    return time[11:16] if time else ""


def people(count: int, give_or_take: int = 0) -> str:
    return f"{count:,} {'person' if count == 1 else 'people'}" + (f", give or take {give_or_take}" * bool(give_or_take))


def taken(roll: RollCall) -> str:
    return f"Taken at {roll.unit} on {roll.time[:10]} at {clock(roll.time)}. Counted since {clock(roll.cleared)}."


def doubts(roll: RollCall) -> Iterator[str]:
    """Why the roll call may be out of date."""
    yield from unheard_lines(roll.unheard)
    if not roll.clock_trusted:
        yield "This unit's clock is in doubt, so the times may be wrong."


def unheard_lines(doors: Sequence[UnheardDoor]) -> Iterator[str]:
    for each in doors:
        if each.known_until is None or each.age_s is None:
            yield f"Nothing has been heard from {each.door}. Its passages may be missing."
        else:
            since = f"{each.known_until[:10]} {clock(each.known_until)}, {_age(each.age_s)} ago"
            yield f"Nothing has been heard from {each.door} since {since}. Its later passages may be missing."


def about_zone(zone: ZoneCount) -> Iterator[str]:
    if zone.unnamed:
        yield f"{zone.unnamed} more than are listed, such as companions."
    if zone.already_left:
        yield f"Of those listed, at least {zone.already_left} left unrecognised."
    if zone.cap:
        yield f"{zone.people_towards_cap} of {zone.cap} places are taken."
    if zone.corrected:
        yield f"Staff corrected the count at {clock(zone.corrected)}."


def name_of(guest: GuestInside) -> str:
    return guest.guest or "A guest whom this unit does not know"


def marks_of(guest: GuestInside) -> str:
    marks = {
        "staff": guest.is_staff,
        f"came with {guest.companions}": guest.companions,
        "may need help": guest.needs_longer,
    }
    return ", ".join(mark for mark, holds in marks.items() if holds)


def print_roll_call(roll: RollCall) -> None:
    print(printable(f"Inside {roll.site}: {people(roll.people, roll.give_or_take)}. {taken(roll)}"))
    print("\n".join(map(printable, doubts(roll))) or "Every door has been heard up to now.")
    for zone in roll.zones:
        print(f"\n{printable(zone.zone)}: {people(zone.people, zone.give_or_take)}.", *about_zone(zone))
        if zone.guests:
            rows = ((name_of(each), each.customer or "", clock(each.since), marks_of(each)) for each in zone.guests)
            print_table(("guest", "customer", "since", ""), rows)


def _age(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.0f} s"
    return f"{seconds // 60:.0f} minutes" if seconds < 7200 else f"{seconds // 3600:.0f} hours"
