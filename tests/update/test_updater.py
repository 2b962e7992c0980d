import pytest

from solegate.errors import SolegateError
from tests.support.bundles import archive

FIRST = {"program": "program 1", "model": "model 1", "firmware": "firmware 1"}


def steps(site):
    return [step for step, _, _ in site.unit.reports]


@pytest.mark.parametrize("kind", FIRST)
def test_a_bundle_replaces_its_own_parts_and_keeps_the_rest(site, kind):
    assert site.install("2", **{kind: "new"})
    assert site.current() == FIRST | {kind: "new"}
    assert (site.running(), site.unit.read("bridge")) == (site.current()["program"], site.current()["firmware"])
    assert steps(site) == ["preparing", "switching", "installed"]
    assert (site.root / "healthy").resolve() == (site.root / "current").resolve()


def test_the_same_firmware_is_not_flashed_again(site):
    assert site.install("2", program="program 2", firmware="firmware 1")
    assert site.unit.flashes == 0


def test_a_program_is_compiled_before_it_runs(site):
    assert site.install("2", program=archive({"bin/solegate": "program 2", "lib/door.py": "OPEN = 1"}))
    assert list((site.root / "current/program/lib/__pycache__").glob("door.*.pyc"))


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ({"program": "crashes", "firmware": "firmware 2"}, "did not start"),
        ({"program": "hangs"}, "crashed or hung"),
        ({"program": "loses the broker"}, "do not now: broker"),
        ({"firmware": "is silent"}, "do not now: mat"),
        ({"firmware": "is rejected"}, "did not take its firmware"),
    ],
)
def test_an_unhealthy_release_goes_back_with_its_firmware(site, parts, cause):
    assert not site.install("2", **parts)
    assert (site.current(), site.running(), site.unit.read("bridge")) == (FIRST, "program 1", "firmware 1")
    step, version, detail = site.unit.reports[-1]
    assert (step, version) == ("rolled_back", "2")
    assert cause in detail
    assert not (site.root / "trial").exists()


def test_what_was_broken_before_is_not_held_against_a_release(site):
    (site.folder / "bridge").write_text("is silent")
    assert site.install("2", program="program 2")


def test_a_dead_unit_can_be_updated(site):
    site.unit.stop()
    assert site.install("2", program="program 2")
    assert site.running() == "program 2"


def test_the_same_bundle_again_changes_nothing(site):
    before = site.snapshot()
    assert site.install("1", **FIRST)
    assert (site.snapshot(), steps(site)) == (before, ["installed"])


def test_versions_are_numbers_and_each_part_has_its_own(site):
    assert site.install("1.10", model="model 10")
    assert not site.install("1.9", model="model 9")
    assert not site.install("1.10.0", model="another model 10")
    assert site.install("1.9", program="program 9")
    assert site.install("1.9", model="model 9", force=True)
    assert site.current() == FIRST | {"program": "program 9", "model": "model 9"}


def test_a_failing_release_gets_two_tries(site):
    for _ in range(3):
        assert not site.install("2", program="crashes")
    assert [step for step in steps(site) if step in ("rolled_back", "refused")] == ["rolled_back"] * 2 + ["refused"]


def test_a_rollback_goes_one_release_back_and_stays_there(site):
    assert site.install("2", program="program 2")
    assert site.install("3", program="program 3", firmware="firmware 3")
    assert site.updater.roll_back()
    assert (site.running(), site.unit.read("bridge")) == ("program 2", "firmware 1")
    assert not site.updater.install(site.folder / "3.bundle")  # the stick is still in the unit
    with pytest.raises(SolegateError, match="No earlier release"):
        site.updater.roll_back()
    assert site.updater.install(site.folder / "3.bundle", force=True)


def test_a_rollback_that_does_not_work_is_undone(site):
    assert site.install("2", program="program 2")
    next(site.root.glob("releases/1-*/program/bin/solegate")).write_text("crashes")
    assert not site.updater.roll_back()
    assert site.running() == "program 2"


def test_only_the_healthy_release_and_the_one_before_are_kept(site):
    for version in "234":
        assert site.install(version, program=f"program {version}")
    site.updater.recover()
    assert sorted(path.name[0] for path in site.root.glob("releases/*")) == ["3", "4"]
    assert sorted(path.read_text() for path in site.root.glob("parts/*/bin/solegate")) == ["program 3", "program 4"]
    assert site.current() == FIRST | {"program": "program 4"}


def test_a_first_installation_needs_a_program_and_can_be_tried_again(blank):
    assert not blank.install("1", model="model 1")
    assert not blank.install("1", program="crashes")
    assert "no earlier release" in blank.unit.reports[-1][2]
    assert blank.install("1", program="program 1")


def test_a_damaged_history_stops_nothing(site):
    (site.root / "history.json").write_text("[{")
    assert site.install("2", program="program 2")
    assert [entry.outcome for entry in site.updater.history.entries()] == ["installed"]
