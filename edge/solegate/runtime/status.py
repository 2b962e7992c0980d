"""How the unit is."""

from collections.abc import Iterator

from solegate import __version__
from solegate.entrance.doorkeeper import REFUSALS
from solegate.protocol.messages import MatOutlook, Status, iso_time
from solegate.runtime.unit import Unit
from solegate.store.journal import MOST_ROWS

ENOUGH_ADMITTED_PERCENT = 90


def status(unit: Unit) -> Status:
    config, journal, cipher, outlook = unit.config, unit.store.journal, unit.config.site_cipher, _outlook(unit)
    return Status(
        state="online" if unit.running else "offline",
        unit=config.name,
        role=config.role,
        version=__version__,
        release=config.release_dir.name if config.release_dir else None,
        model=unit.recognisers.version,
        simulated=unit.recognisers.simulated,
        time=iso_time(unit.clock.now_s()),
        clock_trusted=unit.clock.trusted,
        journal=journal.id,
        first_seq=journal.first_seq,
        last_seq=unit.event_log.last_seq,
        delivered_seq=unit.event_log.outbox.delivered,
        guests=len(unit.writer.roster),
        caught_up=unit.caught_up,
        lockdown=unit.writer.locked_down,
        site_key=cipher.fingerprint if cipher else None,
        mat=outlook,
        working=_working(unit),
        faults=unit.faults.all,
        warnings=list(_warnings(unit, outlook)),
        source=unit.mat.source.health() if unit.mat else {},
        sensors=unit.mat.detector.faults() if unit.mat else {},
    )


def _working(unit: Unit) -> dict[str, bool]:
    """Only the parts that the unit has, and has tried."""
    ready = {
        "store": True,
        "model": True if unit.recognisers.folder else None,
        "mat": unit.mat.has_samples if unit.mat else None,
        "scanner": unit.scans.checked if unit.scans else None,
        "door": True if unit.running and unit.config.door else None,
        "wristband": True if unit.running and unit.config.wristband else None,
        "broker": unit.uplink.connected if unit.uplink else None,
    }
    return {part: is_ready and part not in unit.faults for part, is_ready in ready.items() if is_ready is not None}


def _outlook(unit: Unit) -> MatOutlook | None:
    if (model := unit.recognisers.mat) is None:
        return None
    guests = int(unit.writer.keepers["mat"].gallery.valid(unit.clock.now_s()).sum())
    needed = unit.config.risk.needed_among(guests)
    return MatOutlook(
        guests=guests,
        stranger_percent=unit.config.risk.stranger_percent,
        admitted_percent=round(100 * model.share_admitted(needed), 1),
        extrapolated=needed > model.calibration.measured_rarity,
    )


def _warnings(unit: Unit, outlook: MatOutlook | None) -> Iterator[str]:
    if (refusal := unit.doorkeeper.refusal) and refusal != "reception":
        yield REFUSALS[refusal]
    if unit.running and unit.recognisers.folder:
        for sensor, model, noun in (
            (unit.mat, unit.recognisers.mat, "strides"),
            (unit.scans, unit.recognisers.sole, "soles"),
        ):
            if sensor and not model:
                yield f"The model knows no {noun}, so this unit cannot check any. Train it on {noun} too."
    if doubt := unit.clock.doubt:
        yield (
            f"The clock {doubt}. Passes go by the latest time that was trusted, and nothing is purged. "
            "Check the time server."
        )
    if unit.uplink and (others := unit.uplink.peers.with_another_time):
        yield f"The clock is over an hour from that of {', '.join(others)}. Nothing is purged. Check the time servers."
    if outlook and outlook.guests and outlook.admitted_percent < ENOUGH_ADMITTED_PERCENT:
        yield (
            f"Among {outlook.guests:,} guests one stride admits only about {outlook.admitted_percent:.0f}%. "
            "Give passes an end, add wristbands or a scanner, or train on more people."
        )
    for keeper in unit.writer.keepers.values():
        for key, cause in list(keeper.unusable.items())[:1]:
            yield f"The model cannot recognise {len(keeper.unusable)} enrolled guests. For {key}: {cause}"
    if unit.config.mqtt and unit.event_log.last_seq - unit.event_log.outbox.delivered > MOST_ROWS // 2:
        yield f"The outbox is over half full. Beyond {MOST_ROWS:,} messages the oldest are lost. Connect the broker."
