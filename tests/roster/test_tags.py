from itertools import product

import pytest

from solegate.access.cards import Card, card_for
from solegate.roster.lookup import Who, find
from solegate.roster.record import Record
from solegate.roster.roster import Roster
from tests.support.records import change

SPELLINGS = ["0F0075BCD117", "0F0075BCD1", "0007716049", "7716049"]


def wearing(*numbers):
    facts = [{"name": number, "wristband": {"id": number, "blocked": False}} for number in numbers]
    return Roster(change(Record(f"{at:032x}", {}), "desk", each) for at, each in enumerate(facts, 1))


def names(roster, number):
    return [guest.name for guest in roster.wearers(number)]


@pytest.mark.parametrize(("stored", "sought"), list(product(SPELLINGS, SPELLINGS)))
def test_any_spelling_finds_any_other(stored, sought):
    assert find(wearing(stored, "7716048", "0F0075BCD214"), Who(wristband=sought)).name == stored


@pytest.mark.parametrize(
    ("stored", "sent"),
    [("0F0075BCA7A", "0F0075BCA761"), ("0100000021", "010000002120")],  # the checksums are "a" and a space
)
def test_what_release_0_1_made_of_a_raw_checksum_is_found(stored, sent):
    assert names(wearing(stored), sent) == [stored]


def test_two_tags_with_one_print_are_told_apart_by_their_codes_and_not_by_that():
    roster = wearing("0F0075BCD117", "010075BCD119")
    assert (names(roster, "010075BCD119"), len(names(roster, "7716049"))) == (["010075BCD119"], 2)
    assert not any(map(roster.shared_labels, roster))


def test_two_guests_with_two_spellings_are_in_conflict_until_one_goes():
    first, second = roster = wearing("0F0075BCD117", "7716049")
    assert roster.shared_labels(first) == {"wristband": [second.key]}
    roster.remove(second.key)
    assert (roster.shared_labels(first), names(roster, "7716049")) == ({}, ["0F0075BCD117"])


@pytest.mark.parametrize("digits", [10, 11, 12])
def test_numbers_in_a_row_are_never_taken_for_each_other(digits):
    numbers = [f"{number:0{digits}}" for number in range(1, 1500)]
    roster = wearing(*numbers)
    assert [names(roster, number) for number in numbers] == [[number] for number in numbers]


@pytest.mark.parametrize(
    ("number", "format", "bits"),
    [
        ("0F0075BCD117", "wiegand26", "0 01110101 1011110011010001 1"),
        ("65537", "wiegand26", "1 00000001 0000000000000001 0"),
        ("2147483648", "wiegand34", "1 1" + "0" * 31 + " 1"),
        ("131072", "wiegand37", "1 " + "0" * 17 + "1" + "0" * 17 + " 0"),  # the middle bit is in both halves
    ],
)
def test_a_wiegand_card_has_the_printed_number_between_its_parities(number, format, bits):
    card, bits = card_for(number, format), bits.replace(" ", "")
    assert f"{int.from_bytes(card.data):0{8 * len(card.data)}b}"[: card.bits] == bits
    assert names(wearing(number), card.number) == [number]


def test_a_number_is_never_cut_to_fit_a_card():
    assert [card_for(number, "wiegand26") for number in ("16777216", "04A1B2C3")] == [None, None]
    assert [card_for(number, "raw") for number in ("04A1B2C3", "ANNA")] == [Card(b"\x04\xa1\xb2\xc3", 32), None]
