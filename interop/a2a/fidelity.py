"""Checks that a generated agent does what the Gherkin says."""

import base64
import json
import time
import urllib.request
import uuid
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import kit
from processes import ROOT, agent, expect, http

# What every_step.feature says, written out a second time.
HOSTILE_STATUS = "${a} `b` {c} %d \\n \\u0022 {{mark}} \\"
HOSTILE_ARTIFACTS = [
    (
        "nämé\\",
        [{"text": '"); drop(); ("\n\ttab, \u2028, \u202e, \x1b, 日本語 and 🙂'}],
    ),
    (
        "",
        [
            {
                "raw": base64.b64encode("é\\x00".encode()).decode(),
                "filename": "a'b.txt",
                "mediaType": "text/plain",
            }
        ],
    ),
    (
        "",
        [
            {
                "url": "https://example.com/?a=<b>&c",
                "filename": "$(name)",
                "mediaType": "text/html",
            }
        ],
    ),
    ("", [{"data": {"snake_case": ['"', "\\u0041", 1.5, True, {"é": ""}]}}]),
    ("chunks", [{"text": "one"}, {"text": "two"}]),
    ("", [{"text": "between"}]),
]
# The first two never answer a blocking send, and SDKs differ in how they tell of the third.
LEFT_OUT = {"tck-cancel", "tck-quiet-cancel", "tck-executor-raises"}
RUNNING = {"TASK_STATE_SUBMITTED", "TASK_STATE_WORKING"}
PATIENCE_SECONDS = 60


def call(url: str, method: str, params: Any) -> Any:
    with http.open(f"{url}/.well-known/agent-card.json") as card:
        interfaces = json.load(card)["supportedInterfaces"]
    endpoint = next(i["url"] for i in interfaces if i["protocolBinding"] == "JSONRPC")
    body = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    headers = {"Content-Type": "application/json", "A2A-Version": "1.0"}
    request = urllib.request.Request(endpoint, json.dumps(body).encode(), headers)
    with http.open(request, timeout=PATIENCE_SECONDS) as response:
        return json.load(response)


def send(url: str, words: str, **more: str) -> Any:
    message = {
        "messageId": str(uuid.uuid4()),
        "role": "ROLE_USER",
        "parts": [{"text": words}],
    }
    answer = call(url, "SendMessage", {"message": {**message, **more}})
    # Whether a send really blocks is for the kit to judge; here only the outcome counts.
    deadline = time.monotonic() + PATIENCE_SECONDS
    while (
        task := answer.get("result", {}).get("task")
    ) and time.monotonic() < deadline:
        if task["status"]["state"] not in RUNNING:
            break
        time.sleep(0.05)
        answer["result"]["task"] = call(url, "GetTask", {"id": task["id"]})["result"]
    return answer


def parts(holder: Any) -> list[dict[str, Any]]:
    """Without the empty fields that some SDKs write out."""
    return [{k: v for k, v in part.items() if v} for part in holder.get("parts", [])]


def gist(answer: Any) -> Any:
    """An answer without its IDs and times."""
    result = answer.get("result")
    if result is None:
        return answer
    if "message" in result:
        return parts(result["message"])
    task = result["task"]
    artifacts = [(a.get("name", ""), parts(a)) for a in task.get("artifacts", [])]
    return task["status"]["state"], parts(task["status"].get("message", {})), artifacts


def conversation(url: str, *turns: str) -> list[Any]:
    ids: dict[str, str] = {}
    gists = []
    for words in turns:
        answer = send(url, words, **ids)
        gists.append(gist(answer))
        task = answer.get("result", {}).get("task")
        ids = {"taskId": task["id"], "contextId": task["contextId"]} if task else {}
    return gists


def builtin_answers(url: str) -> dict[str, Any]:
    features = "".join(
        path.read_text() for path in ROOT.glob("scenarios/behaviors/*.feature")
    )
    prefixes = {
        rest.split('"')[0] for rest in features.split('with prefix "')[1:]
    } - LEFT_OUT
    talks = [(f"{prefix} please",) for prefix in prefixes] + [
        ("tck-multi-turn", "more", "Done now"),
        ("tck-input-required", "again", "tck-message-response"),
        ("tck-complete-task-2 is no behaviour",),
    ]
    with ThreadPoolExecutor(len(talks)) as pool:
        said = pool.map(lambda turns: conversation(url, *turns), talks)
    answers: dict[str, Any] = dict(zip(map(str, talks), said, strict=True))
    answers["by ID"] = gist(
        send(url, "x", messageId=f"tck-artifact-file-url-{uuid.uuid4()}")
    )
    return answers


def same(what: str, got: Any, wanted: Any) -> None:
    expect(got == wanted, f"{what}:\n  expected {wanted!r}\n  got      {got!r}")


def check(url: str) -> None:
    with (
        agent([kit.BINARY, "serve", "--port", "{port}"]) as reference,
        ThreadPoolExecutor() as pool,
    ):
        wanted, got = pool.map(builtin_answers, [reference, url])
    for talk in wanted:
        same(f"unlike the reference agent on {talk}", got[talk], wanted[talk])

    first, last = conversation(url, "x-text", " STOP é!")
    same("artifacts", first, ("TASK_STATE_INPUT_REQUIRED", [], HOSTILE_ARTIFACTS))
    same("a later turn", last[:2], ("TASK_STATE_COMPLETED", [{"text": "stopped"}]))
    by_id = send(url, "x-text", messageId=f"x-réply-{uuid.uuid4()}")
    same("a reply, selected by ID", gist(by_id), [{"text": "'; --"}])

    history = send(url, "x-text")["result"]["task"].get("history", [])
    said = [parts(message) for message in history if message["role"] == "ROLE_AGENT"]
    # Only some SDKs keep status messages in the history.
    if said:
        same("a status message", said[0], [{"text": HOSTILE_STATUS}])

    for prefix, code in (
        ("x-internal", -32603),
        ("x-unsupported", -32004),
        ("x-not-cancelable", -32002),
    ):
        answer = gist(send(url, prefix))
        # An SDK may turn what its executor raises into a failed task.
        if isinstance(answer, dict):
            same(prefix, answer["error"]["code"], code)
        else:
            same(prefix, answer[0], "TASK_STATE_FAILED")
