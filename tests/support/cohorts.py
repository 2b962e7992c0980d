"""Invented people as files with a manifest, and the command line run in this process."""

import csv
from importlib import import_module

import numpy as np

from solegate.mat.recording import write_recording
from solegate_tools.dataset.manifest import Row, write_manifest
from solegate_tools.simulator.doorway import Doorway
from solegate_tools.simulator.sole import scan_of, write_scan
from solegate_tools.simulator.walker import Walker


def walks(folder, seeds, count, *, door=None, suffix=".stride", condition="", pace=1.0):
    """Stored strides are many times quicker to write and to read than recordings."""
    door, rows = door or Doorway(0), []
    for seed in seeds:
        for number in range(count):
            path = folder / f"{seed}-{condition}{number}{suffix}"
            if suffix == ".wav":
                write_recording(path, door.walk(Walker(seed), pace=pace), door.geometry)
            else:
                path.write_bytes(door.stride(Walker(seed), pace).to_bytes())
            rows.append(Row(f"p{seed}", path, path.name, condition, simulated=True))
    return rows


def scans(folder, seeds, count, feet="right"):
    rng = np.random.default_rng(0)
    files = [(seed, folder / f"{seed}-{feet}{number}.jpg") for seed in seeds for number in range(count)]
    return [
        Row(f"p{seed}", write_scan(path, scan_of(seed, rng, feet=feet)), path.name, simulated=True)
        for seed, path in files
    ]


def manifest(path, rows):
    write_manifest(path, rows)
    return path


def solegate(command, *arguments):
    import_module(f"solegate_tools.cli.{command}").app([str(each) for each in arguments], standalone_mode=False)


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
