"""One run of `solegate model improve`: collect, train, compare and deliver."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from solegate.config import Config
from solegate.errors import SolegateError
from solegate.models.folder import ModelFolder, keeping_other_parts, pack_parts
from solegate.protocol.delivery import Delivery
from solegate.protocol.messages import GuestInfo
from solegate_tools.client.collection import Collection, collect_into, holding
from solegate_tools.client.models import Delivered, SiteModels
from solegate_tools.client.site import connect
from solegate_tools.dataset.captures import is_scan
from solegate_tools.dataset.cohort import Sample, distinct_rows, samples_of
from solegate_tools.dataset.manifest import Row, by_subject
from solegate_tools.improve.candidate import Candidate, Material, make_candidate

MOST_STRIDES = 20  # of one guest. A stride takes 50 KB in memory, and more people help more than more strides do.
PAUSE_DAYS = 7  # after a rollback, or the next night would undo it


@dataclass(frozen=True)
class Night:
    candidate: Candidate
    delivered: Delivered | None  # tonight's delivery, or else how the last one stands
    left_out: Mapping[str, str]  # the units that could not be read
    withdrawn: int  # guests whom the model that stays has learnt from, and should not have


def improve(config: Path, folder: Path, base: Path | None, despite_rollback: bool = False) -> Night:
    """Collect strides into `folder`, train, compare and deliver. Only the last step changes the site."""
    base_rows = [row for row in distinct_rows(base) if not is_scan(row.path)] if base else []
    if base and not base_rows:
        raise SolegateError(f"{base} lists no strides. Give a manifest of recordings, or leave --base out.")
    with holding(folder):
        with connect(config) as site:  # and not during the training, which forks
            models, survey = SiteModels(site), site.survey()
            collection, guests = collect_into(folder, survey), site.unit().guests()
            running = models.fetch_running()
        material = _material(site.config, collection, guests, base_rows, running, models.has_real_sensors)
        if _is_paused(models.delivery) and not despite_rollback:
            candidate = Candidate(f"The site went back less than {PAUSE_DAYS} days ago. --now overrides that.")
        else:
            candidate = make_candidate(material, site.config.risk)

        with connect(config) as site:
            now = SiteModels(site)
            if candidate.part is None:
                standing = now.confirm(now.delivery) if now.delivery else None
                return Night(candidate, standing, models.left_out | survey.left_out, len(material.withdrawn))
            if now.serial > models.serial:
                raise SolegateError("The site's model changed during the training, so nothing is delivered. Run again.")
            package = pack_parts(keeping_other_parts({"mat": candidate.part}, running))
            delivered = now.send(package, "improved" if material.running else "first")
            return Night(candidate, delivered, models.left_out | survey.left_out, 0)


def _material(
    config: Config,
    collection: Collection,
    guests: Sequence[GuestInfo],
    base_rows: Sequence[Row],
    running: Sequence[ModelFolder],
    has_real_sensors: bool,
) -> Material:
    """Read the strides. At a site with real sensors, whatever is simulated does not count."""

    def counts(simulated: bool) -> bool:
        return not (simulated and has_real_sensors)

    def fit(samples: Sequence[Sample]) -> list[Sample]:
        return [sample for sample in samples if counts(sample.row.simulated)]

    own_rows = by_subject((row, row) for row in collection.rows).values()
    site = fit(samples_of([row for rows in own_rows for row in rows[-MOST_STRIDES:]], config.geometry))
    geometry = next((s.capture.strides[0].geometry for s in site if s.capture), config.geometry)
    return Material(
        site=site,
        base=fit(samples_of(base_rows, geometry)),
        running=[model for model in running if "mat" in model.parts and counts(model.parts["mat"].simulated)],
        names={guest.guest_key: guest.guest for guest in guests},
        gone=collection.gone | {guest.guest for guest in guests if guest.guest_key in collection.gone},
        guests=sum(guest.strides > 0 for guest in guests),
    )


def _is_paused(delivery: Delivery | None) -> bool:
    return bool(delivery and delivery.kind == "rollback" and abs(time.time() - delivery.time_s) < PAUSE_DAYS * 86400)
