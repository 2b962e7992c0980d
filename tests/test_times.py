import json
import time
from datetime import UTC, date, datetime, timedelta

import pytest
from pydantic import ValidationError

from solegate.errors import SolegateError
from solegate.protocol.commands import SetPass
from solegate.times import BadTime, read_time
from solegate_tools.client.arguments import day_meant, pass_times


@pytest.fixture(autouse=True)
def berlin(monkeypatch):
    monkeypatch.setenv("TZ", "Europe/Berlin")
    time.tzset()
    yield
    monkeypatch.undo()
    time.tzset()


@pytest.mark.parametrize(
    ("start", "until", "end"),
    [
        (None, "2027-03-01", "2027-03-02T00:00+01:00"),
        (None, "2027-03-01+01:00", "2027-03-02T00:00+01:00"),
        (None, "2027-03-01-05:00", "2027-03-02T00:00-05:00"),
        (None, "2027-03-01Z", "2027-03-02T00:00Z"),
        (None, "2027-03-28", "2027-03-29T00:00+02:00"),
        (None, "20270301", "2027-03-02T00:00+01:00"),
        (None, "1.3.2027 14.30", "2027-03-01T14:30+01:00"),
        (None, "2027-03-01T14", "2027-03-01T14:00+01:00"),
        (None, "2027-03-01 00:00", "2027-03-01T00:00+01:00"),
        (None, "2027-03-01 24:00", "2027-03-02T00:00+01:00"),
        (None, "20270302100000", "2027-03-02T10:00+01:00"),
        (None, "20270302T1000Z", "2027-03-02T10:00Z"),
        ("2027-03-05", "15:00", "2027-03-05T15:00+01:00"),
        ("2027-03-05", "3 PM", "2027-03-05T15:00+01:00"),
        ("2027-03-27 22:00", "04:00", "2027-03-28T04:00+02:00"),
        ("2027-03-05 14:00", "+2h30m", "2027-03-05T16:30+01:00"),
        ("2027-03-28 01:00", "+3h", "2027-03-28T05:00+02:00"),
    ],
)
def test_a_typed_end(start, until, end):
    assert pass_times(start, until)["valid_until"] == datetime.fromisoformat(end)


def test_with_no_start_an_end_follows_from_now():
    before = datetime.now(UTC)
    assert before <= pass_times(None, "+3h")["valid_until"] - timedelta(hours=3) <= datetime.now(UTC)
    assert pass_times(None, "tomorrow 9am")["valid_until"].strftime("%F %R") == f"{date.today() + timedelta(1)} 09:00"
    assert pass_times("now", "never") == {"valid_from": None, "valid_until": None}


@pytest.mark.parametrize(
    ("until", "cause"),
    [
        ("15:00", "has passed"),
        ("01/03/2027", "more than one way"),
        ("14.03", "not a time"),
        ("15", "not a time. Write it as 15:00, "),
        ("", "not a time"),
        ("+3", "Write a length of time as"),
        ("25:00", "no such"),
        ("2027-02-30", "no such"),
        ("9999-12-31", "write never"),
    ],
)
def test_an_end_that_is_in_doubt_is_refused(until, cause):
    with pytest.raises(SolegateError, match=cause):
        pass_times("2027-03-05 16:00", until)


@pytest.mark.parametrize("text", ["15:00", "+3h", "today"])
def test_a_file_cannot_hold_a_time_that_depends_on_when_it_is_read(text):
    with pytest.raises(BadTime, match="depend on when"):
        read_time(text, is_end=True)


def test_a_day_is_read_in_the_same_forms():
    assert day_meant("1.3.2027", None) == day_meant("2027-03-01+09:00", None) == date(2027, 3, 1)


def sent(valid_until):
    return SetPass.model_validate_json(json.dumps({"guest": "Ann", "valid_until": valid_until})).valid_until


@pytest.mark.parametrize(
    "given",
    ["2027-03-02T00:00:00.000000000+01:00", "2027-03-01+01:00", "20270301230000Z", 1803942000, 1803942000000],
)
def test_a_time_over_mqtt(given):
    assert sent(given) == datetime(2027, 3, 1, 23, tzinfo=UTC)


@pytest.mark.parametrize("given", [20270302100000, "20270302100000", 202703021000, 2027030210, 20270302, "+3h", True])
def test_over_mqtt_a_time_with_no_offset_is_refused(given):
    with pytest.raises(ValidationError, match="offset"):
        sent(given)
