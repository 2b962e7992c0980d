"""Soles as the matchers see them, and a guest's packed into bytes."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import cast, get_args

import numpy as np

from solegate.arrays import Floats
from solegate.packing import pack, unpack
from solegate.sole.matchers import creases, minutiae, shape, silhouette, soleprint, toelength
from solegate.sole.matchers.matcher import Matcher, as_bytes, as_vector
from solegate.sole.sole import Side, Sole

SIDES: tuple[Side, ...] = get_args(Side)
UNTRAINED: Mapping[str, Matcher] = {
    "silhouette": silhouette,
    "shape": shape,
    "toelength": toelength,
    "soleprint": soleprint,
    "minutiae": minutiae,
    "creases": creases,
}
MATCHERS = ("silhouette", "shape", "toelength", "soleprint", "eigenfeet", "minutiae", "creases")
SKETCHED = ("shape", "eigenfeet")  # short vectors, compared for all guests at once


@dataclass(frozen=True)
class Foot:
    side: Side
    features: Mapping[str, bytes]  # by matcher


def describe_foot(sole: Sole, matchers: Mapping[str, Matcher]) -> Foot:
    return Foot(sole.side, {name: matcher.describe(sole) for name, matcher in matchers.items()})


def compare_feet(probe: Foot, enrolled: Foot, matchers: Mapping[str, Matcher]) -> dict[str, float]:
    """Each matcher's score for two feet, or NaN where it abstains."""
    pairs = {name: (probe.features[name], enrolled.features[name]) for name in matchers}
    return {name: matchers[name].compare(*pair) if all(pair) else np.nan for name, pair in pairs.items()}


def to_template(feet: Sequence[Foot]) -> bytes:
    """Pack a guest's feet into a template, in the order in which a search reads it.

    The sketch comes first, at a fixed size. Then come the creases of each side's last scan. Only finalists are read
    further, so the rest is compressed.
    """
    last = {foot.side: foot for foot in feet}
    latest = [last[side].features["creases"] if side in last else b"" for side in SIDES]
    rest = [{**foot.features, "creases": b""} if foot is last[foot.side] else foot.features for foot in feet]
    packed = (
        pack([foot.side.encode(), *(own[name] for name in MATCHERS)]) for foot, own in zip(feet, rest, strict=True)
    )
    return as_bytes(_sketch(feet)) + pack([*latest, zlib.compress(pack(packed))])


def from_template(template: bytes, sketch_size: int) -> list[Foot]:
    *latest, rest = unpack(template[sketch_size:])
    feet = [
        (cast(Side, side.decode()), dict(zip(MATCHERS, features, strict=True)))
        for side, *features in map(unpack, unpack(zlib.decompress(rest)))
    ]
    for side, features in dict(feet).items():  # each side's last scan
        features["creases"] = latest[SIDES.index(side)]
    return [Foot(side, features) for side, features in feet]


def last_creases(template: bytes, sketch_size: int, side: Side) -> bytes:
    """The creases of the last scan of one foot, or nothing. The rest of the template is not copied."""
    return bytes(unpack(memoryview(template)[sketch_size:])[SIDES.index(side)])


def sketch_distances(probe: Sequence[Foot], templates: Sequence[bytes]) -> Floats:
    """Shape distance times eigenfeet distance for each guest's nearer foot. NaN if they enrolled only the other."""
    sketch = _sketch(probe)
    size = sketch.nbytes
    gaps = np.abs(as_vector(b"".join(template[:size] for template in templates)).reshape(-1, *sketch.shape) - sketch)
    by_shape, by_eigenfeet = np.split(gaps, [len(as_vector(probe[0].features["shape"]))], axis=2)
    return np.asarray(np.fmin.reduce(by_shape.sum(axis=2) * by_eigenfeet.sum(axis=2), axis=1))


def _sketch(feet: Sequence[Foot]) -> Floats:
    """A row for each side: the mean of its scans, or NaN."""
    rows = np.array([as_vector(b"".join(foot.features[name] for name in SKETCHED)) for foot in feet])
    chosen = (rows[[foot.side == side for foot in feet]] for side in SIDES)
    return np.array([some.mean(axis=0) if len(some) else np.full_like(rows[0], np.nan) for some in chosen])


def sketch_bytes(eigenfeet: int) -> int:
    """The size of a template's sketch, for a model with so many eigenfeet."""
    return len(as_bytes(np.zeros(len(SIDES) * (shape.MEASURES + eigenfeet))))
