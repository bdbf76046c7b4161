"""The pytest plugin, as the wheel installs it."""

import os
import shlex
import signal
import socket
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

KIT = shlex.quote(str(Path(sys.executable).with_name("agent-tck")))
# CORE-LIST-003 fails on the faulty agent, and the other two pass.
NARROW = "--tck-args=--transport jsonrpc --a2a-version 1.0 CORE-GET-001 CORE-LIST-003 CORE-SEND-001"


@pytest.fixture
def fixture(faulty):
    return f"""
import pytest

@pytest.fixture(scope="module")
def a2a_agent_url():
    with open("starts", "a") as starts:
        starts.write("x")
    return "{faulty}"
"""


def test_a_project_that_has_not_asked_is_left_alone(pytester, monkeypatch):
    monkeypatch.setenv("AGENT_TCK_BIN", "no-such-program")
    monkeypatch.setenv("TCK_SUT_HOST", "localhost:1")
    pytester.makeconftest("a2a_agent_url = 'no fixture'")
    pytester.makepyfile("def a2a_agent_url(): pass\ndef test_own(): pass")
    result = pytester.runpytest()
    result.assert_outcomes(passed=1)
    assert not (pytester.path / "reports").exists()


def test_each_requirement_is_an_item_with_its_failure(pytester, fixture):
    pytester.makeconftest(fixture)
    result = pytester.runpytest(NARROW, "--junitxml=out.xml")
    result.assert_outcomes(passed=2, failed=1, skipped=1)
    result.stdout.fnmatch_lines(["  expected  no later than*", "Tested * applicable MUST*"])
    cases = {
        it.get("name"): it for it in ElementTree.parse(pytester.path / "out.xml").iter("testcase")
    }
    assert "newest first" in cases["CORE-LIST-003"].find("failure").text
    assert (pytester.path / "starts").read_text() == "x"

    pytester.runpytest(NARROW, "-x").assert_outcomes(passed=1, failed=1)
    pytester.runpytest(NARROW, "conftest.py::CORE-GET-001").assert_outcomes(passed=1)


def test_k_narrows_the_run_itself(pytester, fixture):
    pytester.makepyfile(test_agent=fixture)
    pytester.runpytest("-k", "CORE-GET-001 and not V03").assert_outcomes(passed=1)
    assert "CORE-LIST-003" not in (pytester.path / "reports/junitreport.xml").read_text()


def test_xdist_workers_share_one_run(pytester, fixture):
    pytester.makeconftest(fixture)
    result = pytester.runpytest_subprocess(NARROW, "-n2")
    result.assert_outcomes(passed=2, failed=1, skipped=1)
    assert (pytester.path / "starts").read_text() == "x"


def test_a_fixture_above_the_tests_counts_unless_one_file_is_run(pytester, fixture):
    pytester.makeconftest(fixture)
    pytester.makeini("[pytest]\ntestpaths = tests")
    pytester.mkdir("tests").joinpath("test_own.py").write_text("def test_own(): pass")
    pytester.runpytest(NARROW).assert_outcomes(passed=3, failed=1, skipped=1)
    pytester.runpytest(NARROW, "tests/test_own.py").assert_outcomes(passed=1)


def test_an_option_starts_the_agent(pytester):
    start = f"--tck-start={KIT} serve --port {{port}}"
    pytester.runpytest(NARROW, start).assert_outcomes(passed=4)


def test_a_known_failure_is_expected(pytester, faulty):
    host = f"--tck-sut-host={faulty}"
    pytester.runpytest(f"{NARROW} --write-known-failures known.yaml", host)
    result = pytester.runpytest(f"{NARROW} --known-failures known.yaml", host)
    result.assert_outcomes(passed=3, xfailed=1)


@pytest.mark.parametrize("selection", [[], ["-k", "CORE-GET-001 or CORE-SEND-001"]])
def test_no_verdict_is_one_failure_whatever_is_selected(pytester, selection):
    result = pytester.runpytest(NARROW, "--tck-start=echo crashed {port}; exit 5", *selection)
    assert result.parseoutcomes()["failed"] == 1 and "passed" not in result.parseoutcomes()
    result.stdout.fnmatch_lines(["*exited with code 5*", "*| crashed*"])


def test_bad_settings_never_pass(pytester):
    assert pytester.runpytest(NARROW, "--tck-sut-host=").ret == pytest.ExitCode.TESTS_FAILED
    result = pytester.runpytest("--tck-args=--no-such-flag", "--tck-sut-host=localhost:1")
    assert result.ret == pytest.ExitCode.INTERRUPTED and "--no-such-flag" in result.stdout.str()
    pytester.makeconftest(
        "import pytest\n@pytest.fixture\ndef a2a_agent_url(): raise OSError('busy')"
    )
    result = pytester.runpytest(NARROW)
    result.assert_outcomes(failed=1, skipped=3)
    result.stdout.fnmatch_lines(["OSError: busy"])


