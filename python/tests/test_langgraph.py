"""Pauses for a human, and their answers, on LangGraph and LangChain's agents."""

import asyncio
import threading

import pytest
from conftest import decisions
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.runnables import RunnableLambda
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.func import entrypoint, task
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import Command, interrupt

from agent_tck_aap import hash_payload, wrap_tool
from agent_tck_aap.langchain import AAPCallbackHandler

PROMPT = {"messages": ["secret prompt"]}


@pytest.fixture
def config(recorder):
    # A new handler for each run, as when another process takes the human's answer.
    return lambda: {"callbacks": [AAPCallbackHandler(recorder)], "configurable": {"thread_id": "1"}}


@pytest.fixture(params=["invoke", "ainvoke"])
def run(request, config):
    if request.param == "invoke":
        return lambda graph, value: graph.invoke(value, config())
    return lambda graph, value: asyncio.run(graph.ainvoke(value, config()))


class Model(GenericFakeChatModel):
    def bind_tools(self, *_, **__):
        return self


@tool
def pay(amount: int) -> str:
    """Pays."""
    return f"paid {amount}"


def asks(*amounts, name="pay"):
    calls = [{"name": name, "args": {"amount": n}, "id": str(i)} for i, n in enumerate(amounts)]
    return AIMessage("", tool_calls=calls)


def agent(*replies, tools=(pay,), mode=None, saved=True):
    review = [HumanInTheLoopMiddleware({"pay": True}, interrupt_mode=mode)] if mode else []
    model = Model(messages=iter([*replies, "secret answer"]))
    saver = InMemorySaver() if saved else None
    return create_agent(model, tools, middleware=review, checkpointer=saver)


def graph_of(node, state=dict, **options):
    return StateGraph(state).add_node("node", node).add_edge(START, "node").compile(**options)


def story(actions):
    """Each action's status, or else its decision."""
    return [one.get("intent_metadata", {}).get("status", one["decision"]) for one in actions]


def answer(mode, decision):
    return Command(resume={"decisions": [decision]} if mode == "batched" else decision)


EDIT = {"type": "edit", "edited_action": {"name": "pay", "args": {"amount": 2}}}


@pytest.mark.parametrize("mode", ["batched", "per_call"])
@pytest.mark.parametrize(
    ("decision", "outcome", "amount"),
    [
        ({"type": "approve"}, ("invoke_tool", "invoke_tool"), 1),
        (EDIT, ("invoke_tool", "invoke_tool"), 2),
        ({"type": "reject", "message": "secret reason"}, ("abort", "rejected"), 1),
        ({"type": "respond", "message": "secret reply"}, ("abort", "answered"), 1),
    ],
)
def test_a_review_is_a_pause_an_answer_and_its_outcome(
    run, stored, mode, decision, outcome, amount
):
    reviewed = agent(asks(1), mode=mode)
    run(reviewed, PROMPT)
    assert decisions(stored()) == ["route", "route"]
    run(reviewed, answer(mode, decision))
    _, paused, resumed, call, *_ = actions = stored()
    assert story(actions[3:]) == [outcome[1], "internal_reasoning", "complete"]
    assert paused["intent_metadata"] == {"status": "paused", "tools": ["pay"]}
    assert resumed["intent_metadata"] == {"status": "resumed", "answers": [decision["type"]]}
    assert (call["decision"], call["tool"]) == (outcome[0], "pay")
    assert call["parameters_hash"] == hash_payload(str({"amount": amount}))


def test_of_parallel_calls_each_gets_its_own_answer(run, stored):
    reviewed = agent(asks(1, 2, 3), mode="batched")
    run(reviewed, PROMPT)
    kinds = ["reject", "approve", "reject"]
    run(reviewed, Command(resume={"decisions": [{"type": kind} for kind in kinds]}))
    found = {one["parameters_hash"]: one["decision"] for one in stored() if "tool" in one}
    assert [found[hash_payload(str({"amount": n}))] for n in [1, 2, 3]] == [
        "abort",
        "invoke_tool",
        "abort",
    ]


