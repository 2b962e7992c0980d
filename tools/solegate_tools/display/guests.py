"""Guests and their passes, in words."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from itertools import chain

from solegate.protocol.messages import GuestInfo, PassInfo
from solegate.protocol.results import PassesChanged, Saved
from solegate_tools.display.terminal import local_time, printable

HEADER = ("guest", "customer", "strides", "scans", "wristband", "pass", "consents to", "key", "")


def row_of(guest: GuestInfo) -> tuple[object, ...]:
    consents = {"recognition": guest.recognition, "learning": guest.learning, "training": guest.training}
    notes = [f"conflict: {', '.join(guest.conflicts)}"] if guest.conflicts else []
    if guest.suspended:
        notes.append("suspended")
    if guest.groups:
        notes.append(f"in {', '.join(guest.groups)}")
    if is_to_be_asked(guest):
        notes.append("ask: learning")
    more = f" (+{len(guest.passes) - 1} more)" if len(guest.passes) > 1 else ""
    return (
        guest.guest,
        guest.customer or "",
        guest.strides,
        guest.scans,
        f"{guest.wristband} (blocked)" if guest.wristband_blocked else guest.wristband or "",
        "none" if guest.doors == [] else terms_of(_shown_pass(guest)) + more,
        ",".join(purpose for purpose, consent in consents.items() if consent and consent.given),
        guest.guest_key,
        "; ".join(notes),
    )


def is_to_be_asked(guest: GuestInfo) -> bool:
    """Whether the guest has enrolled strides, and has never said whether doors may learn from their visits."""
    return guest.strides > 0 and guest.learning is None


def who_is(guest: GuestInfo) -> str:
    """A guest's name, with what tells them from a namesake."""
    marks = {"customer": guest.customer, "wristband": guest.wristband, "key": guest.guest_key}
    return printable(f"{guest.guest} ({', '.join(f'{noun} {mark}' for noun, mark in marks.items() if mark)})")


def terms_of(allowed: PassInfo | GuestInfo) -> str:
    times = [f"from {_start(allowed.valid_from)}"] if allowed.valid_from else []
    if allowed.valid_until:
        times.append(f"{'ended' if _is_past(allowed.valid_until) else 'until'} {_end(allowed.valid_until)}")
    doors = "every door" if allowed.doors is None else " and ".join(allowed.doors) or "no door"
    terms = [" ".join(times) or "any time", f"at {doors}"]
    if isinstance(allowed, PassInfo):
        terms = list(_with_ticket_terms(allowed, " ".join(times), f"at {doors}"))
    if allowed.companions:
        terms.append("with 1 companion" if allowed.companions == 1 else f"with {allowed.companions} companions")
    if allowed.longer:
        terms.append("open longer")
    return ", ".join(terms)


def pass_lines(label: str, passes: Sequence[PassInfo]) -> Iterator[str]:
    for each in passes:
        yield printable(f"  {label:<8}pass {each.id}: {terms_of(each)}")
        label = ""
    if not passes:
        yield f"  {label:<8}no pass"


def change_lines(changed: PassesChanged) -> Iterator[str]:
    """A guest's passes, before and after if they changed."""
    if changed.before != changed.after and not (isinstance(changed, Saved) and changed.created):
        yield from pass_lines("before", changed.before)
        yield from pass_lines("after", changed.after)
    elif changed.after:
        yield from pass_lines("has", changed.after)
    if all(_is_past(each.valid_until) for each in changed.after):
        yield "With no valid pass they cannot enter. Give one with --until, or with `solegate pass`."


def _shown_pass(guest: GuestInfo) -> PassInfo | GuestInfo:
    """Choose the one pass that the list of guests shows. Using a pass may have brought its end forward."""
    alike = [each for each in guest.passes if (each.valid_from, each.doors) == (guest.valid_from, guest.doors)]
    return next(chain((each for each in alike if each.valid_until == guest.valid_until), reversed(alike)), guest)


def _with_ticket_terms(allowed: PassInfo, times: str, doors: str) -> Iterator[str]:
    limits = []
    if allowed.visits:
        limits.append(f"{allowed.visits_used or 0} of {allowed.visits} visits used")
    if allowed.runs_out:
        limits.append(f"{'ran' if _is_past(allowed.runs_out) else 'runs'} out {local_time(allowed.runs_out)}")
    elif allowed.lasts:
        limits.append(f"{allowed.lasts} from the first entry")
    if allowed.stay:
        limits.append(f"{allowed.stay} a visit")
    if allowed.hours:
        limits.append(" and ".join(allowed.hours))
    yield from filter(None, [allowed.ticket, times or ("" if limits else "any time"), *limits])
    if allowed.zones:
        yield f"in {' and '.join(allowed.zones)}"
    if allowed.doors is not None or not allowed.zones:
        yield doors


def _is_past(time: str | None) -> bool:
    return time is not None and datetime.fromisoformat(time) <= datetime.now(UTC)


def _start(time: str) -> str:
    return local_time(time).removesuffix(" 00:00")


def _end(time: str) -> str:
    """Format a pass's end. An end at midnight is shown as the last day, which is how it is typed."""
    end = datetime.fromisoformat(time).astimezone()
    return f"{end.date() - timedelta(1)}" if f"{end:%H:%M:%S}" == "00:00:00" else local_time(time)
