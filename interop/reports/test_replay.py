"""Replay commands, replay scripts and rerun commands, run with the real tools."""

import json
import re
import subprocess

import pytest

import hostile
import kit


def answer(done):
    """The JSON that curl or grpcurl printed, out of its JSON-RPC envelope."""
    assert done.returncode == 0, done.stderr
    body = json.loads(done.stdout.split("\n\n")[-1])
    return body.get("result", body)


def listing(run, transport):
    return run.failures("CORE-LIST-003", transport)[0]


@pytest.mark.parametrize("transport", kit.BINDINGS)
def test_a_replay_draws_the_same_wrong_answer(faulty, transport):
    failure = listing(faulty, transport)
    recorded = json.loads(failure["exchange"]["response"]["body"])
    recorded = recorded.get("result", recorded)["tasks"]
    replayed = answer(faulty.shell(failure["replay"]))["tasks"]
    assert len(recorded) > 1
    assert [task["id"] for task in replayed] == [task["id"] for task in recorded]


@pytest.mark.parametrize("transport", kit.BINDINGS)
def test_a_replay_of_a_stream_prints_its_events(faulty, transport):
    failure = faulty.failures("STREAM-ORDER-001", transport)[0]
    done = faulty.shell(failure["replay"])
    assert done.returncode == 0, done.stderr
    assert "statusUpdate" in done.stdout


def test_the_commands_in_the_terminal_work_as_printed(faulty, tmp_path):
    replays = re.findall(r"^  replay +(.*)", faulty.output, re.MULTILINE)
    reruns = re.findall(r"^  rerun +(.*)", faulty.output, re.MULTILINE)
    assert replays and reruns
    for command in replays:
        assert faulty.shell(command).stdout, command
    for command in reruns:
        done = kit.Run(tmp_path, 0, "").shell(command, PATH=f"{kit.BINARY.parent}:{kit.ENVIRONMENT['PATH']}")
        requirement = re.search(r" ([A-Z_-]+-\d+\w*)", command)[1]
        again = kit.Run(tmp_path, done.returncode, done.stdout)
        assert again.report["per_requirement"][requirement]["status"] == "FAIL", command


def test_curl_sends_the_very_request_and_the_shell_runs_nothing_else(hostile_run, hostile_agent):
    def essence(request):
        method, path, headers, body = request
        chosen = [headers.get(name) for name in ["Content-Type", "A2A-Version", "Authorization"]]
        return (method, path, *chosen, body)

    sent = {essence(request) for request in hostile_agent.requests}
    stored = [one for one in hostile_run.exchanges() if one["exchange"]["wire"] == "http" and one["replay"]]
    commands = {one["replay"] for one in stored}
    assert any("touch pwned" in command for command in commands)
    for command in commands:
        hostile_agent.requests.clear()
        hostile_run.shell(command)
        assert [essence(request) in sent for request in hostile_agent.requests] == [True], command
    assert not (hostile_run.folder / "pwned").exists()


def script(failure):
    return f"sh reports/{failure['replay_script']}"


def verdict(done):
    """The lines that a script ends with."""
    assert done.returncode == 0, done.stdout + done.stderr
    return dict(line.split(maxsplit=1) for line in done.stdout.split("\n\n")[-1].splitlines())


@pytest.mark.parametrize("transport", kit.BINDINGS)
def test_a_script_shows_the_fault_on_a_new_agent_and_the_fix_on_a_sound_one(tmp_path, transport):
    fault = ["--fault", "cancel-not-stored"]
    with kit.serve(*fault) as first:
        run = kit.run(tmp_path, first, "--transport", transport, "--timeout", "6", "CORE-CANCEL-001")
    failure = run.failures("CORE-CANCEL-001", transport)[0]
    code = run.path(failure["replay_script"]).read_text()
    for flags, is_fixed in [(fault, False), ([], True)]:
        with kit.serve(*flags) as url:
            shown = verdict(run.shell(code.replace(first.removeprefix("http://"), url.removeprefix("http://"))))
        assert "TASK_STATE_CANCELED" in shown["expected"]
        assert (shown["got"] == '"TASK_STATE_CANCELED"') == is_fixed, shown


def test_grpcurl_shows_the_details_of_an_error(tmp_path):
    with kit.serve("--fault", "grpc-wrong-domain") as url:
        run = kit.run(tmp_path, url, "GRPC-ERR-001")
        assert '"domain": "agent-tck.invalid"' in run.shell(run.failures("GRPC-ERR-001", "grpc")[0]["replay"]).stderr


def test_a_script_hands_an_agents_words_back_and_runs_none_of_them(hostile_run, hostile_agent):
    hostile_agent.requests.clear()
    scripts = sorted(hostile_run.path("replay").iterdir())
    assert scripts
    for path in scripts:
        done = hostile_run.shell(f"sh {path}")
        assert "expected" in verdict(done)
        assert "\x1b" not in done.stdout
    assert not (hostile_run.folder / "pwned").exists()
    bodies = [json.loads(body) for *_, body in hostile_agent.requests if b"taskId" in body]
    assert {body.get("params", body)["message"]["taskId"] for body in bodies} == {hostile.TEXT}


def certificates(folder):
    """A CA, and a certificate from it for loopback."""
    new = ["openssl", "req", "-x509", "-nodes", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"]
    authority = ["-subj", "/CN=Test CA", "-keyout", "ca.key", "-out", "ca.pem"]
    leaf = ["-subj", "/CN=agent", "-keyout", "agent.key", "-out", "agent.pem", "-CA", "ca.pem", "-CAkey", "ca.key"]
    leaf += ["-addext", "subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=CA:FALSE"]
    for flags in [authority, leaf]:
        subprocess.run(new + flags, cwd=folder, check=True, capture_output=True)
    return ["--tls-cert", folder / "agent.pem", "--tls-key", folder / "agent.key"]


def test_a_replay_over_tls_takes_its_token_from_the_environment(tmp_path):
    flags = kit.switch("variants", "bearer-only")["kit_flags"]
    token = flags[flags.index("--bearer") + 1]
    with kit.serve("--variant", "bearer-only", "--fault", "list-oldest-first", *certificates(tmp_path)) as url:
        run = kit.run(tmp_path, url, "--bearer", token, "--ca-cert", "ca.pem", "CORE-LIST-003")
        for transport in kit.BINDINGS:
            command = listing(run, transport)["replay"]
            assert token not in command
            assert "TCK_BEARER" in run.shell(command).stderr
            assert "tasks" not in run.shell(command, TCK_BEARER="another").stdout
            assert len(answer(run.shell(command, TCK_BEARER=token))["tasks"]) > 1
            command = script(listing(run, transport))
            assert token not in run.shell(f"cat reports/{listing(run, transport)['replay_script']}").stdout
            assert "TCK_BEARER" in run.shell(command).stderr
            done = run.shell(command, TCK_BEARER=token)
            assert token not in done.stdout
            assert verdict(done)["got"].strip('"') > verdict(done)["expected"].split()[3]
