"""Deleting what has been kept long enough."""

import math

from solegate.evidence import MODALITIES
from solegate.roster.dossier import Dossier
from solegate.roster.merge import without_biometrics
from solegate.roster.record import Record
from solegate.runtime.clock import DAY_S
from solegate.runtime.unit import Unit

GUESTS_AT_A_TIME = 20


def may_purge(unit: Unit) -> bool:
    """A purge of biometrics spreads to the whole site and cannot be undone, so one wrong clock must not start it."""
    if unit.uplink and unit.uplink.peers.with_another_time:
        return False
    return unit.clock.is_proven if unit.is_apart else unit.clock.trusted


def purge(unit: Unit) -> bool:
    """Do a little, so that the door never waits long, and say whether more is due."""
    config, store, writer = unit.config, unit.store, unit.writer
    # By a clock in doubt, nothing is old. Only the limit on the journal's size still applies.
    now_s = unit.clock.now_s() if may_purge(unit) else -math.inf
    delivered = store.journal.delivered if config.mqtt else store.journal.last_seq
    more_rows = store.journal.purge(now_s - config.privacy.journal_days * DAY_S, delivered)
    before_s, observed = now_s - config.privacy.biometrics_days * DAY_S, store.observations.guests()
    due = [guest for guest in writer.roster if _has_lapsed(guest, before_s, guest.key in observed)]
    for guest in due[:GUESTS_AT_A_TIME]:
        with store.transaction():
            store.observations.drop(guest.key)
            if (bare := without_biometrics(guest)) != guest:
                writer.put(Dossier(bare))
    return more_rows or len(due) > GUESTS_AT_A_TIME


def _has_lapsed(guest: Record, before_s: float, observed: bool) -> bool:
    """A returning guest may be enrolled before their pass is renewed, so a new enrolment gets its day too."""
    ended_s = guest["pass"] and guest["pass"]["until_s"]
    if ended_s is None or ended_s >= before_s:
        return False
    enrolled_s = [guest[modality]["time"] for modality in MODALITIES if guest[modality]]
    return max(enrolled_s) < before_s if enrolled_s else observed
