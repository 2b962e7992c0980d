"""Soles as the matchers see them, and a guest's packed into bytes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import get_args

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
    """Pack a guest's feet into a template. The sketch comes first, at a fixed size, so a shortlist reads no more."""
    packed = (pack([foot.side.encode(), *(foot.features[name] for name in MATCHERS)]) for foot in feet)
    return as_bytes(_sketch(feet)) + pack(packed)


def from_template(template: bytes, sketch_size: int) -> list[Foot]:
    feet = map(unpack, unpack(template[sketch_size:]))
    return [
        Foot("left" if side == b"left" else "right", dict(zip(MATCHERS, rest, strict=True))) for side, *rest in feet
    ]


def last_creases(template: bytes, sketch_size: int, side: Side) -> bytes:
    """The creases of the last scan of one foot, or nothing. The rest of the template is not copied."""
    label = pack([side.encode()])
    for foot in reversed(unpack(memoryview(template)[sketch_size:])):
        if foot[: len(label)] == label:
            return bytes(unpack(foot)[1 + MATCHERS.index("creases")])
    return b""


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