def test_an_old_pytest_stops_only_a_project_that_has_asked(pytester, fixture, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(sys.prefix, "old-pytest")))

    def old(*arguments):
        command = [sys.executable, "-m", "pytest", "-pno:xdist", "-pno:xdist.looponfail"]
        return pytester.run(*command, "--assert=plain", *arguments)

    pytester.makepyfile("def test_own(): pass")
    result = old()
    result.assert_outcomes(passed=1)
    assert "pytest-6." in result.stdout.str()

    refused = [old("-o", "tck_sut_host=localhost:1")]
    pytester.makepyfile(test_agent=fixture)
    for result in [*refused, old()]:
        assert result.ret == pytest.ExitCode.USAGE_ERROR
        assert "needs pytest 8 or later" in result.stderr.str()


def files_with_a_run(pytester, *arguments):
    result = pytester.runpytest(NARROW, "--collect-only", "-q", *arguments)
    assert result.ret == pytest.ExitCode.OK
    return sorted(line.split("::")[0] for line in result.outlines if line.endswith("::verdict"))


def test_the_whole_project_is_known_however_it_is_spelt(pytester, faulty):
    pytester.makeini(f"[pytest]\ntck_sut_host = {faulty}\ntestpaths = src/check*")
    pytester.makepyfile(**{"src/checks/unit/test_own": "def test_own(): pass"})
    for path in (pytester.path, f"../{pytester.path.name}", "src", "./src/checks/"):
        assert files_with_a_run(pytester, path) == ["agent-tck"], path
    assert files_with_a_run(pytester, "src/checks/unit") == []


def test_each_file_with_the_fixture_has_one_run(pytester, fixture, faulty):
    pytester.makeconftest(fixture)
    pytester.makepyfile(**{"tests/test_agent": fixture})
    both = ["conftest.py", "tests/test_agent.py"]
    assert files_with_a_run(pytester) == files_with_a_run(pytester, "tests") == both
    assert files_with_a_run(pytester, "tests", f"--tck-sut-host={faulty}") == both[1:]
    pytester.runpytest(NARROW, "tests").assert_outcomes(passed=4, failed=2, skipped=2)

    pytester.makepyfile(**{"test_ignored/conftest": fixture})
    assert files_with_a_run(pytester, "--ignore=test_ignored") == both


# It tells the test when a trial has reached it, and holds that request back.
SLOW_TO_STOP = """
import http.server, json, pathlib, signal, socket, sys, threading, time

def stop(*_):
    time.sleep(0.6)  # Longer than subprocess.run waits after Ctrl-C.
    pathlib.Path("stopped").touch()
    sys.exit()

class Agent(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        url = f"http://127.0.0.1:{sys.argv[2]}"
        interface = {"url": url, "protocolBinding": "JSONRPC", "protocolVersion": "1.0"}
        self.answer({"name": "a", "supportedInterfaces": [interface]})

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if request["method"] == "SendMessage" and first.acquire(blocking=False):
            socket.create_connection(("127.0.0.1", sys.argv[1])).recv(1)
        error = {"code": -32001, "message": "no such task"}
        self.answer({"jsonrpc": "2.0", "id": request["id"], "error": error})

    def answer(self, body):
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

first = threading.Lock()
signal.signal(signal.SIGTERM, stop)
http.server.ThreadingHTTPServer(("127.0.0.1", int(sys.argv[2])), Agent).serve_forever()
"""


@pytest.mark.parametrize("send", [os.killpg, os.kill])
def test_ctrl_c_leaves_reports_and_lets_the_agent_stop(pytester, send):
    pytester.makepyfile(agent=SLOW_TO_STOP)
    with socket.create_server(("127.0.0.1", 0)) as under_way:
        under_way.settimeout(60)
        start = f"exec {shlex.quote(sys.executable)} agent.py {under_way.getsockname()[1]}"
        run = subprocess.Popen(
            [sys.executable, "-m", "pytest", f"--tck-start={start} {{port}}", NARROW],
            start_new_session=True,
            # A shell's background jobs ignore Ctrl-C, and pass that on.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # noqa: PLW1509
        )
        with under_way.accept()[0]:
            send(run.pid, signal.SIGINT)
            run.wait()
    assert run.returncode == pytest.ExitCode.INTERRUPTED
    assert (pytester.path / "stopped").exists()
    assert "NO VERDICT" in (pytester.path / "reports/summary.md").read_text()
