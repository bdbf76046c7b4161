"""What some frameworks must show beyond their recorded causes. Asked after each one's run."""

import kit
import processes
import sdk_notes
import sdks
from frameworks import WORK, Framework, install
from kit import FAILING, TESTED, Run
from processes import Command, agent, expect

# Requirements that the kit must test on an agent with tasks, streaming and push.
LEAST_TESTED = {"python-0.3": 60, "js-0.3": 60, "python-both": 250, "js-both": 250}
# Defects that were seen in the SDKs without the kit, each with the interface that has it.
DEFECTS = {
    "python-0.3": [
        ("V03-CORE-CAP-003", "jsonrpc_v03"),
        ("V03-PUSH-GET-002", "jsonrpc_v03"),
        ("V03-JSONRPC-FMT-001", "jsonrpc_v03"),
        ("V03-JSONRPC-FMT-006", "jsonrpc_v03"),
        ("V03-HTTP_JSON-URL-002", "http_json_v03"),
        ("V03-HTTP_JSON-STATUS-002", "http_json_v03"),
        ("V03-PUSH-LIST-001", "http_json_v03"),
        ("V03-GRPC-SVC-001", "grpc_v03"),
    ],
    "js-0.3": [("V03-CORE-ERR-002", "jsonrpc_v03")],
    "python-both": [
        ("V03-CORE-STREAM-014", "jsonrpc_v03"),
        ("V03-PUSH-DELIVER-003", "jsonrpc_v03"),
    ],
    "js-both": [
        ("V03-CORE-STREAM-014", "jsonrpc_v03"),
        ("V03-PUSH-GET-003", "jsonrpc_v03"),
    ],
}
# Those of the 0.3 layer of `a2a-sdk` 1.1.0, which later releases fixed.
FIXED_SINCE_1_1 = [
    ("V03-CORE-GET-002", "jsonrpc_v03"),
    ("V03-CORE-CANCEL-002", "jsonrpc_v03"),
    ("V03-JSONRPC-FMT-001", "jsonrpc_v03"),
    ("V03-HTTP_JSON-URL-001", "http_json_v03"),
]


def reports(tested: Run, defects: list[tuple[str, str]]) -> None:
    missed = [
        f"{requirement} on {transport}"
        for requirement, transport in defects
        if not tested.select(FAILING, requirement=requirement, transport=transport)
    ]
    expect(not missed, f"known defects that the kit did not report: {missed}")


def undeclared_capabilities(framework: Framework) -> None:
    """`a2a-sdk` 0.3.26 refuses what its card does not declare with an internal error."""
    refusals = ["V03-CORE-CAP-001", "V03-CORE-CAP-002"]
    with framework.start("--plain") as url:
        tested = kit.test("frameworks/plain", url, "--transport", "jsonrpc", *refusals)
    reports(tested, [(requirement, "jsonrpc_v03") for requirement in refusals])


def earlier_release(framework: Framework, newest: Run) -> None:
    venv = WORK / "python-1.1.0"
    install(framework.source / "earlier.txt", venv)
    script = processes.HERE / "both_versions_agent.py"
    command: Command = [venv / "bin/python", "-B", script, *sdks.PORT]
    selection = [requirement for requirement, _ in FIXED_SINCE_1_1]
    flags = ["--transport", "jsonrpc,http_json", "V03-PUSH-DEL-001", *selection]
    with agent(command, {"PYTHONPATH": str(sdks.python_project())}) as url:
        reports(kit.test("frameworks/python-1.1.0", url, *flags), FIXED_SINCE_1_1)
    still = set(selection) - newest.held()
    expect(not still, f"fixed defects that do not pass on the newest release: {still}")


def broken_model(framework: Framework, tested: Run) -> None:
    """An agent that passed is not green against its own record once its model raises."""
    held = len(tested.exits(0).held(level="MUST", transport="jsonrpc"))
    expect(held >= 55, f"only {held} MUSTs pass")
    recorded = WORK / "adk.yaml"
    recorded.unlink(missing_ok=True)
    with framework.start() as url:
        kit.test("frameworks/adk-record", url, "--write-known-failures", recorded)
        kit.test("frameworks/adk-recorded", url, "--known-failures", recorded).exits(0)
    with framework.start("--raises") as url:
        run = kit.attempt_test(
            "frameworks/adk-raises", url, "--known-failures", recorded
        )
    expect(
        run.code in (1, 2) and run.trials,
        f"with a model that raises, the exit code is {run.code}:\n{run.output}",
    )


def check(framework: Framework, tested: Run) -> None:
    count, least = len(tested.requirements(TESTED)), LEAST_TESTED.get(framework.name, 1)
    expect(count >= least, f"only {count} requirements were tested, not {least}")
    reports(tested, DEFECTS.get(framework.name, []))
    if framework.name in DEFECTS:
        sdk_notes.are_borne_out(
            f"{framework.package} {framework.version()}", tested, "0.3"
        )
    if framework.name == "python-both":
        earlier_release(framework, tested)
    if framework.name == "python-0.3":
        undeclared_capabilities(framework)
    if framework.name == "adk":
        broken_model(framework, tested)
