"""The wheel's entry point for pytest: declares the options, and loads `_items` on pytest 8 or later.

Every pytest in the venv imports this, so it uses nothing that an old one lacks.
"""

from __future__ import annotations

import re

import pytest

FIXTURE = "a2a_agent_url"
_OLDEST_PYTEST = 8
_SETTINGS = {
    "sut_host": "the address of an A2A agent to test, in place of the a2a_agent_url fixture",
    "start": "a shell command that starts that agent",
    "args": "more arguments for agent-tck, such as '--level must'",
    "report_dir": "where agent-tck writes its reports (default: reports)",
}


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("agent-tck", "A2A conformance")
    for name, words in _SETTINGS.items():
        group.addoption(f"--tck-{name.replace('_', '-')}", help=words)
        parser.addini(f"tck_{name}", words, default=None)


def setting(config: pytest.Config, name: str) -> str | None:
    typed: str | None = config.getoption(f"tck_{name}")
    return typed if typed is not None else config.getini(f"tck_{name}") or None


def agent_flags(config: pytest.Config) -> list[str]:
    given = {"sut-host": setting(config, "sut_host"), "start": setting(config, "start")}
    return [f"--{flag}={value}" for flag, value in given.items() if value is not None]


_major = re.match(r"\d+", pytest.__version__)
if _major and int(_major[0]) >= _OLDEST_PYTEST:
    pytest_plugins = ["agent_tck._items"]
else:

    def pytest_collection_modifyitems(session: pytest.Session, config: pytest.Config) -> None:
        """A project that has asked for the requirements must not pass without them."""
        # These names are private, but the old releases no longer change.
        fixtures = vars(session._fixturemanager)["_arg2fixturedefs"]
        if agent_flags(config) or FIXTURE in fixtures:
            raise pytest.UsageError(
                f"agent-tck needs pytest {_OLDEST_PYTEST} or later to test the agent, and this is "
                f"{pytest.__version__}. Upgrade pytest, or turn the plugin off with -p no:agent_tck."
            )
