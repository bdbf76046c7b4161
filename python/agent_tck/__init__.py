"""Finds the agent-tck program that was installed with this package, for pytest and AAP."""

import os
from importlib import metadata

__all__ = ["program"]


def program() -> str:
    """`$AGENT_TCK_BIN`, or this package's own program, whether or not its venv is on PATH."""
    if named := os.environ.get("AGENT_TCK_BIN"):
        return named
    try:
        files = metadata.files("agent-tck") or []
    except metadata.PackageNotFoundError:
        files = []
    paths = (str(file.locate()) for file in files if file.name in ("agent-tck", "agent-tck.exe"))
    return next((os.path.normpath(path) for path in paths if os.path.isfile(path)), "agent-tck")
