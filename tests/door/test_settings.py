import pytest
from pydantic import ValidationError

from solegate.door.settings import DoorSettings


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"relay_pin": 4}, "high at boot"),
        ({"relay_pin": 22}, "both relay_pin and green_pin"),
        ({"fire_pin": 10}, "belongs to SPI"),
        ({"exit_pin": 40}, "less than or equal to 27"),
        ({"open_s": 15}, "shorter than open_s"),
    ],
)
def test_unsafe_wiring_is_refused(settings, cause):
    with pytest.raises(ValidationError, match=cause):
        DoorSettings(**settings)
