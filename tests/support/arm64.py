"""Debian's arm64 Python under qemu, as a Pi 4's Cortex-A72. It checks results, not speed. Cached under build/."""

import hashlib
import os
import runpy
import shlex
import shutil
import subprocess
import sys
import tomllib
from functools import cache
from pathlib import Path

REPOSITORY = Path(__file__).parents[2]
CACHE = REPOSITORY / "build/arm64"
COMPILER = "aarch64-linux-gnu-gcc -mcpu=cortex-a72"
# onnxruntime crashes without this, and chooses its instructions by it.
PROCESSOR = """processor\t: {}
BogoMIPS\t: 108.00
Features\t: fp asimd evtstrm crc32 cpuid
CPU implementer\t: 0x41
CPU architecture: 8
CPU variant\t: 0x0
CPU part\t: 0xd08
CPU revision\t: 3

"""


def debian_source(release: str = "bookworm") -> str:
    """A line for apt that names whichever Debian mirror this machine uses."""
    query = ["apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian"]
    mirrors = subprocess.check_output(query, text=True).split()
    assert mirrors, "apt knows no Debian mirror: run apt-get update"
    return f"deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] {mirrors[0]} {release} main"


def root() -> Path:
    """An arm64 file system with Python 3.11 and its headers, and no packages."""
    folder = CACHE / "root"
    if not (folder / "proc/cpuinfo").exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        options = ["--variant=extract", "--architectures=arm64", "--include=python3,libstdc++6,libpython3.11-dev"]
        subprocess.run(["mmdebstrap", "--quiet", *options, "bookworm", folder, debian_source()], check=True)
        (folder / "proc").mkdir(exist_ok=True)
        (folder / "proc/cpuinfo").write_text("".join(map(PROCESSOR.format, range(os.cpu_count() or 1))))
    return folder


def qemu() -> list[str]:
    """Put this before an arm64 program."""
    return ["qemu-aarch64", "-cpu", "cortex-a72", "-L", str(root())]


def bare_python() -> list[str]:
    return [*qemu(), str(root() / "usr/bin/python3.11")]


def header_flags() -> list[str]:
    """What COMPILER needs to find the arm64 Python's headers."""
    return ["-isystem", str(root() / "usr/include/python3.11"), "-idirafter", str(root() / "usr/include")]


@cache
def python() -> Path:
    """A script that runs the arm64 Python with this checkout, its dependencies and pytest. Its children do too."""
    script = CACHE / "python"
    variables = {"PYTHONHOME": root() / "usr", "PYTHONPATH": f"{_project()}:{_dependencies()}"}
    command = ["env", *(f"{name}={value}" for name, value in variables.items()), *qemu(), "-0", str(script)]
    script.write_text(f'#!/bin/sh\nexec {shlex.join([*command, bare_python()[-1]])} "$@"\n')
    script.chmod(0o755)
    return script


def _dependencies() -> Path:
    lock = REPOSITORY / "requirements.lock"
    wanted = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]["dependencies"]
    wanted += ["hypothesis", "pytest", "pytest-timeout"]
    folder = CACHE / f"site-{hashlib.sha256(lock.read_bytes() + repr(wanted).encode()).hexdigest()[:8]}"
    if not folder.exists():
        draft = folder.with_suffix(".draft")
        target = ["--python-version=3.11", "--python-platform=aarch64-manylinux_2_36", "--only-binary=:all:"]
        install = [sys.executable, "-m", "uv", "pip", "install", "--quiet", *target, f"--constraint={lock}"]
        subprocess.run([*install, f"--target={draft}", *wanted], check=True)
        draft.rename(folder)
    return folder


def _project() -> Path:
    """A copy of both packages, with the kernel built for the Pi."""
    folder = CACHE / "project"
    shutil.rmtree(folder, ignore_errors=True)
    for package in ("edge/solegate", "tools/solegate_tools"):
        shutil.copytree(REPOSITORY / package, folder / Path(package).name)
    installed = next(Path(sys.prefix).glob("lib/*/site-packages/solegate-*.dist-info"))
    shutil.copytree(installed, folder / installed.name)
    build = runpy.run_path(str(REPOSITORY / "native/build.py"))
    headers = str(root() / "usr/include/python3.11")
    build["compile_kernel"](folder / build["MODULE"], COMPILER, header_flags(), headers)
    return folder
