"""The API that is named as in AAP's own package. A chain in memory needs no program."""

import asyncio
import copy
import dataclasses
import inspect
import io
import json
import pickle
import random
import struct
import subprocess
import sys
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import PROGRAM
from langchain_core.tools import tool

from agent_tck_aap import verify
from agent_tck_aap.core import AgentAction, Decision, SessionChain
from agent_tck_aap.integrations.langchain import AAPCallbackHandler
from agent_tck_aap.integrations.openai import record_decision, wrap_tool
from agent_tck_aap.utils import hash_context, hash_payload, hash_prompt, redact


@pytest.fixture
def chain(monkeypatch):
    monkeypatch.setenv("AGENT_TCK_BIN", "no-such-program")
    chain = SessionChain()
    yield chain
    assert chain.verify() == (True, [])


def outline(chain):
    return [(action.decision, action.tool, action.result_hash) for action in chain]


def test_an_action_is_linked_sealed_and_exported(chain):
    first = chain.add(AgentAction(chain.session_id, "agent", Decision.ROUTE, hash_context({})))
    second = record_decision(chain, "agent", Decision.ABORT, {"n": 1}, confidence_score=0.0)
    assert (len(chain), list(chain)) == (2, [first, second])
    assert (first.hash_prev, second.hash_prev) == (None, first.hash_self)
    assert second.context_hash == hash_prompt('{"n":1}')
    assert chain.to_jsonl() == f"{first.to_json()}\n{second.to_json()}"
    assert json.loads(first.to_json()) == first.to_dict()
    assert second.to_dict().keys() - first.to_dict().keys() == {"confidence_score"}
    assert len(first.to_dict()) == 8 and type(first.to_dict()["decision"]) is str
    assert dataclasses.replace(first, tool="other").verify() is False
    for twin in [copy.deepcopy(chain), pickle.loads(pickle.dumps(chain))]:
        assert twin.to_jsonl() == chain.to_jsonl()


def test_an_action_that_cannot_join_leaves_the_chain_as_it_is(chain):
    with pytest.raises(ValueError, match="session_id"):
        chain.add(AgentAction("other", "agent", Decision.ROUTE, "any text"))
    with pytest.raises(TypeError):
        record_decision(chain, "agent", Decision.ROUTE, {}, intent_metadata={"at": object()})
    assert len(chain) == 0


def test_an_issue_names_its_place():
    chain = SessionChain("any text")
    actions = [record_decision(chain, "agent", "route", n) for n in range(3)]
    actions[1].actor = "other"
    is_valid, [issue] = chain.verify()
    assert (is_valid, issue["index"], issue["action_id"]) == (False, 1, actions[1].action_id)
    assert issue["error"].startswith("hash_self mismatch")
    actions[1].seal()
    assert [(one["index"], one["error"][:11]) for one in chain.verify()[1]] == [(2, "chain break")]
    actions[2].confidence_score = float("nan")
    assert "no JSON form" in chain.verify()[1][0]["error"]


def test_redact_copies():
    facts = {"name": "abc", "plan": "basic"}
    assert redact(facts, sensitive_keys=["name"]) == {**facts, "name": "[REDACTED:ba7816bf]"}
    assert facts["name"] == "abc"


def test_a_running_tool_shows_and_changes_no_hash_that_was_handed_out(chain):
    @wrap_tool(chain=chain, actor="agent")
    def pay(amount):
        head = record_decision(chain, "agent", Decision.DELEGATE, {}).hash_self
        assert outline(chain)[1] == (Decision.INVOKE_TOOL, "pay", None)
        assert len(chain) == 2 and chain.verify()[0]
        return head

    head = pay(1)
    delegated, paid = chain
    assert delegated.hash_self == head
    assert paid.decision is Decision.INVOKE_TOOL and paid.result_hash == hash_payload(head)
    assert paid.parameters_hash == hash_payload({"args": [1], "kwargs": {}})


def test_threads_share_a_chain(chain):
    inner = wrap_tool(chain, "agent")(lambda number: number)
    outer = wrap_tool(chain, "agent")(lambda number: inner(number))
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(outer, range(300)))
    assert sorted(one.result_hash for one in chain) == sorted(map(hash_payload, [*range(300)] * 2))


