"""Ordinary agents on the Python SDK, which know none of the kit's behaviours.

It needs the folder of a generated a2a-python agent on PYTHONPATH.
"""

import argparse
import asyncio
import contextlib
from collections.abc import Callable, Sequence

import grpc
from a2a.server.agent_execution import RequestContext
from a2a.server.request_handlers import GrpcHandler
from a2a.types import TaskState
from agent import HOST, agent_card, http_app, request_handler, serve
from executor import ScriptedExecutor
from steps import Step, artifact, pause, reply, say, status, text

WORKING = status(TaskState.TASK_STATE_WORKING)
COMPLETED = status(TaskState.TASK_STATE_COMPLETED)

KINDS: dict[str, Callable[[str], Sequence[Step]]] = {
    "echo": lambda words: [WORKING, artifact(0, "echo", text(words)), COMPLETED],
    "message": lambda words: [reply(f"You said: {words}")],
    "input": lambda _: [WORKING, say(TaskState.TASK_STATE_INPUT_REQUIRED, "Go on.")],
    "slow": lambda words: [
        WORKING,
        pause(2000),
        artifact(0, "echo", text(words)),
        COMPLETED,
    ],
}


class PlainExecutor(ScriptedExecutor):
    def __init__(self, kind: str) -> None:
        super().__init__()
        self._answer = KINDS[kind]

    def script(self, context: RequestContext, words: str) -> Sequence[Step]:
        return self._answer(words)


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=KINDS)
    parser.add_argument("--port", type=int, default=9999)
    args = parser.parse_args()

    grpc_server = grpc.aio.server()
    card = agent_card(args.port, grpc_server.add_insecure_port(f"{HOST}:0"))
    card.name = f"Plain agent: {args.kind}"
    skill = card.skills[0]
    skill.id = skill.name = skill.description = skill.tags[0] = args.kind
    # Between them, the agents also show how the SDK refuses what a card denies.
    card.capabilities.push_notifications = args.kind != "message"
    handler = request_handler(PlainExecutor(args.kind), card)
    await serve(http_app(handler, card), args.port, GrpcHandler(handler), grpc_server)


if __name__ == "__main__":
    with contextlib.suppress(KeyboardInterrupt):
        asyncio.run(main())
