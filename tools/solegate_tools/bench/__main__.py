"""Run the benchmarks named on the command line, or all of them, on one thread. Exit 1 on a miss or a failure."""

import os
import pkgutil
import sys
import traceback
from importlib import import_module

from solegate_tools import bench
from solegate_tools.bench.figures import Figure


def describe(figure: Figure) -> str:
    bounds = (("at least", figure.at_least), ("at most", figure.at_most))
    target = ", ".join(f"{words} {bound:g}" for words, bound in bounds if bound is not None)
    value = f"{figure.value:,.0f}" if figure.value >= 1000 else f"{figure.value:.3g}"
    miss = "MISS" if figure.missed else ""
    return f"{figure.name:<84}{value:>8} {figure.unit:<4} {target:<15}{miss:<5}{figure.note}".rstrip()


def main(names: list[str]) -> bool:
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ[variable] = "1"
    missed = False
    for name in names or [module.name for module in pkgutil.iter_modules(bench.__path__) if module.name[0] != "_"]:
        try:
            for figure in getattr(import_module(f"{bench.__name__}.{name}"), "run", tuple)():
                print(describe(figure), flush=True)
                missed |= figure.missed
        except Exception:  # the others are still worth their wait
            traceback.print_exc()
            missed = True
    return missed


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
