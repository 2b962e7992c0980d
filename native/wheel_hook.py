"""Hatchling's hook: put the compiled kernel in the wheel, or beside the source for an editable install."""

import runpy
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class KernelHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        build = runpy.run_path(f"{self.root}/native/build.py")
        if version == "editable":
            build["compile_as_configured"](build["IN_PLACE"])
            return
        self._scratch = tempfile.TemporaryDirectory()
        module = Path(self._scratch.name, "kernel.so")
        build["compile_as_configured"](module)
        build_data["force_include"][str(module)] = build["MODULE"]
        build_data["pure_python"] = False
        build_data["tag"] = f"cp311-abi3-{sysconfig.get_platform().replace('-', '_')}"
