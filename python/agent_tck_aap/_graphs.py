"""Reads what passes through a LangGraph run, for the LangChain handler. Imports no LangGraph."""

from __future__ import annotations

import asyncio
import dataclasses
from collections.abc import Iterator, Mapping
from typing import Any

from langchain_core.messages import AIMessage, ToolMessage

# What a reviewer can tell LangChain's human-in-the-loop middleware.
_DECISIONS = ("approve", "edit", "reject", "respond")
# Messages lie no deeper than in a list of commands, each with an update that has a list of them.
_DEPTH = 4

Request = Mapping[str, Any]
"""A model's request for a tool: its `name`, `args` and `id`."""


@dataclasses.dataclass
class Run:
    """A chain, graph or node that has started."""

    parent: Run | None
    waiting: dict[str, Request] = dataclasses.field(default_factory=dict)
    """The requests in its input for which no tool has run and no answer has come, by id."""
    interrupts: list[Any] | None = None
    """What it asks of a human, once it is known to pause."""
    stopped: bool = False
    """LangGraph has announced its pause, so none of its work is still going on."""
    resumed_by: object = None
    paused: bool = False
    """A graph in it has paused and not been resumed, so its end completes nothing."""
    finished: bool = False

    def lineage(self) -> Iterator[Run]:
        run: Run | None = self
        while run:
            yield run
            run = run.parent

    def was_left_at_pause(self, error: BaseException) -> bool:
        """Whether the error says only that the caller saw a pause and stopped reading the stream."""
        if isinstance(error, asyncio.CancelledError):  # The event loop ended as the stream closed.
            return self.stopped
        return isinstance(error, GeneratorExit) and (self.interrupts is not None or self.paused)

    def read_input(self, inputs: object, tags: list[str]) -> None:
        self.waiting, answers = _requests_and_answers(inputs)
        # What a node is given was answered earlier. A conditional edge is given its own node's
        # answers, before that node has ended.
        if self.parent and any(tag.startswith("graph:step:") for tag in tags):
            for call_id in answers:
                self.parent.settle(call_id)

    def settle(self, call_id: str) -> None:
        for run in self.lineage():
            run.waiting.pop(call_id, None)

    def tool_starts(self, name: str, call_id: str | None) -> None:
        if call_id is not None:
            self.settle(call_id)
            return
        # A node may call a tool with the arguments alone.
        for run in self.lineage():
            for its_id, request in list(run.waiting.items()):
                if request["name"] == name:
                    run.waiting.pop(its_id, None)

    def answered_without_tool(self, outputs: object) -> Iterator[tuple[Request, ToolMessage]]:
        if self.waiting:
            for call_id, answer in _requests_and_answers(outputs)[1].items():
                if request := self.waiting.get(call_id):
                    self.settle(call_id)
                    yield request, answer


def resume_value(inputs: object) -> object:
    """The human's answer, if this input is a `Command` that has one."""
    return getattr(inputs, "resume", None) if _is_command(inputs) else None


def decisions_in(answer: object, depth: int = 3) -> list[object]:
    """The parts of a human's answer that are safe to store: known decisions, true and false."""
    if isinstance(answer, bool):
        return [answer]
    if isinstance(answer, str):
        return [word] if (word := answer.strip().lower()) in _DECISIONS else []
    if isinstance(answer, list | tuple) and depth:
        return [found for one in answer for found in decisions_in(one, depth - 1)]
    if not isinstance(answer, dict) or not depth:
        return []
    if isinstance(kind := answer.get("type"), str):  # The rest is what goes with that decision.
        return decisions_in(kind)
    if isinstance(several := answer.get("decisions"), list | tuple):
        return decisions_in(several, depth)
    # Answers to several interrupts go by their ids. In the user's own form, a flag could be anything.
    inner = (found for one in answer.values() for found in decisions_in(one, depth - 1))
    return [found for found in inner if isinstance(found, str)]


def reviewers_decision(answer: ToolMessage) -> object:
    """`reject` or `respond`, if the human-in-the-loop middleware wrote this answer."""
    marks = answer.additional_kwargs
    if marks.get("lc_source") != "hitl_interrupt_decision":
        return None
    return marks.get("lc_data", {}).get("decision")


def tools_in(question: object) -> list[str]:
    """The tools that an interrupt of the human-in-the-loop middleware asks about."""
    if not isinstance(question, dict):
        return []
    is_single = isinstance(question.get("type"), str) and question["type"] == "tool_approval"
    requests = [question] if is_single else question.get("action_requests")
    if not isinstance(requests, list):
        return []
    return [str(one["name"]) for one in requests if isinstance(one, dict) and "name" in one]


def _requests_and_answers(value: object) -> tuple[dict[str, Request], dict[str, ToolMessage]]:
    """The requests with no answer, and the answers. Of two with one id, the later counts."""
    requests: dict[str, Request] = {}
    answers: dict[str, ToolMessage] = {}
    for found in _calls_in(value, _DEPTH):
        if isinstance(found, ToolMessage):
            requests.pop(found.tool_call_id, None)
            answers[found.tool_call_id] = found
        elif isinstance(call_id := found.get("id"), str):
            answers.pop(call_id, None)
            requests[call_id] = found
    return requests, answers


def _calls_in(value: object, depth: int) -> Iterator[Request | ToolMessage]:
    """Looks through a state, an update or a list of requests, whatever their keys are called."""
    if isinstance(value, ToolMessage):
        yield value
    elif isinstance(value, AIMessage):
        yield from value.tool_calls
    elif isinstance(value, dict) and "tool_call_id" in value and _is_from_tool(value):
        yield ToolMessage.model_construct(
            content=value.get("content", ""),
            tool_call_id=str(value["tool_call_id"]),
            status=value.get("status"),
        )
    elif isinstance(value, dict) and {"name", "args", "id"} <= value.keys():
        yield value
    elif depth:
        for part in _parts(value):
            yield from _calls_in(part, depth - 1)


def _is_from_tool(message: Mapping[str, object]) -> bool:
    """A node may give a message as a dict, which LangGraph converts only later."""
    speaker = message.get("role", message.get("type"))
    return isinstance(speaker, str) and speaker == "tool"


def _parts(value: object) -> list[object]:
    if isinstance(value, dict):
        return list(value.values())
    if isinstance(value, list | tuple):
        # A long list of numbers or texts is data, and not worth a walk at each step of the run.
        return [] if value and isinstance(value[-1], int | float | str) else list(value)
    if _is_command(value):
        return [getattr(value, "update", None)]
    # A state that is a dataclass or a pydantic model.
    attributes = getattr(value, "__dict__", None)
    return [attributes.get("messages")] if isinstance(attributes, dict) else []


def _is_command(value: object) -> bool:
    return (type(value).__module__, type(value).__name__) == ("langgraph.types", "Command")
