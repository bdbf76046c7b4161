# Each of these passes on the reference agent.
acts_version: "1.0"
spec_version: "1.0"
variables:
  context: "ctx-{{$uuid}}"
  greeting: "{{env.SCENARIO_GREETING}}"
x-anchors:
  - &finish {message: {role: ROLE_USER, parts: [{text: tck-complete-task}]}}
  - &slowly {message: {role: ROLE_USER, parts: [{text: tck-long-running}]}, configuration: {returnImmediately: true}}
  - &completed {status: {state: TASK_STATE_COMPLETED}}
  - &missing {operation: get_task, params: {id: "{{$uuid}}"}}
suites:
  - id: passing
    name: Passing
    tests:
      - id: PASS-CAPTURE
        name: Captures, variables and assertions carry values between steps
        level: must
        requires_behaviors: [tck-complete-task]
        steps:
          - id: send
            operation: send_message
            params:
              message: {role: ROLE_USER, contextId: "{{context}}", parts: [{text: "tck-complete-task {{greeting}}"}]}
            expect: {status: 200, body: {task: *completed}}
            capture: {task: task.id}
            max_duration_ms: 3600000
          - id: list
            operation: list_tasks
            params: {contextId: "{{context}}"}
            expect: {body: {tasks: [{id: "{{send.task}}"}], nextPageToken: ""}}
            capture: {total: totalSize}
          - id: get
            operation: get_task
            params: {id: "{{send.response.task.id}}", historyLength: "{{list.total}}"}
            expect: {body: {history: {count: "{{list.total}}"}}}
          - id: said
            assertion:
              source: "{{send.response}}"
              any: {path: "task.history[*].parts[*]", match: {text: {ends_with: " hello"}}}
        assertions:
          - {source: get.response, path: status, match: "{{send.response.task.status}}"}

      - id: PASS-ERRORS
        name: Errors are expected by name, by status, or as another answer
        level: must
        steps:
          - <<: *missing
            id: named
            expect_error:
              error_type: {one_of: [TaskNotCancelableError, TaskNotFoundError]}
              message: {type: string}
              details: {reason: TASK_NOT_FOUND}
          - {<<: *missing, id: accepted, x-accept: [{error_type: any}]}
          - id: version
            operation: list_tasks
            a2a_version: "99.0"
            expect_error: {error_type: VersionNotSupportedError}
          - {id: header, operation: list_tasks, x-headers: {A2A-Version: 99.0}, expect_error: {}}

      - id: PASS-STATUS
        name: A gRPC status has its HTTP equivalent
        level: must
        transport: [grpc, rest]
        steps: [{<<: *missing, id: get, expect: {status: 404}}]

      - id: PASS-STREAM
        name: Events are matched by position, anywhere, each and last
        level: must
        steps:
          - id: stream
            operation: send_streaming_message
            x-ask: stream-chunked
            capture: {task: task.id}
            expect_stream:
              min_count: 4
              timeout_ms: 600000
              ordering: monotonic_state
              events:
                - task: {exists: true}
                - {match: any_position, artifact_update: {lastChunk: true}}
              each_event: {any_of: [{task: {}}, {taskId: "{{stream.task}}"}]}
              final_event: *completed
            assertions:
              - {source: stream.response, none: {path: "[*]", match: {taskId: ""}}}

      - id: PASS-BACKGROUND
        name: Streams stay open across later steps, and one can leave
        level: must
        runner_requirements: [concurrent_streams, stream_disconnect]
        steps:
          - {id: held, x-given: working-task}
          - id: open
            operation: subscribe_to_task
            params: {id: "{{held.id}}"}
            expect_stream: {stays_open_ms: 50}
          - id: watch
            operation: subscribe_to_task
            params: {id: "{{held.id}}"}
            background: true
            expect_stream:
              streams:
                - {disconnect_after: 1, max_count: 1}
                - final_event: {status: {state: TASK_STATE_CANCELED}}
          - {id: cancel, operation: cancel_task, params: {id: "{{held.id}}"}}

      - id: PASS-WEBHOOK
        name: A task is polled, and its end arrives at the webhook
        level: must
        steps:
          - {id: held, x-given: working-task}
          - id: register
            operation: create_push_config
            params: {taskId: "{{held.id}}", pushNotificationConfig: {url: "{{webhookUrl}}"}}
          - {id: cancel, operation: cancel_task, params: {id: "{{held.id}}"}}
          - id: heard
            expect_webhook:
              task_id: "{{held.id}}"
              timeout_ms: 60000
              final_event: {status: {state: TASK_STATE_CANCELED}}
          - {id: slow, operation: send_message, params: *slowly, capture: {id: task.id}}
          - id: poll
            operation: get_task
            params: {id: "{{slow.id}}"}
            repeat: {until: "status.state in [TASK_STATE_COMPLETED, TASK_STATE_FAILED]", delay_ms: 100, max_attempts: 50, backoff: linear}
            expect: {body: *completed}

      - id: PASS-RAW
        name: A raw step sees the envelope and the headers
        level: must
        transport: [jsonrpc]
        steps:
          - id: broken
            raw: {method: POST, path: /, headers: {Content-Type: application/json}, body_raw: "{{{"}
            x-service-headers: true
            expect:
              headers: {CONTENT-type: {starts_with: application/json}}
              body: {error: {code: -32700}}
          - id: stream
            raw:
              method: POST
              path: /
              body:
                jsonrpc: "2.0"
                id: 7
                method: SendStreamingMessage
                params: {message: {messageId: "{{$uuid}}", role: ROLE_USER, parts: [{text: tck-stream-basic}]}}
            x-service-headers: true
            expect_stream: {min_count: 2, each_event: {id: 7}}

      - id: PASS-CARD
        name: The card is read once
        level: must
        x-card: true
        preconditions:
          capabilities: {streaming: true}
          transport: [grpc]
          protocol_versions: ["1.0"]
        steps:
          - {id: card, operation: get_agent_card, expect: {body: {supportedInterfaces: {items: {protocolVersion: "{{specVersion}}"}}}}}

      - id: PASS-UNARY-BACKGROUND
        name: A background call is judged after the last step
        level: must
        steps:
          - {id: send, operation: send_message, params: *finish, background: true}
          - {id: meanwhile, operation: list_tasks}
        assertions:
          - {source: send.response, path: task, match: *completed}
