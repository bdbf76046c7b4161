import json
import os
import subprocess

import pytest

from agent_tck_aap import Recorder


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
        program = os.environ.get("AGENT_TCK_BIN", "agent-tck")
        subprocess.run([program, "aap", "verify", "--strict", path], check=True)
        assert "secret" not in path.read_text()
        return [json.loads(line) for line in path.read_text().splitlines()]

    return read
