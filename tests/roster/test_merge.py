from itertools import permutations

from hypothesis import given
from hypothesis import strategies as st

from solegate.roster.guest import Guest, to_facts
from solegate.roster.merge import merge, without_biometrics
from solegate.roster.passes import Pass
from solegate.roster.record import Record
from tests.support.records import new_record

GIVEN, WITHDRAWN = {"given": True}, {"given": False}
ANN = new_record("Ann", "a").changed("a", {"recognition": GIVEN, "mat": {"id": "first"}})


def a_pass(until_s):
    return to_facts({"passes": (Pass(until_s=until_s),)})


def test_a_pass_set_elsewhere_does_not_undo_a_withdrawal():
    withdrawn = ANN.changed("a", {"recognition": WITHDRAWN, "mat": None})
    busy = ANN.changed("b", a_pass(1)).changed("b", a_pass(2)).changed("b", {"mat": {"id": "more"}})
    merged = merge(busy, withdrawn)
    assert (merged["mat"], Guest(merged).consents_to("recognition"), Guest(merged).last_pass_ends_s) == (None, False, 2)


def test_biometrics_that_lapsed_at_an_absent_door_survive_if_the_pass_was_extended():
    ended = ANN.changed("a", a_pass(1))
    assert merge(without_biometrics(ended), ended)["mat"] is None
    assert merge(without_biometrics(ended), ended.changed("b", a_pass(9)))["mat"] == {"id": "first"}


def test_a_fact_from_a_later_release_is_carried():
    later = Record.from_bytes(ANN.key, ANN.changed("b", {"locker": 7}).to_bytes())
    assert merge(ANN.changed("a", a_pass(1)), later)["locker"] == 7


def step(copies, unit, action, other):
    copy = copies[unit]
    if action == "hear":
        return merge(copy, copies[other])
    if copy.erased or action == "erase":
        return Record(copy.key, {})
    if action == "lapse":
        return without_biometrics(copy)
    facts = {
        "pass": a_pass(other),
        "withdraw": {"recognition": WITHDRAWN, "mat": None},
        "enrol": {"mat": {"id": other}} | ({} if Guest(copy).consents_to("recognition") else {"recognition": GIVEN}),
    }
    return copy.changed(str(unit), facts[action])


actions = st.sampled_from(["hear", "hear", "pass", "withdraw", "enrol", "lapse"] * 3 + ["erase"])


@given(st.lists(st.tuples(st.integers(0, 2), actions, st.integers(0, 2)), max_size=20))
def test_copies_that_meet_agree_and_keep_every_erasure_and_withdrawal(history):
    copies = [ANN] * 3
    for unit, action, other in history:
        copies[unit] = step(copies, unit, action, other)
    for a, b in permutations(copies, 2):
        assert merge(a, b) == merge(b, a) == merge(merge(a, b), merge(a, b))
    for _ in range(2):
        for unit, other in permutations(range(3), 2):
            copies[unit] = merge(copies[unit], copies[other])
    assert len({copy.to_bytes() for copy in copies}) == 1
    assert copies[0].erased == any(action == "erase" for _, action, _ in history)
    assert Guest(copies[0]).consents_to("recognition") or not copies[0]["mat"]
