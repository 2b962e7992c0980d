"""Guests and passes as messages show them."""

import math
from functools import lru_cache

from solegate.protocol.messages import ConsentInfo, GuestInfo, PassInfo, iso_time
from solegate.roster.durations import write_duration
from solegate.roster.guest import Consent, Guest
from solegate.roster.passes import Pass, current
from solegate.roster.roster import Roster
from solegate.roster.stricter import conflicts
from solegate.roster.uses import Use, UseOf, passes_after_use


def describe_guest(guest: Guest, roster: Roster, now_s: float, use_of: UseOf) -> GuestInfo:
    enrolments, wristband = guest.enrolments, guest.wristband
    shown = _describe_pass(current(passes_after_use(guest, use_of), now_s) or Pass(doors=()), None)
    return GuestInfo(
        guest=guest.name,
        guest_key=guest.key,
        customer=guest.customer,
        strides=enrolments["mat"].captures if "mat" in enrolments else 0,
        scans=enrolments["sole"].captures if "sole" in enrolments else 0,
        wristband=wristband.id if wristband else None,
        wristband_blocked=wristband is not None and wristband.blocked,
        suspended=guest.is_suspended,
        groups=guest.groups,
        passes=describe_passes(guest, use_of),
        recognition=_describe_consent(guest.consent("recognition")),
        learning=_describe_consent(guest.consent("learning")),
        training=_describe_consent(guest.consent("training")),
        conflicts=list(dict.fromkeys([*conflicts(guest.record), *roster.shared_labels(guest)])),
        **shown.model_dump(include={"valid_from", "valid_until", "doors", "companions", "longer"}),
    )


def describe_passes(guest: Guest | None, use_of: UseOf | None = None) -> list[PassInfo]:
    """The guest's passes, and with `use_of` what has been used of them."""
    return [_describe_pass(each, use_of(guest.key, each) if use_of else None) for each in guest.passes] if guest else []


@lru_cache(maxsize=256)  # a guest's pass is shown twice, and many guests have the same one
def _describe_pass(allowed: Pass, use: Use | None) -> PassInfo:
    runs_out_s = use.first_s + allowed.lasts_s if use and allowed.lasts_s else math.inf
    return PassInfo(
        id=allowed.id,
        valid_from=None if allowed.from_s is None else iso_time(allowed.from_s),
        valid_until=None if allowed.until_s is None else iso_time(allowed.until_s),
        doors=None if allowed.doors is None else list(allowed.doors),
        companions=allowed.companions,
        longer=allowed.longer,
        ticket=allowed.ticket,
        zones=None if allowed.zones is None else list(allowed.zones),
        hours=None if allowed.hours is None else list(allowed.hours),
        lasts=write_duration(allowed.lasts_s) if allowed.lasts_s else None,
        visits=allowed.visits,
        stay=write_duration(allowed.stay_s) if allowed.stay_s else None,
        visits_used=use.visits if use and allowed.visits else None,
        runs_out=iso_time(runs_out_s) if runs_out_s < math.inf else None,
    )


def _describe_consent(consent: Consent | None) -> ConsentInfo | None:
    return ConsentInfo(**consent._asdict()) if consent else None
