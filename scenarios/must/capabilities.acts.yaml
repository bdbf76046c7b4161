acts_version: "1.0"
spec_version: "1.0"
x-spec-versions: ["1.0", "0.3"]
suites:
  - id: must-capabilities
    name: Capabilities, extensions and versions
    tests:
      - id: create-is-refused
        x-requirement: CORE-CAP-001
        level: must
        name: Create of a webhook configuration is refused
        preconditions: {capabilities: {pushNotifications: false}}
        steps:
          # On a real task where there is one, since the order of an agent's checks is its own.
          - id: task
            x-given: shared-task
            x-otherwise:
              instead:
                - id: call
                  operation: create_push_config
                  params: {taskId: "{{$uuid}}", url: "https://webhook.invalid/"}
                  x-excuse: [{error_type: TaskNotFoundError, reason: "it needs a task, and the agent made none"}]
                  expect_error: {error_type: PushNotificationNotSupportedError}
          - id: call
            operation: create_push_config
            params: {taskId: "{{task.id}}", url: "https://webhook.invalid/"}
            expect_error: {error_type: PushNotificationNotSupportedError}

      - id: get-is-refused
        x-requirement: CORE-CAP-001
        level: must
        name: Get of a webhook configuration is refused
        preconditions: {capabilities: {pushNotifications: false}}
        tags: [traffic]
        steps:
          # On a real task where there is one, since the order of an agent's checks is its own.
          - id: task
            x-given: shared-task
            x-otherwise:
              instead:
                - id: call
                  operation: get_push_config
                  params: {taskId: "{{$uuid}}", id: "{{$uuid}}"}
                  x-excuse: [{error_type: TaskNotFoundError, reason: "it needs a task, and the agent made none"}]
                  expect_error: {error_type: PushNotificationNotSupportedError}
          - id: call
            operation: get_push_config
            params: {taskId: "{{task.id}}", id: "{{$uuid}}"}
            expect_error: {error_type: PushNotificationNotSupportedError}

      - id: list-is-refused
        x-requirement: CORE-CAP-001
        level: must
        name: List of a webhook configuration is refused
        preconditions: {capabilities: {pushNotifications: false}}
        steps:
          # On a real task where there is one, since the order of an agent's checks is its own.
          - id: task
            x-given: shared-task
            x-otherwise:
              instead:
                - id: call
                  operation: list_push_configs
                  params: {taskId: "{{$uuid}}"}
                  x-excuse: [{error_type: TaskNotFoundError, reason: "it needs a task, and the agent made none"}]
                  expect_error: {error_type: PushNotificationNotSupportedError}
          - id: call
            operation: list_push_configs
            params: {taskId: "{{task.id}}"}
            expect_error: {error_type: PushNotificationNotSupportedError}

      - id: delete-is-refused
        x-requirement: CORE-CAP-001
        level: must
        name: Delete of a webhook configuration is refused
        preconditions: {capabilities: {pushNotifications: false}}
        steps:
          # On a real task where there is one, since the order of an agent's checks is its own.
          - id: task
            x-given: shared-task
            x-otherwise:
              instead:
                - id: call
                  operation: delete_push_config
                  params: {taskId: "{{$uuid}}", id: "{{$uuid}}"}
                  x-excuse: [{error_type: TaskNotFoundError, reason: "it needs a task, and the agent made none"}]
                  expect_error: {error_type: PushNotificationNotSupportedError}
          - id: call
            operation: delete_push_config
            params: {taskId: "{{task.id}}", id: "{{$uuid}}"}
            expect_error: {error_type: PushNotificationNotSupportedError}

      - id: stream-is-refused
        x-requirement: CORE-CAP-002
        level: must
        name: A streaming send is refused
        preconditions: {capabilities: {streaming: false}}
        tags: [traffic]
        steps:
          - id: send
            operation: send_streaming_message
            x-ask: complete-task
            expect_error: {error_type: UnsupportedOperationError}

      - id: subscription-is-refused
        x-requirement: CORE-CAP-002
        level: must
        name: A subscription is refused
        preconditions: {capabilities: {streaming: false}}
        steps:
          # On a real task where there is one, since the order of an agent's checks is its own.
          - id: task
            x-given: live-task
            x-otherwise:
              instead:
                - id: call
                  operation: subscribe_to_task
                  params: {id: "{{$uuid}}"}
                  x-excuse: [{error_type: TaskNotFoundError, reason: "it needs a task, and the agent made none"}]
                  expect_error: {error_type: UnsupportedOperationError}
          - id: call
            operation: subscribe_to_task
            params: {id: "{{task.id}}"}
            expect_error: {error_type: UnsupportedOperationError}

      - id: extended-card-is-refused
        x-requirement: CORE-CAP-003
        level: must
        min_spec_version: "1.0"
        name: The extended card is refused
        preconditions: {capabilities: {extendedAgentCard: false}}
        tags: [traffic]
        steps:
          - id: card
            operation: get_extended_agent_card
            expect_error: {error_type: UnsupportedOperationError}

      - id: extension-left-out
        x-requirement: CORE-CAP-004
        level: must
        name: A send without a required extension is refused
        tags: [traffic]
        steps:
          - {id: check, x-check: required-extension-is-demanded}

      - id: extension-left-out-of-stream
        x-requirement: CORE-CAP-004
        level: must
        name: A streaming send without a required extension is refused
        preconditions: {capabilities: {streaming: true}}
        steps:
          - {id: check, x-check: required-extension-is-demanded, params: {stream: true}}

      - id: other-extension-version
        x-requirement: CORE-CAP-006
        level: must
        name: Another version of a required extension is refused
        steps:
          - {id: check, x-check: required-extension-is-demanded, params: {other_version: true}}

      - id: version-1-0
        x-requirement: VER-SERVER-001
        level: must
        name: A request for 1.0 is served
        steps:
          - id: list
            operation: list_tasks
            params: {pageSize: 1, historyLength: 0}
            a2a_version: "1.0"
            x-control:
              - id: plain
                operation: list_tasks
                params: {pageSize: 1, historyLength: 0}
                x-setup: true
                x-accept: [{error_type: VersionNotSupportedError, reason: every call names 1.0 and this test reports it}]

      - id: version-with-patch
        x-requirement: VER-CLIENT-002
        level: must
        name: A request for 1.0.7 is served as 1.0
        steps:
          - id: list
            operation: list_tasks
            params: {pageSize: 1, historyLength: 0}
            a2a_version: "1.0.7"
            x-control:
              - id: plain
                operation: list_tasks
                params: {pageSize: 1, historyLength: 0}
                x-setup: true

      - id: version-99
        x-requirement: VER-SERVER-002
        level: must
        name: Every operation refuses version 99.0
        tags: [traffic]
        steps:
          - {id: check, x-check: version-is-refused, params: {version: "99.0", everywhere: true}}

      - id: no-version
        x-requirement: VER-SERVER-003
        level: must
        name: A request with no version gets no 1.0 answer
        steps:
          - id: plain
            operation: list_tasks
            params: {pageSize: 1, historyLength: 0}
            x-setup: true
          - id: list
            description: VersionNotSupportedError or, where 0.3 is served, an unknown method
            operation: list_tasks
            params: {pageSize: 1, historyLength: 0}
            a2a_version: ""
            expect_error: {}