def test_a_generator_is_recorded_by_all_that_it_yields(chain):
    @wrap_tool(chain, "agent")
    def talk():
        try:
            yield {"heard": (yield "é")}
        except KeyError:
            yield "caught"
        return "end"

    assert inspect.isgeneratorfunction(talk)
    whole = talk()
    assert [next(whole), whole.send(1), whole.throw(KeyError())] == ["é", {"heard": 1}, "caught"]
    with pytest.raises(StopIteration, match="end"):
        next(whole)
    cut = talk()
    next(cut)
    cut.close()
    assert outline(chain) == [
        ("invoke_tool", "talk", hash_payload(["é", {"heard": 1}, "caught"])),
        ("invoke_tool", "talk", None),
        ("abort", "talk", None),
    ]


def test_an_async_generator_is_recorded_also_when_it_is_left_to_the_loop(chain, caplog):
    closed, left = [], []

    @wrap_tool(chain, "agent")
    async def pages():
        try:
            yield 1
            yield 2
        finally:
            await asyncio.sleep(0)
            closed.append(True)

    async def main():
        assert [page async for page in pages()] == [1, 2]
        left.append(pages())
        await anext(left[0])

    assert inspect.isasyncgenfunction(pages)
    asyncio.run(main())
    whole, _, abort = chain
    assert whole.result_hash == hash_payload([1, 2])
    assert abort.intent_metadata == {"error_type": "GeneratorExit"}
    assert closed == [True, True] and not caplog.records


def test_the_wrappers_write_the_same_to_a_recorder_as_to_memory(recorder, stored, chain):
    @tool
    def shout(text: str) -> str:
        """Shouts."""
        return text.upper()

    for target in [recorder, chain]:
        handler = AAPCallbackHandler(session_chain=target, actor="other")
        assert (handler.chain, handler.actor) == (target, "other")
        shout.invoke("secret", {"callbacks": [handler], "run_id": uuid.UUID(int=1)})
        with pytest.raises(ZeroDivisionError):
            wrap_tool(target, "other")(divmod)(1, 0)
    own = dict.fromkeys(["action_id", "session_id", "timestamp", "hash_prev", "hash_self"])
    assert [one.to_dict() | own for one in chain] == [one | own for one in stored()]
    assert len(chain) == 3


def test_a_program_may_call_the_handler_itself(chain):
    handler = AAPCallbackHandler(chain, "agent")
    handler.on_agent_action("anything")
    handler.on_tool_start({"name": "search"}, "query")
    assert chain._actions[-1].parameters_hash == hash_payload("query")
    handler.on_tool_end("found")
    handler.on_tool_error(KeyError())
    handler.on_agent_finish(None)
    assert outline(chain) == [
        ("route", None, None),
        ("invoke_tool", "search", hash_payload("found")),
        ("abort", None, None),
        ("complete", None, None),
    ]


