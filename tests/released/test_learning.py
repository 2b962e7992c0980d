"""Learnt strides in a store that release 0.1.0 wrote, and takes over again."""

import sqlite3
from contextlib import closing

import pytest

from solegate_tools.site.local_site import wait_for
from tests.support.released import ANN, today


def held(site):
    """How many learnt strides the store holds, and how many secrets that could open some."""
    with closing(sqlite3.connect(site.folder / "door-1/state/solegate.db")) as store:
        tables = ("learnt_strides", "learning_secrets WHERE secret != zeroblob(16)")
        return tuple(store.execute(f"SELECT count(*) FROM {table}").fetchone()[0] for table in tables)


@pytest.fixture
def grown(site):
    """Ann has been asked again, and door-1 has learnt from her visit."""
    today("consent", "Ann", "--learning", *site.at("door-1"))
    assert "Ann" in site.recognised(today, ANN)
    assert min(held(site)) > 0
    return site


def test_nothing_is_learnt_of_a_stored_guest_until_they_are_asked_again(site):
    assert "Ann" in today.guests("--to-ask", *site.at("door-1"))
    assert "Ann" in site.recognised(today, ANN)
    assert held(site) == (0, 0)


def test_a_rollback_keeps_them_until_it_hears_that_recognition_is_withdrawn(grown, released):
    before = held(grown)
    assert "Ann" in grown.recognised(released, ANN)
    assert today.guests(*grown.at("door-1"))["Ann"]["learning"]["given"] and held(grown) == before
    released("consent", "Ann", "--no-recognition", *grown.at("door-1"))
    assert held(grown)[0] == 0
    today.guests(*grown.at("door-1"))
    assert held(grown) == (0, 0)


def test_a_withdrawal_from_learning_during_a_rollback_takes_effect_at_the_next_update(grown, released):
    with grown.run(released) as old, grown.run(today, "door-2") as new:
        new.ask("consent", guest="Ann", learning=False)
        new.ask("set_guest", guest=new.guests()["Ann"]["guest_key"], name="Anna")
        wait_for("the record to reach the old unit", lambda: "Anna" in old.guests())
    assert min(held(grown)) > 0
    today.guests(*grown.at("door-1"))
    assert held(grown) == (0, 0)
