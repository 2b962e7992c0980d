"""What a probe's row of scores does not show: pages that were left out, and a likely wrong resolution."""

import heapq
from collections.abc import Collection, Iterator
from pathlib import Path

from solegate.access.risk import Risks
from solegate_tools.dataset.captures import Capture
from solegate_tools.evaluation.scoring import Scorer, Scores

CHANCES = 100  # more than the sizes that are tried, each of which is a chance for a stranger


def remarks_on(
    path: Path, capture: Capture, scores: Scores, scorer: Scorer, lengths_mm: Collection[float]
) -> Iterator[str]:
    """Yield the warnings about a probe. `lengths_mm` are those of the guests' soles."""
    yield from capture.warnings
    if capture.later_pages:
        yield f"{path} holds {len(capture.pages)} scans, and only the first is scored. Save each in a file of its own."
    for remark in match_at_another_size(capture, scores, scorer, lengths_mm):
        yield f"{path} matches nobody, but {remark}"


def match_at_another_size(
    capture: Capture, scores: Scores, scorer: Scorer, lengths_mm: Collection[float]
) -> Iterator[str]:
    """Yield a remark if a scan that matches no guest does match one when it is resized to the length of their sole."""
    if not (capture.soles and scores.guests) or scores.evidence.rarity.max() >= Risks().needed_with_claim():
        return
    from solegate.sole.resolution import at_other_sizes  # recordings alone should not wait for the imaging libraries

    tries = [(factor, scorer.search(soles)) for factor, soles in at_other_sizes(capture.soles, lengths_mm)]
    for factor, found in heapq.nlargest(1, tries, key=lambda each: each[1].evidence.score.max()):
        if found.evidence.rarity.max() >= Risks().needed_among(CHANCES * len(found.guests)):
            guest = found.guests[int(found.evidence.rarity.argmax())]
            yield (
                f"at about {factor:.0%} of its size it matches {guest}. "
                "This file or theirs states a wrong resolution. Correct it, or give --dpi."
            )
