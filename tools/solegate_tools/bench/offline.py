"""How the offline commands grow with ten times the data, and how well `train` uses two cores."""

import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from solegate_tools.bench.figures import Figure, Floor
from solegate_tools.dataset.manifest import Row, write_manifest
from solegate_tools.parallel import each
from solegate_tools.simulator.doorway import Doorway
from solegate_tools.simulator.walker import Walker

GROWTH = 10
COHORT, COHORT_STRIDES = 200, 4  # for `train`, from stored strides. Reading recordings would hide how the fit grows.
PEOPLE, RECORDINGS = 12, 7  # for the other commands


@dataclass(frozen=True)
class Cost:
    wall_s: float
    cpu_s: float
    megabytes: float  # of the largest process


def run() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as name:
        yield from _training(Path(name))
        yield from _other_commands(Path(name))


def _training(folder: Path) -> Iterator[Figure]:
    def walk(person: int) -> list[Row]:
        door, walker = Doorway(person), Walker(person)
        rows = [Row(str(person), folder / f"{person}-{number}.stride") for number in range(COHORT_STRIDES)]
        for row in rows:
            row.path.write_bytes(door.stride(walker).to_bytes())
        return rows

    people = each(walk, range(GROWTH * COHORT), "Inventing people")
    manifests = {folder / f"{count}.csv": people[:count] for count in (COHORT, GROWTH * COHORT)}
    for manifest, cohort in manifests.items():
        write_manifest(manifest, [row for rows in cohort for row in rows])
    for method in ("plda", "svm"):
        small, large = (_cost("train", path, "--method", method, "--out", folder / "model") for path in manifests)
        title = f"train by {method}, {GROWTH * COHORT:,} people"
        yield _growth(f"{title}: CPU time", small, large, COHORT)
        memory = f"{large.megabytes:.0f} MB against {small.megabytes:.0f} MB for {COHORT} people"
        yield Figure(f"{title}: memory", large.megabytes / small.megabytes, "x", at_most=GROWTH, note=memory)
        yield Figure(f"{title}: busy cores, of two", large.cpu_s / large.wall_s, "", at_least=1.4)


def _other_commands(folder: Path) -> Iterator[Figure]:
    def costs(people: int) -> dict[str, Cost]:
        out = folder / f"{people}-people"
        manifest, model = out / "manifest.csv", out / "model"
        return {
            "simulate": _cost("simulate", "--people", people, "--strides", RECORDINGS, "--out", out),
            "train": _cost("train", manifest, "--out", model),
            "score": _cost("score", "--model", model, "--enrol", manifest, "--probe", manifest, "--out", out / "s.csv"),
            "evaluate": _cost("evaluate", manifest, "--out", out / "evaluation"),
        }

    small, large = costs(PEOPLE), costs(GROWTH * PEOPLE)
    for command in small:
        yield _growth(
            f"{command}, recordings of {GROWTH * PEOPLE} people: CPU time", small[command], large[command], PEOPLE
        )


def _growth(name: str, small: Cost, large: Cost, people: int) -> Figure:
    waits = f"the waits are {large.wall_s:.1f} s and {small.wall_s:.1f} s"
    return Floor(f"{people} people", small.cpu_s).judge(name, large.cpu_s, at_most=GROWTH, note=waits)


def _cost(*arguments: object) -> Cost:
    """Type a command, on two cores. A fresh process starts it, since a child's peak memory begins at its parent's."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
        return fresh.submit(_type, *arguments).result()


def _type(*arguments: object) -> Cost:
    cores = ",".join(map(str, sorted(os.sched_getaffinity(0))[:2]))
    command = ["taskset", "--cpu-list", cores, sys.executable, "-m", "solegate_tools", *map(str, arguments)]
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, used = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"`solegate {arguments[0]}` failed, so its time means nothing")
    return Cost(time.perf_counter() - started, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)
