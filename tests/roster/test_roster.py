import pytest

from solegate.errors import SolegateError
from solegate.roster.guest import Guest
from solegate.roster.lookup import Who, find
from solegate.roster.record import SITE, Record
from solegate.roster.roster import BUCKETS, Roster, bucket_of
from tests.support.records import change, new_record


def test_a_name_that_two_guests_share_needs_a_key():
    one, two = new_record("Ann", "a"), new_record(" ANN ", "b")
    roster = Roster([one, two])
    with pytest.raises(SolegateError, match=f"{one.key}, {two.key}"):
        find(roster, Who("Ann"))
    roster.put(Record(one.key, {}))
    assert find(roster, Who("ann")) == find(roster, Who(two.key)) == Guest(two)


def test_a_wristband_follows_its_guest():
    ann = change(new_record("Ann", "a"), "a", {"wristband": {"id": "AAAA", "blocked": False}})
    roster = Roster([ann, change(ann, "a", {"wristband": {"id": "BBBB", "blocked": False}})])
    assert (roster.wearers("AAAA"), [guest.name for guest in roster.wearers("BBBB")]) == ([], ["Ann"])


def test_the_site_and_tombstones_are_not_guests():
    roster = Roster([change(Record(SITE, {}), "a", {"lockdown": True}), Record("ab" * 16, {})])
    assert (len(roster), roster.locked_down, len(list(roster.after("")))) == (0, True, 2)


def test_digests_differ_only_where_the_rosters_do():
    guests = [new_record(str(number), "a") for number in range(300)]
    ours, theirs = Roster(guests), Roster(reversed(guests))
    assert all(ours.digest(bucket) == theirs.digest(bucket) for bucket in BUCKETS)
    theirs.put(Record(guests[0].key, {}))
    assert [bucket for bucket in BUCKETS if ours.digest(bucket) != theirs.digest(bucket)] == [bucket_of(guests[0].key)]


def test_pages_go_on_where_they_ended():
    roster = Roster(new_record(str(number), "a") for number in range(600))
    keys = sorted(guest.key for guest in roster)
    assert [record.key for record in roster.after(keys[249])] == keys[250:]
