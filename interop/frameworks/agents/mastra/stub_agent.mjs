// A Mastra agent, on the server that `mastra build` makes, whose model is a stub that calls nothing.

import { Mastra } from "@mastra/core";
import { Agent } from "@mastra/core/agent";
import { createNodeServer } from "@mastra/deployer/server";

const usage = { inputTokens: 1, outputTokens: 2, totalTokens: 3 };

const stub = new Agent({
  id: "stub",
  name: "stub",
  description: "Takes note of what it is told",
  instructions: "Take note.",
  model: {
    specificationVersion: "v2",
    provider: "stub",
    modelId: "stub",
    // So that Mastra hands a file's address on, and fetches nothing.
    supportedUrls: { "*/*": [/.*/] },
    doGenerate: async () => ({
      content: [{ type: "text", text: "Duly noted." }],
      finishReason: "stop",
      usage,
      warnings: [],
    }),
    doStream: async () => ({
      stream: new ReadableStream({
        start(parts) {
          parts.enqueue({ type: "text-start", id: "answer" });
          for (const delta of ["Duly ", "noted."]) {
            parts.enqueue({ type: "text-delta", id: "answer", delta });
          }
          parts.enqueue({ type: "text-end", id: "answer" });
          parts.enqueue({ type: "finish", finishReason: "stop", usage });
          parts.close();
        },
      }),
    }),
  },
});

const server = { host: "127.0.0.1", port: Number(process.argv[2]) };
await createNodeServer(new Mastra({ agents: { stub }, server }), { tools: {} });
