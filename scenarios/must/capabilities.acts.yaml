acts_version: "1.0"
spec_version: "1.0"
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
          - {id: check, x-check: undeclared-is-refused, params: {operation: CreateTaskPushNotificationConfig}}

      - id: get-is-refused
        x-requirement: CORE-CAP-001
        level: must
        name: Get of a webhook configuration is refused
        preconditions: {capabilities: {pushNotifications: false}}
        tags: [tour]
        steps:
          - {id: check, x-check: undeclared-is-refused, params: {operation: GetTaskPushNotificationConfig}}

      - id: list-is-refused
        x-requirement: CORE-CAP-001
        level: must
        name: List of a webhook configuration is refused
        preconditions: {capabilities: {pushNotifications: false}}
        steps:
          - {id: check, x-check: undeclared-is-refused, params: {operation: ListTaskPushNotificationConfigs}}

      - id: delete-is-refused
        x-requirement: CORE-CAP-001
        level: must
        name: Delete of a webhook configuration is refused
        preconditions: {capabilities: {pushNotifications: false}}
        steps:
          - {id: check, x-check: undeclared-is-refused, params: {operation: DeleteTaskPushNotificationConfig}}

      - id: stream-is-refused
        x-requirement: CORE-CAP-002
        level: must
        name: A streaming send is refused
        preconditions: {capabilities: {streaming: false}}
        tags: [tour]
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
          - {id: check, x-check: undeclared-is-refused, params: {operation: SubscribeToTask}}

      - id: extended-card-is-refused
        x-requirement: CORE-CAP-003
        level: must
        name: The extended card is refused
        preconditions: {capabilities: {extendedAgentCard: false}}
        tags: [tour]
        steps:
          - id: card
            operation: get_extended_agent_card
            expect_error: {error_type: UnsupportedOperationError}

      - id: extension-left-out
        x-requirement: CORE-CAP-004
        level: must
        name: A send without a required extension is refused
        tags: [tour]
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
          - {id: check, x-check: version-is-served, params: {version: "1.0"}}

      - id: version-with-patch
        x-requirement: VER-CLIENT-002
        level: must
        name: A request for 1.0.7 is served as 1.0
        steps:
          - {id: check, x-check: version-is-served, params: {version: "1.0.7"}}

      - id: version-99
        x-requirement: VER-SERVER-002
        level: must
        name: Every operation refuses version 99.0
        tags: [tour]
        steps:
          - {id: check, x-check: version-is-refused, params: {version: "99.0", everywhere: true}}

      - id: no-version
        x-requirement: VER-SERVER-003
        level: must
        name: A request with no version gets no 1.0 answer
        steps:
          - {id: check, x-check: no-version-is-not-current}
