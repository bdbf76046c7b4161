acts_version: "1.0"
spec_version: "1.0"
x-spec-versions: ["1.0", "0.3"]
x-shared:
  says-absent: &says-absent {one_of: [UnsupportedOperationError, TaskNotFoundError]}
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
        runner_requirements: [x-two-callers]
        steps:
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
        runner_requirements: [x-two-callers]
        steps:
          - {id: task, x-given: live-task}
          - id: hook
            operation: create_push_config
            params: {taskId: "{{task.id}}", url: "{{webhookUrl}}"}
            expect: {body: {id: {matches: "."}}}
            x-otherwise: {not_testable: it needs a push config with an ID; see PUSH-CREATE-001}
          - id: read
            operation: get_push_config
            params: {taskId: "{{task.id}}", id: "{{hook.response.id}}"}
            description: the first caller's push config must be hidden from the second
            x-identity: second
            x-accept: [{error_type: any}]
            expect: {body: {url: {not: "{{webhookUrl}}"}}}
          - id: list
            operation: list_push_configs
            params: {taskId: "{{task.id}}"}
            description: the first caller's push config must be hidden from the second
            x-identity: second
            x-accept: [{error_type: any}]
            expect: {body: {configs: {items: {url: {not: "{{webhookUrl}}"}}}}}
          - id: still-there
            operation: get_push_config
            params: {taskId: "{{task.id}}", id: "{{hook.response.id}}"}
            x-setup: true

      - id: others-task-unlisted
        name: A second caller's listing lacks the first one's task, with and without a filter
        level: must
        x-requirement: CORE-LIST-001
        runner_requirements: [x-two-callers]
        steps:
          - {id: check, x-check: task-unlisted-for-others}

      - id: others-task-uncanceled
        name: A second caller cannot cancel the first one's task
        level: must
        x-requirement: AUTH-SCOPE-001
        runner_requirements: [x-two-callers]
        steps:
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
          # A finished task would be refused to anyone.
          - {id: still-live, x-given: live-task, x-from: "{{task.response}}"}

      - id: others-task-unmessaged
        name: A second caller cannot send a message to the first one's task
        level: must
        x-requirement: AUTH-SCOPE-001
        runner_requirements: [x-two-callers]
        steps:
          - {id: task, x-given: live-task}
          - id: call
            operation: send_message
            x-ask: complete-task
            params: {message: {taskId: "{{task.id}}"}}
            x-identity: second
            x-accept: [{error_type: any}]
            x-otherwise: {not_testable: the second caller got neither an answer nor an error}
          # Starting a task of the second caller's own breaks another rule, not this one.
          - id: unreached
            description: the second caller must be refused on the first one's task
            assertion: {source: "{{call.taskId}}", match: {not: "{{task.id}}"}}
          # A finished task would be refused to anyone.
          - {id: still-live, x-given: live-task, x-from: "{{task.response}}"}

      - id: others-task-unmessaged-by-stream
        name: A second caller cannot send a streaming message to the first one's task
        level: must
        x-requirement: AUTH-SCOPE-001
        preconditions: {capabilities: {streaming: true}}
        runner_requirements: [x-two-callers]
        steps:
          - {id: task, x-given: live-task}
          - id: call
            operation: send_streaming_message
            x-ask: complete-task
            params: {message: {taskId: "{{task.id}}"}}
            expect_stream: {streams: [{disconnect_after: 1}]}
            x-identity: second
            x-accept: [{error_type: any}]
            x-otherwise: {not_testable: the second caller got neither an answer nor an error}
          # Starting a task of the second caller's own breaks another rule, not this one.
          - id: unreached
            description: the second caller must be refused on the first one's task
            assertion: {source: "{{call.taskId}}", match: {not: "{{task.id}}"}}
          # A finished task would be refused to anyone.
          - {id: still-live, x-given: live-task, x-from: "{{task.response}}"}

      - id: others-task-unwatched
        name: A second caller cannot subscribe to the first one's task
        level: must
        x-requirement: AUTH-SCOPE-001
        preconditions: {capabilities: {streaming: true}}
        runner_requirements: [x-two-callers]
        steps:
          - {id: task, x-given: live-task}
          - id: call
            operation: subscribe_to_task
            params: {id: "{{task.id}}"}
            expect_stream: {streams: [{disconnect_after: 1}]}
            x-identity: second
            x-accept: [{error_type: any}]
            x-otherwise: {not_testable: the second caller got neither an answer nor an error}
          # Starting a task of the second caller's own breaks another rule, not this one.
          - id: unreached
            description: the second caller must be refused on the first one's task
            assertion: {source: "{{call.taskId}}", match: {not: "{{task.id}}"}}
          # A finished task would be refused to anyone.
          - {id: still-live, x-given: live-task, x-from: "{{task.response}}"}

      - id: others-webhooks-unchanged
        name: A second caller can neither add nor delete push configs on the first one's task
        level: must
        x-requirement: AUTH-SCOPE-001
        preconditions: {capabilities: {pushNotifications: true}}
        runner_requirements: [x-two-callers]
        steps:
          - {id: task, x-given: live-task}
          - id: hook
            operation: create_push_config
            params: {taskId: "{{task.id}}", url: "{{webhookUrl}}"}
            expect: {body: {id: {matches: "."}}}
            x-otherwise: {not_testable: it needs a push config with an ID; see PUSH-CREATE-001}
          - id: before
            operation: get_push_config
            params: {taskId: "{{task.id}}", id: "{{hook.response.id}}"}
            x-setup: true
          - id: add
            operation: create_push_config
            params: {taskId: "{{task.id}}", url: "{{webhookUrl}}"}
            x-identity: second
            expect_error: {}
          # Deleting is idempotent, so its reply proves nothing; what the owner then sees does.
          - id: delete
            operation: delete_push_config
            params: {taskId: "{{task.id}}", id: "{{hook.response.id}}"}
            x-identity: second
            x-accept: [{error_type: any}]
          - id: after
            operation: get_push_config
            params: {taskId: "{{task.id}}", id: "{{hook.response.id}}"}
            description: the first caller's push config must outlast a delete by the second

      - id: like-unknown-task
        name: To a second caller, the first one's task looks like one that does not exist
        level: must
        x-requirement: AUTH-SCOPE-003
        runner_requirements: [x-two-callers]
        steps:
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
          - {id: task, x-given: auth-task}
          - id: read
            operation: get_task
            params: {id: "{{task.id}}"}
            x-setup: true
          - id: not-in-reply
            assertion:
              source: "{{task.response}}"
              match: {not: &explains {status: {message: {parts: {x-any: {any_of: [{text: {matches: '\S'}}, {text: {absent: true}}]}}}}}}
            x-otherwise: {pass: the reply to the send says it}
          - id: stored
            description: a message that says what authorisation is needed
            assertion: {source: "{{read.response}}", match: *explains}
            x-control:
              - {id: card, operation: get_agent_card}
              - id: no-extension
                assertion: {source: "{{card.response}}", none: {path: "capabilities.extensions[*]", match: {required: true}}}
                x-otherwise: {not_testable: "the status has no message, but a required extension may say what is needed"}

  - id: extended-card
    name: The extended card (§3.1.11, §13.3)
    tests:
      - id: extended-card-served
        name: The declared extended card is served
        level: must
        x-requirement: CARD-EXT-001
        tags: [traffic]
        steps:
          - id: public
            operation: get_agent_card
            expect: {body: {capabilities: {extendedAgentCard: true}}}
            x-otherwise: {not_applicable: the card does not declare extendedAgentCard}
          - id: card
            description: a whole agent card
            operation: get_extended_agent_card
            x-excuse:
              - {error_type: ExtendedAgentCardNotConfiguredError, not_applicable: true, reason: the agent has no extended card configured}
              - {x-if: {card.error.name: *says-absent}, reason: the agent says with the wrong error that it has none; see CARD-EXT-002}
            expect: {body: {name: {matches: "."}}}

      - id: extended-card-absent
        name: A declared extended card that is absent gives its own error
        level: must
        x-requirement: CARD-EXT-002
        steps:
          - id: public
            operation: get_agent_card
            expect: {body: {capabilities: {extendedAgentCard: true}}}
            x-otherwise: {not_applicable: the card does not declare extendedAgentCard}
          - id: card
            description: or else the declared extended card
            operation: get_extended_agent_card
            x-excuse:
              - {x-if: {card.error: null}, not_applicable: true, reason: the agent has an extended card}
              - error_type: any
                x-except: ExtendedAgentCardNotConfiguredError
                x-if: {card.error.name: {not: *says-absent}}
                reason: the operation fails; see CARD-EXT-001
            expect_error: {error_type: ExtendedAgentCardNotConfiguredError}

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
