# What the agent answers must reach the caller. defaults.yaml describes the format.
scenarios:
  - requirement: CL-READ-001
    steps:
      - answer:
          payloads: [{message: &reply {messageId: reply-1, contextId: context-1, role: ROLE_AGENT, parts: [{text: hi}]}}]
        expect: &reads {reads: true}
    cases:
      send: {op: SendMessage}
      stream: {op: SendStreamingMessage}

  - id: every-state
    requirement: CL-READ-002
    steps:
      - op: ListTasks
        answer:
          payloads:
            - tasks:
                - {id: a, contextId: c, status: {state: TASK_STATE_SUBMITTED}}
                - {id: b, contextId: c, status: {state: TASK_STATE_WORKING}}
                - {id: c, contextId: c, status: {state: TASK_STATE_COMPLETED}}
                - {id: d, contextId: c, status: {state: TASK_STATE_FAILED}}
                - {id: e, contextId: c, status: {state: TASK_STATE_CANCELED}}
                - {id: f, contextId: c, status: {state: TASK_STATE_INPUT_REQUIRED}}
                - {id: g, contextId: c, status: {state: TASK_STATE_REJECTED}}
                - {id: h, contextId: c, status: {state: TASK_STATE_AUTH_REQUIRED}}
              nextPageToken: ""
              pageSize: 50
              totalSize: 8
        expect: *reads
  - requirement: CL-READ-002
    steps: [{op: GetTask, expect: *reads}]
    cases:
      rejected: {answer: {payloads: [{id: task-1, contextId: c, status: {state: TASK_STATE_REJECTED}}]}}
      auth-required: {answer: {payloads: [{id: task-1, contextId: c, status: {state: TASK_STATE_AUTH_REQUIRED}}]}}

  - requirement: CL-READ-003
    steps: [{op: GetTask, expect: *reads}]
    cases:
      every-kind:
        answer:
          payloads:
            - id: task-1
              contextId: context-1
              status: &done {state: TASK_STATE_COMPLETED}
              artifacts:
                - artifactId: a
                  parts:
                    - {text: "Grüße \"quoted\" \\ \n 😀", mediaType: text/markdown}
                    - {raw: "+/8AAQ==", filename: a.bin, mediaType: application/octet-stream}
                    - {url: "https://agent-tck.invalid/a.pdf", filename: a.pdf, mediaType: application/pdf}
                    - {data: {snake_key: [1, 2.5, false, ""], nested: {camelKey: a}}, metadata: {part_key: 1}}
      data-that-is-no-object:
        answer:
          payloads:
            - {id: task-1, contextId: c, status: *done, artifacts: [{artifactId: a, parts: [{data: [1, two]}, {data: text}, {data: 0}, {data: false}]}]}
      empty-text:
        answer:
          payloads: [{id: task-1, contextId: c, status: *done, artifacts: [{artifactId: a, parts: [{text: ""}]}]}]

  - requirement: CL-READ-004
    steps: [{op: GetTask, expect: *reads}]
    cases:
      seconds: {answer: {payloads: [{id: task-1, contextId: c, status: {state: TASK_STATE_WORKING, timestamp: "2026-03-01T10:00:07Z"}}]}}
      milliseconds: {answer: {payloads: [{id: task-1, contextId: c, status: {state: TASK_STATE_WORKING, timestamp: "2026-03-01T10:00:07.012Z"}}]}}
      microseconds: {answer: {payloads: [{id: task-1, contextId: c, status: {state: TASK_STATE_WORKING, timestamp: "2026-03-01T10:00:07.012345Z"}}]}}
      nanoseconds: {answer: {payloads: [{id: task-1, contextId: c, status: {state: TASK_STATE_WORKING, timestamp: "2026-03-01T10:00:07.012345678Z"}}]}}

  - requirement: CL-READ-005
    transports: &json [jsonrpc, http_json]
    steps: [{op: GetTask, expect: *reads}]
    cases:
      defaults-written: {op: SendStreamingMessage, agent: {variants: [writes-defaults]}}

  - requirement: CL-READ-011
    transports: *json
    steps: [{op: GetTask, expect: *reads}]
    cases:
      required-defaults-left-out: {op: ListTasks, answer: {payloads: [{nextPageToken: "", pageSize: 50}]}}
      numbers-as-strings: {op: ListTasks, answer: {payloads: [{tasks: [], nextPageToken: "", pageSize: "50", totalSize: "0"}]}}
      url-safe-base64:
        answer: {payloads: [{id: task-1, contextId: c, status: *done, artifacts: [{artifactId: a, parts: [{raw: "-_8AAQ"}]}]}]}
  - id: nulls
    requirement: CL-READ-011
    transports: *json
    steps:
      - op: GetTask
        answer:
          payloads:
            - {id: task-1, contextId: c, status: {state: TASK_STATE_WORKING, message: null, timestamp: null}, artifacts: null, history: null, metadata: null}
        expect: *reads

  - id: card
    requirement: CL-READ-006
    steps:
      - op: ResolveCard
        card: {later: {a: 1}, capabilities: {later: true}, skills: [{id: a, name: A, description: A., tags: [a], later: [1]}]}
        expect: *reads
  - requirement: CL-READ-006
    transports: *json
    steps: [{agent: {variants: [unknown-fields]}, expect: *reads}]
    cases:
      send: {op: SendMessage}
      stream: {op: SendStreamingMessage}
      list: {op: ListTasks}
      push-config: {op: GetTaskPushNotificationConfig}
  - id: error
    requirement: CL-READ-006
    transports: [jsonrpc]
    steps:
      - op: GetTask
        answer: {error: TaskNotFoundError}
        expect: &same {error: same}
        control: true
      - op: GetTask
        answer:
          error: TaskNotFoundError
          envelope: {jsonrpc: "2.0", error: {code: -32001, message: gone, later: 1}}
        expect: *same

  - id: task-without-id
    requirement: CL-READ-007
    steps: [{op: GetTask, answer: {payloads: [{contextId: c, status: *done}]}, expect: {error: any}}]

  - id: every-field
    requirement: CL-READ-008
    steps:
      - op: GetTask
        answer:
          payloads:
            - id: task-1
              contextId: context-1
              status: {state: TASK_STATE_INPUT_REQUIRED, message: *reply}
              artifacts:
                - {artifactId: a, name: A, description: The first., parts: [{text: a}], metadata: {snake_key: 1}, extensions: &uris ["https://agent-tck.invalid/ext/a/v1"]}
                - {artifactId: b, parts: [{text: b}]}
              history:
                - {messageId: message-1, taskId: task-1, contextId: context-1, role: ROLE_USER, parts: [{text: hello}], referenceTaskIds: [task-0], extensions: *uris, metadata: {a: b}}
                - *reply
              metadata: {state: done, task_id: 1, nested: {list: [true]}}
        expect: *reads

  - id: page-with-more
    requirement: CL-READ-009
    steps:
      - op: ListTasks
        params: {pageSize: 1}
        answer: {payloads: [{tasks: [{id: a, contextId: c, status: *done}], nextPageToken: "a+b/c==", pageSize: 1, totalSize: 3}]}
        expect: *reads

  - requirement: CL-SSE-007
    transports: *json
    steps: [{op: SendStreamingMessage, expect: *reads}]
    cases:
      stream-in-capitals: {answer: {content_type: Text/Event-Stream}}
      stream-with-charset: {answer: {content_type: "text/event-stream; charset=utf-8"}}
      json-in-capitals: {op: GetTask, agent: {variants: [charsets]}}
