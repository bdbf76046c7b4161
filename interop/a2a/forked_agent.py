"""Starts the generated Python agent by a fork, on a changed copy of one file of its SDK.

The copy is only in memory. This module runs on the agent's own Python; mutants.py uses it.
"""

import asyncio
import contextlib
import importlib
import multiprocessing
import os
import resource
import sys
from collections.abc import Iterator, Mapping
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType, FrameType
from typing import Any

from processes import WORK, free_port, wait_for_card

PROJECT = WORK / "a2a-python"
PACKAGE = next(WORK.glob("venv/lib/*/site-packages/a2a"))
SERVER_CODE = (str(PACKAGE / "server"), str(PACKAGE / "utils"))
# A mutant may fill a list for ever.
MOST_MEMORY = 4 << 30

# The process that forks has imported the agent once, so its libraries load only once.
os.environ["PYTHONPATH"] = str(PROJECT)
forks = multiprocessing.get_context("forkserver")
forks.set_forkserver_preload(["agent"])


@contextlib.contextmanager
def agent(sources: Mapping[str, bytes], trace: Path | None = None) -> Iterator[str]:
    """`sources` replaces files by path. `trace` gets `path:line` for each line that runs."""
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    process = forks.Process(target=serve, args=(port, sources, trace), daemon=True)
    process.start()
    try:
        wait_for_card(url, process.is_alive)
        yield url
    finally:
        process.kill()
        process.join()


def serve(port: int, sources: Mapping[str, bytes], trace: Path | None) -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (MOST_MEMORY, MOST_MEMORY))
    for output in 1, 2:
        os.dup2(os.open(os.devnull, os.O_WRONLY), output)
    for name, module in list(sys.modules.items()):
        file = getattr(module, "__file__", None) or ""
        if file.startswith((f"{PACKAGE}/", f"{PROJECT}/")):
            del sys.modules[name]
    replace(sources)
    sys.path.insert(0, str(PROJECT))
    main = importlib.import_module("agent").main
    if trace:
        record_lines(trace)
    sys.argv[1:] = ["--port", str(port)]
    asyncio.run(main())


def replace(sources: Mapping[str, bytes]) -> None:
    original = SourceFileLoader.get_code

    def get_code(self: SourceFileLoader, fullname: str) -> CodeType | None:
        if self.path in sources:
            return compile(sources[self.path], self.path, "exec", dont_inherit=True)
        return original(self, fullname)

    SourceFileLoader.get_code = get_code  # type: ignore[method-assign, assignment]


def record_lines(trace: Path) -> None:
    # Written at once, because the agent is killed.
    out = trace.open("w", buffering=1)
    seen: set[tuple[str, int]] = set()

    def on_line(frame: FrameType, event: str, _: object) -> Any:
        place = (frame.f_code.co_filename, frame.f_lineno)
        if event == "line" and place not in seen:
            seen.add(place)
            print(*place, sep=":", file=out)
        return on_line

    sys.settrace(
        lambda frame, *_: (
            on_line if frame.f_code.co_filename.startswith(SERVER_CODE) else None
        )
    )
