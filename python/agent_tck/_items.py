"""Makes each A2A requirement a pytest item. `pytest_plugin` has pytest load this.

A project asks for it by defining the fixture `a2a_agent_url`, or with `--tck-sut-host` or
`--tck-start`. The first item to run starts the program, and the others read that one result.
"""

import contextlib
import glob
import inspect
import json
import os
import shlex
import sys
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path
from types import ModuleType

import pytest

from . import _run
from .pytest_plugin import FIXTURE, agent_flags, setting

VERDICT = "verdict"
_SUMMARY = "agent-tck"
_FRAMES_SHOWN = 5
_LONGEST_WAIT_SECONDS = 24 * 3600


class Suite:
    """The items that share one run of the program."""

    def __init__(self, parent: pytest.Collector) -> None:
        self.parent = parent
        try:
            self.arguments = shlex.split(setting(parent.config, "args") or "")
            self.levels = _run.requirements(self.arguments)
        except (_run.KitError, ValueError) as error:
            raise parent.CollectError(f"agent-tck: {error}") from None
        self.selected: list[str] = []
        self.run: _run.Run | None = None

    def items(self) -> Iterator[pytest.Item]:
        def test(request: pytest.FixtureRequest) -> None:
            self.judge(request)

        for name in [*self.levels, VERDICT]:
            item = pytest.Function.from_parent(self.parent, name=name, callobj=test)
            item.extra_keyword_matches.update({"a2a", *self.levels.get(name, ())})
            item.stash[_SUITE] = self
            yield item

    def judge(self, request: pytest.FixtureRequest) -> None:
        if self.run is None:
            items = request.session.items
            self.selected = [item.name for item in items if item.stash.get(_SUITE, None) is self]
            self.run = _once(request, self.parent.nodeid, lambda: self.start(request))
        name, run = request.node.name, self.run
        result = run["results"].get(name)
        # Whatever -k has left, pytest must fail if the program did.
        if name == (VERDICT if VERDICT in self.selected else self.selected[-1]):
            request.node.user_properties.append((_SUMMARY, run["summary"]))
            results = [run["results"][each] for each in self.selected if each in run["results"]]
            is_shown = any(each["status"] == "fail" for each in results)
            if run["exit_code"] and (run["has_own_reason"] or not is_shown):
                own = result["text"] if result and result["status"] == "fail" else ""
                pytest.fail(f"{run['summary']}\n\n{own}".strip(), pytrace=False)
        if name == VERDICT:
            if run["exit_code"]:
                pytest.skip("a requirement has failed")
        elif result is None:
            pytest.skip("not of this agent's version" if run["results"] else "there is no verdict")
        elif result["status"] == "fail":
            pytest.fail(result["text"], pytrace=False)
        elif result["status"] == "xfail":
            pytest.xfail(result["text"])
        elif result["status"] == "skip":
            pytest.skip(result["text"])

    def start(self, request: pytest.FixtureRequest) -> _run.Run:
        agent = agent_flags(request.config)
        try:
            agent = agent or [f"--sut-host={request.getfixturevalue(FIXTURE)}"]
        except Exception:  # noqa: BLE001 (It is told once, and not by every item.)
            cause = traceback.format_exc(limit=-_FRAMES_SHOWN)
            return _run.without_verdict(f"the fixture {FIXTURE} failed\n{cause}")
        try:
            return _run.run([*self.narrowed(), *agent], self.report_dir(request.session))
        except _run.KitError as error:
            return _run.without_verdict(str(error))

    def narrowed(self) -> list[str]:
        """The arguments that run only the selected items."""
        wanted = [name for name in self.selected if name != VERDICT]
        if len(wanted) in (0, len(self.levels)):
            return self.arguments
        arguments = [*self.arguments, *(f"::{name}::" for name in wanted)]
        # Filters add up, so the user's own may select more.
        others = sorted(_run.requirements(arguments).keys() - wanted)
        return [*arguments, *(f"--skip=::{name}::" for name in others)]

    def report_dir(self, session: pytest.Session) -> Path:
        """With several agents, each has a folder named after the file of its fixture."""
        named = setting(session.config, "report_dir") or os.environ.get("TCK_REPORT_DIR")
        folder = session.config.invocation_params.dir / (named or "reports")
        if {item.stash.get(_SUITE, self) for item in session.items} == {self}:
            return folder
        return folder / self.parent.nodeid.removesuffix(".py").replace("/", ".")


_SUITE = pytest.StashKey[Suite]()


