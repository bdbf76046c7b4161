"""An agent on `a2a-sdk` 0.3, on all three bindings, with the SDK's default handler and stores.
It acts out the behaviours that the suite asks for most."""

import argparse
import asyncio
import uuid

import grpc
import httpx
import uvicorn
from a2a.grpc.a2a_pb2_grpc import add_A2AServiceServicer_to_server
from a2a.server.agent_execution import AgentExecutor, RequestContext
from a2a.server.apps import A2ARESTFastAPIApplication, A2AStarletteApplication
from a2a.server.events import EventQueue
from a2a.server.request_handlers import DefaultRequestHandler, GrpcHandler
from a2a.server.tasks import (
    BasePushNotificationSender,
    InMemoryPushNotificationConfigStore,
    InMemoryTaskStore,
    TaskUpdater,
)
from a2a.types import (
    AgentCapabilities,
    AgentCard,
    AgentInterface,
    AgentSkill,
    DataPart,
    FilePart,
    FileWithBytes,
    FileWithUri,
    Part,
    Task,
    TaskState,
    TaskStatus,
    TextPart,
)
from a2a.utils import new_agent_text_message

HOST = "127.0.0.1"
FILE = {"name": "output.txt", "mime_type": "text/plain"}
ENDS = {
    "tck-input-required": TaskState.input_required,
    "tck-multi-turn": TaskState.input_required,
    "tck-auth-required": TaskState.auth_required,
    "tck-reject-task": TaskState.rejected,
    "tck-task-failure": TaskState.failed,
}
OUTPUTS: dict[str, list[TextPart | FilePart | DataPart]] = {
    "tck-artifact-file-url": [
        FilePart(file=FileWithUri(uri="https://files.invalid/output.txt", **FILE))
    ],
    "tck-artifact-file": [FilePart(file=FileWithBytes(bytes="bm90ZWQ=", **FILE))],
    "tck-artifact-data": [DataPart(data={"key": "value", "count": 42})],
    "tck-stream-chunked": [TextPart(text=word) for word in ("one ", "two ", "three")],
}
BEHAVIOURS = [*ENDS, *OUTPUTS, "tck-message-response", "tck-cancel", "tck-long-running"]


class Executor(AgentExecutor):
    def __init__(self) -> None:
        self.behaviours: dict[str, str] = {}

    async def execute(self, context: RequestContext, event_queue: EventQueue) -> None:
        message, words = context.message, context.get_user_input()
        assert message and context.task_id and context.context_id
        asked = next((it for it in BEHAVIOURS if message.message_id.startswith(it)), "")
        behaviour = asked or self.behaviours.get(context.task_id, "")
        self.behaviours[context.task_id] = behaviour
        if behaviour == "tck-message-response":
            reply = new_agent_text_message("Noted.", context.context_id)
            return await event_queue.enqueue_event(reply)
        updater = TaskUpdater(event_queue, context.task_id, context.context_id)
        if not context.current_task:
            task = Task(
                id=context.task_id,
                context_id=context.context_id,
                status=TaskStatus(state=TaskState.submitted),
                history=[message],
            )
            await event_queue.enqueue_event(task)
        await updater.start_work()
        if behaviour == "tck-cancel":
            await asyncio.Event().wait()
        if behaviour == "tck-long-running":
            await asyncio.sleep(1)
        if behaviour in ENDS and not words.startswith("done"):
            said = updater.new_agent_message([Part(TextPart(text=behaviour))])
            return await updater.update_status(ENDS[behaviour], said, final=True)
        chunks = OUTPUTS.get(behaviour, [TextPart(text=words)])
        artifact_id = str(uuid.uuid4())
        for number, chunk in enumerate(chunks, 1):
            await updater.add_artifact(
                [Part(chunk)],
                artifact_id,
                "answer",
                append=number > 1,
                last_chunk=number == len(chunks),
            )
        await updater.complete()

    async def cancel(self, context: RequestContext, event_queue: EventQueue) -> None:
        ids = context.task_id or "", context.context_id or ""
        await TaskUpdater(event_queue, *ids).cancel()


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("port", type=int)
    parser.add_argument("--plain", action="store_true", help="no streaming or push")
    args = parser.parse_args()

    grpc_server = grpc.aio.server()
    addresses = {
        "JSONRPC": f"http://{HOST}:{args.port}/",
        "GRPC": f"{HOST}:{grpc_server.add_insecure_port(f'{HOST}:0')}",
        "HTTP+JSON": f"http://{HOST}:{args.port}/rest",
    }
    card = AgentCard(
        name="stub",
        description="Acts out the behaviour that a message selects",
        version="1.0.0",
        url=addresses["JSONRPC"],
        additional_interfaces=[
            AgentInterface(transport=transport, url=url)
            for transport, url in addresses.items()
        ],
        capabilities=AgentCapabilities(
            streaming=not args.plain, push_notifications=not args.plain
        ),
        default_input_modes=["text/plain", "application/json"],
        default_output_modes=["text/plain", "application/json"],
        skills=[AgentSkill(id="tck", name="Act", description="Acts", tags=["tck"])],
    )
    webhooks = InMemoryPushNotificationConfigStore()
    sender = BasePushNotificationSender(httpx.AsyncClient(trust_env=False), webhooks)
    handler = DefaultRequestHandler(
        Executor(),
        InMemoryTaskStore(),
        push_config_store=None if args.plain else webhooks,
        push_sender=None if args.plain else sender,
    )
    app = A2AStarletteApplication(card, handler).build()
    app.mount("/rest", A2ARESTFastAPIApplication(card, handler).build())
    add_A2AServiceServicer_to_server(GrpcHandler(card, handler), grpc_server)  # type: ignore[no-untyped-call]
    await grpc_server.start()
    await uvicorn.Server(uvicorn.Config(app, HOST, args.port, access_log=False)).serve()


if __name__ == "__main__":
    asyncio.run(main())
