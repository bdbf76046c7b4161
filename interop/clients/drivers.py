"""Generates, installs, lints and builds each SDK's driver, under target/interop/clients."""

import functools
import json
import re
import shlex
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import kit
from processes import ROOT, Command, attempt, expect, run
from sdks import PIP_INSTALL, install, install_into, tool, type_check

HERE = Path(__file__).resolve().parent
WORK = ROOT / "target/interop/clients"
PYTHON = WORK / "venv/bin/python"
NPM_INSTALL = ["npm", "install", "--no-audit", "--ignore-scripts"]


def generate(target: str, folder: Path | None = None) -> Path:
    folder = folder or WORK / target
    run([kit.BINARY, "codegen", "--target", target, "--client", "--out", folder])
    return folder


@functools.cache
def python() -> Command:
    folder = generate("a2a-python")
    install_into(PYTHON, ["-r", folder / "requirements.txt", "PyJWT==2.15.1"])
    return [PYTHON, folder / "driver.py"]


def python_release(version: str) -> Command:
    command, overlay = python(), WORK / f"a2a-python-{version}"
    if not overlay.exists():
        only_sdk: Command = ["--no-deps", "--target", overlay, f"a2a-sdk=={version}"]
        install([PYTHON, *PIP_INSTALL, *only_sdk])
    return ["env", f"PYTHONPATH={overlay}", *command]


@functools.cache
def js() -> Command:
    folder = generate("a2a-js")
    install(NPM_INSTALL, folder)
    run(["npm", "run", "build"], folder)
    return ["node", folder / "dist/driver.js"]


def js_release(version: str) -> Command:
    js()
    # Inside the project, so that Node finds every other package there.
    folder = WORK / "a2a-js/releases" / version
    shutil.copytree(WORK / "a2a-js/dist", folder, dirs_exist_ok=True)
    (folder / "package.json").write_text('{"type": "module"}')
    install([*NPM_INSTALL, f"@a2a-js/sdk@{version}"], folder)
    return ["node", folder / "driver.js"]


def go() -> Command:
    folder = generate("a2a-go")
    install(["go", "list", "-mod=mod", "-deps", "."], folder)
    unformatted = run(["gofmt", "-d", "."], folder)
    expect(not unformatted, unformatted)
    run(["go", "vet", "."], folder)
    run(["go", "build", "-o", "driver", "."], folder)
    return [folder / "driver"]


def go_release(version: str) -> Command:
    """Without signatures, which older releases cannot verify."""
    folder = WORK / f"a2a-go-{version}"
    shutil.rmtree(folder, ignore_errors=True)
    (generate("a2a-go", folder) / "signatures.go").unlink()
    install(["go", "get", f"github.com/a2aproject/a2a-go/v2@v{version}"], folder)
    run(["go", "build", "-mod=mod", "-o", "driver", "."], folder)
    return [folder / "driver"]


def rust() -> Command:
    folder = generate("a2a-rust")
    install(["cargo", "fetch"], folder)
    own_target = {"CARGO_TARGET_DIR": str(folder / "target")}
    run(["cargo", "fmt", "--check"], folder)
    run(["cargo", "clippy", "--", "-D", "warnings"], folder, own_target)
    run(["cargo", "build"], folder, own_target)
    return [folder / "target/debug/tck-driver"]


def lint() -> None:
    """The two drivers that CI runs. The others are linted as they are built."""
    python()
    folder = WORK / "a2a-python"
    run([tool("ruff"), "check", "--isolated", "."], folder)
    run([tool("ruff"), "format", "--isolated", "--diff", "."], folder)
    type_check(PYTHON, folder)
    install(NPM_INSTALL, generate("a2a-js"))
    run(["npm", "run", "lint"], WORK / "a2a-js")


@dataclass(frozen=True)
class Driver:
    package: str
    build: Callable[[], Command]
    # The generated file that pins the SDK, and a pattern for the version in it.
    pinned_in: str
    pin: str


DRIVERS = {
    "a2a-python": Driver("a2a-sdk", python, "requirements.txt", r"a2a-sdk.*==(\S+)"),
    "a2a-js": Driver("@a2a-js/sdk", js, "package.json", r'sdk": "(.+)"'),
    "a2a-go": Driver("a2a-go/v2", go, "go.mod", r"a2a-go/v2 v(\S+)"),
    "a2a-rust": Driver("a2a-client-lf", rust, "Cargo.toml", r'client-lf.*?"=(.+?)"'),
}


def version(target: str) -> str:
    driver = DRIVERS[target]
    found = re.search(driver.pin, (WORK / target / driver.pinned_in).read_text())
    return found[1] if found else "unknown"


def kit_command(name: str, driver: Command) -> Command:
    started, folder = shlex.join(map(str, driver)), WORK / "reports" / name
    return [kit.BINARY, "client", "--command", started, "--report-dir", folder]


def test(name: str, driver: Command, *arguments: str | Path) -> kit.Run:
    """Tests a client to a verdict, and keeps the reports in a folder called `name`."""
    code, output = attempt([*kit_command(name, driver), *arguments])
    expect(code in (0, 1), f"the kit gave no verdict:\n{output}")
    folder = WORK / "reports" / name
    trials = json.loads((folder / "compatibility.json").read_text())["trials"]
    return kit.Run(code, output, folder, trials)
