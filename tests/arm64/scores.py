"""Print, as JSON, what this machine makes of the model, recordings and scans in a folder."""

import json
import platform
import sys
from pathlib import Path

import numpy as np

from solegate.mat.recording import read_walks
from solegate.models.folder import check_test_cases, read_model
from solegate.models.mat import MatModel
from solegate.models.sole import SoleModel
from solegate.sole.scan import read_scan
from solegate.sole.soles import find_soles


def stride_scores(folder, method):
    """The last stride of each recording is the probe, and the others are enrolled."""
    check_test_cases(folder / method)
    model = MatModel(read_model(folder / method))
    people = {
        path.stem: [stride for (stride,) in read_walks(path, model.geometry)] for path in sorted(folder.glob("*.wav"))
    }
    templates = np.array([model.template(strides[:-1], [name]) for name, strides in people.items()])
    return [model.compare([model.describe(strides[-1])], templates).score.tolist() for strides in people.values()]


def sole_scores(folder):
    model = SoleModel(read_model(folder / "plda"))
    templates = [model.template(find_soles(read_scan(path))) for path in sorted(folder.glob("enrol-*.png"))]
    evidence, columns = model.compare_fully(model.describe(find_soles(read_scan(folder / "probe.png"))), templates)
    return {"sole": evidence.score.tolist()} | {name: column.tolist() for name, column in columns.items()}


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    scores = {method: stride_scores(folder, method) for method in ("plda", "svm")} | sole_scores(folder)
    print(json.dumps({"machine": platform.machine(), "scores": scores}))
