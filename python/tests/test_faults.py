"""No action goes unrecorded, whatever happens to the program, the file or the disk."""

import asyncio
import contextlib
import gc
import json
import os
import resource
import shutil
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from conftest import PROGRAM, decisions

from agent_tck_aap import Recorder, RecordError, hash_payload, wrap_tool


@pytest.fixture(autouse=True)
def children(monkeypatch):
    """The processes that the recorder has started, in order."""
    started = []

    class Noted(subprocess.Popen):
        def __init__(self, command, **options):
            super().__init__(command, **options)
            if "record" in command:
                started.append(self)

    monkeypatch.setattr(subprocess, "Popen", Noted)
    return started


def kill(children):
    children[-1].kill()
    children[-1].wait()


def payer(recorder, during=lambda: None):
    paid = []

    @wrap_tool(recorder)
    def pay(amount):
        paid.append(amount)
        during()
        return amount

    return pay, paid


def results(actions):
    return [action.get("result_hash") for action in actions]


def hashes(values):
    return [hash_payload(value) for value in values]


def test_a_killed_recorder_is_started_again(recorder, stored, children):
    pay, paid = payer(recorder)
    for amount in range(4):
        pay(amount)
        kill(children)
    assert results(stored()) == hashes(paid) == hashes(range(4))
    assert recorder.head == stored()[-1]["hash_self"]


def test_a_recorder_killed_during_a_call_loses_nothing(recorder, stored, children):
    @wrap_tool(recorder)
    async def pay(amount):
        kill(children)
        return 1 / amount

    assert asyncio.run(pay(1)) == 1
    with pytest.raises(ZeroDivisionError):
        asyncio.run(pay(0))
    assert decisions(stored()) == ["invoke_tool", "invoke_tool", "abort"]


# Passes lines on, and is killed once, at the first that has a result.
DYING = """#!{python}
import os, subprocess, sys
real = subprocess.Popen([{program!r}, *sys.argv[1:]], stdin=-1, stdout=-1, bufsize=0)
for line in sys.stdin.buffer:
    dies = b"result_hash" in line and not os.path.exists(__file__ + ".died")
    if not dies or {moment!r} != "before writing":
        real.stdin.write(line)
        answer = real.stdout.readline()
    if dies:
        real.kill(), real.wait(), open(__file__ + ".died", "w")
        if {moment!r} == "in the line":
            os.truncate(sys.argv[-1], os.path.getsize(sys.argv[-1]) - 50)
        os.write(1, answer[:20] if {moment!r} == "in the answer" else b"")
        os.kill(os.getpid(), 9)
    os.write(1, answer)
"""


@pytest.mark.filterwarnings("ignore:.*cut short by a crash")
@pytest.mark.parametrize(
    "moment", ["before writing", "in the line", "before answering", "in the answer"]
)
def test_a_kill_in_the_middle_of_a_request_leaves_one_record(path, stored, monkeypatch, moment):
    program = path.with_name("dying")
    program.write_text(DYING.format(python=sys.executable, program=PROGRAM, moment=moment))
    program.chmod(0o755)
    monkeypatch.setenv("AGENT_TCK_BIN", str(program))
    with Recorder(path, actor="agent") as recorder:
        pay, _ = payer(recorder)
        pay(7)
        assert recorder.head == stored()[0]["hash_self"]
        pay(7)
    assert path.with_name("dying.died").exists()
    assert results(stored()) == hashes([7, 7])


def test_no_tool_runs_while_the_recorder_cannot_start(path, stored, children, monkeypatch):
    program = path.with_name("link")
    program.symlink_to(shutil.which(PROGRAM))
    monkeypatch.setenv("AGENT_TCK_BIN", str(program))
    with Recorder(path, actor="agent") as recorder:
        pay, paid = payer(recorder)
        pay(1)
        program.unlink()
        kill(children)
        with pytest.raises(RecordError, match="cannot run"):
            pay(2)
        program.symlink_to(shutil.which(PROGRAM))
        pay(3)
    assert results(stored()) == hashes(paid) == hashes([1, 3])


def another_chain(path):
    other = path.with_name("other")
    with Recorder(other, actor="agent") as recorder:
        payer(recorder)[0](9)
    return other


CHANGES = {
    "deleted": lambda path: path.unlink(),
    "renamed": lambda path: path.rename(path.with_name("old")),
    "rotated": lambda path: (path.rename(path.with_name("old")), path.touch()),
    "truncated": lambda path: path.write_text(""),
    "replaced": lambda path: another_chain(path).replace(path),
    "overwritten": lambda path: shutil.copyfile(another_chain(path), path),
}


@pytest.mark.parametrize("is_killed", [False, True])
@pytest.mark.parametrize("change", CHANGES)
def test_a_log_that_is_gone_stops_everything_until_it_is_back(
    recorder, path, stored, children, change, is_killed
):
    pay, paid = payer(recorder)
    pay(1)
    saved = path.read_bytes()
    if is_killed:
        kill(children)
    CHANGES[change](path)
    left = path.exists() and path.read_bytes()
    for attempt in [lambda: recorder.record("route"), lambda: pay(2)] * 2:
        with pytest.raises(RecordError, match=path.name):
            attempt()
    assert (path.exists() and path.read_bytes()) == left
    path.write_bytes(saved)
    pay(3)
    assert results(stored()) == hashes(paid) == hashes([1, 3])


