import asyncio
import threading

import pytest
from langchain_core.agents import AgentAction, AgentFinish
from langchain_core.callbacks import CallbackManager
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from langchain_core.runnables import RunnableLambda
from langchain_core.tools import ToolException, tool

from agent_tck_aap import RecordError, hash_payload
from agent_tck_aap.langchain import AAPCallbackHandler


@pytest.fixture
def config(recorder):
    return {"callbacks": [AAPCallbackHandler(recorder)]}


@tool
def search(query: str) -> str:
    """Finds things."""
    if not query:
        raise ToolException("secret failure")
    return query.upper()


def call(query):
    return {"type": "tool_call", "id": "1", "name": "search", "args": {"query": query}}


def agent(query):
    replies = [AIMessage("secret thought", tool_calls=[call(query)]), AIMessage("secret answer")]
    model = GenericFakeChatModel(messages=iter(replies))
    return model | (lambda reply: reply.tool_calls[0]) | search | (lambda found: [found]) | model


def decisions(actions):
    return [action["decision"] for action in actions]


@pytest.mark.parametrize("is_async", [False, True])
def test_a_run_with_a_model_and_a_tool(config, stored, is_async):
    if is_async:
        asyncio.run(agent("secret").ainvoke("secret prompt", config))
    else:
        agent("secret").invoke("secret prompt", config)
    route, used, reply, _ = actions = stored()
    assert decisions(actions) == ["route", "invoke_tool", "internal_reasoning", "complete"]
    assert route["intent_metadata"] == {"tools": ["search"]}
    prompt = hash_payload("Human: secret prompt")
    assert route["context_hash"] == hash_payload({"prompts": [prompt]})
    assert used["tool"] == "search"
    assert used["parameters_hash"] == hash_payload("{'query': 'secret'}")
    assert used["result_hash"] == hash_payload("SECRET")
    assert reply["result_hash"] == hash_payload(["secret answer"])
    assert len({action["extension"]["langchain.run_id"] for action in actions}) == 4


def test_a_failing_tool_aborts_itself_and_the_run(config, stored):
    with pytest.raises(ToolException):
        agent("").invoke("secret prompt", config)
    actions = stored()
    assert decisions(actions) == ["route", "invoke_tool", "abort", "abort"]
    assert actions[2]["intent_metadata"] == {"error_type": "ToolException"}


def test_an_error_that_the_tool_handles_is_still_an_abort(config, stored):
    search.model_copy(update={"handle_tool_error": True}).invoke(call(""), config)
    assert decisions(stored()) == ["invoke_tool", "abort"]


def test_a_failing_model_is_an_abort(config, stored):
    with pytest.raises(StopIteration):
        GenericFakeChatModel(messages=iter([])).invoke("secret", config)
    assert decisions(stored()) == ["abort"]


def test_overlapping_tools_keep_their_own_results(config, stored):
    all_started = threading.Barrier(3, timeout=60)

    @tool
    def shout(text: str) -> str:
        """Shouts."""
        all_started.wait()
        return text.upper()

    shout.batch(list("abc"), config)
    found = {action["parameters_hash"]: action["result_hash"] for action in stored()}
    assert found == {hash_payload(text): hash_payload(text.upper()) for text in "abc"}


def test_a_cancelled_tool_is_an_abort(config, stored):
    async def main():
        started = asyncio.Event()

        @tool
        async def hang(text: str) -> None:
            """Never ends."""
            started.set()
            await asyncio.Future()

        task = asyncio.create_task((RunnableLambda(str) | hang).ainvoke("secret", config))
        await started.wait()
        task.cancel()
        await asyncio.wait([task])

    asyncio.run(main())
    assert decisions(stored()) == ["invoke_tool", "abort", "abort"]


def test_an_agents_log_is_not_stored_and_its_finish_counts_once(config, stored):
    run = CallbackManager(config["callbacks"]).on_chain_start(None, {})
    run.on_agent_action(AgentAction("search", "secret", log="secret reasoning"))
    run.on_agent_finish(AgentFinish({}, log="secret reasoning"))
    run.on_chain_end({})
    assert decisions(stored()) == ["route", "complete"]


def test_a_failure_to_record_is_not_swallowed(config, recorder):
    recorder.close()
    with pytest.raises(RecordError):
        search.invoke("secret", config)
