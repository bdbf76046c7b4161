// An agent on @a2a-js/sdk 0.3, on all three bindings, with the SDK's default handler and stores.
// It acts out the behaviours that the suite asks for most.

import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";

import { DefaultRequestHandler, InMemoryTaskStore } from "@a2a-js/sdk/server";
import { UserBuilder, agentCardHandler, jsonRpcHandler, restHandler } from "@a2a-js/sdk/server/express";
import { A2AService, grpcService } from "@a2a-js/sdk/server/grpc";
import { Server, ServerCredentials } from "@grpc/grpc-js";
import express from "express";

/** @import { AgentCard, Message, Part, TaskState } from "@a2a-js/sdk" */
/** @import { AgentExecutor, ExecutionEventBus } from "@a2a-js/sdk/server" */

const HOST = "127.0.0.1";
const FILE = { name: "output.txt", mimeType: "text/plain" };
/** @type {Record<string, TaskState>} */
const ENDS = {
  "tck-input-required": "input-required",
  "tck-multi-turn": "input-required",
  "tck-auth-required": "auth-required",
  "tck-reject-task": "rejected",
  "tck-task-failure": "failed",
};
/** @type {Record<string, Part[]>} */
const OUTPUTS = {
  "tck-artifact-file-url": [{ kind: "file", file: { uri: "https://files.invalid/output.txt", ...FILE } }],
  "tck-artifact-file": [{ kind: "file", file: { bytes: "bm90ZWQ=", ...FILE } }],
  "tck-artifact-data": [{ kind: "data", data: { key: "value", count: 42 } }],
  "tck-stream-chunked": ["one ", "two ", "three"].map((text) => ({ kind: "text", text })),
};
const BEHAVIOURS = [...Object.keys({ ...ENDS, ...OUTPUTS }), "tck-message-response", "tck-cancel", "tck-long-running"];

/** @typedef {{taskId: string, contextId: string, behaviour: string, state: TaskState, leave?: () => void}} Work */
/** @type {Map<string, Work>} */
const works = new Map();

/** @type {(text: string, contextId: string) => Message} */
const say = (text, contextId) => ({
  kind: "message",
  messageId: randomUUID(),
  role: "agent",
  parts: [{ kind: "text", text }],
  contextId,
});

/** @type {(bus: ExecutionEventBus, work: Work, state: TaskState, message?: Message) => void} */
function setState(bus, work, state, message) {
  const { taskId, contextId } = work;
  const status = { state, message, timestamp: new Date().toISOString() };
  work.state = state;
  bus.publish({ kind: "status-update", taskId, contextId, status, final: state !== "working" });
}

/** @type {AgentExecutor} */
const executor = {
  async execute({ taskId, contextId, task, userMessage }, bus) {
    const asked = BEHAVIOURS.find((it) => userMessage.messageId.startsWith(it));
    const behaviour = asked ?? works.get(taskId)?.behaviour ?? "";
    if (behaviour === "tck-message-response") {
      bus.publish(say("Noted.", contextId));
      return;
    }
    /** @type {Work} */
    const work = { taskId, contextId, behaviour, state: "submitted" };
    works.set(taskId, work);
    if (!task) {
      bus.publish({ kind: "task", id: taskId, contextId, status: { state: "submitted" }, history: [userMessage] });
    }
    setState(bus, work, "working");
    if (behaviour === "tck-cancel") {
      await new Promise((resolve) => (work.leave = () => resolve(undefined)));
    } else if (behaviour === "tck-long-running") {
      await sleep(1000);
    }
    if (work.state === "canceled") {
      return;
    }
    const text = userMessage.parts.find((part) => part.kind === "text")?.text ?? "";
    if (behaviour in ENDS && !text.startsWith("done")) {
      setState(bus, work, ENDS[behaviour], say(behaviour, contextId));
      return;
    }
    const artifactId = randomUUID();
    const chunks = OUTPUTS[behaviour] ?? [{ kind: "text", text }];
    chunks.forEach((chunk, index) => {
      const artifact = { artifactId, name: "answer", parts: [chunk] };
      const lastChunk = index === chunks.length - 1;
      bus.publish({ kind: "artifact-update", taskId, contextId, artifact, append: index > 0, lastChunk });
    });
    setState(bus, work, "completed");
  },

  async cancelTask(taskId, bus) {
    const work = works.get(taskId);
    if (work) {
      setState(bus, work, "canceled");
      work.leave?.();
    }
  },
};

const port = Number(process.argv[2]);
const grpc = new Server();
const grpcPort = await promisify(grpc.bindAsync.bind(grpc))(`${HOST}:0`, ServerCredentials.createInsecure());
const url = `http://${HOST}:${port}/jsonrpc`;
/** @type {AgentCard} */
const card = {
  name: "stub",
  description: "Acts out the behaviour that a message selects",
  version: "1.0.0",
  protocolVersion: "0.3.0",
  url,
  preferredTransport: "JSONRPC",
  additionalInterfaces: [
    { transport: "JSONRPC", url },
    { transport: "GRPC", url: `${HOST}:${grpcPort}` },
    { transport: "HTTP+JSON", url: `http://${HOST}:${port}/rest` },
  ],
  capabilities: { streaming: true, pushNotifications: true },
  defaultInputModes: ["text/plain", "application/json"],
  defaultOutputModes: ["text/plain", "application/json"],
  skills: [{ id: "tck", name: "Act", description: "Acts", tags: ["tck"] }],
};
const requestHandler = new DefaultRequestHandler(card, new InMemoryTaskStore(), executor);
const options = { requestHandler, userBuilder: UserBuilder.noAuthentication };
grpc.addService(A2AService, grpcService(options));
express()
  .use("/.well-known/agent-card.json", agentCardHandler({ agentCardProvider: requestHandler }))
  .use("/jsonrpc", jsonRpcHandler(options))
  .use("/rest", restHandler(options))
  .listen(port, HOST);
