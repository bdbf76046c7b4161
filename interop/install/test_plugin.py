"""The pytest plugin, as the wheel installs it."""

import shlex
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