def test_the_modules_load_without_langchain():
    program = """import sys
sys.modules["langchain_core"] = None
from agent_tck_aap.integrations import langchain, openai
langchain.AAPCallbackHandler(None, "agent")"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, check=False)
    assert b"ImportError: AAPCallbackHandler needs langchain-core" in done.stderr


@pytest.mark.parametrize(
    ("change", "code", "words"),
    [
        (lambda text: "\ufeff" + text.replace("\n", "\r\n\r\n"), 0, "✓ 2 actions loaded"),
        (lambda text: text.replace("route", "abort", 1), 1, "position 0"),
        (lambda text: text.replace('"hash_prev":null,', ""), 1, "should be null"),
        (lambda text: text.replace("{", '{"actor":"other",', 1), 1, "line 1: an object has a key"),
        (lambda text: text + "\n[]", 1, "line 3: not a JSON object"),
        (lambda text: text[:-1], 1, "line 2 column"),
        (lambda text: '{"action_id":"\\u001b[2J"}', 1, "id=\\x1b"),
        (lambda text: "", 1, "No actions"),
    ],
)
def test_a_stored_chain_is_checked(chain, monkeypatch, capsys, change, code, words):
    for number in range(2):
        record_decision(chain, "agent", Decision.ROUTE, number)
    monkeypatch.setattr(sys, "argv", ["verify", "-"])
    monkeypatch.setattr(
        sys, "stdin", io.TextIOWrapper(io.BytesIO(change(chain.to_jsonl()).encode()))
    )
    with pytest.raises(SystemExit) as ended:
        verify.main()
    assert ended.value.code == code
    assert words in capsys.readouterr().out


def any_text(chance):
    # Two halves of a pair sort before U+E000 as they are, and after it once they are read back.
    pieces = [
        "a",
        "Z",
        '"',
        "\\",
        "/",
        "\n",
        "\0",
        "\x7f",
        "é",
        "\u2028",
        "\ue000",
        "🚀",
        "\ud83d",
        "\ude80",
    ]
    return "".join(chance.choices(pieces, k=chance.randrange(4)))


def any_value(chance, depth=0):
    some = range(chance.randrange(4))
    match chance.randrange(8 if depth < 3 else 5):
        case 0:
            return chance.choice([None, True, False, 0, -0.0, 1.0, 1e16, 1e-5, Decision.ABORT])
        case 1:
            return chance.randrange(-(10**30), 10**30)
        case 2:
            [number] = struct.unpack("d", chance.randbytes(8))
            return number if number - number == 0 else 0.5
        case 3 | 4:
            return any_text(chance)
        case 5:
            return chance.choice([list, tuple])(any_value(chance, depth + 1) for _ in some)
        case 6:
            return {chance.randrange(20): any_value(chance, depth + 1) for _ in some}
    return {any_text(chance): any_value(chance, depth + 1) for _ in some}


def any_chain(chance):
    chain = SessionChain()
    for _ in range(chance.randint(2, 6)):
        optional = {
            "tool": any_text(chance),
            "parameters_hash": hash_payload(any_value(chance)),
            "result_hash": hash_payload(any_value(chance)),
            "confidence_score": chance.choice([0, 1, 1.0, chance.random()]),
            "intent_metadata": {"value": any_value(chance)},
            "extension": {"shop.value": any_value(chance)},
        }
        chosen = {key: value for key, value in optional.items() if chance.random() < 0.7}
        decision = chance.choice(list(Decision))
        record_decision(chain, any_text(chance), decision, any_value(chance), **chosen)
    return chain


def tamper(chance, actions):
    at, other = chance.sample(range(len(actions)), 2)
    match chance.randrange(8):
        case 0:
            actions[at].intent_metadata = {"other": any_value(chance)}
        case 1:
            actions[at].actor += "x"
            actions[at].seal()
        case 2:
            del actions[at]
        case 3:
            actions[at], actions[other] = actions[other], actions[at]
        case 4:
            actions.insert(other, actions[at])
        case 5:
            actions[-1].session_id = str(uuid.uuid4())
            actions[-1].seal()
        case 6:
            actions[-1].action_id = actions[0].action_id
            actions[-1].seal()
        case 7:
            actions[at].hash_prev = None
            actions[at].seal()


def test_python_and_the_verifier_agree_on_seeded_chains_and_edits(tmp_path):
    chance, expected = random.Random(1), {}
    for number in range(200):
        chain = any_chain(chance)
        if number % 2:
            tamper(chance, chain._actions)
        path = tmp_path / f"{number}.jsonl"
        path.write_text(chain.to_jsonl())
        is_valid, issues = chain.verify()
        assert is_valid or number % 2
        assert verify.verify_chain(verify.load_actions(path))[0] == is_valid
        head = chain._actions[-1].hash_self
        expected[path.name] = ("valid", head) if is_valid else ("invalid", issues[0]["index"] + 1)
    command = [PROGRAM, "aap", "verify", "--strict", "--report-dir", "out", *expected]
    subprocess.run(command, cwd=tmp_path, capture_output=True, check=False)
    files = json.loads((tmp_path / "out" / "aap-report.json").read_text())["files"]
    found = [
        (one["verdict"], one["findings"][0]["line"] if one["findings"] else one["head"])
        for one in files
    ]
    assert dict(zip(expected, found, strict=True)) == expected
    assert sum(verdict == "invalid" for verdict, _ in found) > 70
