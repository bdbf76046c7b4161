"""The frameworks in agents/: what each folder says of its own, and how to install and start it.

A folder has `framework.toml`, its pins in `requirements.txt` or `package.json`, and its agent.
"""

import json
import re
import shutil
import sys
import tomllib
from dataclasses import dataclass, field
from pathlib import Path

import sdks
from processes import ROOT, Command, agent, run

HERE = Path(__file__).resolve().parent
WORK = ROOT / "target/interop/frameworks"
UV = "uv==0.13.15"
NPM_INSTALL = ["npm", "install", "--no-audit", "--ignore-scripts", "--prefer-offline"]
NO_TELEMETRY = {
    "DO_NOT_TRACK": "1",
    "OTEL_SDK_DISABLED": "true",
    "AGNO_TELEMETRY": "false",
    "LANGGRAPH_CLI_NO_ANALYTICS": "1",
    "LANGGRAPH_NO_VERSION_CHECK": "true",
    "LANGSMITH_TRACING": "false",
    "MASTRA_TELEMETRY_DISABLED": "1",
}


def uv() -> Path:
    """It installs in a tenth of pip's time."""
    if found := shutil.which("uv"):
        return Path(found)
    venv = WORK / "uv"
    if not (venv / "bin/uv").exists():
        sdks.install([sys.executable, "-m", "venv", venv])
        sdks.install([venv / "bin/python", *sdks.PIP_INSTALL, UV])
    return venv / "bin/uv"


def install(pins: Path, folder: Path) -> None:
    """Makes `folder` a venv or a Node project with these pins, unless it is that already."""
    done = folder / "installed"
    if done.exists() and done.read_bytes() == pins.read_bytes():
        return
    if pins.suffix == ".json":
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copy(pins, folder)
        sdks.install(NPM_INSTALL, folder)
    else:
        shutil.rmtree(folder, ignore_errors=True)
        sdks.install([uv(), "venv", "--python", sys.executable, folder])
        sdks.install([uv(), "pip", "sync", "--python", folder / "bin/python", pins])
    shutil.copy(pins, done)


@dataclass(frozen=True)
class Framework:
    name: str
    title: str
    package: str
    # Markdown: how its own docs expose an agent.
    expose: str
    # The port in those docs, and what follows the origin in the address that the kit needs.
    port: int
    path: str = ""
    # What starts the agent, if that is not its script. Programs come from its own packages.
    command: list[str] = field(default_factory=list)
    # Each cause, by the IDs of the requirements that fail for it. One that starts with "Sometimes"
    # is a race.
    causes: dict[str, str] = field(default_factory=dict)
    # The framework whose causes hold here too, since they are those of the SDK below this one.
    built_on: str = ""
    # Words of its answer at the origin's usual place for a card, where it has none.
    answers_at_origin: str = ""

    @property
    def source(self) -> Path:
        return HERE / "agents" / self.name

    @property
    def home(self) -> Path:
        return WORK / self.name

    @property
    def pins(self) -> Path | None:
        """None for the generated agent, which interop/a2a installs."""
        files = [self.source / "requirements.txt", self.source / "package.json"]
        return next(filter(Path.exists, files), None)

    def version(self) -> str:
        if self.pins is None:
            return sdks.NEWEST_PYTHON
        text = self.pins.read_text()
        if self.pins.suffix == ".json":
            return str(json.loads(text)["dependencies"][self.package])
        return str(re.findall(rf"(?m)^{re.escape(self.package)}==(\S+)", text)[0])

    def cause(self, requirement: str) -> str | None:
        for requirements, cause in self.causes.items():
            if requirement in requirements.split():
                return cause
        below = FRAMEWORKS.get(self.built_on)
        if below and (inherited := below.cause(requirement)):
            return f"{inherited} The fix belongs in `{below.package}`."
        return None

    def copy(self, pins: Path) -> Path:
        """The agent's files, beside its packages and without what an earlier run stored."""
        install(pins, self.home)
        shutil.rmtree(self.home / "agent", ignore_errors=True)
        return Path(shutil.copytree(self.source, self.home / "agent"))

    def start(self, *arguments: str) -> sdks.Agent:
        if self.pins is None:
            return sdks.both_versions()
        folder = self.copy(self.pins)
        usual = ["python", "stub_agent.py", "{port}"]
        if self.pins.suffix == ".json":
            usual = ["node", "stub_agent.mjs", "{port}"]
        program, *words = self.command or usual
        own = [self.home / "bin" / program, self.home / "node_modules/.bin" / program]
        command: Command = [next(filter(Path.exists, own), program), *words, *arguments]
        return agent(command, NO_TELEMETRY, cwd=folder)

    def check_types(self, tsc: Path) -> None:
        if self.pins is None:
            return
        folder = self.copy(self.pins)
        if self.pins.suffix == ".json":
            strict = "--noEmit --strict --allowJs --checkJs --skipLibCheck --module nodenext --types node"
            run([tsc, *strict.split(), "stub_agent.mjs"], folder)
        else:
            sdks.type_check(self.home / "bin/python", folder)


FRAMEWORKS = {
    file.parent.name: Framework(file.parent.name, **tomllib.loads(file.read_text()))
    for file in sorted(HERE.glob("agents/*/framework.toml"))
}
