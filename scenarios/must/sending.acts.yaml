acts_version: "1.0"
spec_version: "1.0"
x-spec-versions: ["1.0", "0.3"]
x-shared:
  words-refused: &words-refused
    error_type: {one_of: [ContentTypeNotSupportedError, InvalidParamsError]}
    reason: it needs a message that the agent accepts; --prompt complete-task=TEXT can name words that give one
  plain-send: &plain-send
    - {id: plain, operation: send_message, x-ask: complete-task, x-setup: true, x-excuse: [*words-refused]}
  at-rest: &at-rest {one_of: [TASK_STATE_COMPLETED, TASK_STATE_FAILED, TASK_STATE_CANCELED, TASK_STATE_REJECTED, TASK_STATE_INPUT_REQUIRED, TASK_STATE_AUTH_REQUIRED]}
  no-task-stream: &no-task-stream
    - *words-refused
    - body: {message: {exists: true}}
      reason: it needs a task, and the agent answers with messages; --prompt complete-task=TEXT can name words that give one
    - x-if: {stream.response: {not: [{task: {id: {matches: "."}}}]}}
      reason: it needs a stream that opens with a task; see CORE-STREAM-001 and CORE-STREAM-003
  rests: &rests
    id: rests
    assertion: {source: "{{stream.state}}", match: *at-rest}
    x-otherwise: {not_testable: it needs a stream that lasts until its task rests; see CORE-STREAM-003}
  unsupported-part: &unsupported-part
    - x-if: {send.error.name: UnsupportedOperationError}
      not_applicable: true
      reason: the agent does not support this part of a send, as §3.3.2 allows
