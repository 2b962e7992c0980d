"""What `status` says of recognition: how well the door will do among its guests, and what stands in the way."""

from collections.abc import Iterator, Sequence
from itertools import islice

from solegate.config import Config
from solegate.protocol.messages import Lookalike, MatOutlook
from solegate.recognition.running import Recognition

ENOUGH_ADMITTED_PERCENT = 90
MOST_MISFIT = 2.5  # real galleries of guests like the cohort reached 2.2, and one unlike it 3.3
MOST_LOOKALIKES = 20


def mat_outlook(recognition: Recognition, config: Config, now_s: float) -> MatOutlook | None:
    if "mat" not in recognition.keepers:
        return None
    model, gallery, risks = recognition.recognisers.mat, recognition.keepers["mat"].gallery, config.risk
    guests, strides = int(gallery.valid(now_s).sum()), config.pairs
    needed = risks.needed_on_lane(guests) if strides > 1 else risks.needed_among(guests)
    misfit = round(gallery.misfit, 1)
    # What training measured was of other people. It says nothing once these guests have shown that they differ.
    measured = max(gallery.measured_rarity, model.calibration.measured_rarity if misfit < MOST_MISFIT else 0)
    return MatOutlook(
        guests=guests,
        stranger_percent=risks.stranger_percent,
        admitted_percent=round(100 * model.share_admitted(gallery.corrections[strides].needed(needed), strides), 1),
        extrapolated=needed > measured,
        lane=strides > 1,
        misfit=misfit,
        untried=gallery.untried,
    )


def lookalikes(recognition: Recognition, now_s: float) -> list[Lookalike]:
    """Some of the pairs, each once."""
    pairs: dict[object, Lookalike] = {}
    for modality, keeper in recognition.keepers.items():
        for key, other in islice(keeper.gallery.lookalikes(now_s), 2 * MOST_LOOKALIKES):
            pair = Lookalike(guest_key=key, other_key=other, modality=modality)
            pairs.setdefault((modality, frozenset((key, other))), pair)
    return list(pairs.values())[:MOST_LOOKALIKES]


def recognition_warnings(
    recognition: Recognition, outlook: MatOutlook | None, alike: Sequence[Lookalike], is_way_out: bool
) -> Iterator[str]:
    if outlook and outlook.misfit >= MOST_MISFIT:
        yield (
            "The model no longer fits the guests: they look more alike to it than those whom it was trained on. "
            "The door is stricter, so more of them must try again. Run `solegate model improve`."
        )
    if outlook and outlook.guests and not is_way_out and outlook.admitted_percent < ENOUGH_ADMITTED_PERCENT:
        yield (
            f"Among {outlook.guests:,} guests one {'walk' if outlook.lane else 'stride'} admits only about "
            f"{int(outlook.admitted_percent)}%. Give passes an end, add a second pair of mats, wristbands or a "
            "scanner, or train on more people."
        )
    if alike:
        yield (
            "Some guests' feet are much like another guest's, so the door asks more of them. Give them wristbands. "
            "If two records are of one person, erase one."
        )
    for keeper in recognition.keepers.values():
        for key, cause in list(keeper.unusable.items())[:1]:
            yield f"The model cannot recognise {len(keeper.unusable)} enrolled guests. For {key}: {cause}"