def test_each_rejection_counts_once_in_a_subgraph_whose_model_reuses_ids(run, stored):
    inner = agent(asks(1), asks(2), mode="batched", saved=False)
    outer = graph_of(inner, MessagesState, checkpointer=InMemorySaver())
    run(outer, PROMPT)
    for _ in range(2):
        run(outer, answer("batched", {"type": "reject"}))
    turn = ["route", "paused", "resumed", "rejected"]
    assert story(stored()) == [*turn, *turn, "internal_reasoning", "complete"]


def test_an_answer_that_the_middleware_refuses_rejects_nothing(run, stored):
    reviewed = agent(asks(1, 2), mode="batched")
    run(reviewed, PROMPT)
    with pytest.raises(ValueError, match="decisions"):
        run(reviewed, answer("batched", {"type": "reject"}))
    assert story(stored()) == ["route", "paused", "resumed", "abort"]


def test_a_refusal_by_ones_own_node_counts_once_across_an_edge_and_a_later_pause(run, stored):
    def review(state):
        return {"messages": [ToolMessage("secret", tool_call_id="0", status="error")]}

    inner = StateGraph(MessagesState).add_node(review).add_node(asking_node)
    inner.add_edge(START, "review").add_conditional_edges("review", lambda _: "asking_node")
    outer = graph_of(inner.compile(), MessagesState, checkpointer=InMemorySaver())
    run(outer, {"messages": [asks(1)]})
    run(outer, Command(resume=True))
    assert story(stored()) == ["abort", "paused", "resumed", "complete"]


def test_a_request_for_a_tool_that_does_not_exist_is_an_abort(run, stored):
    run(agent(asks(1, name="steal")), PROMPT)
    _, refused, *_ = actions = stored()
    assert decisions(actions) == ["route", "abort", "internal_reasoning", "complete"]
    assert (refused["tool"], refused["intent_metadata"]) == ("steal", {"error_type": "NotRun"})


def test_a_tool_that_answers_with_an_error_is_one_abort(run, stored):
    run(agent(asks("not a number")), PROMPT)
    assert decisions(stored()) == [
        "route",
        "invoke_tool",
        "abort",
        "internal_reasoning",
        "complete",
    ]


def test_interrupt_in_a_tool_is_no_abort(run, stored):
    @tool
    def confirm(amount: int) -> str:
        """Asks first."""
        return "paid" if interrupt("secret question") else "kept"

    asking = agent(asks(1, name="confirm"), tools=[confirm])
    run(asking, PROMPT)
    run(asking, Command(resume=False))
    _, stopped, paused, resumed, ended, _, _ = actions = stored()
    assert "abort" not in decisions(actions)
    assert story([stopped, paused, resumed]) == ["paused", "paused", "resumed"]
    assert (stopped["decision"], stopped.get("result_hash")) == ("invoke_tool", None)
    assert paused["context_hash"] == hash_payload({"interrupts": ["secret question"]})
    assert resumed["intent_metadata"]["answers"] == [False]
    assert ended["result_hash"] == hash_payload("kept")


def test_interrupt_in_a_wrapped_function_is_no_abort(recorder, stored):
    ask = wrap_tool(recorder, name="ask")(lambda state: interrupt("secret"))
    graph_of(ask).invoke({})
    assert story(stored()) == ["paused"]


def asking_node(state):
    return {"answer": interrupt("secret question")}


def functional():
    @entrypoint(checkpointer=InMemorySaver())
    def flow(state):
        return task(asking_node)(state).result()

    return flow


SHAPES = {
    "node": lambda: graph_of(asking_node, checkpointer=InMemorySaver()),
    "subgraph": lambda: graph_of(graph_of(asking_node), checkpointer=InMemorySaver()),
    "in a chain": lambda: RunnableLambda(lambda value: value) | SHAPES["node"]() | str,
    "functional": functional,
}


@pytest.mark.parametrize("shape", SHAPES)
def test_interrupt_is_one_pause_wherever_it_is(config, stored, shape):
    graph = SHAPES[shape]()
    graph.invoke({}, config())
    graph.invoke(Command(resume="secret answer"), config())
    assert story(stored()) == ["paused", "resumed", "complete"]
    assert stored()[1]["context_hash"] == hash_payload({"resume": "secret answer"})


