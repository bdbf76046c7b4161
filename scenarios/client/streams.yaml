# Streams, and every legal way to write server-sent events. defaults.yaml describes the format.
scenarios:
  - requirement: CL-STREAM-001
    basic: true
    steps:
      - op: SendStreamingMessage
        answer:
          payloads:
            - &working {task: {id: task-1, contextId: c, status: {state: TASK_STATE_WORKING}}}
            - {artifactUpdate: {taskId: task-1, contextId: c, artifact: {artifactId: "5", parts: [{text: one}]}}}
            - {artifactUpdate: {taskId: task-1, contextId: c, artifact: {artifactId: "3", parts: [{text: two}]}}}
            - {statusUpdate: {taskId: task-1, contextId: c, status: {state: TASK_STATE_WORKING}}}
            - {artifactUpdate: {taskId: task-1, contextId: c, artifact: {artifactId: "4", parts: [{text: three}]}}}
            - {artifactUpdate: {taskId: task-1, contextId: c, artifact: {artifactId: "1", parts: [{text: four}]}}}
            - &completed {statusUpdate: {taskId: task-1, contextId: c, status: {state: TASK_STATE_COMPLETED}}}
        expect: &reads {reads: true}
    cases:
      each-by-itself: {}
      in-one-write: {answer: {writes: all-at-once}}

  - requirement: CL-STREAM-002
    steps: [{op: SendStreamingMessage, expect: *reads}]
    cases:
      input-required:
        answer: {payloads: [*working, {statusUpdate: {taskId: task-1, contextId: c, status: {state: TASK_STATE_INPUT_REQUIRED}}}]}
      last-snapshot:
        answer: {payloads: [*working, *completed, {task: {id: task-1, contextId: c, status: {state: TASK_STATE_COMPLETED}}}]}
        expect: {last_is_optional: true}

  - id: chunks
    requirement: CL-STREAM-003
    steps:
      - op: SendStreamingMessage
        answer:
          payloads:
            - *working
            - {artifactUpdate: {taskId: task-1, contextId: c, artifact: {artifactId: a, parts: [{text: "one "}]}}}
            - {artifactUpdate: {taskId: task-1, contextId: c, artifact: {artifactId: a, parts: [{text: "two "}]}, append: true}}
            - {artifactUpdate: {taskId: task-1, contextId: c, artifact: {artifactId: a, parts: [{text: three}]}, append: true, lastChunk: true}}
            - *completed
        expect: *reads

  - id: broken-connection
    requirement: CL-STREAM-004
    transports: &json [jsonrpc, http_json]
    steps: [{op: SendStreamingMessage, answer: {payloads: [*working], writes: breaks-off}, expect: {error: any}}]

  - requirement: CL-SSE-001
    transports: *json
    steps: &plain [{op: SendStreamingMessage, expect: *reads}]
    cases:
      crlf: {agent: {variants: [sse-crlf]}}
      crlf-split: {agent: {variants: [sse-crlf]}, answer: {writes: split}}
      cr: {agent: {variants: [sse-cr]}}

  - requirement: CL-SSE-002
    transports: *json
    steps: *plain
    cases:
      comments-and-ids: {agent: {variants: [sse-fields]}}

  - requirement: CL-SSE-003
    transports: *json
    steps: *plain
    cases:
      several-lines: {agent: {variants: [sse-multiline]}}
      no-space: {agent: {variants: [sse-no-space]}}

  - requirement: CL-SSE-004
    transports: *json
    steps: *plain
    cases:
      byte-order-mark: {agent: {variants: [sse-bom-in-pieces]}}

  - requirement: CL-SSE-005
    transports: *json
    steps: *plain
    cases:
      line-separators:
        answer:
          payloads:
            - *working
            - {artifactUpdate: {taskId: task-1, contextId: c, artifact: {artifactId: a, parts: [{text: "a\u2028b\u2029c\u0085d"}]}}}
            - *completed
      split-characters:
        answer:
          payloads: &accents
            - *working
            - {artifactUpdate: {taskId: task-1, contextId: c, artifact: {artifactId: a, parts: [{text: "é € 😀"}]}}}
            - *completed
          writes: split

  - id: large-event
    requirement: CL-SSE-006
    transports: *json
    steps:
      - op: SendStreamingMessage
        answer:
          payloads:
            - *working
            # The loader puts 256 KiB in place of this word.
            - {artifactUpdate: {taskId: task-1, contextId: c, artifact: {artifactId: a, parts: [{text: $large}]}}}
            - *completed
        expect: *reads

  - requirement: CL-SSE-008
    transports: *json
    steps: *plain
    cases:
      latin-1-label: {answer: {payloads: *accents, content_type: "text/event-stream; charset=iso-8859-1"}}
