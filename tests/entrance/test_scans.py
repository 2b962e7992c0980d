from contextlib import suppress

import numpy as np
import pytest

from solegate.errors import SolegateError
from solegate.protocol import commands
from solegate_tools.simulator.sole import scan_of, scan_of_other, write_scan
from solegate_tools.site.local_site import wait_for
from tests.support.spa import ALWAYS, SCANNER, enrol, names, scans_of


def fresh_scan(person):
    return scan_of(person, np.random.default_rng(7))


def start(spa, **how):
    with spa.unit("door-1", **how) as door:
        enrol(door.client, "Ann", 1, scans=scans_of(1))
    return spa.start("door-1", **how)


def test_a_scan_finishes_a_stride_and_refuses_a_stranger_and_a_hand(spa):
    door = start(spa, more=SCANNER)
    assert door.walk(11)["decision"] == "retry", "today she walks like someone else"
    verdicts = [
        door.scan(image) for image in (fresh_scan(1), fresh_scan(11), scan_of_other("hand", np.random.default_rng(0)))
    ]
    assert [(v["decision"], v["guest"], v["method"]) for v in verdicts] == [
        ("accept", "Ann", "scan"),
        ("deny", None, "scan"),
        ("retry", None, "scan"),
    ]
    assert verdicts[2]["reason"] == "hand"


def test_the_mat_works_while_a_scan_hangs_and_an_erasure_meanwhile_holds(spa):
    door = start(spa, more=SCANNER)
    door.ask(commands.Scan())
    assert door.admits(1) == "Ann"
    with pytest.raises(SolegateError, match="under way"):
        door.ask(commands.Scan())
    door.ask(commands.Erase(guest="Ann"))
    assert door.next_verdict(lambda: door.scanner.put_down(fresh_scan(1)))["decision"] == "deny"


def test_a_unit_with_only_a_scanner_decides_through_sane(spa):
    bed = spa.folder / "bed.pgm"
    write_scan(bed, fresh_scan(1))
    scanner = f'[scanner]\ndevice = "pnm:0"\nquick_dpi = 150\nfine_dpi = 150\noptions = {{ filename = "{bed}" }}'
    door = start(spa, more=scanner, mat=False, real_scanner=True)
    assert door.next_verdict(lambda: door.ask(commands.Scan()))["guest"] == "Ann"
    bed.write_bytes(bed.read_bytes()[:100_000])
    verdict = door.next_verdict(lambda: door.ask(commands.Scan()))
    assert (verdict["decision"], verdict["reason"]) == ("retry", "scanner_fault")
    assert len(door.events("scanner_fault")) == 1


def test_reception_enrols_a_scan_live(spa):
    reception, door = spa.start("desk-mat", more=SCANNER), spa.start("door-1", more=SCANNER)
    reception.scanner.put_down(fresh_scan(1))
    assert reception.ask(commands.Enrol(guest="Ann", live="sole", add_pass=ALWAYS)).captures == {"sole": 1}
    wait_for("Ann to pass", lambda: door.scan(scan_of(1, np.random.default_rng(8)))["guest"] == "Ann")


def test_a_live_scan_that_comes_too_late_is_not_kept(spa):
    reception = spa.start("desk-mat", more=SCANNER)
    with pytest.raises(SolegateError, match="Time ran out"):
        reception.ask(commands.Enrol(guest="Ann", live="sole", timeout_s=0.1))
    for person in (1, 2):
        reception.scanner.put_down(fresh_scan(person))

    def enrols_another():
        with suppress(SolegateError):  # until the scanner is free again
            return reception.ask(commands.Enrol(guest="Bo", live="sole"))

    wait_for("the next enrolment", enrols_another)
    assert names(reception.client) == ["Bo"]
