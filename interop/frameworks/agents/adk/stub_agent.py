"""A Google ADK agent, served by `to_a2a`, whose model is a stub that calls nothing."""

import argparse
from collections.abc import AsyncGenerator

import uvicorn
from google.adk.a2a.utils.agent_to_a2a import to_a2a
from google.adk.agents import LlmAgent
from google.adk.models.base_llm import BaseLlm
from google.adk.models.llm_request import LlmRequest
from google.adk.models.llm_response import LlmResponse
from google.genai import types

HOST = "127.0.0.1"


class StubModel(BaseLlm):
    raises: bool

    async def generate_content_async(
        self, llm_request: LlmRequest, stream: bool = False
    ) -> AsyncGenerator[LlmResponse, None]:
        if self.raises:
            raise RuntimeError("the model is out of reach")
        yield LlmResponse(content=types.ModelContent(parts="Noted."))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("port", type=int)
    parser.add_argument("--raises", action="store_true", help="on every model call")
    args = parser.parse_args()
    agent = LlmAgent(
        name="stub",
        description="Takes note of what it is told",
        instruction="Take note.",
        model=StubModel(model="stub", raises=args.raises),
    )
    app = to_a2a(agent, host=HOST, port=args.port)
    uvicorn.run(app, host=HOST, port=args.port, access_log=False)


if __name__ == "__main__":
    main()
