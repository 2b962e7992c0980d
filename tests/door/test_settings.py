import pytest
from pydantic import ValidationError

from solegate.config import Config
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


@pytest.mark.parametrize(
    ("sections", "complaint"),
    [
        ({"door": {"turnstile": {"passage_pin": 17}}}, "both relay_pin and passage_pin"),
        ({"door": {"turnstile": {}, "contact_pin": 4}}, "Remove the contact_pin"),
        ({"door": {"turnstile": {}}, "controller": {"path": "a"}}, "drives its turnstile itself"),
        ({"controller": {"path": "a"}, "mat": {"source": "replay", "path": "b"}}, "A replay"),
        ({"controller": {"path": "a"}, "wristband": {"path": "a"}}, "its own adapter"),
        ({"wristband": {"path": "a", "address": 1}}, "only for OSDP"),
    ],
)
def test_fittings_that_cannot_work_together_are_refused(sections, complaint):
    with pytest.raises(ValueError, match=complaint):
        Config(site="spa", **sections)
