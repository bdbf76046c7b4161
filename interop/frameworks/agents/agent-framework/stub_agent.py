"""A Microsoft Agent Framework agent on a stub chat client. As in the sample of `A2AExecutor`, its
card has no skill, and its interface no version."""

import sys
from collections.abc import AsyncIterator, Awaitable
from typing import Any

import uvicorn
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.routes import create_agent_card_routes, create_jsonrpc_routes
from a2a.server.tasks import InMemoryTaskStore
from a2a.types import AgentCapabilities, AgentCard, AgentInterface
from agent_framework import (
    BaseChatClient,
    ChatResponse,
    ChatResponseUpdate,
    Content,
    ResponseStream,
)
from agent_framework.a2a import A2AExecutor
from starlette.applications import Starlette


class StubClient(BaseChatClient[Any]):
    def _inner_get_response(
        self, *, stream: bool, **_: Any
    ) -> Awaitable[ChatResponse] | ResponseStream[ChatResponseUpdate, ChatResponse]:
        async def words() -> AsyncIterator[ChatResponseUpdate]:
            for word in "Duly ", "noted.":
                contents = [Content.from_text(word)]
                yield ChatResponseUpdate(role="assistant", contents=contents)

        response = self._build_response_stream(words())
        return response if stream else response.get_final_response()


port = int(sys.argv[1])
card = AgentCard(
    name="stub",
    description="Takes note of what it is told",
    version="1.0.0",
    default_input_modes=["text"],
    default_output_modes=["text"],
    capabilities=AgentCapabilities(streaming=True),
    supported_interfaces=[
        AgentInterface(url=f"http://127.0.0.1:{port}/", protocol_binding="JSONRPC")
    ],
)
agent = StubClient().as_agent(name="stub", instructions="Take note.")
executor = A2AExecutor(agent, stream=True)
handler = DefaultRequestHandler(executor, InMemoryTaskStore(), card)
routes = [*create_agent_card_routes(card), *create_jsonrpc_routes(handler, "/")]
uvicorn.run(Starlette(routes=routes), port=port, access_log=False)
