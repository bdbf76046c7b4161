import json
import os
import subprocess

import pytest

from agent_tck_aap import Recorder

PROGRAM = os.environ.get("AGENT_TCK_BIN", "agent-tck")


def decisions(actions):
    return [action["decision"] for action in actions]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "session.jsonl"


@pytest.fixture
def recorder(path):
    with Recorder(path, actor="agent", redact=["email"]) as recorder:
        yield recorder


@pytest.fixture
def stored(path):
    """Reads the chain, which must verify and must not hold the word "secret"."""

    def read():
        subprocess.run([PROGRAM, "aap", "verify", "--strict", path], check=True)
        assert "secret" not in path.read_text()
        return [json.loads(line) for line in path.read_text().splitlines()]

    return read
