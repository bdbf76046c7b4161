acts_version: "1.0"
spec_version: "1.0"
suites:
  - id: must-streams
    name: Streams and subscriptions
    tests:
      - id: stream-opens
        x-requirement: CORE-STREAM-001
        level: must
        name: A streaming send gives at least one event
        preconditions: {capabilities: {streaming: true}}
        tags: [tour]
        steps:
          - {id: check, x-check: stream-opens}

      - id: one-message
        x-requirement: CORE-STREAM-002
        level: must
        name: A direct reply is the whole stream
        preconditions: {capabilities: {streaming: true}}
        tags: [tour]
        steps:
          - {id: check, x-check: stream-of-message, params: {ask: message-response}}

      - id: task-that-completes
        x-requirement: CORE-STREAM-003
        level: must
        name: The stream of a task that completes runs from the task to its rest
        preconditions: {capabilities: {streaming: true}}
        tags: [tour]
        steps:
          - {id: check, x-check: stream-of-task, params: {ask: stream-basic}}

      - id: task-that-has-an-artifact
        x-requirement: CORE-STREAM-003
        level: must
        name: The stream of a task that has an artifact runs from the task to its rest
        preconditions: {capabilities: {streaming: true}}
        steps:
          - {id: check, x-check: stream-of-task, params: {ask: stream-001}}

      - id: task-that-fails
        x-requirement: CORE-STREAM-003
        level: must
        name: The stream of a task that fails runs from the task to its rest
        preconditions: {capabilities: {streaming: true}}
        steps:
          - {id: check, x-check: stream-of-task, params: {ask: task-failure}}

      - id: task-that-is-rejected
        x-requirement: CORE-STREAM-003
        level: must
        name: The stream of a task that is rejected runs from the task to its rest
        preconditions: {capabilities: {streaming: true}}
        steps:
          - {id: check, x-check: stream-of-task, params: {ask: reject-task}}

      - id: task-that-asks-for-input
        x-requirement: CORE-STREAM-003
        level: must
        name: The stream of a task that asks for input runs from the task to its rest
        preconditions: {capabilities: {streaming: true}}
        steps:
          - {id: check, x-check: stream-of-task, params: {ask: input-required}}

      - id: ends-as-stored
        x-requirement: CORE-STREAM-006
        level: must
        name: The stream's last state is the stored one
        preconditions: {capabilities: {streaming: true}}
        steps:
          - {id: check, x-check: stream-ends-as-stored, params: {ask: stream-basic}}

      - id: fails-as-stored
        x-requirement: CORE-STREAM-006
        level: must
        name: The last state of a failing task's stream is the stored one
        preconditions: {capabilities: {streaming: true}}
        steps:
          - {id: check, x-check: stream-ends-as-stored, params: {ask: task-failure}}

      - id: chunks-add-up
        x-requirement: CORE-STREAM-007
        level: must
        name: Appended chunks add up to the stored artifact
        preconditions: {capabilities: {streaming: true}}
        tags: [tour]
        steps:
          - {id: check, x-check: stream-builds-artifacts, params: {ask: stream-chunked}}

      - id: file-is-streamed
        x-requirement: CORE-STREAM-007
        level: must
        name: A streamed file is the stored one
        preconditions: {capabilities: {streaming: true}}
        tags: [tour]
        steps:
          - {id: check, x-check: stream-builds-artifacts, params: {ask: artifact-file}}

      - id: first-event-is-prompt
        x-requirement: CORE-STREAM-008
        level: must
        name: The first event comes while the task is still working
        preconditions: {capabilities: {streaming: true}}
        tags: [slow]
        steps:
          - {id: check, x-check: stream-is-live}

      - id: stream-to-finished-task
        x-requirement: CORE-STREAM-009
        level: must
        name: A streaming send to a finished task is refused
        preconditions: {capabilities: {streaming: true}}
        steps:
          - {id: task, x-given: finished-task}
          - id: late
            operation: send_streaming_message
            params: {message: {taskId: "{{task.id}}"}}
            x-ask: complete-task
            expect_error: {error_type: UnsupportedOperationError}

      - id: stream-to-unknown-task
        x-requirement: CORE-STREAM-010
        level: must
        name: A streaming send to an unknown task is refused
        preconditions: {capabilities: {streaming: true}}
        tags: [tour]
        steps:
          - id: send
            operation: send_streaming_message
            params: {message: {taskId: "{{$uuid}}"}}
            x-ask: complete-task
            expect_error: {error_type: TaskNotFoundError}

      - id: chunks-in-order
        x-requirement: STREAM-ORDER-001
        level: must
        name: Chunks arrive in the order in which they are stored
        preconditions: {capabilities: {streaming: true}}
        steps:
          - {id: check, x-check: stream-keeps-chunk-order, params: {ask: stream-chunked}}

      - id: snapshot-of-waiting-task
        x-requirement: STREAM-SUB-001
        level: must
        name: A subscription to a waiting task opens with it
        preconditions: {capabilities: {streaming: true}}
        steps:
          - {id: check, x-check: subscription-opens, params: {given: waiting-task}}

      - id: end-of-waiting-task
        x-requirement: STREAM-SUB-002
        level: must
        name: A subscription to a waiting task hears it end, and closes
        preconditions: {capabilities: {streaming: true}}
        tags: [tour]
        steps:
          - {id: check, x-check: subscription-ends, params: {given: waiting-task}}

      - id: two-on-waiting-task
        x-requirement: STREAM-ORDER-002
        level: must
        name: Two subscribers to a waiting task both hear it end
        preconditions: {capabilities: {streaming: true}}
        steps:
          - {id: check, x-check: subscribers-all-hear, params: {given: waiting-task}}

      - id: agree-on-waiting-task
        x-requirement: STREAM-ORDER-003
        level: must
        name: Two subscribers to a waiting task get the same updates
        preconditions: {capabilities: {streaming: true}}
        steps:
          - {id: check, x-check: subscribers-agree, params: {given: waiting-task}}

      - id: snapshot-of-running-task
        x-requirement: STREAM-SUB-001
        level: must
        name: A subscription to a running task opens with it
        preconditions: {capabilities: {streaming: true}}
        steps:
          - {id: check, x-check: subscription-opens, params: {given: running-task}}

      - id: end-of-running-task
        x-requirement: STREAM-SUB-002
        level: must
        name: A subscription to a running task hears it end, and closes
        preconditions: {capabilities: {streaming: true}}
        tags: [tour]
        steps:
          - {id: check, x-check: subscription-ends, params: {given: running-task}}

      - id: two-on-running-task
        x-requirement: STREAM-ORDER-002
        level: must
        name: Two subscribers to a running task both hear it end
        preconditions: {capabilities: {streaming: true}}
        steps:
          - {id: check, x-check: subscribers-all-hear, params: {given: running-task}}

      - id: agree-on-running-task
        x-requirement: STREAM-ORDER-003
        level: must
        name: Two subscribers to a running task get the same updates
        preconditions: {capabilities: {streaming: true}}
        steps:
          - {id: check, x-check: subscribers-agree, params: {given: running-task}}

      - id: first-leaves
        x-requirement: STREAM-ORDER-004
        level: must
        name: The second subscriber goes on when the first leaves
        preconditions: {capabilities: {streaming: true}}
        steps:
          - {id: check, x-check: subscriber-leaves, params: {given: running-task, leaving: first}}

      - id: second-leaves
        x-requirement: STREAM-ORDER-004
        level: must
        name: The first subscriber goes on when the second leaves
        preconditions: {capabilities: {streaming: true}}
        steps:
          - {id: check, x-check: subscriber-leaves, params: {given: live-task, leaving: second}}

      - id: still-working
        x-requirement: STREAM-ORDER-005
        level: must
        name: A task is still working after its stream is closed
        preconditions: {capabilities: {streaming: true}}
        steps:
          - {id: check, x-check: held-task-outlives-stream}

      - id: still-finishes
        x-requirement: STREAM-ORDER-005
        level: must
        name: A task finishes after its stream is closed
        preconditions: {capabilities: {streaming: true}}
        tags: [slow]
        steps:
          - {id: check, x-check: slow-task-outlives-stream}

      - id: subscribe-to-finished-task
        x-requirement: STREAM-SUB-003
        level: must
        name: A subscription to a finished task is refused
        preconditions: {capabilities: {streaming: true}}
        tags: [tour]
        steps:
          - {id: task, x-given: finished-task}
          - id: subscribe
            operation: subscribe_to_task
            params: {id: "{{task.id}}"}
            expect_error: {error_type: UnsupportedOperationError}

      - id: subscribe-to-canceled-task
        x-requirement: STREAM-SUB-003
        level: must
        name: A subscription to a canceled task is refused
        preconditions: {capabilities: {streaming: true}}
        steps:
          - {id: task, x-given: canceled-task}
          - id: subscribe
            operation: subscribe_to_task
            params: {id: "{{task.id}}"}
            expect_error: {error_type: UnsupportedOperationError}

      - id: subscribe-to-unknown-task
        x-requirement: STREAM-SUB-004
        level: must
        name: A subscription to an unknown task is refused
        preconditions: {capabilities: {streaming: true}}
        tags: [tour]
        steps:
          - id: subscribe
            operation: subscribe_to_task
            params: {id: "{{$uuid}}"}
            expect_error: {error_type: TaskNotFoundError}
