from solegate.runtime.machine import measure_machine
from solegate_tools.doctor.report import of_machine


def test_a_hot_unit_gets_a_note_and_what_cannot_be_measured_is_null(tmp_path):
    (tmp_path / "temp").write_text("81250\n")
    hot, unknown = (
        measure_machine(tmp_path, None, tmp_path / "temp"),
        measure_machine(tmp_path / "gone", None, tmp_path),
    )
    assert ("note", "heat") in [(finding.grade, finding.part) for finding in of_machine(hot)]
    assert (unknown.temperature_c, unknown.disk_free_mb, list(of_machine(unknown))) == (None, None, [])
