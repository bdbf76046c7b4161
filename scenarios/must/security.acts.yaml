acts_version: "1.0"
spec_version: "1.0"
suites:
  - id: authentication
    name: Authentication (§7.4, §5.1)
    tests:
      - id: reads-refused
        name: Every read is refused without credentials, and with made-up ones
        level: must
        x-requirement: AUTH-SERVER-002
        steps:
          - {id: check, x-check: reads-need-credentials}

      - id: writes-refused
        name: Every send and change is refused without credentials, and with made-up ones
        level: must
        x-requirement: AUTH-SERVER-002
        steps:
          - {id: check, x-check: writes-need-credentials}

      - id: same-callers
        name: This binding serves and refuses the same callers as the others
        level: must
        x-requirement: BIND-EQUIV-004
        steps:
          - {id: check, x-check: same-authentication}

  - id: scope
    name: Another caller's task (§13.1)
    tests:
      - id: others-task-unread
        name: A second caller cannot get the first one's task
        level: must
        x-requirement: AUTH-SCOPE-002
        steps:
          - {id: callers, x-check: second-caller}
          - {id: task, x-given: task}
          - id: read
            operation: get_task
            x-identity: second
            params: {id: "{{task.id}}"}
            expect_error: {}
          # A task that was purged meanwhile would be refused to anyone.
          - id: still-there
            operation: get_task
            x-setup: true
            params: {id: "{{task.id}}"}

      - id: others-webhooks-unread
        name: A second caller cannot get or list the first one's push configs
        level: must
        x-requirement: AUTH-SCOPE-002
        preconditions: {capabilities: {pushNotifications: true}}
        steps:
          - {id: callers, x-check: second-caller}
          - {id: check, x-check: webhooks-hidden-from-others}

      - id: others-task-unlisted
        name: A second caller's listing lacks the first one's task, with and without a filter
        level: must
        x-requirement: CORE-LIST-001
        steps:
          - {id: callers, x-check: second-caller}
          - {id: check, x-check: task-unlisted-for-others}

      - id: others-task-uncanceled
        name: A second caller cannot cancel the first one's task
        level: must
        x-requirement: AUTH-SCOPE-001
        steps:
          - {id: callers, x-check: second-caller}
          - {id: task, x-given: live-task}
          - id: cancel
            operation: cancel_task
            x-identity: second
            params: {id: "{{task.id}}"}
            expect_error: {}
          - id: untouched
            operation: get_task
            params: {id: "{{task.id}}"}
            expect: {body: {status: {state: {not: {one_of: [TASK_STATE_CANCELED]}}}}}

      - id: others-task-unmessaged
        name: A second caller cannot send a message to the first one's task
        level: must
        x-requirement: AUTH-SCOPE-001
        steps:
          - {id: callers, x-check: second-caller}
          - {id: check, x-check: task-unreachable-for-others, params: {operation: SendMessage}}

      - id: others-task-unmessaged-by-stream
        name: A second caller cannot send a streaming message to the first one's task
        level: must
        x-requirement: AUTH-SCOPE-001
        preconditions: {capabilities: {streaming: true}}
        steps:
          - {id: callers, x-check: second-caller}
          - {id: check, x-check: task-unreachable-for-others, params: {operation: SendStreamingMessage}}

      - id: others-task-unwatched
        name: A second caller cannot subscribe to the first one's task
        level: must
        x-requirement: AUTH-SCOPE-001
        preconditions: {capabilities: {streaming: true}}
        steps:
          - {id: callers, x-check: second-caller}
          - {id: check, x-check: task-unreachable-for-others, params: {operation: SubscribeToTask}}

      - id: others-webhooks-unchanged
        name: A second caller can neither add nor delete push configs on the first one's task
        level: must
        x-requirement: AUTH-SCOPE-001
        preconditions: {capabilities: {pushNotifications: true}}
        steps:
          - {id: callers, x-check: second-caller}
          - {id: check, x-check: webhooks-safe-from-others}

      - id: like-unknown-task
        name: To a second caller, the first one's task looks like one that does not exist
        level: must
        x-requirement: AUTH-SCOPE-003
        steps:
          - {id: callers, x-check: second-caller}
          - {id: check, x-check: task-existence-hidden}

  - id: in-task-authorisation
    name: Authorisation in the middle of work (§7.6.1)
    tests:
      - id: asked-in-a-task
        name: An agent that needs authorisation answers with a task
        level: must
        x-requirement: AUTH-INTASK-001
        steps:
          - {id: check, x-check: authorisation-in-task}

      - id: auth-required-state
        name: That task rests in the auth-required state
        level: must
        x-requirement: AUTH-INTASK-002
        steps:
          - {id: check, x-check: authorisation-state}

      - id: says-what-is-needed
        name: Its status has a message
        level: must
        x-requirement: AUTH-INTASK-003
        steps:
          - {id: check, x-check: authorisation-explained}

  - id: extended-card
    name: The extended card (§3.1.11, §13.3)
    tests:
      - id: extended-card-served
        name: The declared extended card is served
        level: must
        x-requirement: CARD-EXT-001
        tags: [tour]
        steps:
          - {id: check, x-check: extended-card-served}

      - id: extended-card-absent
        name: A declared extended card that is absent gives its own error
        level: must
        x-requirement: CARD-EXT-002
        steps:
          - {id: check, x-check: extended-card-absent}

      - id: extended-card-guarded
        name: The extended card is refused without credentials, and with made-up ones
        level: must
        x-requirement: CARD-EXT-003
        steps:
          - {id: check, x-check: extended-card-guarded}

  - id: signatures
    name: Signed cards (§8.4)
    tests:
      - id: signature-verifies
        name: Each signature whose key is at hand verifies over a canonical form of the card
        level: must
        x-requirement: CARD-SIGN-001
        x-card: true
        steps:
          - {id: check, x-check: signature-verifies}

      - id: signatures-left-out
        name: The signed payload has no signatures member
        level: must
        x-requirement: CARD-SIGN-002
        x-card: true
        steps:
          - {id: check, x-check: signature-leaves-out-signatures}

      - id: alg-and-kid
        name: Each protected header names an algorithm and a key
        level: must
        x-requirement: CARD-SIGN-003
        x-card: true
        steps:
          - {id: check, x-check: signature-header}

  - id: encryption
    name: Encryption (§7.1, §10.1)
    tests:
      - id: https
        name: No JSON-RPC or HTTP+JSON interface is plain text at a public address
        level: must
        x-requirement: AUTH-TLS-001
        x-card: true
        steps:
          - {id: check, x-check: http-interfaces-use-tls}

      - id: grpc-over-tls
        name: No gRPC interface is plain text at a public address
        level: must
        x-requirement: GRPC-SVC-003
        x-card: true
        steps:
          - {id: check, x-check: grpc-interfaces-use-tls}
