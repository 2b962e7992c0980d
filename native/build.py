"""Compile the kernel into the extension module `solegate.kernel._native`. Run it to rebuild in place."""

import os
import shlex
import subprocess
import sysconfig
import tempfile
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path

from cffi import FFI

NATIVE = Path(__file__).resolve().parent
MODULE = "solegate/kernel/_native.abi3.so"
IN_PLACE = NATIVE.parent / "edge" / MODULE
# Multiply-adds are fused wherever the processor can, so results differ between machines in the last bits only.
FLAGS = ["-std=gnu11", "-O3", "-fno-math-errno", "-fno-trapping-math", "-fopenmp-simd", "-fPIC", "-Wall", "-Wextra"]


def compile_kernel(out: Path, compiler: str = "cc", flags: Sequence[str] = (), python_headers: str = "") -> None:
    """Compile the kernel to `out`. One build serves every supported Python, because cffi keeps to the stable ABI."""
    header = (NATIVE / "block.h").read_text() + (NATIVE / "kernel.h").read_text()
    ffi = FFI()
    ffi.cdef("\n".join(line for line in header.splitlines() if not line.startswith("#")))
    ffi.set_source("solegate.kernel._native", '#include "kernel.h"')
    with tempfile.TemporaryDirectory(dir=out.parent) as folder:
        glue, built = Path(folder, "glue.c"), Path(folder, out.name)
        with redirect_stdout(None):
            ffi.emit_c_code(str(glue))
        includes = [f"-I{NATIVE}", "-isystem", python_headers or sysconfig.get_path("include")]
        sources = [glue, *sorted(NATIVE.glob("*.c"))]
        command = [*shlex.split(compiler), *FLAGS, *flags, *includes, "-shared", *sources, "-lm", "-o", built]
        subprocess.run(list(map(str, command)), check=True)
        built.replace(out)  # a running process keeps the old file


def compile_as_configured(out: Path) -> None:
    compile_kernel(out, os.environ.get("CC", "cc"), shlex.split(os.environ.get("CFLAGS", "")))


if __name__ == "__main__":
    compile_as_configured(IN_PLACE)
