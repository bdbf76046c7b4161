acts_version: "1.0"
spec_version: "1.0"
suites:
  - id: must-sending
    name: Sending messages
    tests:
      - id: plain-text
        x-requirement: CORE-SEND-001
        level: must
        name: A text message gets a task or a message
        tags: [tour]
        steps:
          - {id: check, x-check: send-is-answered, params: {ask: complete-task}}

      - id: direct-reply
        x-requirement: CORE-SEND-001
        level: must
        name: A request for a direct reply gets a task or a message
        tags: [tour]
        steps:
          - {id: check, x-check: send-is-answered, params: {ask: message-response}}

      - id: to-finished-task
        x-requirement: CORE-SEND-002
        level: must
        name: A message to a finished task is refused
        tags: [tour]
        steps:
          - {id: task, x-given: finished-task}
          - id: late
            operation: send_message
            params: {message: {taskId: "{{task.id}}"}}
            x-ask: complete-task
            expect_error: {error_type: UnsupportedOperationError}

      - id: to-failed-task
        x-requirement: CORE-SEND-002
        level: must
        name: A message to a failed task is refused
        steps:
          - {id: task, x-given: failed-task}
          - id: late
            operation: send_message
            params: {message: {taskId: "{{task.id}}"}}
            x-ask: complete-task
            expect_error: {error_type: UnsupportedOperationError}

      - id: to-rejected-task
        x-requirement: CORE-SEND-002
        level: must
        name: A message to a rejected task is refused
        steps:
          - {id: task, x-given: rejected-task}
          - id: late
            operation: send_message
            params: {message: {taskId: "{{task.id}}"}}
            x-ask: complete-task
            expect_error: {error_type: UnsupportedOperationError}

      - id: to-canceled-task
        x-requirement: CORE-SEND-002
        level: must
        name: A message to a canceled task is refused
        steps:
          - {id: task, x-given: canceled-task}
          - id: late
            operation: send_message
            params: {message: {taskId: "{{task.id}}"}}
            x-ask: complete-task
            expect_error: {error_type: UnsupportedOperationError}

      - id: unknown-media-type
        x-requirement: CORE-SEND-003
        level: must
        name: A part of an unknown media type is taken, or refused with its own error
        tags: [tour]
        steps:
          - {id: check, x-check: unsupported-media}

      - id: text-part
        x-requirement: CORE-SEND-004
        level: must
        name: A second, empty text part causes no internal error
        steps:
          - id: check
            x-check: send-with
            params: {may_refuse: true, request: {message: {parts: [{text: ""}]}}}

      - id: raw-part
        x-requirement: CORE-SEND-004
        level: must
        name: A file sent as bytes causes no internal error
        steps:
          - id: check
            x-check: send-with
            params: {may_refuse: true, request: {message: {parts: [{raw: aGVsbG8=, filename: hello.txt, mediaType: text/plain}]}}}

      - id: url-part
        x-requirement: CORE-SEND-004
        level: must
        name: A file sent by URL causes no internal error
        steps:
          - id: check
            x-check: send-with
            params: {may_refuse: true, request: {message: {parts: [{url: "https://files.invalid/hello.txt", filename: hello.txt, mediaType: text/plain}]}}}

      - id: data-part
        x-requirement: CORE-SEND-004
        level: must
        name: A data part causes no internal error
        steps:
          - id: check
            x-check: send-with
            params: {may_refuse: true, request: {message: {parts: [{data: {city: Oslo, nights: 2}, mediaType: application/json}]}}}

      - id: scalar-data-part
        x-requirement: CORE-SEND-004
        level: must
        name: A data part that is not an object causes no internal error
        steps:
          - id: check
            x-check: send-with
            params: {may_refuse: true, request: {message: {parts: [{data: [1, two, false]}, {data: 7}]}}}

      - id: follow-up
        x-requirement: CORE-SEND-005
        level: must
        name: A follow-up continues the waiting task
        tags: [tour]
        steps:
          - {id: check, x-check: follow-up-continues}

      - id: streaming-follow-up
        x-requirement: CORE-STREAM-011
        level: must
        name: A streaming follow-up continues the waiting task
        preconditions: {capabilities: {streaming: true}}
        tags: [tour]
        steps:
          - {id: check, x-check: follow-up-continues, params: {stream: true}}

      - id: with-metadata
        x-requirement: CORE-SEND-006
        level: must
        name: Metadata on the request and the message is accepted
        steps:
          - id: check
            x-check: send-with
            params: {request: {metadata: {trace_id: tck}, message: {metadata: {origin: {by_kit: true}}}}}

      - id: with-output-modes
        x-requirement: CORE-SEND-006
        level: must
        name: Accepted output modes that include the agent's own are taken
        steps:
          - {id: check, x-check: send-with-output-modes}

      - id: with-referenced-task
        x-requirement: CORE-SEND-006
        level: must
        name: A message may refer to an earlier task
        steps:
          - {id: task, x-given: shared-task}
          - id: check
            x-check: send-with
            params: {optional: true, request: {message: {referenceTaskIds: ["{{task.id}}"]}}}

      - id: with-empty-ids
        x-requirement: CORE-SEND-006
        level: must
        name: An empty taskId or contextId means none
        transport: [jsonrpc, rest]
        description: ProtoJSON may write defaults out, and these fields have no presence.
        steps:
          - {id: check, x-check: send-with, params: {request: {message: {taskId: "", contextId: ""}}}}

      - id: waits-by-default
        x-requirement: CORE-EXECUTION-MODE-001
        level: must
        name: A send with no configuration waits for slow work
        tags: [slow]
        steps:
          - {id: check, x-check: blocking-send-waits, params: {ask: long-running, request: {}}}

      - id: waits-when-asked
        x-requirement: CORE-EXECUTION-MODE-001
        level: must
        name: A send with returnImmediately false waits
        steps:
          - id: check
            x-check: blocking-send-waits
            params: {ask: stream-basic, request: {configuration: {returnImmediately: false}}}

      - id: waits-for-interruption
        x-requirement: CORE-EXECUTION-MODE-001
        level: must
        name: A send with other settings waits until the task asks for input
        steps:
          - id: check
            x-check: blocking-send-waits
            params: {ask: input-required, request: {configuration: {historyLength: 5}}}

      - id: does-not-wait
        x-requirement: CORE-EXECUTION-MODE-002
        level: must
        name: A send with returnImmediately returns while the work goes on
        tags: [slow]
        steps:
          - {id: check, x-check: returns-immediately}

      - id: has-all-artifacts
        x-requirement: CORE-EXECUTION-MODE-003
        level: must
        name: A blocking send returns the artifacts that GetTask has
        steps:
          - {id: check, x-check: blocking-send-is-complete, params: {ask: artifact-text}}

      - id: has-all-chunks
        x-requirement: CORE-EXECUTION-MODE-003
        level: must
        name: A blocking send returns every chunk of an artifact
        steps:
          - {id: check, x-check: blocking-send-is-complete, params: {ask: stream-chunked}}

      - id: stream-runs-on
        x-requirement: CORE-EXECUTION-MODE-004
        level: must
        name: A stream runs to its end despite returnImmediately
        preconditions: {capabilities: {streaming: true}}
        steps:
          - {id: check, x-check: stream-ignores-return-immediately}