def test_a_call_that_could_not_be_written_is_written_before_the_next(recorder, path, stored):
    away = path.with_name("away")
    pay, paid = payer(recorder, during=lambda: paid == [1] and path.rename(away))
    for amount in [1, 2]:
        with pytest.raises(RecordError, match="pay has run and is not recorded"):
            pay(amount)
    away.rename(path)
    pay(3)
    assert results(stored()) == hashes(paid) == hashes([1, 3])


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs prlimit")
def test_no_tool_runs_when_the_file_cannot_grow(recorder, stored, children):
    pay, paid = payer(recorder)
    limit = resource.prlimit(children[-1].pid, resource.RLIMIT_FSIZE)
    resource.prlimit(children[-1].pid, resource.RLIMIT_FSIZE, (4000, limit[1]))
    with pytest.raises(RecordError, match="no room"):
        for amount in range(100):
            pay(amount)
    assert paid and results(stored()) == hashes(paid)
    resource.prlimit(children[-1].pid, resource.RLIMIT_FSIZE, limit)
    pay(100)
    assert results(stored()) == hashes(paid)


def test_a_call_that_would_be_refused_does_not_start(recorder):
    with pytest.raises(RecordError, match="AAP-EXT-001"):
        recorder.begin_tool("pay", 1, extension={"plain": 1})


KILLED_IN_A_CALL = """
import os, sys
from agent_tck_aap import Recorder, wrap_tool
recorder = Recorder(sys.argv[1], actor="agent")
wrap_tool(recorder, name="pay")(lambda: os.kill(os.getpid(), 9))()
"""


def test_a_program_killed_during_a_call_still_leaves_its_record(path, stored):
    # The recorder outlives the program. It inherits this pipe, whose end shows that it is done.
    program = path.with_name("holding")
    program.write_text(f'#!/bin/sh\nexec "{PROGRAM}" "$@" 9>"{path}.pipe"\n')
    program.chmod(0o755)
    os.mkfifo(f"{path}.pipe")
    done = os.open(f"{path}.pipe", os.O_RDONLY | os.O_NONBLOCK)
    command = [sys.executable, "-c", KILLED_IN_A_CALL, path]
    ended = subprocess.run(command, env={**os.environ, "AGENT_TCK_BIN": str(program)}, check=False)
    assert ended.returncode == -signal.SIGKILL
    os.set_blocking(done, True)
    with open(done, "rb") as pipe:
        pipe.read()
    invoked, aborted = stored()
    assert (invoked["tool"], aborted["intent_metadata"]) == ("pay", {"error_type": "Unfinished"})


def test_threads_lose_and_repeat_nothing_across_kills(recorder, stored, children):
    pay, paid = payer(recorder)

    def work(amount):
        if amount % 10 == 5:
            children[-1].kill()
        # Three kills may meet one request.
        with contextlib.suppress(RecordError):
            pay(amount)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(60)))
    recorder.close()
    assert len(paid) > 50
    assert sorted(results(stored())) == sorted(hashes(paid))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_forks_beside_a_busy_thread_lose_and_repeat_nothing(recorder, stored):
    pay, paid = payer(recorder)
    in_parent = recorder.begin_tool("parent", None)
    done = threading.Event()

    def keep_paying():
        while not done.is_set():
            pay("thread")

    with ThreadPoolExecutor(1) as pool:
        busy = pool.submit(keep_paying)
        try:
            for amount in range(4):
                if (child := os.fork()) == 0:
                    try:
                        signal.alarm(60)
                        pay(amount)
                        recorder.close()
                    finally:
                        os._exit(0)
                assert os.waitpid(child, 0)[1] == 0
        finally:
            done.set()
        busy.result()
    in_parent.succeed("parent")
    assert sorted(results(stored())) == sorted(hashes([*paid, *range(4), "parent"]))


@pytest.mark.parametrize("moment", ["dumps", "loads"])
def test_ctrl_c_while_a_call_is_written_neither_loses_nor_repeats_it(
    recorder, stored, monkeypatch, moment
):
    real = getattr(json, moment)

    def interrupted(*_, **__):
        monkeypatch.setattr(json, moment, real)
        raise KeyboardInterrupt

    pay, _ = payer(recorder, during=lambda: monkeypatch.setattr(json, moment, interrupted))
    with pytest.raises(KeyboardInterrupt):
        pay(1)
    recorder.close()
    assert results(stored()) == hashes([1])


def test_a_generator_collected_in_the_middle_of_a_record_is_recorded(recorder, stored, monkeypatch):
    @wrap_tool(recorder)
    def pages():
        return (page for page in "ab")

    kept, loads = [pages()], json.loads
    next(kept[0])
    with monkeypatch.context() as patch:
        patch.setattr(json, "loads", lambda text: (kept.clear(), gc.collect(0), loads(text))[2])
        head = recorder.record("route")
    assert decisions(stored()) == ["route", "invoke_tool", "abort"]
    assert head == stored()[0]["hash_self"]


def test_a_chain_written_by_version_0_1_0_goes_on(path, stored, children):
    old = Path(__file__).with_name("written-by-0.1.0.jsonl").read_text()
    path.write_text(old)
    with Recorder(path, actor="agent") as recorder:
        kill(children)
        payer(recorder)[0](1)
    assert path.read_text().startswith(old)
    assert len(stored()) == old.count("\n") + 1
