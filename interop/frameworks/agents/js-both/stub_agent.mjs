// An agent on @a2a-js/sdk 1 with A2A 0.3 switched on, on all three bindings. It takes note, and on
// request asks for input or adds a file.

import { randomUUID } from "node:crypto";
import { promisify } from "node:util";

import { AgentCard, Task, TaskArtifactUpdateEvent, TaskStatusUpdateEvent } from "@a2a-js/sdk";
import { createLegacyAwarePushNotificationSender } from "@a2a-js/sdk/compat/v0_3/server";
import { LegacyA2AService, legacyGrpcService } from "@a2a-js/sdk/compat/v0_3/server/grpc";
import { AgentEvent, DefaultRequestHandler, InMemoryPushNotificationStore, InMemoryTaskStore } from "@a2a-js/sdk/server";
import { UserBuilder, agentCardHandler, jsonRpcHandler, restHandler } from "@a2a-js/sdk/server/express";
import { A2AService, grpcService } from "@a2a-js/sdk/server/grpc";
import { Server, ServerCredentials } from "@grpc/grpc-js";
import express from "express";

/** @import { AgentExecutor, ExecutionEventBus } from "@a2a-js/sdk/server" */

const HOST = "127.0.0.1";
const FILE = { raw: "bm90ZWQ=", filename: "output.txt", mediaType: "text/plain" };
/** @type {Map<string, string>} */
const contexts = new Map();

/** @param {string} state */
const now = (state) => ({ state: `TASK_STATE_${state}`, timestamp: new Date().toISOString() });

/** @type {(bus: ExecutionEventBus, taskId: string, state: string) => void} */
function setState(bus, taskId, state) {
  const update = { taskId, contextId: contexts.get(taskId), status: now(state) };
  bus.publish(AgentEvent.statusUpdate(TaskStatusUpdateEvent.fromJSON(update)));
}

/** @type {AgentExecutor} */
const executor = {
  async execute({ taskId, contextId, task, userMessage }, bus) {
    contexts.set(taskId, contextId);
    const opening = Task.fromJSON({ id: taskId, contextId, status: now("SUBMITTED") });
    bus.publish(AgentEvent.task({ ...(task ?? { ...opening, history: [userMessage] }), status: opening.status }));
    setState(bus, taskId, "WORKING");
    if (userMessage.messageId.startsWith("tck-input-required")) {
      setState(bus, taskId, "INPUT_REQUIRED");
      return;
    }
    const part = userMessage.messageId.startsWith("tck-artifact-file") ? FILE : { text: "Noted." };
    const artifact = { artifactId: randomUUID(), parts: [part] };
    bus.publish(AgentEvent.artifactUpdate(TaskArtifactUpdateEvent.fromJSON({ taskId, contextId, artifact })));
    setState(bus, taskId, "COMPLETED");
  },

  async cancelTask(taskId, bus) {
    setState(bus, taskId, "CANCELED");
  },
};

const port = Number(process.argv[2]);
const grpc = new Server();
const grpcPort = await promisify(grpc.bindAsync.bind(grpc))(`${HOST}:0`, ServerCredentials.createInsecure());
const interfaces = [
  { protocolBinding: "JSONRPC", url: `http://${HOST}:${port}/jsonrpc` },
  { protocolBinding: "GRPC", url: `${HOST}:${grpcPort}` },
  { protocolBinding: "HTTP+JSON", url: `http://${HOST}:${port}/rest` },
];
const card = AgentCard.fromJSON({
  name: "stub",
  description: "Takes note of what it is told",
  version: "1.0.0",
  supportedInterfaces: ["1.0", "0.3"].flatMap((protocolVersion) => interfaces.map((it) => ({ ...it, protocolVersion }))),
  capabilities: { streaming: true, pushNotifications: true },
  defaultInputModes: ["text/plain"],
  defaultOutputModes: ["text/plain"],
  skills: [{ id: "note", name: "Note", description: "Takes note", tags: ["note"] }],
});
const webhooks = new InMemoryPushNotificationStore();
const sender = createLegacyAwarePushNotificationSender(webhooks);
const requestHandler = new DefaultRequestHandler(card, new InMemoryTaskStore(), executor, undefined, webhooks, sender);
const legacyCompat = { enabled: true };
const options = { requestHandler, userBuilder: UserBuilder.noAuthentication, legacyCompat };
grpc.addService(A2AService, grpcService(options));
grpc.addService(LegacyA2AService, legacyGrpcService(options));
express()
  .use("/.well-known/agent-card.json", agentCardHandler({ agentCardProvider: requestHandler, legacyCompat }))
  .use("/jsonrpc", jsonRpcHandler(options))
  .use("/rest", restHandler(options))
  .listen(port, HOST);
