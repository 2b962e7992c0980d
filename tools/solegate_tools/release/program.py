"""The program and its libraries, built from a checkout for a unit that has only its OS's Python."""

import platform
import re
import runpy
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from dataclasses import dataclass
from pathlib import Path

from solegate.errors import SolegateError
from solegate.update.bundle import LAUNCHER, PACKAGES
from solegate_tools.release.pack import Archive, files_in, pack

PYTHONS = {"bookworm": "3.11", "trixie": "3.13"}
LIBRARIES = "edge/libraries.txt"

LAUNCH = """#!/bin/sh
# The release is resolved once, so that a running process never imports from the one that replaces it.
release=$(readlink -f "${{0%/program/{launcher}}}")
export PYTHONPATH="$release/program/{packages}:$release/libraries/{packages}"
exec python{python} -sP -m solegate_tools "$@"
"""


@dataclass(frozen=True)
class Target:
    machine: str  # as `uname -m` says
    python: str

    def __str__(self) -> str:
        return f"{self.machine}, Python {self.python}"


def pack_program(checkout: Path, target: Target) -> Archive:
    if not (checkout / "native/build.py").is_file():
        raise SolegateError(f"{checkout} is not a checkout of Solegate. Name the folder that holds pyproject.toml.")
    with tempfile.TemporaryDirectory() as scratch:
        folder, packages = Path(scratch), Path(scratch, PACKAGES)
        shutil.copytree(checkout / "systemd", folder / "systemd")
        for package in (checkout / "edge/solegate", checkout / "tools/solegate_tools"):
            shutil.copytree(package, packages / package.name, ignore=shutil.ignore_patterns("*.so", "__pycache__"))
        (folder / LAUNCHER).parent.mkdir()
        (folder / LAUNCHER).write_text(LAUNCH.format(launcher=LAUNCHER, packages=PACKAGES, python=target.python))
        (folder / LAUNCHER).chmod(0o755)
        _compile_kernel(checkout, packages, target)
        return pack(files_in(folder), str(target))


def pack_libraries(checkout: Path, target: Target) -> Archive:
    with tempfile.TemporaryDirectory() as scratch:
        packages = Path(scratch, PACKAGES)
        install = [
            *(sys.executable, "-m", "uv", "pip", "install", "--quiet", "--only-binary=:all:", f"--target={packages}"),
            f"--python-platform={target.machine}-manylinux_2_36",  # bookworm's glibc
            f"--python-version={target.python}",
            f"--constraint={checkout / 'requirements.lock'}",
            *("--no-deps", f"--requirements={checkout / LIBRARIES}"),
        ]
        if subprocess.run(install).returncode:
            raise SolegateError(f"The libraries for {target} could not be fetched. See uv's message above.")
        # Scripts and their records name this machine's Python, and would make each build differ.
        unwanted = re.compile(rf"{PACKAGES}/(bin/.*|\.lock|[^/]+\.dist-info/RECORD|.*/tests/.*)")
        files = {name: path for name, path in files_in(Path(scratch)).items() if not unwanted.fullmatch(name)}
        return pack(files, str(target))


def _compile_kernel(checkout: Path, packages: Path, target: Target) -> None:
    compiler = "cc" if target.machine == platform.machine() else f"{target.machine}-linux-gnu-gcc"
    if not shutil.which(compiler):
        raise SolegateError(f"{compiler} is missing. On Debian, `.ci/packages test arm64` installs the compilers.")
    build = runpy.run_path(str(checkout / "native/build.py"))
    with tempfile.TemporaryDirectory() as includes:
        # The stable ABI is alike on both machines, so this Python's headers serve. Debian files one by machine.
        own = Path(sysconfig.get_path("include"))
        alias = Path(includes, f"{target.machine}-linux-gnu", own.name)
        alias.parent.mkdir()
        alias.symlink_to(own.parent / sysconfig.get_config_var("MULTIARCH") / own.name)
        flags = ["-s", "-idirafter", includes]
        if target.machine == "aarch64":
            flags.append("-mcpu=cortex-a72")
        build["compile_kernel"](packages / build["MODULE"], compiler, flags)
