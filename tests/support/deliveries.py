"""What a technician brings to a real unit: a model, guests' recordings, and releases built by the command line."""

import numpy as np

from solegate.mat.recording import write_recording
from solegate.models.folder import write_model
from solegate_tools.simulator.doorway import Doorway
from solegate_tools.simulator.walker import Walker
from solegate_tools.training.mat import train_mat
from tests.support.cohorts import solegate

GUESTS = {"ada": Walker(1001), "ben": Walker(1002)}


def train(folder, seed):
    door = Doorway(seed)
    strides = {f"p{person}": [door.stride(Walker(person)) for _ in range(8)] for person in range(40)}
    write_model(folder, {"mat": train_mat(strides, "plda", simulated=True)})
    return folder


def record(folder, idle_s):
    """NAME.wav to enrol each guest from, and doorway.wav, in which Ada walks in and nothing more happens."""
    door = Doorway(0)
    for name, walker in GUESTS.items():
        write_recording(folder / f"{name}.wav", np.concatenate([door.walk(walker) for _ in range(5)]), door.geometry)
    counts = np.concatenate([door.walk(GUESTS["ada"]), door.idle(idle_s)])
    write_recording(folder / "doorway.wav", counts, door.geometry)


def build_release(version, key, out, **options):
    solegate("release", "build", version, f"--key={key}", f"--out={out}", *(f"--{k}={v}" for k, v in options.items()))
    return next(out.glob(f"solegate-{version}[-.]*"))
