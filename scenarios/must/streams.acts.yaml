acts_version: "1.0"
spec_version: "1.0"
x-spec-versions: ["1.0", "0.3"]
x-shared:
  words-refused: &words-refused
    error_type: {one_of: [ContentTypeNotSupportedError, InvalidParamsError]}
    reason: it needs a message that the agent accepts; --prompt complete-task=TEXT can name words that give one
  no-task-stream: &no-task-stream
    - *words-refused
    - body: {message: {exists: true}}
      reason: it needs a task, and the agent answers with messages; --prompt complete-task=TEXT can name words that give one
    - x-if: {stream.response: {not: [{task: {id: {matches: "."}}}]}}
      reason: it needs a stream that opens with a task; see CORE-STREAM-001 and CORE-STREAM-003
  at-rest: &at-rest {one_of: [TASK_STATE_COMPLETED, TASK_STATE_FAILED, TASK_STATE_CANCELED, TASK_STATE_REJECTED, TASK_STATE_INPUT_REQUIRED, TASK_STATE_AUTH_REQUIRED]}
  rests: &rests
    id: rests
    assertion: {source: "{{stream.state}}", match: *at-rest}
    x-otherwise: {not_testable: it needs a stream that lasts until its task rests; see CORE-STREAM-003}
  until-at-rest: &until-at-rest
    until: status.state in [TASK_STATE_COMPLETED, TASK_STATE_FAILED, TASK_STATE_CANCELED, TASK_STATE_REJECTED, TASK_STATE_INPUT_REQUIRED, TASK_STATE_AUTH_REQUIRED]
    x-within: grace
  bad-opening: &bad-opening
    - {error_type: any, reason: &no-task it needs a stream that opens with a task; see CORE-STREAM-001 and CORE-STREAM-003}
    - {body: {not: {task: {id: {matches: "."}}}}, reason: *no-task}
    - {x-if: {stream.closed: true, stream.response: []}, reason: *no-task}
  interrupted: &interrupted {one_of: [TASK_STATE_INPUT_REQUIRED, TASK_STATE_AUTH_REQUIRED]}
  closed-early: &closed-early
    x-if: {heard.closed: true, heard.error: null, heard.state: *interrupted}
    not_applicable: true
    reason: the agent closes a stream at an interrupted state, as §11.7 allows
  ended: &ended {one_of: [TASK_STATE_COMPLETED, TASK_STATE_FAILED, TASK_STATE_CANCELED, TASK_STATE_REJECTED]}
  hears-the-end: &hears-the-end {events: [{match: any_position, status: {state: *ended}}]}
  one-stream-only: &one-stream-only
    error_type: any
    x-except: TaskNotFoundError
    not_applicable: true
    reason: the agent serves one stream for each task, as §3.5.2 allows
