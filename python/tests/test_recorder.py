import asyncio
import dataclasses
import inspect
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from agent_tck_aap import Recorder, RecordError, hash_payload, wrap_tool


def test_a_decision_is_hashed_redacted_and_stored(recorder, stored):
    facts = {"email": "secret", "to": "billing"}
    head = recorder.record("delegate", {"text": "secret"}, result=None, intent_metadata=facts)
    [action] = stored()
    assert (action["hash_self"], action["session_id"]) == (head, recorder.session_id)
    assert action["context_hash"] == hash_payload('{"text":"secret"}')
    assert action["result_hash"] == hash_payload("None")
    assert "parameters_hash" not in action
    assert action["intent_metadata"] == {"email": "[REDACTED:2bb80d53]", "to": "billing"}


def test_a_refusal_raises_and_the_recorder_goes_on(recorder, stored):
    with pytest.raises(RecordError, match="AAP-PRIV-002"):
        recorder.record("route", intent_metadata={"prompt": "secret"})
    with pytest.raises(RecordError, match="no JSON form"):
        recorder.record("route", confidence_score=float("nan"))
    recorder.record("complete")
    assert len(stored()) == 1


def test_a_bad_file_or_program_is_known_at_once(path, monkeypatch):
    path.write_text("notes\n")
    with pytest.raises(RecordError, match="line 1"):
        Recorder(path, actor="agent")
    monkeypatch.setenv("AGENT_TCK_BIN", str(path) + ".absent")
    with pytest.raises(RecordError, match="AGENT_TCK_BIN"):
        Recorder(path, actor="agent")


def test_a_file_that_is_cut_meanwhile_stops_the_recording(recorder, path):
    recorder.record("route")
    path.write_text("")
    for _ in range(2):
        with pytest.raises(RecordError, match="has lost"):
            recorder.record("route")


def test_a_tool_keeps_its_face_and_its_parameters_are_hashed_before_it_runs(recorder, stored):
    @wrap_tool(recorder)
    def take(items: list[str], *, index: int = 0) -> str:
        """Takes one."""
        return items.pop(index)

    assert (take.__name__, take.__doc__) == ("take", "Takes one.")
    assert list(inspect.signature(take).parameters) == ["items", "index"]
    assert take(["secret"], index=0) == "secret"
    with pytest.raises(IndexError):
        take([])
    returned, raised, abort = stored()
    assert returned["parameters_hash"] == hash_payload('{"args":[["secret"]],"kwargs":{"index":0}}')
    assert returned["result_hash"] == hash_payload("secret")
    assert (raised["decision"], raised.get("result_hash")) == ("invoke_tool", None)
    assert (abort["decision"], abort["intent_metadata"]) == ("abort", {"error_type": "IndexError"})


def test_an_async_tool_is_recorded_by_its_result_or_its_cancellation(recorder, stored):
    @wrap_tool(recorder)
    async def wait(future):
        return await future

    async def main():
        task = asyncio.create_task(wait(asyncio.Future()))
        assert await wait(asyncio.sleep(0, "secret")) == "secret"
        task.cancel()
        await asyncio.wait([task])

    assert inspect.iscoroutinefunction(wait)
    asyncio.run(main())
    returned, _, abort = stored()
    assert returned["result_hash"] == hash_payload("secret")
    assert abort["intent_metadata"] == {"error_type": "CancelledError"}


def test_values_that_are_not_json_do_not_fail_a_tool(recorder, stored):
    @dataclasses.dataclass
    class Order:
        tags: set

    class Mute:
        def __repr__(self):
            raise RuntimeError

    cycle = []
    cycle.append(cycle)
    values = [[Order({"b", "a"})], cycle, {1: 1, "a": 2}, b"\xff", "\ud800", Mute(), "x" * 2**25]
    echo = wrap_tool(recorder, name="echo")(lambda value: value)
    assert all(echo(value) is value for value in values)
    actions = stored()
    assert [action["decision"] for action in actions] == ["invoke_tool"] * len(values)
    assert actions[0]["result_hash"] == hash_payload('[{"tags":["a","b"]}]')


def test_nested_and_parallel_calls_keep_their_own_results(recorder, stored):
    inner = wrap_tool(recorder, name="inner")(lambda number: number)
    outer = wrap_tool(recorder, name="outer")(lambda number: inner(number))
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(outer, range(10)))
    expected = [(hash_payload({"args": [n], "kwargs": {}}), hash_payload(n)) for n in range(10)]
    found = [(action["parameters_hash"], action["result_hash"]) for action in stored()]
    assert sorted(found) == sorted(expected * 2)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_adds_to_the_same_chain(recorder, stored):
    recorder.record("delegate")
    if (child := os.fork()) == 0:
        try:
            recorder.record("complete", actor="child")
        finally:
            os._exit(0)
    os.waitpid(child, 0)
    recorder.record("complete")
    assert [action["actor"] for action in stored()] == ["agent", "child", "agent"]


def test_closing_aborts_a_call_that_never_ended(recorder, stored):
    recorder.begin_tool("slow", "secret")
    recorder.close()
    assert stored()[-1]["intent_metadata"] == {"error_type": "Unfinished"}
    with pytest.raises(RecordError, match="closed"):
        recorder.begin_tool("late", "")


def test_a_generator_is_refused_when_it_is_wrapped(recorder):
    with pytest.raises(TypeError, match="generator"):
        wrap_tool(recorder)(lambda: (yield))
