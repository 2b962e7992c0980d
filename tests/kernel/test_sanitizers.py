"""Every other test in this folder runs again on a kernel built with ASan and UBSan."""

import os
import subprocess
import sys
from pathlib import Path

from native.build import compile_kernel

SANITIZE = ["-O1", "-g", "-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all"]
USE_KERNEL = """
import importlib.util, os, sys
del os.environ["LD_PRELOAD"]
spec = importlib.util.spec_from_file_location("solegate.kernel._native", sys.argv[1])
sys.modules[spec.name] = importlib.util.module_from_spec(spec)
from solegate.kernel import ffi, lib
"""
OVERRUN = 'lib.sg_unpack(ffi.new("struct sg_block[1]"), 1, 176, ffi.new("int16_t[1024]"))'
PYTEST = "import pytest; sys.exit(pytest.main(sys.argv[2:]))"


def run_sanitized(kernel, code, *arguments):
    # Python itself is not instrumented, so the runtime must be loaded first. C++ libraries need theirs beside it.
    runtimes = [
        subprocess.check_output(["cc", f"-print-file-name={name}"], text=True).strip()
        for name in ("libasan.so", "libstdc++.so.6")
    ]
    options = {"LD_PRELOAD": " ".join(runtimes), "ASAN_OPTIONS": "detect_leaks=0"}
    command = [sys.executable, "-c", USE_KERNEL + code, kernel, *arguments]
    return subprocess.run(command, env=os.environ | options, capture_output=True, text=True)


def test_the_kernel_has_no_memory_error_or_undefined_behaviour(tmp_path):
    compile_kernel(kernel := tmp_path / "_native.abi3.so", flags=SANITIZE)
    assert "heap-buffer-overflow" in run_sanitized(kernel, OVERRUN).stderr  # or the run below would prove nothing

    options = ["--ignore", __file__, "--basetemp", tmp_path / "inner", "-p", "no:cacheprovider", "--capture=sys", "-q"]
    result = run_sanitized(kernel, PYTEST, Path(__file__).parent, *options)
    assert result.returncode == 0, result.stdout[-3000:] + result.stderr[:5000]
