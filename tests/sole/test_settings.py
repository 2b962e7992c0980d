import pytest
from pydantic import ValidationError

from solegate.sole.settings import ScannerSettings


@pytest.mark.parametrize(
    ("device", "real"), [("hp3500", True), ("genesys:libusb:001:004", True), ("test", False), ("pnm:0", False)]
)
def test_a_virtual_scanner_is_known_as_such(device, real):
    assert ScannerSettings(device=device, fine_dpi=150).real is real


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"device": "net:localhost:pnm:0"}, "net back end"),
        ({"device": "hp3500\npnm"}, "pattern"),
        ({"device": "pnm:0"}, "that file's resolution"),
        ({"options": {"resolution": 300}}, "the unit sets that"),
    ],
)
def test_refuses_what_would_hide_where_an_image_came_from_or_its_scale(settings, message):
    with pytest.raises(ValidationError, match=message):
        ScannerSettings(**settings)