suites:
  - id: must-sending
    name: Sending messages
    tests:
      - id: plain-text
        x-requirement: CORE-SEND-001
        level: must
        name: A text message gets a task or a message
        tags: [traffic, sending]
        steps:
          - id: send
            operation: send_message
            x-ask: complete-task
            x-excuse: [*words-refused]

      - id: direct-reply
        x-requirement: CORE-SEND-001
        level: must
        name: A request for a direct reply gets a task or a message
        tags: [traffic, sending]
        steps:
          - id: send
            operation: send_message
            x-ask: message-response
            x-excuse: [*words-refused]
            x-otherwise: {not_testable: the agent gave an error for this behaviour}

      - id: to-finished-task
        x-requirement: CORE-SEND-002
        level: must
        name: A message to a finished task is refused
        tags: [traffic]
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
        tags: [traffic]
        steps:
          - id: send
            operation: send_message
            x-ask: complete-task
            params: {message: {parts: [{raw: dGNr, mediaType: application/x-agent-tck-unsupported, filename: sample.bin}]}}
            x-control: *plain-send
            x-excuse:
              - {x-if: {send.error: null}, not_applicable: true, reason: "the agent takes a part of an unknown media type, as it may"}
              - error_type: InvalidParamsError
                x-except: ContentTypeNotSupportedError
                not_applicable: true
                reason: the agent refuses the part as invalid input, which §3.3.2 also allows
            description: or else success, if the agent takes the part
            expect_error: {error_type: ContentTypeNotSupportedError}

      - id: streaming-follow-up
        x-requirement: CORE-STREAM-011
        level: must
        name: A streaming follow-up continues the waiting task
        preconditions: {capabilities: {streaming: true}}
        tags: [traffic]
        steps:
          - {id: task, x-given: waiting-task}
          - id: send
            operation: send_streaming_message
            x-ask: complete-task
            params: {message: {taskId: "{{task.id}}", contextId: "{{task.response.contextId}}"}}
            x-excuse:
              - *words-refused
              - error_type: UnsupportedOperationError
                not_applicable: true
                reason: the agent takes no further message on a task, as §3.3.3 allows
            x-control: &plain-follow-up
              - {id: other, x-given: waiting-task}
              - id: plain
                operation: send_message
                x-ask: complete-task
                params: {message: {taskId: "{{other.id}}", contextId: "{{other.response.contextId}}"}}
                expect: {body: {any_of: [{message: {exists: true}}, {task: {id: "{{other.id}}"}}]}}
                x-otherwise: {not_testable: no follow-up continues its task; see CORE-SEND-005}
          - id: same-task
            x-if: {"send.response[0].message": {absent: true}}
            description: the task that the message names
            assertion: {source: "{{send.taskId}}", match: "{{task.id}}"}
            x-control: *plain-follow-up

      - id: with-metadata
        x-requirement: CORE-SEND-006
        level: must
        name: Metadata on the request and the message is accepted
        steps:
          - id: send
            operation: send_message
            x-ask: complete-task
            params: {metadata: {trace_id: tck}, message: {metadata: {origin: {by_kit: true}}}}
            x-control: *plain-send
            description: or else UnsupportedOperationError
            x-excuse: *unsupported-part

      - id: with-output-modes
        x-requirement: CORE-SEND-006
        level: must
        name: Accepted output modes that include the agent's own are taken
        steps:
          - {id: check, x-check: send-with-output-modes}

      - id: with-referenced-task
        x-requirement: CORE-SEND-006
        level: must
        min_spec_version: "1.0"
        name: A message may refer to an earlier task
        steps:
          - {id: earlier, x-given: shared-task}
          - id: send
            operation: send_message
            x-ask: complete-task
            params: {message: {referenceTaskIds: ["{{earlier.id}}"]}}
            x-control: *plain-send
            description: or else UnsupportedOperationError
            x-excuse: *unsupported-part

      - id: with-empty-ids
        x-requirement: CORE-SEND-006
        level: must
        min_spec_version: "1.0"
        name: An empty taskId or contextId means none
        transport: [jsonrpc, rest]
        description: ProtoJSON may write defaults out, and these fields have no presence.
        steps:
          - id: send
            operation: send_message
            x-ask: complete-task
            params: {message: {taskId: "", contextId: ""}}
            x-control: *plain-send

      - id: waits-by-default
        x-requirement: CORE-EXECUTION-MODE-001
        level: must
        min_spec_version: "1.0"
        name: A send with no configuration waits for slow work
        tags: [slow]
        steps:
          - id: send
            operation: send_message
            x-ask: long-running
            params: {}
            x-needs-task: true
            description: a terminal or interrupted state
            expect: {body: {task: {status: {state: *at-rest}}}}
          # Work that is over at once looks the same whether or not the send waits.
          - {id: was-slow, x-given: slow-task, x-ability: true}

      - id: waits-when-asked
        x-requirement: CORE-EXECUTION-MODE-001
        level: must
        name: A send with returnImmediately false waits
        steps:
          - id: send
            operation: send_message
            x-ask: stream-basic
            params: {configuration: {returnImmediately: false}}
            x-needs-task: true
            description: a terminal or interrupted state
            expect: {body: {task: {status: {state: *at-rest}}}}

      - id: waits-for-interruption
        x-requirement: CORE-EXECUTION-MODE-001
        level: must
        name: A send with other settings waits until the task asks for input
        steps:
          - id: send
            operation: send_message
            x-ask: input-required
            params: {configuration: {historyLength: 5}}
            x-needs-task: true
            description: a terminal or interrupted state
            expect: {body: {task: {status: {state: *at-rest}}}}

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
          - id: send
            operation: send_message
            x-ask: artifact-text
            x-needs-task: true
          - id: waited
            assertion: {source: "{{send.state}}", match: *at-rest}
            x-otherwise: {not_testable: "the send did not wait, which fails CORE-EXECUTION-MODE-001"}
          - id: read
            operation: get_task
            params: {id: "{{send.taskId}}"}
            x-setup: true
            x-excuse:
              - body: {artifacts: []}
                reason: it needs a stored task with an artifact; --prompt artifact-text=TEXT can name words that give one
          - id: none-missing
            description: as GetTask has
            assertion: {source: "{{send.response.task.artifacts}}", match: {x-content: "{{read.response.artifacts}}"}}
          - id: none-extra
            description: as the send returned
            assertion: {source: "{{read.response.artifacts}}", match: {x-content: "{{send.response.task.artifacts}}"}}

      - id: has-all-chunks
        x-requirement: CORE-EXECUTION-MODE-003
        level: must
        name: A blocking send returns every chunk of an artifact
        steps:
          - id: send
            operation: send_message
            x-ask: stream-chunked
            x-needs-task: true
          - id: waited
            assertion: {source: "{{send.state}}", match: *at-rest}
            x-otherwise: {not_testable: "the send did not wait, which fails CORE-EXECUTION-MODE-001"}
          - id: read
            operation: get_task
            params: {id: "{{send.taskId}}"}
            x-setup: true
            x-excuse:
              - body: {artifacts: []}
                reason: it needs a stored task with an artifact; --prompt artifact-text=TEXT can name words that give one
          - id: none-missing
            description: as GetTask has
            assertion: {source: "{{send.response.task.artifacts}}", match: {x-content: "{{read.response.artifacts}}"}}
          - id: none-extra
            description: as the send returned
            assertion: {source: "{{read.response.artifacts}}", match: {x-content: "{{send.response.task.artifacts}}"}}

      - id: stream-runs-on
        x-requirement: CORE-EXECUTION-MODE-004
        level: must
        name: A stream runs to its end despite returnImmediately
        preconditions: {capabilities: {streaming: true}}
        steps:
          - id: stream
            operation: send_streaming_message
            x-ask: stream-chunked
            params: {configuration: {returnImmediately: true}}
            x-excuse: *no-task-stream
            x-accept: [{error_type: any, reason: the watchers judge how a stream ends}]
          - id: whole
            description: the whole stream, as without returnImmediately
            assertion: {source: "{{stream.state}}", match: *at-rest}
            x-control:
              - id: stream
                operation: send_streaming_message
                x-ask: stream-chunked
                x-excuse: *no-task-stream
                x-accept: [{error_type: any, reason: the watchers judge how a stream ends}]
              - *rests
