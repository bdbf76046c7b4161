import asyncio
import threading

import pytest
from conftest import decisions
from langchain_core.agents import AgentAction, AgentFinish
from langchain_core.callbacks import AsyncCallbackHandler, CallbackManager
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langchain_core.runnables import RunnableLambda, RunnableParallel
from langchain_core.tools import BaseTool, ToolException, tool

from agent_tck_aap import Recorder, RecordError, hash_payload, wrap_tool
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


def beside_a_failure(make_tool, config):
    """Runs a tool that starts before its neighbour raises, and can end only after the run has."""
    started, failed = threading.Event(), threading.Event()

    def work(text):
        started.set()
        assert failed.wait(60)
        return "paid"

    def explode(_):
        assert started.wait(60)
        raise ValueError

    async def main():
        with pytest.raises(ValueError):
            await RunnableParallel(pay=make_tool(work), other=explode).ainvoke("secret", config)
        failed.set()
        await asyncio.gather(*asyncio.all_tasks() - {asyncio.current_task()})

    asyncio.run(main())


def plain_tool(work):
    return tool("pay", description="Pays.")(work)


def async_tool(work):
    async def pay(text):
        return await asyncio.to_thread(work, text)

    return plain_tool(pay)


def class_tool(work):
    class Pay(BaseTool):
        def _run(self, text):
            return work(text)

    return Pay(name="pay", description="Pays.")


@pytest.mark.parametrize("make_tool", [plain_tool, async_tool, class_tool])
def test_a_tool_that_outlasts_a_failed_run_keeps_its_result(config, stored, make_tool):
    beside_a_failure(make_tool, config)
    [paid] = [action for action in stored() if action.get("tool") == "pay"]
    assert (paid["decision"], paid["result_hash"]) == ("invoke_tool", hash_payload("paid"))


@pytest.mark.parametrize("make_tool", [plain_tool, class_tool])
def test_cancelling_does_not_stop_a_thread_and_is_no_abort_of_its_tool(config, stored, make_tool):
    started, cancelled = threading.Event(), threading.Event()

    def work(text):
        started.set()
        assert cancelled.wait(60)
        return "paid"

    async def main():
        pipeline = RunnableLambda(str) | make_tool(work)
        task = asyncio.create_task(pipeline.ainvoke("secret", config))
        await asyncio.to_thread(started.wait, 60)
        task.cancel()
        await asyncio.wait([task])
        cancelled.set()

    asyncio.run(main())
    [paid] = [action for action in stored() if action.get("tool") == "pay"]
    if make_tool is plain_tool:
        assert paid["result_hash"] == hash_payload("paid")
    else:  # LangChain drops the result.
        assert paid["intent_metadata"] == {"status": "unknown"}


def test_a_cancellation_that_langchain_does_not_report_is_an_abort(config, stored):
    async def main():
        started = asyncio.Event()

        class Slow(AsyncCallbackHandler):
            async def on_tool_start(self, *_, **__):
                started.set()
                await asyncio.Future()

        config["callbacks"].append(Slow())
        task = asyncio.create_task(async_tool(str).ainvoke("secret", config))
        await started.wait()
        task.cancel()
        await asyncio.wait([task])

    asyncio.run(main())
    assert stored()[-1]["intent_metadata"] == {"error_type": "CancelledError"}


def ask(config, prompt, reply="fine"):
    GenericFakeChatModel(messages=iter([reply])).invoke(prompt, config)


