"""Working on both feet at once. OpenCV and the kernel let go of the interpreter, so threads use two cores."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Foot = TypeVar("Foot")
Result = TypeVar("Result")


def for_each_foot(function: Callable[[Foot], Result], feet: Sequence[Foot]) -> list[Result]:
    """`[function(foot) for foot in feet]`, with one more thread, which leaves a Pi two cores for the mat and the door.

    The thread ends with the call, so the process may fork afterwards.
    """
    with ThreadPoolExecutor(1, "other foot") as thread:
        half = (len(feet) + 1) // 2
        later = thread.map(function, feet[half:])
        return [*map(function, feet[:half]), *later]