suites:
  - id: must-streams
    name: Streams and subscriptions
    tests:
      - id: stream-opens
        x-requirement: CORE-STREAM-001
        level: must
        name: A streaming send gives at least one event
        preconditions: {capabilities: {streaming: true}}
        tags: [traffic]
        steps:
          - id: stream
            operation: send_streaming_message
            x-ask: complete-task
            x-excuse: [*words-refused]
            expect_stream: {min_count: 1}

      - id: one-message
        x-requirement: CORE-STREAM-002
        level: must
        name: A direct reply is the whole stream
        preconditions: {capabilities: {streaming: true}}
        tags: [traffic]
        steps:
          - id: stream
            operation: send_streaming_message
            x-ask: message-response
            x-excuse:
              - *words-refused
              - x-if: {stream.response: {not: [{message: {exists: true}}]}}
                reason: it needs a message in place of a task; --prompt message-response=TEXT can name words that give one
            x-accept: [{error_type: any, reason: the watchers judge what follows the message}]

      - id: task-that-completes
        x-requirement: CORE-STREAM-003
        level: must
        name: The stream of a task that completes runs from the task to its rest
        preconditions: {capabilities: {streaming: true}}
        tags: [traffic]
        steps:
          - id: stream
            operation: send_streaming_message
            x-ask: stream-basic
            x-excuse: *no-task-stream
            x-accept: [{error_type: any, reason: the watchers judge how a stream ends}]
          - *rests

      - id: task-that-has-an-artifact
        x-requirement: CORE-STREAM-003
        level: must
        name: The stream of a task that has an artifact runs from the task to its rest
        preconditions: {capabilities: {streaming: true}}
        steps:
          - id: stream
            operation: send_streaming_message
            x-ask: stream-001
            x-excuse: *no-task-stream
            x-accept: [{error_type: any, reason: the watchers judge how a stream ends}]
          - *rests

      - id: task-that-fails
        x-requirement: CORE-STREAM-003
        level: must
        name: The stream of a task that fails runs from the task to its rest
        preconditions: {capabilities: {streaming: true}}
        steps:
          - id: stream
            operation: send_streaming_message
            x-ask: task-failure
            x-excuse: *no-task-stream
            x-accept: [{error_type: any, reason: the watchers judge how a stream ends}]
          - *rests

      - id: task-that-is-rejected
        x-requirement: CORE-STREAM-003
        level: must
        name: The stream of a task that is rejected runs from the task to its rest
        preconditions: {capabilities: {streaming: true}}
        steps:
          - id: stream
            operation: send_streaming_message
            x-ask: reject-task
            x-excuse: *no-task-stream
            x-accept: [{error_type: any, reason: the watchers judge how a stream ends}]
          - *rests

      - id: task-that-asks-for-input
        x-requirement: CORE-STREAM-003
        level: must
        name: The stream of a task that asks for input runs from the task to its rest
        preconditions: {capabilities: {streaming: true}}
        steps:
          - id: stream
            operation: send_streaming_message
            x-ask: input-required
            x-excuse: *no-task-stream
            x-accept: [{error_type: any, reason: the watchers judge how a stream ends}]
          - *rests

      - id: ends-as-stored
        x-requirement: CORE-STREAM-006
        level: must
        name: The stream's last state is the stored one
        preconditions: {capabilities: {streaming: true}}
        steps:
          - id: stream
            operation: send_streaming_message
            x-ask: stream-basic
            x-excuse: *no-task-stream
            x-accept: [{error_type: any, reason: the watchers judge how a stream ends}]
          - *rests
          # An agent may store a state just after it has sent it.
          - id: read
            operation: get_task
            params: {id: "{{stream.taskId}}"}
            x-setup: true
            repeat: *until-at-rest
          - id: same
            description: the last state of its stream
            assertion: {source: "{{read.response.status.state}}", match: "{{stream.state}}"}

      - id: fails-as-stored
        x-requirement: CORE-STREAM-006
        level: must
        name: The last state of a failing task's stream is the stored one
        preconditions: {capabilities: {streaming: true}}
        steps:
          - id: stream
            operation: send_streaming_message
            x-ask: task-failure
            x-excuse: *no-task-stream
            x-accept: [{error_type: any, reason: the watchers judge how a stream ends}]
          - *rests
          # An agent may store a state just after it has sent it.
          - id: read
            operation: get_task
            params: {id: "{{stream.taskId}}"}
            x-setup: true
            repeat: *until-at-rest
          - id: same
            description: the last state of its stream
            assertion: {source: "{{read.response.status.state}}", match: "{{stream.state}}"}

      - id: chunks-add-up
        x-requirement: CORE-STREAM-007
        level: must
        name: Appended chunks add up to the stored artifact
        preconditions: {capabilities: {streaming: true}}
        tags: [traffic]
        steps:
          - id: stream
            operation: send_streaming_message
            x-ask: stream-chunked
            x-excuse: *no-task-stream
            x-accept: [{error_type: any, reason: the watchers judge how a stream ends}]
          - *rests
          - id: read
            operation: get_task
            params: {id: "{{stream.taskId}}"}
            x-setup: true
          - {id: stored, x-given: task, x-from: "{{read.response}}"}
          - {id: compare, x-check: updates-add-up, params: {events: "{{stream.response}}", task: "{{stored.response}}"}}

      - id: file-is-streamed
        x-requirement: CORE-STREAM-007
        level: must
        name: A streamed file is the stored one
        preconditions: {capabilities: {streaming: true}}
        tags: [traffic]
        steps:
          - id: stream
            operation: send_streaming_message
            x-ask: artifact-file
            x-excuse: *no-task-stream
            x-accept: [{error_type: any, reason: the watchers judge how a stream ends}]
          - *rests
          - id: read
            operation: get_task
            params: {id: "{{stream.taskId}}"}
            x-setup: true
          - {id: stored, x-given: task, x-from: "{{read.response}}"}
          - {id: compare, x-check: updates-add-up, params: {events: "{{stream.response}}", task: "{{stored.response}}"}}

      - id: first-event-is-prompt
        x-requirement: CORE-STREAM-008
        level: must
        name: The first event comes while the task is still working
        preconditions: {capabilities: {streaming: true}}
        tags: [slow]
        steps:
          - id: holds
            x-given: working-task
            x-ability: true
            x-otherwise:
              instead:
                - {id: able, x-given: slow-task, x-ability: true}
                - id: stream
                  operation: send_streaming_message
                  x-ask: long-running
                  x-open: true
                  x-excuse: *bad-opening
                  expect: {body: {task: {exists: true}}}
                  x-otherwise: {inconclusive: the first event was slow in coming; proxy buffering is a likely cause}
                - id: read
                  operation: get_task
                  params: {id: "{{stream.taskId}}"}
                  x-setup: true
                  x-excuse: [{body: {status: {state: *at-rest}}, inconclusive: true, reason: the task was over by its first event; proxy buffering is a likely cause}]
          - id: stream
            operation: send_streaming_message
            x-ask: cancel
            x-open: true
            x-excuse: *bad-opening
            expect: {body: {task: {exists: true}}}
            description: the task, as soon as it exists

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
        tags: [traffic]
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
          - id: stream
            operation: send_streaming_message
            x-ask: stream-chunked
            x-excuse: *no-task-stream
            x-accept: [{error_type: any, reason: the watchers judge how a stream ends}]
          - *rests
          - id: read
            operation: get_task
            params: {id: "{{stream.taskId}}"}
            x-setup: true
          - {id: stored, x-given: task, x-from: "{{read.response}}"}
          - {id: compare, x-check: chunks-are-in-order, params: {events: "{{stream.response}}", task: "{{stored.response}}"}}

      - id: snapshot-of-waiting-task
        x-requirement: STREAM-SUB-001
        level: must
        min_spec_version: "1.0"
        name: A subscription to a waiting task opens with it
        preconditions: {capabilities: {streaming: true}}
        steps:
          - {id: task, x-given: waiting-task}
          - id: stream
            operation: subscribe_to_task
            params: {id: "{{task.id}}"}
            x-open: true
            expect: {body: {task: {id: "{{task.id}}", status: {state: "{{task.response.status.state}}"}}}}

      - id: end-of-waiting-task
        x-requirement: STREAM-SUB-002
        level: must
        min_spec_version: "1.0"
        name: A subscription to a waiting task hears it end, and closes
        preconditions: {capabilities: {streaming: true}}
        tags: [traffic]
        steps:
          - {id: task, x-given: waiting-task}
          - id: first
            operation: subscribe_to_task
            params: {id: "{{task.id}}"}
            x-open: true
            expect: {body: {task: {exists: true}}}
            x-setup: true
          - {id: end, x-given: finished-task, x-from: "{{task.response}}"}
          - id: heard
            x-resume: first
            x-excuse: [*closed-early]
            x-accept: [{x-if: {heard.state: *ended}, error_type: any}]
            expect_stream: *hears-the-end

      - id: two-on-waiting-task
        x-requirement: STREAM-ORDER-002
        level: must
        name: Two subscribers to a waiting task both hear it end
        preconditions: {capabilities: {streaming: true}}
        steps:
          - {id: task, x-given: waiting-task}
          - id: first
            operation: subscribe_to_task
            params: {id: "{{task.id}}"}
            x-open: true
            expect: {body: {task: {exists: true}}}
            x-setup: true
          - id: second
            operation: subscribe_to_task
            params: {id: "{{task.id}}"}
            x-open: true
            expect: {body: {task: {exists: true}}}
            x-excuse: [*one-stream-only]
          - {id: end, x-given: finished-task, x-from: "{{task.response}}"}
          - id: heard
            x-resume: first
            x-excuse: [*closed-early]
            x-accept: [{x-if: {heard.state: *ended}, error_type: any}]
            expect_stream: *hears-the-end
            x-control:
              - {id: task, x-given: waiting-task}
              - id: first
                operation: subscribe_to_task
                params: {id: "{{task.id}}"}
                x-open: true
                expect: {body: {task: {exists: true}}}
                x-setup: true
              - {id: end, x-given: finished-task, x-from: "{{task.response}}"}
              - id: heard
                x-resume: first
                x-excuse: [*closed-early]
                x-accept: [{x-if: {heard.state: *ended}, error_type: any}]
                expect_stream: *hears-the-end
                x-otherwise: {not_testable: no subscriber hears the task end; see STREAM-SUB-002}
          - id: heard-too
            x-resume: second
            x-excuse: [{<<: *closed-early, x-if: {heard-too.closed: true, heard-too.error: null, heard-too.state: *interrupted}}]
            x-accept: [{x-if: {heard-too.state: *ended}, error_type: any}]
            expect_stream: *hears-the-end
          # Streaming an artifact is optional (§3.1.2), but a test agent's script does it.
          - id: not-on-second
            assertion:
              source: "{{heard-too.response}}"
              none: {path: "[*]", match: {any_of: [{artifactUpdate: {exists: true}}, {task: {artifacts: {count_gte: 1}}}]}}
            x-otherwise: {pass: STREAM-ORDER-003 compares the streams}
          - id: artifact
            x-if: {end.response.artifacts: {count_gte: 1}, scripted: true}
            description: an update for the artifact that the task made while the stream was open
            assertion:
              source: "{{heard.response}}"
              any: {path: "[*]", match: {any_of: [{artifactUpdate: {exists: true}}, {task: {artifacts: {count_gte: 1}}}]}}

      - id: agree-on-waiting-task
        x-requirement: STREAM-ORDER-003
        level: must
        name: Two subscribers to a waiting task get the same updates
        preconditions: {capabilities: {streaming: true}}
        steps:
          - {id: task, x-given: waiting-task}
          - id: first
            operation: subscribe_to_task
            params: {id: "{{task.id}}"}
            x-open: true
            expect: {body: {task: {exists: true}}}
            x-setup: true
          - id: second
            operation: subscribe_to_task
            params: {id: "{{task.id}}"}
            x-open: true
            expect: {body: {task: {exists: true}}}
            x-excuse: [*one-stream-only]
          - {id: end, x-given: finished-task, x-from: "{{task.response}}"}
          - id: heard
            x-resume: first
            x-excuse: [*closed-early]
            x-accept: [{x-if: {heard.state: *ended}, error_type: any}]
            expect_stream: *hears-the-end
            x-otherwise: {not_testable: it needs two streams that hear the task end; see STREAM-ORDER-002}
          - id: heard-too
            x-resume: second
            x-excuse: [{<<: *closed-early, x-if: {heard-too.closed: true, heard-too.error: null, heard-too.state: *interrupted}}]
            x-accept: [{x-if: {heard-too.state: *ended}, error_type: any}]
            expect_stream: *hears-the-end
            x-otherwise: {not_testable: it needs two streams that hear the task end; see STREAM-ORDER-002}
          - {id: compare, x-check: streams-agree, params: {events: "{{heard-too.response}}", earlier: "{{heard.response}}"}}

      - id: snapshot-of-running-task
        x-requirement: STREAM-SUB-001
        level: must
        min_spec_version: "1.0"
        name: A subscription to a running task opens with it
        preconditions: {capabilities: {streaming: true}}
        steps:
          - {id: task, x-given: running-task}
          # A running task may have moved on since it was read, but not back.
          - id: stream
            operation: subscribe_to_task
            params: {id: "{{task.id}}"}
            x-open: true
            expect: {body: {task: {id: "{{task.id}}", status: {state: {one_of: ["{{task.response.status.state}}", {not: TASK_STATE_SUBMITTED}]}}}}}

      - id: end-of-running-task
        x-requirement: STREAM-SUB-002
        level: must
        name: A subscription to a running task hears it end, and closes
        preconditions: {capabilities: {streaming: true}}
        tags: [traffic]
        steps:
          - {id: task, x-given: running-task}
          - id: first
            operation: subscribe_to_task
            params: {id: "{{task.id}}"}
            x-open: true
            expect: {body: {task: {exists: true}}}
            x-setup: true
          - {id: end, x-given: finished-task, x-from: "{{task.response}}"}
          - id: heard
            x-resume: first
            x-excuse: [*closed-early]
            x-accept: [{x-if: {heard.state: *ended}, error_type: any}]
            expect_stream: *hears-the-end

      - id: two-on-running-task
        x-requirement: STREAM-ORDER-002
        level: must
        name: Two subscribers to a running task both hear it end
        preconditions: {capabilities: {streaming: true}}
        steps:
          - {id: task, x-given: running-task}
          - id: first
            operation: subscribe_to_task
            params: {id: "{{task.id}}"}
            x-open: true
            expect: {body: {task: {exists: true}}}
            x-setup: true
          - id: second
            operation: subscribe_to_task
            params: {id: "{{task.id}}"}
            x-open: true
            expect: {body: {task: {exists: true}}}
            x-excuse: [*one-stream-only]
          - {id: end, x-given: finished-task, x-from: "{{task.response}}"}
          - id: heard
            x-resume: first
            x-excuse: [*closed-early]
            x-accept: [{x-if: {heard.state: *ended}, error_type: any}]
            expect_stream: *hears-the-end
            x-control:
              - {id: task, x-given: running-task}
              - id: first
                operation: subscribe_to_task
                params: {id: "{{task.id}}"}
                x-open: true
                expect: {body: {task: {exists: true}}}
                x-setup: true
              - {id: end, x-given: finished-task, x-from: "{{task.response}}"}
              - id: heard
                x-resume: first
                x-excuse: [*closed-early]
                x-accept: [{x-if: {heard.state: *ended}, error_type: any}]
                expect_stream: *hears-the-end
                x-otherwise: {not_testable: no subscriber hears the task end; see STREAM-SUB-002}
          - id: heard-too
            x-resume: second
            x-excuse: [{<<: *closed-early, x-if: {heard-too.closed: true, heard-too.error: null, heard-too.state: *interrupted}}]
            x-accept: [{x-if: {heard-too.state: *ended}, error_type: any}]
            expect_stream: *hears-the-end
          # Streaming an artifact is optional (§3.1.2), but a test agent's script does it.
          - id: not-on-second
            assertion:
              source: "{{heard-too.response}}"
              none: {path: "[*]", match: {any_of: [{artifactUpdate: {exists: true}}, {task: {artifacts: {count_gte: 1}}}]}}
            x-otherwise: {pass: STREAM-ORDER-003 compares the streams}
          - id: artifact
            x-if: {end.response.artifacts: {count_gte: 1}, scripted: true}
            description: an update for the artifact that the task made while the stream was open
            assertion:
              source: "{{heard.response}}"
              any: {path: "[*]", match: {any_of: [{artifactUpdate: {exists: true}}, {task: {artifacts: {count_gte: 1}}}]}}

      - id: agree-on-running-task
        x-requirement: STREAM-ORDER-003
        level: must
        name: Two subscribers to a running task get the same updates
        preconditions: {capabilities: {streaming: true}}
        steps:
          - {id: task, x-given: running-task}
          - id: first
            operation: subscribe_to_task
            params: {id: "{{task.id}}"}
            x-open: true
            expect: {body: {task: {exists: true}}}
            x-setup: true
          - id: second
            operation: subscribe_to_task
            params: {id: "{{task.id}}"}
            x-open: true
            expect: {body: {task: {exists: true}}}
            x-excuse: [*one-stream-only]
          - {id: end, x-given: finished-task, x-from: "{{task.response}}"}
          - id: heard
            x-resume: first
            x-excuse: [*closed-early]
            x-accept: [{x-if: {heard.state: *ended}, error_type: any}]
            expect_stream: *hears-the-end
            x-otherwise: {not_testable: it needs two streams that hear the task end; see STREAM-ORDER-002}
          - id: heard-too
            x-resume: second
            x-excuse: [{<<: *closed-early, x-if: {heard-too.closed: true, heard-too.error: null, heard-too.state: *interrupted}}]
            x-accept: [{x-if: {heard-too.state: *ended}, error_type: any}]
            expect_stream: *hears-the-end
            x-otherwise: {not_testable: it needs two streams that hear the task end; see STREAM-ORDER-002}
          - {id: compare, x-check: streams-agree, params: {events: "{{heard-too.response}}", earlier: "{{heard.response}}"}}

      - id: first-leaves
        x-requirement: STREAM-ORDER-004
        level: must
        name: The second subscriber goes on when the first leaves
        preconditions: {capabilities: {streaming: true}}
        steps:
          - {id: task, x-given: running-task}
          - id: first
            operation: subscribe_to_task
            params: {id: "{{task.id}}"}
            x-open: true
            expect: {body: {task: {exists: true}}}
            x-setup: true
          - id: second
            operation: subscribe_to_task
            params: {id: "{{task.id}}"}
            x-open: true
            expect: {body: {task: {exists: true}}}
            x-excuse: [*one-stream-only]
          - {id: leave, x-close: first}
          - id: read
            operation: get_task
            params: {id: "{{task.id}}"}
            x-setup: true
            delay_ms: 200
          - id: goes-on
            description: a task that goes on when a subscriber leaves
            assertion:
              source: "{{read.response.status.state}}"
              match: {not: {one_of: [TASK_STATE_CANCELED, TASK_STATE_FAILED]}}
          - {id: still-live, x-given: live-task, x-from: "{{task.response}}"}
          - {id: end, x-given: finished-task, x-from: "{{task.response}}"}
          - id: heard
            x-resume: second
            x-accept: [{x-if: {heard.state: *ended}, error_type: any}]
            expect_stream: *hears-the-end
            description: on the stream that stayed open
            x-control:
              - {id: task, x-given: running-task}
              - id: first
                operation: subscribe_to_task
                params: {id: "{{task.id}}"}
                x-open: true
                expect: {body: {task: {exists: true}}}
                x-setup: true
              - id: second
                operation: subscribe_to_task
                params: {id: "{{task.id}}"}
                x-open: true
                expect: {body: {task: {exists: true}}}
                x-excuse: [*one-stream-only]
              - {id: end, x-given: finished-task, x-from: "{{task.response}}"}
              - id: heard
                x-resume: first
                x-excuse: [*closed-early]
                x-accept: [{x-if: {heard.state: *ended}, error_type: any}]
                expect_stream: *hears-the-end
                x-otherwise: {not_testable: two subscribers fail even when both stay; see STREAM-ORDER-002}
              - id: heard-too
                x-resume: second
                x-excuse: [{<<: *closed-early, x-if: {heard-too.closed: true, heard-too.error: null, heard-too.state: *interrupted}}]
                x-accept: [{x-if: {heard-too.state: *ended}, error_type: any}]
                expect_stream: *hears-the-end
                x-otherwise: {not_testable: two subscribers fail even when both stay; see STREAM-ORDER-002}

      - id: second-leaves
        x-requirement: STREAM-ORDER-004
        level: must
        name: The first subscriber goes on when the second leaves
        preconditions: {capabilities: {streaming: true}}
        steps:
          - {id: task, x-given: live-task}
          - id: first
            operation: subscribe_to_task
            params: {id: "{{task.id}}"}
            x-open: true
            expect: {body: {task: {exists: true}}}
            x-setup: true
          - id: second
            operation: subscribe_to_task
            params: {id: "{{task.id}}"}
            x-open: true
            expect: {body: {task: {exists: true}}}
            x-excuse: [*one-stream-only]
          - {id: leave, x-close: second}
          - id: read
            operation: get_task
            params: {id: "{{task.id}}"}
            x-setup: true
            delay_ms: 200
          - id: goes-on
            description: a task that goes on when a subscriber leaves
            assertion:
              source: "{{read.response.status.state}}"
              match: {not: {one_of: [TASK_STATE_CANCELED, TASK_STATE_FAILED]}}
          - {id: still-live, x-given: live-task, x-from: "{{task.response}}"}
          - {id: end, x-given: finished-task, x-from: "{{task.response}}"}
          - id: heard
            x-resume: first
            x-accept: [{x-if: {heard.state: *ended}, error_type: any}]
            expect_stream: *hears-the-end
            description: on the stream that stayed open
            x-control:
              - {id: task, x-given: live-task}
              - id: first
                operation: subscribe_to_task
                params: {id: "{{task.id}}"}
                x-open: true
                expect: {body: {task: {exists: true}}}
                x-setup: true
              - id: second
                operation: subscribe_to_task
                params: {id: "{{task.id}}"}
                x-open: true
                expect: {body: {task: {exists: true}}}
                x-excuse: [*one-stream-only]
              - {id: end, x-given: finished-task, x-from: "{{task.response}}"}
              - id: heard
                x-resume: first
                x-excuse: [*closed-early]
                x-accept: [{x-if: {heard.state: *ended}, error_type: any}]
                expect_stream: *hears-the-end
                x-otherwise: {not_testable: two subscribers fail even when both stay; see STREAM-ORDER-002}
              - id: heard-too
                x-resume: second
                x-excuse: [{<<: *closed-early, x-if: {heard-too.closed: true, heard-too.error: null, heard-too.state: *interrupted}}]
                x-accept: [{x-if: {heard-too.state: *ended}, error_type: any}]
                expect_stream: *hears-the-end
                x-otherwise: {not_testable: two subscribers fail even when both stay; see STREAM-ORDER-002}

      - id: sender-leaves
        x-requirement: STREAM-ORDER-004
        level: must
        name: A subscriber keeps its task when the sender's stream is closed
        preconditions: {capabilities: {streaming: true}}
        steps:
          - {id: able, x-given: working-task, x-ability: true}
          - id: stream
            operation: send_streaming_message
            x-ask: cancel
            x-open: true
            x-excuse: *bad-opening
            expect: {body: {task: {exists: true}}}
            x-otherwise: {not_testable: it needs a first event while the task works; see CORE-STREAM-008}
          - id: second
            operation: subscribe_to_task
            params: {id: "{{stream.taskId}}"}
            x-open: true
            expect: {body: {task: {exists: true}}}
            x-excuse: [*one-stream-only]
            x-setup: true
          - {id: leave, x-close: stream}
          - id: read
            operation: get_task
            params: {id: "{{stream.taskId}}"}
            x-setup: true
            delay_ms: 200
          - id: goes-on
            description: a task that goes on for the stream that is still open
            assertion:
              source: "{{read.response.status.state}}"
              match: {not: {one_of: [TASK_STATE_CANCELED, TASK_STATE_FAILED]}}
          - {id: still-live, x-given: live-task, x-from: "{{read.response}}"}

      - id: subscribe-to-finished-task
        x-requirement: STREAM-SUB-003
        level: must
        name: A subscription to a finished task is refused
        preconditions: {capabilities: {streaming: true}}
        tags: [traffic]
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
        tags: [traffic]
        steps:
          - id: subscribe
            operation: subscribe_to_task
            params: {id: "{{$uuid}}"}
            expect_error: {error_type: TaskNotFoundError}
