"""Generates, installs, lints and builds the test agent of each SDK, under target/interop/a2a."""

import functools
import os
import re
import shutil
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

import kit
from processes import (
    HERE,
    ROOT,
    WORK,
    Command,
    Env,
    Failed,
    agent,
    attempt,
    expect,
    run,
)

EVERY_STEP = ROOT / "src/a2a/codegen/every_step.feature"
PYTHON = WORK / "venv/bin/python"
PYTHON_STUBS = ["types-grpcio==1.85.0.20261028", "types-protobuf==7.37.0.20261218"]
# Compiling every module takes longer than the install, and an agent imports few of them.
PIP_INSTALL = ["-m", "pip", "install", "-q", "--no-compile"]
PORT = ["--port", "{port}"]
NEWEST_PYTHON = "1.4.1"

Agent = AbstractContextManager[str]


class NotInstalled(Failed):
    """A toolchain is missing, or the registry does not have the SDK."""


def install(command: Command, cwd: Path = ROOT) -> None:
    code, output = attempt(command, cwd)
    if code:
        raise NotInstalled(output[-2000:])


def install_into(python: Path, wanted: Command) -> None:
    """Makes the venv of this interpreter if need be. Adds the stubs that type checks need."""
    if not python.exists():
        install([sys.executable, "-m", "venv", python.parents[1]])
    pins: Command = ["-c", HERE / "constraints.txt"]
    install([python, *PIP_INSTALL, *wanted, *pins, *PYTHON_STUBS])


def tool(name: str) -> Path:
    return Path(run([ROOT / "interop/tools"]).splitlines()[-1]) / name


def type_check(python: Path, folder: Path) -> None:
    cache = python.parents[1] / "mypy"
    types: Command = ["--python-executable", python, "--cache-dir", cache]
    run([tool("mypy"), "--strict", *types, "."], folder)


def generate(target: str) -> Path:
    folder = WORK / target
    run(
        [
            kit.BINARY,
            "codegen",
            "--target",
            target,
            "--out",
            folder,
            "--behaviors",
            EVERY_STEP,
        ]
    )
    return folder


@functools.cache
def python_project() -> Path:
    folder = generate("a2a-python")
    install_into(PYTHON, ["-r", folder / "requirements.txt"])
    return folder


def python_command() -> Command:
    return [PYTHON, python_project() / "agent.py", *PORT]


@functools.cache
def python() -> Command:
    folder = python_project()
    run([tool("ruff"), "check", "--isolated", "."], folder)
    run([tool("ruff"), "format", "--isolated", "--diff", "."], folder)
    type_check(PYTHON, folder)
    return python_command()


@functools.cache
def js() -> Command:
    folder = generate("a2a-js")
    install(["npm", "install", "--no-audit", "--ignore-scripts"], folder)
    run(["npm", "run", "lint"], folder)
    run(["npm", "run", "build"], folder)
    return ["node", folder / "dist/agent.js", *PORT]


def java() -> Command:
    folder = generate("a2a-java")
    install(["mvn", "-B", "-q", "dependency:resolve"], folder)
    run(
        ["mvn", "-B", "-Dquarkus.analytics.disabled=true", "package", "pmd:check"],
        folder,
    )
    jar = folder / "target/quarkus-app/quarkus-run.jar"
    return ["java", "-Dquarkus.http.port={port}", "-jar", jar]


def go() -> Command:
    folder = generate("a2a-go")
    install(["go", "list", "-mod=mod", "-deps", "."], folder)
    unformatted = run(["gofmt", "-d", "."], folder)
    expect(not unformatted, unformatted)
    run(["go", "vet", "."], folder)
    run(["go", "build", "-o", "agent", "."], folder)
    return [folder / "agent", *PORT]


def rust() -> Command:
    folder = generate("a2a-rust")
    install(["cargo", "fetch"], folder)
    own_target: Env = {"CARGO_TARGET_DIR": str(folder / "target")}
    run(["cargo", "fmt", "--check"], folder)
    run(["cargo", "clippy", "--", "-D", "warnings"], folder, own_target)
    run(["cargo", "build"], folder, own_target)
    return [folder / "target/debug/tck-agent", *PORT]


@dataclass(frozen=True)
class Sdk:
    target: str
    package: str
    build: Callable[[], Command]
    # The generated file that pins the SDK, and a pattern for the version in it.
    pinned_in: str
    pin: str

    @property
    def known_failures(self) -> Path:
        return HERE / f"known/{self.target}.yaml"

    def version(self) -> str:
        found = re.search(self.pin, (WORK / self.target / self.pinned_in).read_text())
        return found[1] if found else "unknown"

    def release(self) -> str:
        """As the kit's notes name it."""
        return f"{self.package.removesuffix('/v2')} {self.version()}"


SDKS = {
    sdk.target: sdk
    for sdk in [
        Sdk("a2a-python", "a2a-sdk", python, "requirements.txt", r"a2a-sdk.*==(\S+)"),
        Sdk("a2a-js", "@a2a-js/sdk", js, "package.json", r'sdk": "(.+)"'),
        Sdk("a2a-java", "org.a2aproject.sdk", java, "pom.xml", r"sdk.version>(.+?)<"),
        Sdk("a2a-go", "a2a-go/v2", go, "go.mod", r"a2a-go/v2 v(\S+)"),
        Sdk(
            "a2a-rust",
            "a2a-server-lf",
            rust,
            "Cargo.toml",
            r'a2a-server-lf = .*"=(.+?)"',
        ),
    ]
}


def python_script(script: str, *arguments: str) -> Agent:
    """One of this folder's agents, which are built on the generated one."""
    env = {"PYTHONPATH": str(python_project())}
    return agent([PYTHON, "-B", HERE / script, *arguments, *PORT], env)


def python_release(version: str, script: str | None = None) -> Agent:
    """The generated agent, or one of this folder's, on another release of the SDK."""
    command = python_command()
    if script:
        command = [PYTHON, "-B", HERE / script, *PORT]
    overlay = WORK / f"a2a-python-{version}"
    if not overlay.exists():
        only_sdk: Command = ["--no-deps", "--target", overlay, f"a2a-sdk=={version}"]
        install([PYTHON, *PIP_INSTALL, *only_sdk])
    path = os.pathsep.join(map(str, [overlay, python_project()]))
    return agent(command, {"PYTHONPATH": path})


def both_versions() -> Agent:
    return python_release(NEWEST_PYTHON, "both_versions_agent.py")


def js_release(version: str) -> Agent:
    """The generated agent on another release of its SDK, with a required extension."""
    js()
    # Inside the project, so that Node finds every other package there.
    folder = WORK / "a2a-js/releases" / version
    shutil.copytree(WORK / "a2a-js/dist", folder, dirs_exist_ok=True)
    (folder / "package.json").write_text('{"type": "module"}')
    extension = '{ uri: "https://extensions.invalid/needed/v1", required: true }'
    source = (folder / "agent.js").read_text()
    with_extension = f"capabilities: {{ extensions: [{extension}],"
    (folder / "agent.js").write_text(source.replace("capabilities: {", with_extension))
    install(
        ["npm", "install", "--no-audit", "--ignore-scripts", f"@a2a-js/sdk@{version}"],
        folder,
    )
    return agent(["node", folder / "agent.js", *PORT])


if __name__ == "__main__":
    # For a type checker, which needs the SDK and the generated modules.
    python_project()
    print(PYTHON)
