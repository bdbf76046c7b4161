"""A callback handler for LangChain and LangGraph. It needs `langchain-core`."""

import asyncio
import contextlib
import dataclasses
import traceback
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any
from uuid import UUID

from langchain_core.agents import AgentAction, AgentFinish
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import BaseMessage, ToolMessage, get_buffer_string
from langchain_core.outputs import LLMResult
from langchain_core.runnables.config import run_in_executor

from . import _graphs, _messages
from ._calls import Chain, ToolCall, graph_signal
from ._graphs import Run
from ._hashing import hash_payload
from ._recorder import Decision

_Base = BaseCallbackHandler
if not TYPE_CHECKING:
    # LangGraph tells only its own kind of handler that it has stopped at a breakpoint.
    with contextlib.suppress(ImportError):
        from langgraph.callbacks import GraphCallbackHandler as _Base

__all__ = ["AAPCallbackHandler"]


@dataclasses.dataclass
class _Tool:
    call: ToolCall
    stop_watching: Callable[[], object] = lambda: None


class AAPCallbackHandler(_Base):
    """Records a run: `agent.invoke(input, {"callbacks": [AAPCallbackHandler(recorder)]})`.

    Prompts, replies and an agent's log are never stored, only hashed.
    """

    # By default LangChain logs a handler's errors and goes on, which would leave a silent gap.
    raise_error = True
    # Keeps events in order under asyncio, and lets none be lost to a cancellation.
    run_inline = True

    def __init__(self, recorder: Chain, *, actor: str | None = None) -> None:
        self.chain = recorder
        self.actor = actor
        self._runs: dict[object, Run] = {}
        self._tools: dict[object, _Tool] = {}
        self._prompts: dict[UUID | None, list[str]] = {}

    # Tools. LangChain always gives a run's id, but a program that calls these itself may not.

    def on_tool_start(
        self,
        serialized: dict[str, Any] | None,
        input_str: str,
        *,
        run_id: UUID | None = None,
        parent_run_id: UUID | None = None,
        **kwargs: Any,
    ) -> None:
        name = (serialized or {}).get("name") or kwargs.get("name") or "unknown_tool"
        run = Run(self._runs.get(parent_run_id))
        call = self.chain._begin_tool(name, input_str, actor=self.actor, extension=_ids(run_id))
        run.tool_starts(name, kwargs.get("tool_call_id"))
        self._tools[run_id or object()] = tool = _Tool(call)
        if run_id:
            self._runs[run_id] = run
            self._watch_task(tool, run_id)

    def on_tool_end(self, output: Any, *, run_id: UUID | None = None, **kwargs: Any) -> None:
        if call := self._take_call(run_id):
            if not isinstance(output, ToolMessage):
                call.succeed(output)
            elif output.status == "error":  # The tool handled its own exception.
                call.fail("ToolException")
            else:
                call.succeed(_messages.tool_result(output))

    def on_tool_error(
        self, error: BaseException, *, run_id: UUID | None = None, **kwargs: Any
    ) -> None:
        call = self._take_call(run_id)
        if not call:
            self._abort(error, run_id)
        elif _left_a_thread_running(error):
            call._end(intent_metadata={"status": "unknown"})
        else:
            call.fail(error)

    def _watch_task(self, tool: _Tool, run_id: UUID) -> None:
        """LangChain may send no event for a tool that is cancelled, but its task does end.

        The end of the run around it proves nothing: a tool may well outlast that.
        """

        def ended(_: object) -> None:
            if call := self._take_call(run_id):
                call.fail("CancelledError")

        with contextlib.suppress(RuntimeError):  # No event loop runs in this thread.
            if task := asyncio.current_task():
                task.add_done_callback(ended)
                tool.stop_watching = lambda: task.remove_done_callback(ended)

    def _take_call(self, run_id: UUID | None) -> ToolCall | None:
        key = run_id or next(reversed(self._tools), None)
        tool = self._tools.pop(key, None)
        if not tool:
            return None
        self._runs.pop(key, None)
        tool.stop_watching()
        return tool.call

    # Models

    def on_llm_start(
        self,
        serialized: dict[str, Any],
        prompts: list[str],
        *,
        run_id: UUID | None = None,
        **kwargs: Any,
    ) -> None:
        self._prompts[run_id] = [hash_payload(prompt) for prompt in prompts]

    def on_chat_model_start(
        self,
        serialized: dict[str, Any],
        messages: list[list[BaseMessage]],
        *,
        run_id: UUID | None = None,
        **kwargs: Any,
    ) -> None:
        if type(self).on_llm_start is not AAPCallbackHandler.on_llm_start:
            # Without this method, LangChain would have told the subclass of chat models too.
            texts = [get_buffer_string(one) for one in messages]
            self.on_llm_start(serialized, texts, run_id=run_id, **kwargs)
        self._prompts[run_id] = [hash_payload(_messages.prompt(one)) for one in messages]

    def on_llm_end(self, response: LLMResult, *, run_id: UUID | None = None, **kwargs: Any) -> None:
        replies = [reply for choices in response.generations for reply in choices]
        messages = [getattr(reply, "message", None) for reply in replies]
        tools = [call["name"] for one in messages for call in getattr(one, "tool_calls", ())]
        self._record(
            "route" if tools else "internal_reasoning",
            {"prompts": self._prompts.pop(run_id, [])},
            run_id,
            {"tools": tools},
            result=[_messages.reply(reply) for reply in replies],
        )

    def on_llm_error(
        self, error: BaseException, *, run_id: UUID | None = None, **kwargs: Any
    ) -> None:
        self._prompts.pop(run_id, None)
        self._abort(error, run_id)

    # Agents, chains and graphs

    def on_agent_action(
        self, action: AgentAction, *, run_id: UUID | None = None, **kwargs: Any
    ) -> None:
        tools = [str(action.tool)] if hasattr(action, "tool") else []
        self._record("route", {"action": str(action)}, run_id, {"tools": tools})

    def on_agent_finish(
        self, finish: AgentFinish, *, run_id: UUID | None = None, **kwargs: Any
    ) -> None:
        if run_id:
            self._runs.setdefault(run_id, Run(None)).finished = True
        self._record("complete", {"finish": "agent_finish"}, run_id)

    def on_chain_start(
        self,
        serialized: dict[str, Any] | None,
        inputs: Any,
        *,
        run_id: UUID | None = None,
        parent_run_id: UUID | None = None,
        **kwargs: Any,
    ) -> None:
        run = Run(self._runs.get(parent_run_id))
        run.read_input(inputs, kwargs.get("tags") or [])
        if parent_run_id is None and str(kwargs.get("name")).endswith("UpdateState"):
            # LangGraph reports `update_state` as a run of its own, whose end completes nothing.
            run.finished = True
            self._record("route", {"update": inputs}, run_id, {"status": "updated"})
        answer = _graphs.resume_value(inputs)
        if answer is not None:
            # A chain around the graph hands the same command on.
            if all(outer.resumed_by is not inputs for outer in run.lineage()):
                self._resume(run, run_id, answer)
            run.resumed_by = inputs
        if run_id:
            self._runs[run_id] = run

    def on_resume(self, event: Any) -> None:
        """LangGraph goes on from a checkpoint, with or without a human's answer."""
        run = self._runs.get(event.run_id)
        if run and not event.checkpoint_ns and run.resumed_by is None:
            self._resume(run, event.run_id, None)

    def on_interrupt(self, event: Any) -> None:
        """LangGraph pauses, for `interrupt()` or at a breakpoint. Its run is about to end."""
        if run := self._runs.get(event.run_id):
            run.interrupts, run.stopped = list(event.interrupts), True

    def on_chain_end(
        self,
        outputs: Any,
        *,
        run_id: UUID | None = None,
        parent_run_id: UUID | None = None,
        **kwargs: Any,
    ) -> None:
        run = self._runs.pop(run_id, None) or Run(None)
        for request, answer in run.answered_without_tool(outputs):
            self._not_run(request, answer, run_id)
        if run.interrupts is not None:
            self._pause(run, run_id, run.interrupts)
        elif parent_run_id is None and not run.finished and not run.paused:
            self._record("complete", {"finish": "chain_end"}, run_id)

    def on_chain_error(
        self,
        error: BaseException,
        *,
        run_id: UUID | None = None,
        parent_run_id: UUID | None = None,
        **kwargs: Any,
    ) -> None:
        run = self._runs.pop(run_id, None) or Run(None)
        if graph_signal(error) == "paused":
            asked = [one for part in error.args if isinstance(part, list | tuple) for one in part]
            if run.parent:  # The exception rises to the outermost graph, which ends as if done.
                run.parent.interrupts = [*(run.parent.interrupts or []), *asked]
            else:
                self._pause(run, run_id, asked)
        elif run.was_left_at_pause(error):
            if not run.paused:
                self._pause(run, run_id, run.interrupts or [])
        elif parent_run_id is None:
            self._abort(error, run_id)

    def _pause(self, run: Run, run_id: UUID | None, interrupts: Iterable[Any]) -> None:
        for outer in run.lineage():
            outer.paused = True
        questions = [getattr(one, "value", one) for one in interrupts]
        tools = [tool for question in questions for tool in _graphs.tools_in(question)]
        facts = {"status": "paused", "tools": tools}
        self._record("route", {"interrupts": questions}, run_id, facts)

    def _resume(self, run: Run, run_id: UUID | None, answer: object) -> None:
        for outer in run.lineage():
            outer.paused = False
        facts = {"status": "resumed", "answers": _graphs.decisions_in(answer)}
        self._record("route", {"resume": answer}, run_id, facts)

    def _not_run(self, request: _graphs.Request, answer: ToolMessage, run_id: UUID | None) -> None:
        """A model asked for a tool, and someone else answered."""
        decision = _graphs.reviewers_decision(answer)
        if decision == "reject":
            facts = {"status": "rejected", "error_type": "Rejected"}
        elif decision == "respond":
            facts = {"status": "answered", "error_type": "NotRun"}
        elif answer.status == "error":
            facts = {"error_type": "NotRun"}
        else:
            return  # The node may have run the tool in a way that LangChain does not report.
        tool = str(request["name"])
        self._record(
            "abort",
            {"error": facts["error_type"], "tool": tool},
            run_id,
            facts,
            tool=tool,
            parameters=str(request["args"]),  # As LangChain gives a tool's input.
            result=answer.content,
        )

    def _abort(self, error: BaseException, run_id: UUID | None) -> None:
        name = type(error).__name__
        self._record("abort", {"error": name}, run_id, {"error_type": name})

    def _record(
        self,
        decision: Decision,
        context: object,
        run_id: UUID | None,
        facts: Mapping[str, object] | None = None,
        **fields: object,
    ) -> None:
        known = {key: fact for key, fact in (facts or {}).items() if fact}
        fields.update(actor=self.actor, intent_metadata=known or None, extension=_ids(run_id))
        self.chain._record(decision, context, **fields)


def _ids(run_id: UUID | None) -> dict[str, str]:
    return {"langchain.run_id": str(run_id or "")}


def _left_a_thread_running(error: BaseException) -> bool:
    """Whether a cancellation struck while LangChain waited for a synchronous tool's thread.

    Nothing can stop that thread, and LangChain never tells how it ended.
    """
    cause: BaseException | None = error
    while isinstance(cause, asyncio.CancelledError):
        frames = traceback.walk_tb(cause.__traceback__)
        if any(frame.f_code is run_in_executor.__code__ for frame, _ in frames):
            return True
        cause = cause.__context__
    return False
