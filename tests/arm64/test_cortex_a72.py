"""The kernel and the models on a Pi 4's processor, under qemu."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from solegate.mat.recording import write_recording
from solegate.models.folder import write_model
from solegate.sole.soles import find_soles
from solegate_tools.simulator.doorway import Doorway
from solegate_tools.simulator.sole import scan_of, write_scan
from solegate_tools.simulator.walker import Walker
from solegate_tools.training.mat import train_mat
from solegate_tools.training.sole import train_sole
from tests.support import arm64

pytestmark = pytest.mark.arm64


@pytest.mark.parametrize("folder", ["tests/kernel", "tests/models"])
def test_their_tests_pass(folder):
    # The sanitizers' test builds a kernel of its own, with this machine's compiler.
    options = ["-q", "--timeout=0", "-p", "no:cacheprovider", "--ignore=tests/kernel/test_sanitizers.py"]
    subprocess.run([arm64.python(), "-m", "pytest", *options, folder], cwd=arm64.REPOSITORY, check=True)


def test_scores_agree_with_this_machine_s(tmp_path):
    doorway, rng = Doorway(0), np.random.default_rng(0)
    strides = {str(seed): [doorway.stride(Walker(seed)) for _ in range(8)] for seed in range(12)}
    soles = {str(seed): [find_soles(scan_of(seed, rng, 300, "right")) for _ in range(2)] for seed in range(10, 16)}
    write_model(tmp_path / "svm", {"mat": train_mat(strides, "svm", True)})
    write_model(tmp_path / "plda", {"mat": train_mat(strides, "plda", True), "sole": train_sole(soles, True)})
    for seed in range(3):
        walks = np.concatenate([doorway.walk(Walker(seed)) for _ in range(4)])
        write_recording(tmp_path / f"{seed}.wav", walks, doorway.geometry)
        write_scan(tmp_path / f"enrol-{seed}.png", scan_of(seed, rng, 300, "right"))
    write_scan(tmp_path / "probe.png", scan_of(0, rng, 300, "right"))

    script = Path(__file__).with_name("scores.py")
    here, there = (
        json.loads(subprocess.check_output([each, script, tmp_path])) for each in (sys.executable, arm64.python())
    )
    assert there["machine"] == "aarch64"
    assert here["scores"].keys() == there["scores"].keys() >= {"plda", "svm", "sole", "minutiae"}
    for name, scores in here["scores"].items():
        # As a share of their range. Images are rounded to bytes on the way, so a last bit can move a pixel there.
        tolerance = (1e-4 if name in ("plda", "svm") else 1e-2) * np.ptp(scores)
        assert tolerance > 0, name
        np.testing.assert_allclose(there["scores"][name], scores, rtol=0, atol=tolerance, err_msg=name)