@pytest.mark.parametrize("where", ["interrupt_before", "interrupt_after"])
def test_a_breakpoint_is_a_pause(run, stored, where):
    steps = StateGraph(dict).add_sequence([("a", lambda _: {}), ("b", lambda _: {})])
    stops = {where: ["b" if where == "interrupt_before" else "a"]}
    graph = steps.add_edge(START, "a").compile(InMemorySaver(), **stops)
    run(graph, {})
    run(graph, None)
    assert story(stored()) == ["paused", "resumed", "complete"]


def test_leaving_a_stream_at_its_pause_is_no_abort(config, stored):
    stream = SHAPES["node"]().stream({}, config())
    assert "__interrupt__" in next(stream)
    stream.close()
    assert story(stored()) == ["paused"]


def test_leaving_an_async_stream_at_a_breakpoint_is_no_abort(config, stored):
    graph = graph_of(lambda _: {}, checkpointer=InMemorySaver(), interrupt_before=["node"])

    async def main():
        stream = graph.astream({}, config())
        assert "__interrupt__" in await anext(stream)
        # As `asyncio.run` does to the closing of a stream that was left just before its end.
        with pytest.raises(asyncio.CancelledError):
            await stream.athrow(asyncio.CancelledError())

    asyncio.run(main())
    assert story(stored()) == ["paused"]


@pytest.mark.parametrize("is_async", [False, True])
def test_updating_a_paused_graphs_state_completes_nothing(config, stored, is_async):
    stopping = agent(asks(1))
    stopping.invoke(PROMPT, config(), interrupt_before=["tools"])
    refusal = {"messages": [ToolMessage("secret reason", tool_call_id="0")]}
    if is_async:
        asyncio.run(stopping.aupdate_state(config(), refusal, as_node="tools"))
    else:
        stopping.update_state(config(), refusal, as_node="tools")
    assert story(stored()) == ["route", "paused", "updated"]
    stopping.invoke(None, config())
    assert story(stored()[3:]) == ["resumed", "internal_reasoning", "complete"]


@pytest.mark.parametrize(
    ("said", "listed"),
    [
        ("reject", ["reject"]),
        (" Approve\n", ["approve"]),
        ({"action": "reject", "reason": "secret"}, ["reject"]),
        ([{"type": "edit", "args": {"then": "approve"}}, {"type": "reject"}], ["edit", "reject"]),
        ("reject the secret", None),
        ({"secret": True}, None),
    ],
)
def test_an_answer_to_ones_own_question_lists_only_known_words(config, stored, said, listed):
    graph = SHAPES["node"]()
    graph.invoke({}, config())
    graph.invoke(Command(resume=said), config())
    assert stored()[1]["intent_metadata"].get("answers") == listed


@pytest.mark.parametrize("kind", ["role", "type"])
def test_a_refusal_may_be_a_plain_dict(run, stored, kind):
    def review(state):
        interrupt("secret question")
        refusal = {kind: "tool", "content": "secret", "tool_call_id": "0", "status": "error"}
        return Command(update={"messages": [refusal]})

    graph = graph_of(review, MessagesState, checkpointer=InMemorySaver())
    run(graph, {"messages": [asks(1)]})
    run(graph, Command(resume="no"))
    _, _, refused, _ = stored()
    assert (refused["tool"], refused["intent_metadata"]) == ("pay", {"error_type": "NotRun"})


def test_a_handoff_from_a_tool_is_no_abort(run, stored):
    @tool
    def transfer(amount: int) -> str:
        """Hands over."""
        return graph_of(lambda _: Command(graph=Command.PARENT, goto="model")).invoke({})

    run(agent(asks(1, name="transfer"), tools=[transfer]), PROMPT)
    assert story(stored()) == ["route", "handed_off", "internal_reasoning", "complete"]


def test_an_agents_tool_that_ends_after_its_neighbour_raised_keeps_its_result(config, stored):
    started, failed = threading.Event(), threading.Event()

    @tool("pay")
    def slow(amount: int) -> str:
        """Pays, or fails for 0."""
        if not amount:
            assert started.wait(60)
            raise ValueError
        started.set()
        assert failed.wait(60)
        return "paid"

    async def main():
        with pytest.raises(ValueError):
            await agent(asks(1, 0), tools=[slow]).ainvoke(PROMPT, config())
        failed.set()

    asyncio.run(main())
    *before, paid = stored()
    assert decisions(before) == ["route", "invoke_tool", "abort", "abort"]
    assert paid["result_hash"] == hash_payload("paid")