def _once(request: pytest.FixtureRequest, key: str, start: Callable[[], _run.Run]) -> _run.Run:
    """The first of xdist's workers to come here makes the run, and the others wait for it.

    SQLite is the standard library's one lock that works on every system and ends with its holder.
    """
    worker = getattr(request.config, "workerinput", None)
    if not worker:
        return start()
    import sqlite3  # Some builds of Python lack it, and every pytest run loads this plugin.

    temporary: pytest.TempPathFactory = request.getfixturevalue("tmp_path_factory")
    path = temporary.getbasetemp().parent / f"agent-tck-{worker['testrunuid']}.db"
    with contextlib.closing(sqlite3.connect(path, timeout=_LONGEST_WAIT_SECONDS)) as shared, shared:
        shared.execute("BEGIN EXCLUSIVE")
        shared.execute("CREATE TABLE IF NOT EXISTS runs (key, run)")
        row = shared.execute("SELECT run FROM runs WHERE key = ?", (key,)).fetchone()
        run: _run.Run = json.loads(row[0]) if row else start()
        if not row:
            shared.execute("INSERT INTO runs VALUES (?, ?)", (key, json.dumps(run)))
        return run


class SuiteFile(pytest.Module):
    """Holds the items where no test module does. As a module, it can have a module's fixtures."""

    def _getobj(self) -> ModuleType:
        return sys.modules[__name__]

    def collect(self) -> Iterator[pytest.Item]:
        return Suite(self).items()


def _is_the_fixture(name: str, value: object) -> bool:
    # pytest 8.4 renamed the attribute. A static look-up runs no code of the project's.
    for attribute in ("_fixture_function_marker", "_pytestfixturefunction"):
        if marker := inspect.getattr_static(value, attribute, None):
            return (marker.name or name) == FIXTURE
    return False


def _files_with_the_fixture(config: pytest.Config) -> list[Path]:
    """Among the conftest files and other plugins."""
    plugins = config.pluginmanager.get_plugins()
    return [
        Path(file)
        for plugin in plugins
        if isinstance(plugin, ModuleType)
        and (file := getattr(plugin, "__file__", None))
        and any(_is_the_fixture(*member) for member in vars(plugin).items())
    ]


def pytest_pycollect_makeitem(
    collector: pytest.Collector, name: str, obj: object
) -> list[pytest.Item] | None:
    in_test_module = isinstance(collector, pytest.Module) and collector.path.name != "conftest.py"
    return list(Suite(collector).items()) if in_test_module and _is_the_fixture(name, obj) else None


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> SuiteFile | None:
    if file_path.name == "conftest.py" and file_path in _files_with_the_fixture(parent.config):
        return SuiteFile.from_parent(parent, path=file_path)
    return None


def _given_paths(config: pytest.Config) -> list[Path]:
    return [(config.invocation_params.dir / path).resolve() for path in config.args]


def _is_whole_project(config: pytest.Config) -> bool:
    """pytest has no path, or one that takes in the root or a folder of tests, however it is spelt."""
    typed, root = config.getoption("file_or_dir"), config.rootpath
    entries = config.getini("testpaths")
    # With --pyargs, an entry is the name of a package.
    if not typed or any(path in entries or not Path(path).name for path in typed):
        return True
    found = (path for entry in entries for path in glob.glob(entry, root_dir=root, recursive=True))
    wholes = [(root / path).resolve() for path in (".", *found)]
    return any(
        path.name in ("test", "tests") or any(whole.is_relative_to(path) for whole in wholes)
        for path in _given_paths(config)
    )


def _is_left_out(file: Path, config: pytest.Config) -> bool:
    """For a file with no items. pytest loads `test*/conftest.py` even if it ignores that folder."""
    above = file.parent.resolve().parents
    return file.name == "conftest.py" and any(path in above for path in _given_paths(config))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(
    session: pytest.Session, config: pytest.Config, items: list[pytest.Item]
) -> None:
    """Adds the items if they were asked for outside the collected files. It comes before -k."""
    is_typed = any(config.getoption(f"tck_{name}") is not None for name in ("sut_host", "start"))
    if not (is_typed or _is_whole_project(config)):
        return
    collected = {item.path for item in items if _SUITE in item.stash}
    files = sorted(set(_files_with_the_fixture(config)) - collected)
    if agent_flags(config):
        # An option names one agent, in place of every fixture.
        files = [] if collected else files[:1] or [config.rootpath / "agent-tck"]
    for path in files:
        # A conftest's fixtures are seen only from below its folder.
        nodes = (node for item in items for node in item.listchain())
        parent = next((node for node in nodes if node.path == path.parent), None)
        if parent or agent_flags(config) or not _is_left_out(path, config):
            items.extend(session.genitems(SuiteFile.from_parent(parent or session, path=path)))


def pytest_terminal_summary(terminalreporter: "pytest.TerminalReporter") -> None:
    """Passed items say nothing of how much could be tested, so the kit's own verdict follows."""
    for reports in terminalreporter.stats.values():
        for report in (each for each in reports if getattr(each, "when", "") == "call"):
            for name, summary in report.user_properties:
                if name == _SUMMARY:
                    terminalreporter.section(_SUMMARY)
                    terminalreporter.line(summary)
