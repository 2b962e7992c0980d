from solegate.enrolment.vetting import vet_scans
from solegate.recognition.recognisers import ScanRecogniser, pack_soles
from tests.support.soles import model, soles


def test_another_person_among_a_guests_first_scans_is_skipped_and_their_other_foot_is_kept():
    offered = [soles(20), soles(20, feet="left"), soles(21), soles(20, 1), soles(21, feet="left")]
    vetted = vet_scans(ScanRecogniser(model()), [pack_soles(scan) for scan in offered], [], ["Ann"])
    assert list(vetted.kept) == [0, 1, 3]
    assert vetted.skipped == {2: "another_person", 4: "another_person"}
