# Tests that only 0.3 has, and its forms of those that must spell out a request.
acts_version: "1.0"
spec_version: "0.3"
x-shared:
  at-rest: &at-rest {one_of: [TASK_STATE_COMPLETED, TASK_STATE_FAILED, TASK_STATE_CANCELED, TASK_STATE_REJECTED, TASK_STATE_INPUT_REQUIRED, TASK_STATE_AUTH_REQUIRED]}
  with-token: &with-token {x-task-ended: true, x-headers: {X-A2A-Notification-Token: tck-note}}
suites:
  - id: should-v03
    name: A2A 0.3
    tests:
      - id: card-is-readable
        x-requirement: V03-CARD-DISC-002
        level: should
        name: A client that names no version gets a card with `url`
        x-card: true
        tags: [any-card]
        steps:
          - {id: check, x-check: card-is-in-own-form}

      - id: transport-is-named
        x-requirement: V03-CARD-PROTO-005
        level: should
        name: The card says which transport its url has
        x-card: true
        steps:
          - {id: check, x-check: card-names-its-transport}

      - id: main-interface-is-listed
        x-requirement: V03-CARD-PROTO-006
        level: should
        name: The additional interfaces include the main one
        x-card: true
        steps:
          - {id: check, x-check: card-repeats-main-interface}

      - id: extended-card-is-refused
        x-requirement: V03-CORE-CAP-003
        level: should
        name: The extended card is refused
        transport: [jsonrpc]
        description: The proto's GetAgentCard may give the public card.
        preconditions: {capabilities: {extendedAgentCard: false}}
        steps:
          - {id: card, operation: get_extended_agent_card, expect_error: {error_type: UnsupportedOperationError}}

      - id: final-when-input-is-needed
        x-requirement: V03-CORE-STREAM-014
        level: should
        name: A stream that closes when its task needs input says that this is the end
        preconditions: {capabilities: {streaming: true}}
        description: The watcher of this requirement judges the stream.
        steps:
          - {id: can-wait, x-given: waiting-task}
          - {id: stream, operation: send_streaming_message, x-ask: input-required, x-setup: true}

      - id: end-of-slow-task
        x-requirement: V03-STREAM-SUB-002
        level: should
        name: A subscription hears a task finish by itself, and closes
        preconditions: {capabilities: {streaming: true}}
        tags: [slow, traffic]
        steps:
          - {id: task, x-given: slow-task}
          - id: first
            operation: subscribe_to_task
            params: {id: "{{task.id}}"}
            x-open: true
            x-setup: true
            x-control: [{id: still-live, x-given: live-task, x-from: "{{task.response}}"}]
          - {id: end, x-given: task, x-from: "{{task.response}}"}
          - id: heard
            x-resume: first
            expect_stream: {events: [{match: any_position, status: {state: *at-rest}}]}

      - id: waits-for-slow-work
        x-requirement: V03-CORE-EXECUTION-MODE-001
        level: should
        name: A blocking send waits for slow work
        tags: [slow]
        steps:
          - id: send
            operation: send_message
            x-ask: long-running
            x-needs-task: true
            description: a terminal or interrupted state
            expect: {body: {task: {status: {state: *at-rest}}}}
          # Work that is over at once looks the same whether or not the send waits.
          - {id: was-slow, x-given: slow-task, x-ability: true}

      - id: output-is-an-artifact
        x-requirement: V03-DM-TASK-005
        level: should
        name: A task that completes with an answer has an artifact
        steps:
          - {id: send, operation: send_message, x-ask: artifact-text, x-needs-task: true}
          - {id: rested, x-given: task, x-from: "{{send.response.task}}"}
          - id: read
            operation: get_task
            params: {id: "{{send.taskId}}"}
            x-setup: true
            x-excuse:
              - body: {status: {state: {not: TASK_STATE_COMPLETED}}}
                reason: it needs a task that completes; --prompt artifact-text=TEXT can name words that give one
              - body: {artifacts: [], status: {message: {absent: true}}, history: {items: {role: ROLE_USER}}}
                reason: it needs a task with some output; --prompt artifact-text=TEXT can name words that give one
          - id: has-artifact
            description: the task's output, which is only in its messages
            assertion: {source: "{{read.response.artifacts}}", match: {count_gte: 1}}

      - id: only-config-without-id
        x-requirement: V03-PUSH-GET-003
        level: should
        name: A read that names only the task gives its one configuration
        transport: [jsonrpc]
        preconditions: {capabilities: {pushNotifications: true}}
        steps:
          - {id: task, x-given: live-task}
          - id: hook
            operation: create_push_config
            params: {taskId: "{{task.id}}", url: "{{webhookUrl}}"}
            x-setup: true
          - id: read
            operation: get_push_config
            params: {taskId: "{{task.id}}"}
            expect: {body: {url: "{{webhookUrl}}"}}

      - id: token-is-sent
        x-requirement: V03-PUSH-DELIVER-006
        level: should
        name: Calls carry the webhook's token
        preconditions: {capabilities: {pushNotifications: true}}
        tags: [slow]
        steps:
          - id: send
            operation: send_message
            x-ask: stream-chunked
            params: {configuration: {taskPushNotificationConfig: {url: "{{webhookUrl}}", token: tck-note}}}
            x-excuse: [{error_type: any, reason: the agent refuses a send with the kit's webhook address; --webhook-host can name one that it accepts}]
            x-needs-task: true
          - {id: task, x-given: task, x-from: "{{send.response.task}}"}
          - {id: called, expect_webhook: *with-token}

      - id: old-version-code
        x-requirement: V03-JSONRPC-ERR-005
        level: should
        name: A request with jsonrpc 1.0 gives -32600
        transport: [jsonrpc]
        steps:
          - id: call
            raw: {method: POST, path: "/", body: {jsonrpc: "1.0", id: 1, method: tasks/get, params: {id: "{{$uuid}}"}}}
            x-service-headers: true
            x-excuse: [{error_type: TaskNotFoundError, reason: the agent serves the request; see JSONRPC-FMT-004}]
            expect_error: {error_type: InvalidRequestError}

      - id: broken-body-status
        x-requirement: V03-HTTP_JSON-STATUS-002
        level: should
        name: A body cut short is the client's error
        transport: [rest]
        steps:
          - id: call
            raw: {method: POST, path: "/v1/message:send", headers: {Content-Type: application/json}, body_raw: '{"message": {"role": '}
            x-service-headers: true
            x-excuse: [{x-if: {call.error: null}, reason: the agent takes the body; see HTTP_JSON-ERR-003}]
            expect_error: {x-client-error: true}
