import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

KIT = Path(sys.executable).with_name("agent-tck")


@pytest.fixture(autouse=True)
def no_settings(monkeypatch):
    for name in [name for name in os.environ if name.startswith(("TCK_", "AGENT_TCK_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("no_proxy", "localhost,127.0.0.1")


@pytest.fixture
def root():
    return Path(__file__).resolve().parents[2]


@pytest.fixture
def dist():
    return Path(os.environ["DIST"]).resolve()


@pytest.fixture
def port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return str(probe.getsockname()[1])


@pytest.fixture(scope="session")
def faulty():
    """The address of a reference agent that breaks CORE-LIST-003."""
    command = [KIT, "serve", "--port", "0", "--fault", "list-oldest-first"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as agent:
        yield agent.stdout.readline().split()[-1]
        agent.kill()
