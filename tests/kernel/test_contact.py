import numpy as np
import pytest

from solegate.kernel.contact import HISTORY_FRAMES, SURVEY_FRAMES, Tracker

NEWTONS_PER_COUNT = 0.0125


def follow(counts, scans_per_frame=16):
    """Zero both mats by the first survey. Returns every survey and every contact."""
    tracker = Tracker(counts.shape[1] // 2, 100 * scans_per_frame, scans_per_frame, NEWTONS_PER_COUNT, 0.075)
    surveys, contacts = [], []
    for survey in tracker.take(counts):
        if survey and not surveys:
            tracker.set_noise(survey.noise, np.zeros(survey.noise.shape, bool), survey)
            tracker.zero(0, survey)
            tracker.zero(1, survey)
        surveys += [survey] if survey else []
        contacts += [contact for mat in (0, 1) if (contact := tracker.collect(mat))]
    return surveys, contacts


@pytest.mark.parametrize(("per_mat", "scans_per_frame"), [(1, 4), (7, 16), (88, 16), (45, 64)])
def test_a_survey_agrees_with_numpy(per_mat, scans_per_frame):
    rng = np.random.default_rng(0)
    counts = rng.normal(rng.normal(0, 300, 2 * per_mat), 9, (SURVEY_FRAMES * scans_per_frame, 2 * per_mat))
    (survey,), _ = follow(counts := counts.round().astype(np.int16), scans_per_frame)
    bends = np.diff(counts.reshape(SURVEY_FRAMES, scans_per_frame, -1), n=2, axis=1)
    np.testing.assert_allclose(survey.mean.ravel(), counts.mean(axis=0), rtol=1e-5)
    np.testing.assert_allclose(survey.noise.ravel(), abs(bends).mean(axis=(0, 1)) / (12 / np.pi) ** 0.5, rtol=1e-5)
    assert survey.noise.mean() == pytest.approx(9, rel=0.2)
    assert not survey.moving.any()


@pytest.mark.parametrize("held_frames", [0, 20])
def test_a_contact_holds_the_mean_force_of_each_frame(held_frames):
    signal = np.zeros((3200, 10), np.int16)
    signal[1000:1200, 7], signal[1200 + 16 * held_frames : 1400 + 16 * held_frames, 7] = 70, -70
    _, (contact,) = follow(signal + np.arange(10, dtype=np.int16))
    force_n = (signal.cumsum(axis=0) * NEWTONS_PER_COUNT).reshape(200, 16, 10).mean(axis=1)[:, 5:]
    first = round(contact.start_s * 100)
    assert contact.mat == 1
    assert not force_n[:first].any()
    np.testing.assert_allclose(contact.changes_n.cumsum(axis=0), force_n[first:][: len(contact.changes_n)], atol=0.1)


@pytest.mark.parametrize("mains_hz", [49.8, 50, 60, 60.2])
def test_hum_neither_presses_nor_moves(mains_hz):
    hum = 200 * np.sin(2 * np.pi * mains_hz * np.arange(4800) / 1600)[:, None] * np.linspace(-1, 1, 6)
    surveys, contacts = follow(hum.round().astype(np.int16))
    assert not contacts
    assert not any(survey.moving.any() for survey in surveys)


def test_a_contact_longer_than_the_history_keeps_its_end():
    counts = np.zeros((24_000, 2), np.int16)
    counts[1000:1100, 0], counts[20_000:20_100, 0] = 2000, -2000
    _, (contact,) = follow(counts)
    assert len(contact.changes_n) == HISTORY_FRAMES
    assert contact.changes_n.sum() == pytest.approx(-100 * 2000 * NEWTONS_PER_COUNT, rel=0.01)


def test_any_sixteen_bits_are_safe():
    counts = np.random.default_rng(0).choice(np.array([-32768, 0, 32767], np.int16), (64 * 900, 6))
    surveys, _ = follow(counts, scans_per_frame=64)
    assert len(surveys) == 30
    assert all(np.isfinite(survey.noise).all() for survey in surveys)


@pytest.mark.parametrize("counts", [np.zeros((4, 5), np.int16), np.zeros((4, 6)), np.zeros(6, np.int16)])
def test_refuses_other_scans(counts):
    with pytest.raises(ValueError, match="expected int16 scans of 6 channels"):
        list(Tracker(3, 1600, 16, 1, 1).take(counts))
