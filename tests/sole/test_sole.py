from dataclasses import replace

import numpy as np
import pytest

from solegate.errors import SolegateError
from solegate.packing import pack, unpack
from solegate.sole.sole import Sole
from tests.support.soles import sole


def test_an_enrolment_is_small_and_keeps_the_sole():
    original = replace(sole(1), side="left", ridges=b"minutiae")
    packed = original.to_bytes()
    copy = Sole.from_bytes(packed)
    assert len(packed) < 80_000
    assert (copy.side, copy.ridges) == ("left", b"minutiae")
    assert (copy.mask == original.mask).all()
    assert (copy.to_bed_mm == original.to_bed_mm).all()
    assert np.abs(copy.pixels.astype(int) - original.pixels).mean() < 2


def test_a_later_release_may_add_parts_or_shut_this_one_out():
    header, *rest = unpack(sole(1).to_bytes())
    assert Sole.from_bytes(pack([header + b"more", *rest, b"more"])).side == "right"
    with pytest.raises(SolegateError, match="newer Solegate"):
        Sole.from_bytes(pack([b"\x02" + header[1:], *rest]))


def test_damage_is_reported():
    packed = sole(1).to_bytes()
    header, jpeg, png, ridges = unpack(packed)
    other_mask = unpack(sole(2).to_bytes())[2]
    for damaged in (
        b"",
        packed[:-1],
        pack([header, jpeg[:500], png, ridges]),
        pack([header, jpeg, other_mask, ridges]),
        pack([header[:2] + bytes(48), jpeg, png, ridges]),
    ):
        with pytest.raises(SolegateError, match="damaged"):
            Sole.from_bytes(damaged)
