from solegate.protocol.presence import GuestInside, RollCall, ZoneCount
from solegate_tools.display.roll_call_page import roll_call_page

TIME = "2027-01-04T10:00:00+01:00"


def test_a_warden_can_tell_namesakes_apart():
    how = {"came": TIME, "since": TIME, "companions": 0, "is_staff": False, "needs_longer": False}
    who = [("Ann", "a" * 32, "C<1>"), ("Ann", "b" * 32, None), ("Bo", "c" * 32, "C-3")]
    guests = [GuestInside(guest=name, guest_key=key, customer=customer, **how) for name, key, customer in who]
    zone = ZoneCount.model_construct(
        zone="spa", people=3, give_or_take=0, unnamed=0, already_left=0, cap=None, corrected=None, guests=guests
    )
    roll = RollCall.model_construct(
        site="spa",
        unit="exit",
        time=TIME,
        clock_trusted=True,
        cleared=TIME,
        people=3,
        give_or_take=0,
        zones=[zone],
        unheard=[],
    )
    page = roll_call_page(roll)
    assert [each in page for each in ("C&lt;1&gt;", "b" * 8, "C-3")] == [True, True, False]
