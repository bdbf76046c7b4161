"""A Strands agent, served by `A2AServer`, whose model is a stub that calls nothing."""

import sys
from collections.abc import AsyncGenerator
from typing import Any, NoReturn

from strands import Agent
from strands.models import Model
from strands.multiagent.a2a import A2AServer
from strands.types.streaming import StreamEvent


class StubModel(Model):
    def update_config(self, **model_config: Any) -> None:
        pass

    def get_config(self) -> dict[str, str]:
        return {"model_id": "stub"}

    def structured_output(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise NotImplementedError

    async def stream(
        self, *args: Any, **kwargs: Any
    ) -> AsyncGenerator[StreamEvent, None]:
        yield {"messageStart": {"role": "assistant"}}
        for word in "Duly ", "noted.":
            yield {"contentBlockDelta": {"delta": {"text": word}}}
        yield {"contentBlockStop": {}}
        yield {"messageStop": {"stopReason": "end_turn"}}


def agent_for(context_id: str) -> Agent:
    return Agent(
        StubModel(),
        name="stub",
        description="Takes note of what it is told",
        callback_handler=None,
    )


A2AServer(agent_factory=agent_for, port=int(sys.argv[1])).serve(access_log=False)
