"""A LangChain callback handler. It needs `langchain-core`."""

from typing import Any
from uuid import UUID

from langchain_core.agents import AgentAction, AgentFinish
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import ToolMessage
from langchain_core.outputs import LLMResult

from ._hashing import hash_payload
from ._recorder import Decision, Recorder, ToolCall

__all__ = ["AAPCallbackHandler"]


class AAPCallbackHandler(BaseCallbackHandler):
    """Records a run: `agent.invoke(input, {"callbacks": [AAPCallbackHandler(recorder)]})`.

    Prompts, replies and an agent's log are never stored, only hashed.
    """

    # By default LangChain logs a handler's errors and goes on, which would leave a silent gap.
    raise_error = True
    # Keeps events in order under asyncio, and lets none be lost to a cancellation.
    run_inline = True

    def __init__(self, recorder: Recorder, *, actor: str | None = None) -> None:
        self._recorder = recorder
        self._actor = actor
        self._tools: dict[UUID, tuple[UUID | None, ToolCall]] = {}
        self._prompts: dict[UUID, list[str]] = {}
        self._finished: set[UUID] = set()

    def on_tool_start(
        self,
        serialized: dict[str, Any] | None,
        input_str: str,
        *,
        run_id: UUID,
        parent_run_id: UUID | None = None,
        **kwargs: Any,
    ) -> None:
        name = (serialized or {}).get("name") or kwargs.get("name") or "unknown_tool"
        call = self._recorder.begin_tool(name, input_str, actor=self._actor, extension=_ids(run_id))
        self._tools[run_id] = (parent_run_id, call)

    def on_tool_end(self, output: Any, *, run_id: UUID, **kwargs: Any) -> None:
        if call := self._take_call(run_id):
            if not isinstance(output, ToolMessage):
                call.succeed(output)
            elif output.status == "error":  # The tool handled its own exception.
                call.fail("ToolException")
            else:
                call.succeed(output.content)

    def on_tool_error(self, error: BaseException, *, run_id: UUID, **kwargs: Any) -> None:
        if call := self._take_call(run_id):
            call.fail(error)

    def on_llm_start(
        self, serialized: dict[str, Any], prompts: list[str], *, run_id: UUID, **kwargs: Any
    ) -> None:
        # LangChain sends chat models here too, with their messages as text.
        self._prompts[run_id] = [hash_payload(prompt) for prompt in prompts]

    def on_llm_end(self, response: LLMResult, *, run_id: UUID, **kwargs: Any) -> None:
        replies = [reply for choices in response.generations for reply in choices]
        messages = [getattr(reply, "message", None) for reply in replies]
        tools = [call["name"] for one in messages for call in getattr(one, "tool_calls", ())]
        self._recorder.record(
            "route" if tools else "internal_reasoning",
            {"prompts": self._prompts.pop(run_id, [])},
            actor=self._actor,
            result=[reply.text for reply in replies],
            intent_metadata={"tools": tools} if tools else None,
            extension=_ids(run_id),
        )

    def on_llm_error(self, error: BaseException, *, run_id: UUID, **kwargs: Any) -> None:
        self._prompts.pop(run_id, None)
        self._abort(error, run_id)

    def on_agent_action(self, action: AgentAction, *, run_id: UUID, **kwargs: Any) -> None:
        self._record("route", {"action": str(action)}, run_id, tools=[action.tool])

    def on_agent_finish(self, finish: AgentFinish, *, run_id: UUID, **kwargs: Any) -> None:
        self._finished.add(run_id)
        self._record("complete", {"finish": "agent_finish"}, run_id)

    def on_chain_end(
        self, outputs: Any, *, run_id: UUID, parent_run_id: UUID | None = None, **kwargs: Any
    ) -> None:
        self._abandon_calls_of(run_id)
        if parent_run_id is None and run_id not in self._finished:
            self._record("complete", {"finish": "chain_end"}, run_id)
        self._finished.discard(run_id)

    def on_chain_error(
        self,
        error: BaseException,
        *,
        run_id: UUID,
        parent_run_id: UUID | None = None,
        **kwargs: Any,
    ) -> None:
        self._abandon_calls_of(run_id)
        self._finished.discard(run_id)
        if parent_run_id is None:
            self._abort(error, run_id)

    def _take_call(self, run_id: UUID) -> ToolCall | None:
        return self._tools.pop(run_id, (None, None))[1]

    def _abandon_calls_of(self, parent: UUID) -> None:
        """LangChain may send no event for a tool that is cancelled."""
        for run_id, (its_parent, _) in list(self._tools.items()):
            if its_parent == parent and (call := self._take_call(run_id)):
                call.fail("CancelledError")

    def _abort(self, error: BaseException, run_id: UUID) -> None:
        name = type(error).__name__
        self._record("abort", {"error": name}, run_id, error_type=name)

    def _record(self, decision: Decision, context: object, run_id: UUID, **facts: object) -> None:
        self._recorder.record(
            decision, context, actor=self._actor, intent_metadata=facts, extension=_ids(run_id)
        )


def _ids(run_id: UUID) -> dict[str, str]:
    return {"langchain.run_id": str(run_id)}
