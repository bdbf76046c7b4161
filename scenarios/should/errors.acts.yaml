acts_version: "1.0"
spec_version: "1.0"
x-spec-versions: ["1.0", "0.3"]
x-shared:
  taken: &taken
    - {x-if: {call.error: null}, reason: "the agent takes the bad input; see CORE-ERR-002, CORE-ERR-003 and CORE-LIST-012"}
suites:
  - id: should-errors
    name: Bad input
    tests:
      - id: no-message
        x-requirement: CORE-ERR-003
        level: should
        name: A send without a message is refused
        tags: [traffic]
        steps:
          - id: call
            operation: send_message
            params: {}
            expect_error: {}

      - id: no-parts
        x-requirement: CORE-ERR-003
        level: should
        min_spec_version: "1.0"
        name: A message without parts is refused
        steps:
          - id: call
            operation: send_message
            params: {message: {role: ROLE_USER, parts: []}}
            expect_error: {}

      - id: no-role
        x-requirement: CORE-ERR-003
        level: should
        min_spec_version: "1.0"
        name: A message without a role is refused
        steps:
          - id: call
            operation: send_message
            params: {message: {parts: [{text: hello}]}}
            expect_error: {}

      - id: no-message-id
        x-requirement: CORE-ERR-003
        level: should
        min_spec_version: "1.0"
        name: A message without an ID is refused
        steps:
          - id: call
            operation: send_message
            params: {message: {messageId: "", role: ROLE_USER, parts: [{text: hello}]}}
            expect_error: {}

      - id: no-task-id
        x-requirement: CORE-ERR-003
        level: should
        name: GetTask without an ID is refused
        transport: [jsonrpc, grpc]
        steps:
          - id: call
            operation: get_task
            params: {}
            expect_error: {}

      - id: no-task-id-to-cancel
        x-requirement: CORE-ERR-003
        level: should
        name: CancelTask without an ID is refused
        transport: [jsonrpc, grpc]
        steps:
          - {id: cancel, operation: cancel_task, params: {}, expect_error: {}}

      - id: no-task-id-to-subscribe
        x-requirement: CORE-ERR-003
        level: should
        name: SubscribeToTask without an ID is refused
        transport: [jsonrpc, grpc]
        preconditions: {capabilities: {streaming: true}}
        steps:
          - {id: subscribe, operation: subscribe_to_task, params: {}, expect_error: {}}

      - id: no-webhook-ids
        x-requirement: CORE-ERR-003
        level: should
        min_spec_version: "1.0"
        name: Reading, listing or deleting webhooks without the task's or the webhook's ID is refused
        transport: [jsonrpc, grpc]
        preconditions: {capabilities: {pushNotifications: true}}
        steps:
          - {id: task, x-given: live-task}
          - {id: list, operation: list_push_configs, params: {}, expect_error: {}}
          - {id: get-no-task, operation: get_push_config, params: {id: "{{$uuid}}"}, expect_error: {}}
          - {id: get-no-id, operation: get_push_config, params: {taskId: "{{task.id}}"}, expect_error: {}}
          - {id: delete-no-task, operation: delete_push_config, params: {id: "{{$uuid}}"}, expect_error: {}}
          - {id: delete-no-id, operation: delete_push_config, params: {taskId: "{{task.id}}"}, expect_error: {}}

      - id: no-webhook-url
        x-requirement: CORE-ERR-003
        level: should
        name: A webhook without a URL is refused
        preconditions: {capabilities: {pushNotifications: true}}
        steps:
          - {id: task, x-given: live-task}
          - id: create
            operation: create_push_config
            params: {taskId: "{{task.id}}"}
            expect_error: {}

      - id: missing-message
        x-requirement: CORE-ERR-004
        level: should
        name: A missing message is the client's error
        steps:
          - id: call
            operation: send_message
            params: {}
            x-excuse: *taken
            expect_error: {x-client-error: true}

      - id: bad-page-size
        x-requirement: CORE-ERR-004
        level: should
        min_spec_version: "1.0"
        name: A negative pageSize is the client's error
        steps:
          - id: call
            operation: list_tasks
            params: {pageSize: -1}
            x-excuse: *taken
            expect_error: {x-client-error: true}

      - id: bad-page-token
        x-requirement: CORE-ERR-004
        level: should
        min_spec_version: "1.0"
        name: A made-up page token is the client's error
        steps:
          - id: call
            operation: list_tasks
            params: {pageToken: "!not-a-token!", pageSize: 1}
            x-excuse: *taken
            expect_error: {x-client-error: true}

      - id: names-page-size
        x-requirement: CORE-ERR-005
        level: should
        name: The refusal of a negative pageSize names it
        steps:
          - id: check
            x-check: bad-input-is-named
            params: {operation: ListTasks, request: {pageSize: -1}, parameter: pageSize}

      - id: negative-history
        x-requirement: CORE-ERR-006
        level: should
        name: GetTask refuses a negative historyLength
        steps:
          - {id: task, x-given: shared-task}
          - id: read
            operation: get_task
            params: {id: "{{task.id}}", historyLength: -1}
            expect_error: {}

      - id: negative-history-in-send
        x-requirement: CORE-ERR-006
        level: should
        name: A send refuses a negative historyLength
        steps:
          - id: send
            operation: send_message
            params: {configuration: {historyLength: -1}}
            x-ask: complete-task
            expect_error: {}

      - id: negative-list-history
        x-requirement: CORE-ERR-006
        level: should
        name: ListTasks refuses a negative historyLength
        steps:
          - id: list
            operation: list_tasks
            params: {historyLength: -5, pageSize: 1}
            expect_error: {}
