"""Puts the program into the wheel. Hatchling calls it, as `pyproject.toml` says.

`pack.py` names a built program and its platform. Under a plain `pip install .`, cargo builds one.
"""

import os
import shutil
import subprocess
import sysconfig
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class Program(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        program = Path(os.environ.get("WHEEL_PROGRAM") or self.build())
        native = sysconfig.get_platform().replace("-", "_").replace(".", "_")
        build_data["tag"] = f"py3-none-{os.environ.get('WHEEL_PLATFORM', native)}"
        build_data["pure_python"] = False
        build_data["shared_scripts"] = {str(program): program.name}

    def build(self) -> Path:
        if not shutil.which("cargo"):
            raise RuntimeError("building from source needs Rust; install a built wheel instead")
        target = Path(self.root, os.environ.get("CARGO_TARGET_DIR", "target"))
        subprocess.run(["cargo", "build", "--locked", "--release"], cwd=self.root, check=True)
        return target / "release" / f"agent-tck{sysconfig.get_config_var('EXE') or ''}"
