"""Guests and passes as messages show them."""

from collections.abc import Iterable

from solegate.protocol.messages import ConsentInfo, GuestInfo, PassInfo, iso_time
from solegate.roster.guest import Consent, Guest
from solegate.roster.passes import Pass, current
from solegate.roster.roster import Roster
from solegate.roster.stricter import conflicts


def describe_guest(guest: Guest, roster: Roster, now_s: float) -> GuestInfo:
    enrolments, wristband, passes = guest.enrolments, guest.wristband, guest.passes
    shown = _describe_pass(current(passes, now_s) or Pass(doors=()))
    return GuestInfo(
        guest=guest.name,
        guest_key=guest.key,
        customer=guest.customer,
        strides=enrolments["mat"].captures if "mat" in enrolments else 0,
        scans=enrolments["sole"].captures if "sole" in enrolments else 0,
        wristband=wristband.id if wristband else None,
        wristband_blocked=wristband is not None and wristband.blocked,
        passes=describe_passes(passes),
        recognition=_describe_consent(guest.consent("recognition")),
        learning=_describe_consent(guest.consent("learning")),
        training=_describe_consent(guest.consent("training")),
        conflicts=list(dict.fromkeys([*conflicts(guest.record), *roster.shared_labels(guest)])),
        **shown.model_dump(exclude={"id"}),
    )


def describe_passes(passes: Iterable[Pass]) -> list[PassInfo]:
    return [_describe_pass(each) for each in passes]


def _describe_pass(allowed: Pass) -> PassInfo:
    return PassInfo(
        id=allowed.id,
        valid_from=None if allowed.from_s is None else iso_time(allowed.from_s),
        valid_until=None if allowed.until_s is None else iso_time(allowed.until_s),
        doors=None if allowed.doors is None else list(allowed.doors),
        companions=allowed.companions,
        longer=allowed.longer,
    )


def _describe_consent(consent: Consent | None) -> ConsentInfo | None:
    return ConsentInfo(**consent._asdict()) if consent else None
