"""The generated Python agent with A2A 0.3 switched on beside 1.0, on all three bindings."""

import argparse
import asyncio
import contextlib

import grpc
from a2a.compat.v0_3.a2a_v0_3_pb2_grpc import add_A2AServiceServicer_to_server
from a2a.compat.v0_3.grpc_handler import CompatGrpcHandler
from a2a.server.request_handlers import GrpcHandler
from a2a.server.routes import (
    create_agent_card_routes,
    create_jsonrpc_routes,
    create_rest_routes,
)
from agent import HOST, agent_card, request_handler, serve
from executor import ScriptedExecutor
from starlette.applications import Starlette


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=9999)
    port = parser.parse_args().port

    grpc_server = grpc.aio.server()
    card = agent_card(port, grpc_server.add_insecure_port(f"{HOST}:0"))
    for interface in list(card.supported_interfaces):
        card.supported_interfaces.add(
            url=interface.url,
            protocol_binding=interface.protocol_binding,
            protocol_version="0.3",
        )
    handler = request_handler(ScriptedExecutor(), card)
    routes = [
        *create_agent_card_routes(card),
        *create_jsonrpc_routes(handler, "/jsonrpc/", enable_v0_3_compat=True),
        *create_rest_routes(handler, path_prefix="/rest", enable_v0_3_compat=True),
    ]
    add_A2AServiceServicer_to_server(CompatGrpcHandler(handler), grpc_server)  # type: ignore[no-untyped-call]
    await serve(Starlette(routes=routes), port, GrpcHandler(handler), grpc_server)


if __name__ == "__main__":
    with contextlib.suppress(KeyboardInterrupt):
        asyncio.run(main())