def test_replies_share_a_hash_only_if_they_ask_for_the_same(config, stored):
    broken = {"name": "search", "args": "{secret", "id": "1", "error": None}
    replies = [
        AIMessage("", tool_calls=[call("a")]),
        AIMessage("", tool_calls=[call("b")]),
        AIMessage("", tool_calls=[call("a"), call("b")]),
        AIMessage("", tool_calls=[{**call("a"), "name": "delete"}]),
        AIMessage("", invalid_tool_calls=[broken]),
        AIMessage("", additional_kwargs={"refusal": "secret"}),
        AIMessage([{"type": "image", "url": "a.png"}]),
        AIMessage([{"type": "image", "url": "b.png"}]),
        AIMessage(""),
    ]
    for reply in [*replies, AIMessage("", tool_calls=[{**call("a"), "id": "2"}])]:
        ask(config, "secret", reply)
    *different, again = [action["result_hash"] for action in stored()]
    assert len(set(different)) == len(replies)
    assert again == different[0]


def test_prompts_share_a_hash_only_if_they_are_the_same(config, stored):
    def showing(**block):
        return [HumanMessage([{"type": "text", "text": "secret"}, block])]

    prompts = [
        showing(type="image_url", image_url={"url": "data:image/png;base64,AAAA"}),
        showing(type="image_url", image_url={"url": "data:image/png;base64,AAAB"}),
        *(
            showing(type=kind, base64=data, mime_type="x/y")
            for kind in ["image", "audio", "file"]
            for data in ["AAAA", "AAAB"]
        ),
        [HumanMessage("secret")],
        [HumanMessage("secret", name="clerk")],
        [HumanMessage("secret"), AIMessage("yes")],
        [HumanMessage("secret\nAI: yes")],
        [ToolMessage("secret", tool_call_id="1")],
        [ToolMessage("secret", tool_call_id="2")],
        [ToolMessage("secret", tool_call_id="2", status="error")],
    ]
    for prompt in [*prompts, [prompts[0][0].model_copy(update={"id": "other"})]]:
        ask(config, prompt)
    *different, again = [action["context_hash"] for action in stored()]
    assert len(set(different)) == len(prompts)
    assert again == different[0]


def test_a_streamed_reply_has_the_hash_of_a_whole_one(config, stored):
    ask(config, "secret", "one two")
    list(GenericFakeChatModel(messages=iter(["one two"])).stream("secret", config))
    whole, streamed = stored()
    assert whole["result_hash"] == streamed["result_hash"] == hash_payload(["one two"])


def test_a_tools_artifact_is_part_of_its_result(config, stored):
    @tool(response_format="content_and_artifact")
    def draw(query: str):
        """Draws."""
        return "drawn", query.encode()

    for query in "ab":
        draw.invoke(call(query), config)
    assert len({action["result_hash"] for action in stored()}) == 2


def test_a_subclass_still_hears_of_chat_models_in_on_llm_start(recorder):
    heard = []

    class Listening(AAPCallbackHandler):
        def on_llm_start(self, serialized, prompts, **kwargs):
            heard.extend(prompts)
            super().on_llm_start(serialized, prompts, **kwargs)

    ask({"callbacks": [Listening(recorder)]}, "hello")
    assert heard == ["Human: hello"]


def test_the_wrappers_go_through_the_methods_of_a_recorders_subclass(path, stored):
    class Tagging(Recorder):
        def record(self, *args, **kwargs):
            return super().record(*args, **{**kwargs, "actor": "tagged"})

        def begin_tool(self, *args, **kwargs):
            return super().begin_tool(*args, **{**kwargs, "actor": "tagged"})

    with Tagging(path, "agent") as recorder:
        wrap_tool(recorder)(len)("secret")
        agent("secret").invoke("secret", {"callbacks": [AAPCallbackHandler(recorder)]})
    assert [action["actor"] for action in stored()] == ["tagged"] * 5


@pytest.mark.parametrize("is_async", [False, True])
def test_a_tool_does_not_run_if_the_log_is_gone(config, path, is_async):
    paid = []
    path.unlink()
    with pytest.raises(RecordError, match="deleted"):
        if is_async:
            asyncio.run(async_tool(paid.append).ainvoke("secret", config))
        else:
            class_tool(paid.append).invoke("secret", config)
    assert not paid
