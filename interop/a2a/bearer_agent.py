"""The generated Python agent behind a bearer check, with one owner for each token.

It needs the folder of a generated a2a-python agent on PYTHONPATH.
"""

import argparse
import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from typing import Any

import grpc
from a2a.auth.user import User
from a2a.server.request_handlers import DefaultGrpcServerCallContextBuilder, GrpcHandler
from a2a.server.routes.common import StarletteUser
from a2a.types import AgentCard
from agent import HOST, agent_card, http_app, request_handler, serve
from executor import ScriptedExecutor
from starlette.authentication import SimpleUser
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send


class BearerCheck:
    """Guards the HTTP routes, except those under `open_paths`."""

    def __init__(
        self, app: ASGIApp, owners: dict[str, str], open_paths: tuple[str, ...]
    ) -> None:
        self._app, self._owners, self._open_paths = app, owners, open_paths

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        if scope["type"] == "http":
            owner = self._owners.get(Headers(scope=scope).get("authorization", ""))
            if owner:
                scope["user"] = SimpleUser(owner)
            elif not scope["path"].startswith(self._open_paths):
                error = {"code": 401, "message": "A bearer token is needed"}
                app = JSONResponse(
                    {"error": error}, 401, {"WWW-Authenticate": "Bearer"}
                )
        await app(scope, receive, send)


class GrpcBearerCheck(DefaultGrpcServerCallContextBuilder, grpc.aio.ServerInterceptor):
    def __init__(self, owners: dict[str, str]) -> None:
        self._owners = owners

    def _owner(self, metadata: Any) -> str | None:
        return self._owners.get(dict(metadata or ()).get("authorization", ""))

    def build_user(self, context: "grpc.aio.ServicerContext[Any, Any]") -> User:
        return StarletteUser(
            SimpleUser(self._owner(context.invocation_metadata()) or "")
        )

    async def intercept_service(
        self,
        continuation: Callable[[grpc.HandlerCallDetails], Awaitable[Any]],
        handler_call_details: grpc.HandlerCallDetails,
    ) -> Any:
        if self._owner(handler_call_details.invocation_metadata):
            return await continuation(handler_call_details)
        # A refusal has no messages, so it looks the same for unary and streaming methods.
        return grpc.unary_unary_rpc_method_handler(refuse)


async def refuse(_: bytes, context: "grpc.aio.ServicerContext[Any, Any]") -> None:
    challenge = (("www-authenticate", "Bearer"),)
    await context.abort(
        grpc.StatusCode.UNAUTHENTICATED, "A bearer token is needed", challenge
    )


def demand_bearer(card: AgentCard) -> None:
    card.security_schemes["bearer"].http_auth_security_scheme.scheme = "Bearer"
    card.security_requirements.add().schemes["bearer"].SetInParent()
    card.capabilities.extended_agent_card = True


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tokens", nargs="+")
    parser.add_argument("--port", type=int, default=9999)
    parser.add_argument(
        "--open-rest", action="store_true", help="forget to guard HTTP+JSON"
    )
    args = parser.parse_args()
    owners = {f"Bearer {token}": f"owner-{n}" for n, token in enumerate(args.tokens)}

    grpc_check = GrpcBearerCheck(owners)
    grpc_server = grpc.aio.server(interceptors=[grpc_check])
    card = agent_card(args.port, grpc_server.add_insecure_port(f"{HOST}:0"))
    demand_bearer(card)
    handler = request_handler(ScriptedExecutor(), card)
    handler.extended_agent_card = card
    open_paths = ("/.well-known/", "/rest/") if args.open_rest else ("/.well-known/",)
    app = BearerCheck(http_app(handler, card), owners, open_paths)
    await serve(app, args.port, GrpcHandler(handler, grpc_check), grpc_server)


if __name__ == "__main__":
    with contextlib.suppress(KeyboardInterrupt):
        asyncio.run(main())
