from pathlib import Path

from solegate.runtime.machine import measure_machine
from solegate_tools.doctor.system import machine
from solegate_tools.release.program import unit_libraries


def test_a_hot_unit_gets_a_note_and_what_cannot_be_measured_is_null(tmp_path):
    (tmp_path / "temp").write_text("81250\n")
    hot, unknown = (
        measure_machine(tmp_path, None, tmp_path / "temp"),
        measure_machine(tmp_path / "gone", None, tmp_path),
    )
    assert ("note", "heat") in [(finding.grade, finding.part) for finding in machine(hot)]
    assert (unknown.temperature_c, unknown.disk_free_mb, list(machine(unknown))) == (None, None, [])


def test_a_units_bundle_has_none_of_the_desks_libraries():
    wanted = " ".join(unit_libraries(Path(__file__).parents[2]))
    assert "paho-mqtt" in wanted and not any(name in wanted for name in ("flask", "cheroot", "argon2", "prometheus"))
