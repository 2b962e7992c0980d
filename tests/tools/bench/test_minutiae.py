import re

import numpy as np
from PIL import Image

from solegate_tools.bench.minutiae import DPI, measure, systems
from solegate_tools.simulator.sole import ball_of


def test_fingers_are_told_by_their_file_names(tmp_path):
    rng = np.random.default_rng(0)
    prints = [Image.fromarray(ball_of(seed, rng, DPI, 20)) for seed in (1, 1, 2, 2)]
    for names, expected in ((["1_1", "1_2", "2_1", "2_2"], "EER 0%"), (["1_1", "2_1", "1_2", "2_2"], "EER [1-9]")):
        paths = [tmp_path / f"{name}.tif" for name in names]
        for image, path in zip(prints, paths, strict=True):
            image.save(path)
        assert re.search(f"{expected}.* over 6 pairs", measure(systems()[0], paths))
