"""A Pydantic AI agent, served by fasta2a, on the model that Pydantic AI has for tests."""

import sys

import uvicorn
from fasta2a.pydantic_ai import agent_to_a2a  # type: ignore[import-untyped]
from pydantic_ai import Agent
from pydantic_ai.models.test import TestModel

port = int(sys.argv[1])
agent = Agent(TestModel(custom_output_text="Duly noted."), name="stub")
app = agent_to_a2a(agent, url=f"http://127.0.0.1:{port}")
uvicorn.run(app, port=port, access_log=False)
