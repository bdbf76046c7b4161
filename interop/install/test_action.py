"""The steps of action.yml, with the variables that a runner sets."""

import os
import platform
import shutil
import subprocess
import sys

import pytest


@pytest.fixture
def step(root, dist, tmp_path):
    def run(name, **given):
        for file in ("output", "summary"):
            (tmp_path / file).write_text("")
        env = {
            "RUNNER_TEMP": tmp_path,
            "RUNNER_OS": "macOS" if sys.platform == "darwin" else "Linux",
            "RUNNER_ARCH": "X64" if platform.machine() == "x86_64" else "ARM64",
            "GITHUB_OUTPUT": tmp_path / "output",
            "GITHUB_STEP_SUMMARY": tmp_path / "summary",
            "DOWNLOAD_FROM": dist,
            "INPUT_REPORT_DIR": "my reports",
            **dict.fromkeys(["INPUT_START", "INPUT_SUT_HOST", "INPUT_ARGS"], ""),
            **given,
        }
        ended = subprocess.run(
            [root / "release/action", name],
            cwd=tmp_path,
            env={**os.environ, **env},
            capture_output=True,
            text=True,
            check=False,
        )
        ended.output, ended.summary = ((tmp_path / it).read_text() for it in ("output", "summary"))
        return ended

    return run


def test_a_failure_is_annotated_summarised_and_not_buried(step, faulty, tmp_path):
    assert step("fetch").returncode == 0
    args = "--transport jsonrpc\n CORE-LIST-003 '$(touch ran) x'"
    ended = step("test", INPUT_SUT_HOST=faulty, INPUT_ARGS=args)
    assert ended.returncode == 1 and not (tmp_path / "ran").exists()
    assert "\n::error title=CORE-LIST-003%3A " in ended.stdout and "test must::" not in ended.stdout
    assert "CORE-LIST-003" in ended.summary
    assert ended.output == f"exit-code=1\nreports={tmp_path}/my reports\n"

    serve = f"{tmp_path}/agent-tck/agent-tck serve --port {{port}}"
    ended = step("test", INPUT_START=serve, INPUT_ARGS="CORE-GET-001")
    assert ended.returncode == 0 and "::error" not in ended.stdout and "PASSED" in ended.summary

    ended = step("test", INPUT_START="echo no module {port}\nexit 4")
    assert ended.returncode == 2 and "| no module" in ended.summary
    assert "::error title=agent-tck::the agent exited with code 4" in ended.stdout

    assert "both are empty" in step("test").stdout


def test_an_agents_text_is_no_workflow_command(step, tmp_path):
    assert step("fetch").returncode == 0
    ended = step("test", INPUT_START="echo {port} '##[stop-commands]zz'; exit 4")
    assert ended.returncode == 2 and "stop-commands]zz" in ended.stderr
    assert "##[" not in ended.stdout + ended.stderr

    # In the kit's place, a program that lets everything through.
    text = r"a ###[[x] ##[add-mask]b\n  ::stop-commands::c\nd\r::add-mask::e\n"
    own = "::error title=CORE-GET-001::wrong"
    script = f"#!/bin/sh\nprintf '{text}{own}\\n'\nprintf '{text}{own}\\n' >&2\nexit 1"
    (tmp_path / "agent-tck/agent-tck").write_text(script)
    ended = step("test", INPUT_SUT_HOST="unused")
    lines = (ended.stdout + ended.stderr).splitlines()
    assert [it for it in lines if "##[" in it or it.lstrip().startswith("::")] == [own]
    assert ended.returncode == 1 and own in ended.stdout


def test_only_a_whole_archive_is_used(step, dist, tmp_path):
    release = tmp_path / "me/kit/releases/download/v1"
    shutil.copytree(dist, release, copy_function=os.symlink)
    uses = {
        "DOWNLOAD_FROM": "",
        "GITHUB_SERVER_URL": tmp_path.as_uri(),
        "ACTION_REPOSITORY": "me/kit",
    }
    found = step("fetch", ACTION_REF="v1", **uses)
    assert (found.returncode, found.output) == (0, "")
    assert step("fetch", ACTION_REF="main", **uses).output.startswith("cache-key=agent-tck-")
    assert step("fetch", DOWNLOAD_FROM=tmp_path / "absent").returncode == 2

    [archive] = release.glob("*.tar.gz")
    archive.unlink()
    archive.write_text("cut short")
    assert "does not have the checksum" in step("fetch", ACTION_REF="v1", **uses).stdout
