"""Training the sole's recogniser: the eigenfeet, each matcher's scale, and the calibration of their fusion."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.linalg import eigh
from threadpoolctl import threadpool_limits

from solegate.arrays import Floats, Indices, Mask
from solegate.errors import SolegateError
from solegate.models.folder import Part
from solegate.models.sole import EIGENFEET_FILE, SoleDetails
from solegate.sole.fusion import Scale, fuse
from solegate.sole.matchers.eigenfeet import Eigenfeet, picture
from solegate.sole.matchers.matcher import as_bytes
from solegate.sole.sole import Sole
from solegate.sole.template import UNTRAINED, compare_feet, describe_foot
from solegate_tools.parallel import each
from solegate_tools.training.calibration import Trials, fit_calibration
from solegate_tools.training.graph import GraphBuilder
from solegate_tools.training.panels import panels

COMPONENTS = 40  # the paper's 20 made twice the errors
MIN_SUBJECTS = 4
FOLDS = 6
MAX_PICTURES = 600
PANEL = 150  # people, among whom pairs are drawn
MAX_TRIALS = 10_000  # of each kind
MIN_IMPOSTOR_SCORES = 12
# A cohort is a few people, so impostors at large are taken to spread this much more. Guests clear that by far.
CAUTION = 2
TOO_FEW = f"Too few soles to train on. Give at least {MIN_SUBJECTS} people, with two scans of the same foot each."


def train_sole(soles: Mapping[str, Sequence[Sequence[Sole]]], simulated: bool) -> Part:
    """Train and calibrate the sole's part of a model. `soles` holds each subject's scans, and each scan's feet."""
    subjects = sorted(name for name, scans in soles.items() if any(scans))
    everyone = [(number, sole) for number, name in enumerate(subjects) for scan in soles[name] for sole in scan]
    owners, feet = np.array([owner for owner, _ in everyone]), [sole for _, sole in everyone]
    if len(subjects) < MIN_SUBJECTS:
        raise SolegateError(TOO_FEW)
    pairs, genuine = _choose_trials(owners, np.array([sole.side for sole in feet]))
    if not genuine.any() or np.count_nonzero(~genuine) < MIN_IMPOSTOR_SCORES:
        raise SolegateError(TOO_FEW)
    pictures = each(picture, feet, "Drawing soles")
    with threadpool_limits(1):  # so that sums are rounded alike on any number of cores
        scores = _untrained_scores(feet, pairs) | {"eigenfeet": _held_out_eigenfeet(pictures, owners % FOLDS, pairs)}
        graph = _graph(*_eigenfeet(pictures))
    scales = {name: scale for name, column in scores.items() if (scale := _fit_scale(column, genuine))}
    if "creases" not in scales:
        raise SolegateError("These soles cannot be told apart. Check that each subject is a different person.")
    fused = fuse(scores, scales)
    impostor = fused[~genuine]
    impostor += (CAUTION - 1) * np.maximum(impostor - np.median(impostor), 0)
    trials = Trials(fused[genuine], impostor, len(np.unique(owners[pairs[~genuine]], axis=0)))
    details = SoleDetails(scales=scales, calibration=fit_calibration(trials))
    return Part(details.model_dump(), {EIGENFEET_FILE: graph}, tuple(subjects), simulated)


def _choose_trials(owners: Indices, sides: Indices) -> tuple[Indices, Mask]:
    """Pairs of soles of one side, and whether each pair is one person's."""
    by_panel = (np.flatnonzero(np.isin(owners, panel)) for panel in panels(range(owners.max() + 1), PANEL))
    pairs = np.concatenate([soles[np.argwhere(np.triu(sides[soles, None] == sides[soles], 1))] for soles in by_panel])
    pairs = np.random.default_rng(0).permutation(pairs)
    same = owners[pairs[:, 0]] == owners[pairs[:, 1]]
    genuine, impostor = pairs[same][:MAX_TRIALS], pairs[~same][:MAX_TRIALS]
    return np.r_[genuine, impostor], np.arange(len(genuine) + len(impostor)) < len(genuine)


def _untrained_scores(soles: Sequence[Sole], pairs: Indices) -> dict[str, Floats]:
    """Score the pairs with the matchers that need no training. They learn nothing, so nobody has to be held out."""
    feet = each(lambda sole: describe_foot(sole, UNTRAINED), soles, "Describing soles")
    compared = each(lambda pair: compare_feet(feet[pair[0]], feet[pair[1]], UNTRAINED), pairs, "Comparing soles")
    return {name: np.array([trial[name] for trial in compared], np.float32) for name in UNTRAINED}


def _held_out_eigenfeet(pictures: Sequence[Floats], folds: Indices, pairs: Indices) -> Floats:
    """Score each pair on eigenfeet that were made without either person."""
    held_out, turns = np.unique(np.sort(folds[pairs], axis=1), axis=0, return_inverse=True)

    def score(turn: int) -> list[float]:
        _, axes = _eigenfeet([pictures[sole] for sole in np.flatnonzero(~np.isin(folds, held_out[turn]))])
        due = pairs[turns == turn]
        features = {sole: as_bytes(pictures[sole] @ axes) for sole in np.unique(due)}
        return [Eigenfeet.compare(features[a], features[b]) for a, b in due]

    scores = np.empty(len(pairs), np.float32)
    scores[np.argsort(turns, kind="stable")] = np.concatenate(each(score, range(len(held_out)), "Fitting eigenfeet"))
    return scores


def _eigenfeet(pictures: Sequence[Floats]) -> tuple[Floats, Floats]:
    """The mean and the principal axes, from the small matrix of Turk and Pentland."""
    centred = np.array(pictures[:: -(-len(pictures) // MAX_PICTURES)])
    mean = centred.mean(axis=0)
    centred -= mean
    variances, vectors = eigh(centred @ centred.T)
    kept = np.flatnonzero(variances > 1e-5 * variances[-1])[::-1][:COMPONENTS]
    return mean, centred.T @ (vectors[:, kept] / np.sqrt(variances[kept]))


def _graph(mean: Floats, axes: Floats) -> bytes:
    graph = GraphBuilder()
    centred = graph.op("Sub", graph.input("pictures", "soles", len(mean)), mean)
    return graph.finish(graph.op("MatMul", centred, axes))


def _fit_scale(scores: Floats, is_genuine: Mask) -> Scale | None:
    """Fit a matcher's scale to its scores. None if they never vary, or if it nearly always abstained.

    Minutiae do that on quick scans.
    """
    judged = ~np.isnan(scores)
    genuine, impostor = np.sort(scores[judged & is_genuine]), np.sort(scores[judged & ~is_genuine])
    if len(impostor) < MIN_IMPOSTOR_SCORES or not len(genuine) or impostor[0] == impostor[-1]:
        return None
    levels = np.sort(scores[judged])
    between = (levels[1:] + levels[:-1]) / 2
    refused, admitted = np.searchsorted(genuine, between), len(impostor) - np.searchsorted(impostor, between)
    return Scale(
        impostor_mean=impostor.mean(),
        impostor_spread=impostor.std(),
        genuine_mean=genuine.mean(),
        equal_error_score=between[np.maximum(refused / len(genuine), admitted / len(impostor)).argmin()],
    )
