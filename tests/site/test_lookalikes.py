"""A door's calibration, as staff and the server meet it."""

import re

from solegate.protocol import commands
from solegate_tools.simulator.doorway import Doorway
from solegate_tools.simulator.walker import Walker
from solegate_tools.site.local_site import wait_for
from tests.support.spa import SCANNER, enrol, scans_of, solegate, strides_of
from tests.support.walkers import relative


def strides(walker, seed):
    door = Doorway(seed)
    return [door.stride(walker).to_bytes() for _ in range(5)]


def test_a_door_reports_lookalikes_who_enrolled_at_a_unit_with_no_model_and_not_again_after_a_restart(spa):
    reception = spa.start("desk-mat", model=False)
    with spa.unit("door-1", more=SCANNER) as door:
        ann = enrol(reception.client, "Ann", 1, scans=scans_of(1)).guest_key
        wait_for("Ann to be tried", lambda: (mat := door.status.mat).guests and not mat.untried)
        twin = enrol(reception.client, "Twin", strides=strides(relative(Walker(1), 0.3), 3)).guest_key
        same_soles = enrol(reception.client, "Soles", 2, scans=scans_of(1)).guest_key
        wait_for("both events", lambda: len(door.events("lookalike")) == 2)
        told = {e["detail"]["modality"]: {e["guest_key"], e["detail"]["other_key"]} for e in door.events("lookalike")}
        assert told == {"mat": {ann, twin}, "sole": {ann, same_soles}}

    door = spa.start("door-1", more=SCANNER)
    shown = solegate("status", "--config", spa.folder / "door-1/unit.toml").stdout
    assert len(door.events("lookalike")) == 2
    alike = [set(re.findall("Ann|Twin|Soles|strides|soles", line)) for line in shown.splitlines() if "  alike" in line]
    assert sorted(alike, key=sorted) == [{"Ann", "Soles", "soles"}, {"Ann", "Twin", "strides"}]
    assert "Ann" not in door.status.model_dump_json()

    door.ask(commands.Erase(guest="Ann"))
    assert not door.status.lookalikes


def test_status_says_when_the_model_no_longer_fits(spa):
    door = spa.start("door-1")
    for number in range(20):
        enrol(door.client, f"usual {number}", strides=strides_of(20 + number, number))
    wait_for("the guests to be tried", lambda: (mat := door.status.mat).guests == 20 and not mat.untried)
    assert not any("no longer fits" in warning for warning in door.status.warnings)

    for number in range(20):
        door.ask(commands.Erase(guest=f"usual {number}"))
    for number in range(24):
        enrol(door.client, f"kin {number}", strides=strides(relative(Walker(77), 0.72, 700 + number), number))
    status = wait_for("the warning", lambda: "no longer fits" in str((now := door.status).warnings) and now)
    assert status.mat.extrapolated and status.mat.misfit >= 2.5
