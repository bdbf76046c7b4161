acts_version: "1.0"
spec_version: "1.0"
x-spec-versions: ["1.0", "0.3"]
x-shared:
  address-refused: &address-refused
    error_type: any
    reason: the agent refuses a send with the kit's webhook address, as §13.2 allows; --webhook-host can name one that it accepts
  ended: &ended {one_of: [TASK_STATE_COMPLETED, TASK_STATE_FAILED, TASK_STATE_CANCELED, TASK_STATE_REJECTED]}
  tells-the-end: &tells-the-end
    - match: any_position
      description: a call for the end of the task
      # An unreadable call fails PUSH-DELIVER-003 instead.
      any_of: [{status: {state: *ended}}, {not: {any_of: [{id: {matches: "."}}, {taskId: {matches: "."}}]}}]
suites:
  - id: must-push
    name: Push notifications
    tests:
      - id: assigns-an-id
        x-requirement: PUSH-CREATE-001
        level: must
        min_spec_version: "1.0"
        name: A webhook registered without an ID is given one
        preconditions: {capabilities: {pushNotifications: true}}
        tags: [traffic]
        steps:
          - {id: task, x-given: live-task}
          - id: create
            operation: create_push_config
            params: {taskId: "{{task.id}}", url: "{{webhookUrl}}"}
            expect: {body: {id: {matches: "."}, url: "{{webhookUrl}}", taskId: {one_of: ["{{task.id}}", ""]}}}

      - id: outlasts-a-turn
        x-requirement: PUSH-CREATE-002
        level: must
        name: A webhook is still registered after another turn
        preconditions: {capabilities: {pushNotifications: true}}
        steps:
          - {id: task, x-given: waiting-task}
          - id: hook
            operation: create_push_config
            params: {taskId: "{{task.id}}", url: "{{webhookUrl}}?hook", id: "{{$uuid}}"}
            x-setup: true
            capture: {id: id}
          - id: before
            operation: get_push_config
            params: {taskId: "{{task.id}}", id: "{{hook.id}}"}
            x-setup: true
          - id: turn
            operation: send_message
            params: {message: {taskId: "{{task.id}}", contextId: "{{task.contextId}}"}}
            x-ask: input-required
            x-excuse:
              - {error_type: any, reason: the agent refused the follow-up}
              - body: {task: {status: {state: {not: TASK_STATE_INPUT_REQUIRED}}}}
                reason: it needs a task that asks for input twice
          - id: after
            operation: get_push_config
            params: {taskId: "{{task.id}}", id: "{{hook.id}}"}
            expect: {body: {url: "{{webhookUrl}}?hook"}}

      - id: create-on-unknown-task
        x-requirement: PUSH-CREATE-003
        level: must
        name: A webhook cannot be registered on an unknown task
        preconditions: {capabilities: {pushNotifications: true}}
        tags: [traffic]
        steps:
          - id: create
            operation: create_push_config
            params: {taskId: "{{$uuid}}", url: "{{webhookUrl}}"}
            x-excuse: [{error_type: InvalidParamsError, reason: the agent refuses the address first; --webhook-host can name another}]
            expect_error: {error_type: TaskNotFoundError}

      - id: given-in-send
        x-requirement: PUSH-CREATE-004
        level: must
        name: A webhook in a send is listed or called
        preconditions: {capabilities: {pushNotifications: true}}
        steps:
          - id: send
            operation: send_message
            x-ask: input-required
            params: {configuration: {taskPushNotificationConfig: {url: "{{webhookUrl}}"}}}
            x-excuse: [*address-refused]
            x-needs-task: true
          - {id: task, x-given: task, x-from: "{{send.response.task}}"}
          - id: still-live
            assertion: {source: "{{task.response.status.state}}", match: {not: *ended}}
            x-otherwise:
              instead:
                - id: called
                  expect_webhook: {x-task-ended: true}
          - id: not-called
            expect_webhook: {max_count: 0, timeout_ms: 0}
            x-otherwise: {pass: the webhook was called}
          - id: list
            operation: list_push_configs
            params: {taskId: "{{task.id}}"}
            x-setup: true
          - id: listed
            description: the send's webhook, which was not called either
            assertion: {source: "{{list.response}}", any: {path: "configs[*]", match: {url: "{{webhookUrl}}"}}}
            x-control:
              - id: hook
                operation: create_push_config
                params: {taskId: "{{task.id}}", url: "{{otherWebhookUrl}}"}
                x-setup: true
              - id: again
                operation: list_push_configs
                params: {taskId: "{{task.id}}"}
                x-setup: true
              - id: other-listed
                assertion: {source: "{{again.response}}", any: {path: "configs[*]", match: {url: "{{otherWebhookUrl}}"}}}
                x-otherwise: {not_testable: "no webhook is listed, however it was registered; see PUSH-LIST-001"}

      - id: given-in-stream
        x-requirement: PUSH-CREATE-004
        level: must
        name: A webhook in a streaming send is listed or called
        preconditions: {capabilities: {pushNotifications: true, streaming: true}}
        steps:
          - id: send
            operation: send_streaming_message
            x-ask: input-required
            params: {configuration: {taskPushNotificationConfig: {url: "{{webhookUrl}}"}}}
            x-excuse: [*address-refused]
            x-needs-task: true
          - {id: task, x-given: task, x-from: "{{send.response[0].task}}"}
          - id: still-live
            assertion: {source: "{{task.response.status.state}}", match: {not: *ended}}
            x-otherwise:
              instead:
                - id: called
                  expect_webhook: {x-task-ended: true}
          - id: not-called
            expect_webhook: {max_count: 0, timeout_ms: 0}
            x-otherwise: {pass: the webhook was called}
          - id: list
            operation: list_push_configs
            params: {taskId: "{{task.id}}"}
            x-setup: true
          - id: listed
            description: the send's webhook, which was not called either
            assertion: {source: "{{list.response}}", any: {path: "configs[*]", match: {url: "{{webhookUrl}}"}}}
            x-control:
              - id: hook
                operation: create_push_config
                params: {taskId: "{{task.id}}", url: "{{otherWebhookUrl}}"}
                x-setup: true
              - id: again
                operation: list_push_configs
                params: {taskId: "{{task.id}}"}
                x-setup: true
              - id: other-listed
                assertion: {source: "{{again.response}}", any: {path: "configs[*]", match: {url: "{{otherWebhookUrl}}"}}}
                x-otherwise: {not_testable: "no webhook is listed, however it was registered; see PUSH-LIST-001"}

      - id: read-back
        x-requirement: PUSH-GET-001
        level: must
        name: Each of two configurations is read back by its ID
        preconditions: {capabilities: {pushNotifications: true}}
        steps:
          - {id: task, x-given: live-task}
          - id: first
            operation: create_push_config
            params: {taskId: "{{task.id}}", url: "{{webhookUrl}}?first", id: "{{$uuid}}", token: tck-note}
            x-setup: true
            capture: {id: id}
          - id: second
            operation: create_push_config
            params: {taskId: "{{task.id}}", url: "{{webhookUrl}}?second", id: "{{$uuid}}"}
            x-setup: true
            capture: {id: id}
          - id: read-first
            operation: get_push_config
            params: {taskId: "{{task.id}}", id: "{{first.id}}"}
            expect: {body: {id: "{{first.id}}", url: "{{webhookUrl}}?first"}}
          - id: read-second
            operation: get_push_config
            params: {taskId: "{{task.id}}", id: "{{second.id}}"}
            expect: {body: {id: "{{second.id}}", url: "{{webhookUrl}}?second"}}

      - id: unknown-config
        x-requirement: PUSH-GET-002
        level: must
        name: An unknown ID is not found, though the task has a webhook
        preconditions: {capabilities: {pushNotifications: true}}
        steps:
          - {id: task, x-given: live-task}
          - id: hook
            operation: create_push_config
            params: {taskId: "{{task.id}}", url: "{{webhookUrl}}?hook", id: "{{$uuid}}"}
            x-setup: true
            capture: {id: id}
          - id: read
            operation: get_push_config
            params: {taskId: "{{task.id}}", id: "{{$uuid}}"}
            expect_error: {error_type: TaskNotFoundError}
          - id: under-another-task
            operation: get_push_config
            params: {taskId: "{{$uuid}}", id: "{{hook.id}}"}
            expect_error: {error_type: TaskNotFoundError}

      - id: config-of-unknown-task
        x-requirement: PUSH-GET-002
        level: must
        name: A configuration of an unknown task is not found
        preconditions: {capabilities: {pushNotifications: true}}
        steps:
          - id: read
            operation: get_push_config
            params: {taskId: "{{$uuid}}", id: "{{$uuid}}"}
            expect_error: {error_type: TaskNotFoundError}

      - id: lists-all
        x-requirement: PUSH-LIST-001
        level: must
        name: Both configurations of a task are listed
        tags: [traffic]
        preconditions: {capabilities: {pushNotifications: true}}
        steps:
          - {id: task, x-given: live-task}
          - id: first
            operation: create_push_config
            params: {taskId: "{{task.id}}", url: "{{webhookUrl}}?first", id: "{{$uuid}}"}
            x-setup: true
            capture: {id: id}
          - id: second
            operation: create_push_config
            params: {taskId: "{{task.id}}", url: "{{webhookUrl}}?second", id: "{{$uuid}}"}
            x-setup: true
            capture: {id: id}
          - id: list
            operation: list_push_configs
            params: {taskId: "{{task.id}}"}
            x-excuse: [{body: {nextPageToken: {matches: "."}}, reason: the agent pages a list of two}]
            assertions:
              - {source: "{{list.response}}", any: {path: "configs[*]", match: {url: "{{webhookUrl}}?first"}}}
              - {source: "{{list.response}}", any: {path: "configs[*]", match: {url: "{{webhookUrl}}?second"}}}

      - id: page-has-a-token
        x-requirement: PUSH-LIST-001
        level: must
        min_spec_version: "1.0"
        name: A page that leaves a configuration out has a token for the next
        preconditions: {capabilities: {pushNotifications: true}}
        steps:
          - {id: task, x-given: live-task}
          - id: first
            operation: create_push_config
            params: {taskId: "{{task.id}}", url: "{{webhookUrl}}?first", id: "{{$uuid}}"}
            x-setup: true
            capture: {id: id}
          - id: second
            operation: create_push_config
            params: {taskId: "{{task.id}}", url: "{{webhookUrl}}?second", id: "{{$uuid}}"}
            x-setup: true
            capture: {id: id}
          - id: list
            operation: list_push_configs
            params: {taskId: "{{task.id}}", pageSize: 1}
            x-accept: [{body: {configs: {count: 2}}}]
            expect: {body: {nextPageToken: {matches: "."}}}

      - id: list-of-unknown-task
        x-requirement: PUSH-LIST-002
        level: must
        name: The configurations of an unknown task are not found
        preconditions: {capabilities: {pushNotifications: true}}
        steps:
          - id: list
            operation: list_push_configs
            params: {taskId: "{{$uuid}}"}
            expect_error: {error_type: TaskNotFoundError}

      - id: lists-no-other
        x-requirement: PUSH-LIST-003
        level: must
        name: Another task's configuration is not listed
        preconditions: {capabilities: {pushNotifications: true}}
        steps:
          - {id: task, x-given: live-task}
          - {id: other, x-given: live-task}
          - id: foreign
            operation: create_push_config
            params: {taskId: "{{other.id}}", url: "{{webhookUrl}}?foreign", id: "{{$uuid}}"}
            x-setup: true
            capture: {id: id}
          - id: own
            operation: create_push_config
            params: {taskId: "{{task.id}}", url: "{{webhookUrl}}?own", id: "{{$uuid}}"}
            x-setup: true
            capture: {id: id}
          - id: list
            operation: list_push_configs
            params: {taskId: "{{task.id}}"}
            assertions:
              - {source: "{{list.response}}", none: {path: "configs[*]", match: {url: "{{webhookUrl}}?foreign"}}}
          - id: lists-own
            assertion: {source: "{{list.response}}", any: {path: "configs[*]", match: {url: "{{webhookUrl}}?own"}}}
            x-otherwise: {not_testable: "the task's own configuration is not listed either; see PUSH-LIST-001"}

      - id: gone-after-delete
        x-requirement: PUSH-DEL-001
        level: must
        name: A deleted configuration is neither listed nor read
        preconditions: {capabilities: {pushNotifications: true}}
        tags: [traffic]
        steps:
          - {id: task, x-given: live-task}
          - id: hook
            operation: create_push_config
            params: {taskId: "{{task.id}}", url: "{{webhookUrl}}?hook", id: "{{$uuid}}"}
            x-setup: true
            capture: {id: id}
          - id: delete
            operation: delete_push_config
            params: {taskId: "{{task.id}}", id: "{{hook.id}}"}
          - id: list
            operation: list_push_configs
            params: {taskId: "{{task.id}}"}
            assertions:
              - {source: "{{list.response}}", none: {path: "configs[*]", match: {url: "{{webhookUrl}}?hook"}}}
          - id: read
            operation: get_push_config
            params: {taskId: "{{task.id}}", id: "{{hook.id}}"}
            expect_error: {}

      - id: delete-twice
        x-requirement: PUSH-DEL-002
        level: must
        name: A second delete succeeds or finds nothing
        preconditions: {capabilities: {pushNotifications: true}}
        steps:
          - {id: task, x-given: live-task}
          - id: hook
            operation: create_push_config
            params: {taskId: "{{task.id}}", url: "{{webhookUrl}}?hook", id: "{{$uuid}}"}
            x-setup: true
            capture: {id: id}
          - id: delete
            operation: delete_push_config
            params: {taskId: "{{task.id}}", id: "{{hook.id}}"}
            x-setup: true
          - id: again
            operation: delete_push_config
            params: {taskId: "{{task.id}}", id: "{{hook.id}}"}
            x-accept: [{error_type: TaskNotFoundError}]

      - id: delete-on-unknown-task
        x-requirement: PUSH-DEL-003
        level: must
        name: Deleting on an unknown task is not found
        preconditions: {capabilities: {pushNotifications: true}}
        steps:
          - id: delete
            operation: delete_push_config
            params: {taskId: "{{$uuid}}", id: "{{$uuid}}"}
            expect_error: {error_type: TaskNotFoundError}

      - id: silent-after-delete
        x-requirement: PUSH-DEL-004
        level: must
        name: A deleted webhook is not called while its neighbour is
        preconditions: {capabilities: {pushNotifications: true}}
        tags: [slow]
        steps:
          - {id: task, x-given: live-task}
          - id: deleted
            operation: create_push_config
            params: {taskId: "{{task.id}}", url: "{{webhookUrl}}", id: "{{$uuid}}"}
            x-setup: true
            x-excuse: [{body: {id: ""}, reason: it needs a configuration with an ID; see PUSH-CREATE-001}]
          - id: kept
            operation: create_push_config
            params: {taskId: "{{task.id}}", url: "{{otherWebhookUrl}}", id: "{{$uuid}}"}
            x-setup: true
          - id: delete
            operation: delete_push_config
            params: {taskId: "{{task.id}}", id: "{{deleted.response.id}}"}
            x-setup: true
          - {id: still-live, x-given: live-task, x-from: "{{task.response}}"}
          - {id: end, x-given: finished-task, x-from: "{{task.response}}"}
          - id: wait
            expect_webhook:
              x-task-ended: true
              x-url: "{{otherWebhookUrl}}"
              min_count: 0
          # Other work, so that a busy agent has had time for a second call.
          - {id: other, x-given: task}
          # Calls to two webhooks leave together, but need not arrive together. One about an update from
          # before the deletion may still come; one about the end cannot be such.
          - id: silent
            delay_ms: 300
            description: no call about the task's end after the configuration was deleted
            expect_webhook: {min_count: 0, timeout_ms: 0, each_event: {not: {status: {state: *ended}}}}
          - id: neighbour-called
            expect_webhook: {x-url: "{{otherWebhookUrl}}", timeout_ms: 0, events: [{match: any_position, status: {state: *ended}}]}
            x-otherwise: {not_testable: "the other webhook did not hear of the task's end either; --webhook-host can name another address"}

      - id: neighbour-stays
        x-requirement: PUSH-DEL-005
        level: must
        name: The other configuration is still there
        preconditions: {capabilities: {pushNotifications: true}}
        steps:
          - {id: task, x-given: live-task}
          - id: doomed
            operation: create_push_config
            params: {taskId: "{{task.id}}", url: "{{webhookUrl}}?doomed", id: "{{$uuid}}"}
            x-setup: true
            capture: {id: id}
          - id: kept
            operation: create_push_config
            params: {taskId: "{{task.id}}", url: "{{webhookUrl}}?kept", id: "{{$uuid}}"}
            x-setup: true
            capture: {id: id}
          - id: before
            operation: get_push_config
            params: {taskId: "{{task.id}}", id: "{{kept.id}}"}
            x-setup: true
          - id: delete
            operation: delete_push_config
            params: {taskId: "{{task.id}}", id: "{{doomed.id}}"}
            x-setup: true
          - id: after
            operation: get_push_config
            params: {taskId: "{{task.id}}", id: "{{kept.id}}"}
            expect: {body: {url: "{{webhookUrl}}?kept"}}

      - id: bearer-credentials
        x-requirement: PUSH-DELIVER-001
        level: must
        name: Calls carry a Bearer token
        preconditions: {capabilities: {pushNotifications: true}}
        tags: [slow]
        steps:
          - id: task
            x-given: live-task
            x-otherwise:
              instead:
                - id: send
                  operation: send_message
                  x-ask: stream-chunked
                  params: {configuration: {taskPushNotificationConfig: {url: "{{webhookUrl}}", authentication: {scheme: Bearer, credentials: tck-webhook-sample}}}}
                  x-excuse: [*address-refused]
                  x-needs-task: true
                - {id: task, x-given: task, x-from: "{{send.response.task}}"}
                - id: called
                  expect_webhook:
                    x-task-ended: true
                    x-headers:
                      Authorization:
                        ends_with: " {{send.request.configuration.taskPushNotificationConfig.authentication.credentials}}"
                        matches: "^(?i:{{send.request.configuration.taskPushNotificationConfig.authentication.scheme}}) +\\S+$"
          - id: hook
            operation: create_push_config
            params: {taskId: "{{task.id}}", url: "{{webhookUrl}}", id: "{{$uuid}}", authentication: {scheme: Bearer, credentials: tck-webhook-sample}}
            x-setup: true
          - {id: end, x-given: finished-task, x-from: "{{task.response}}"}
          - id: called
            expect_webhook:
              x-task-ended: true
              x-headers:
                Authorization:
                  ends_with: " {{hook.request.authentication.credentials}}"
                  matches: "^(?i:{{hook.request.authentication.scheme}}) +\\S+$"

      - id: basic-credentials
        x-requirement: PUSH-DELIVER-001
        level: must
        name: Calls carry Basic credentials
        preconditions: {capabilities: {pushNotifications: true}}
        tags: [slow]
        steps:
          - id: task
            x-given: live-task
            x-otherwise:
              instead:
                - id: send
                  operation: send_message
                  x-ask: stream-chunked
                  params: {configuration: {taskPushNotificationConfig: {url: "{{webhookUrl}}", authentication: {scheme: Basic, credentials: dGNrOnNhbXBsZQ==}}}}
                  x-excuse: [*address-refused]
                  x-needs-task: true
                - {id: task, x-given: task, x-from: "{{send.response.task}}"}
                - id: called
                  expect_webhook:
                    x-task-ended: true
                    x-headers:
                      Authorization:
                        ends_with: " {{send.request.configuration.taskPushNotificationConfig.authentication.credentials}}"
                        matches: "^(?i:{{send.request.configuration.taskPushNotificationConfig.authentication.scheme}}) +\\S+$"
          - id: hook
            operation: create_push_config
            params: {taskId: "{{task.id}}", url: "{{webhookUrl}}", id: "{{$uuid}}", authentication: {scheme: Basic, credentials: dGNrOnNhbXBsZQ==}}
            x-setup: true
          - {id: end, x-given: finished-task, x-from: "{{task.response}}"}
          - id: called
            expect_webhook:
              x-task-ended: true
              x-headers:
                Authorization:
                  ends_with: " {{hook.request.authentication.credentials}}"
                  matches: "^(?i:{{hook.request.authentication.scheme}}) +\\S+$"

      - id: both-are-called
        x-requirement: PUSH-DELIVER-002
        level: must
        name: Both webhooks of a task hear of its end
        preconditions: {capabilities: {pushNotifications: true}}
        tags: [slow]
        steps:
          - id: task
            x-given: live-task
            x-otherwise:
              instead:
                # Only one webhook fits in a send.
                - id: send
                  operation: send_message
                  x-ask: stream-chunked
                  params: {configuration: {taskPushNotificationConfig: {url: "{{webhookUrl}}"}}}
                  x-excuse: [*address-refused]
                  x-needs-task: true
                - {id: task, x-given: task, x-from: "{{send.response.task}}"}
                - id: called
                  expect_webhook: {x-task-ended: true}
          - id: first
            operation: create_push_config
            params: {taskId: "{{task.id}}", url: "{{webhookUrl}}", id: "{{$uuid}}"}
            x-setup: true
          - id: second
            operation: create_push_config
            params: {taskId: "{{task.id}}", url: "{{otherWebhookUrl}}", id: "{{$uuid}}"}
            x-setup: true
          - {id: end, x-given: finished-task, x-from: "{{task.response}}"}
          - id: first-called
            expect_webhook:
              x-task-ended: true
              events: *tells-the-end
            x-control:
              - id: neighbour
                expect_webhook:
                  x-task-ended: true
                  x-url: "{{otherWebhookUrl}}"
                x-otherwise:
                  instead:
                    - id: send
                      operation: send_message
                      x-ask: stream-chunked
                      params: {configuration: {taskPushNotificationConfig: {url: "{{webhookUrl}}"}}}
                      x-excuse: [*address-refused]
                      x-needs-task: true
                    - {id: task, x-given: task, x-from: "{{send.response.task}}"}
                    - id: called
                      expect_webhook: {x-task-ended: true}
          - id: second-called
            expect_webhook:
              x-task-ended: true
              x-url: "{{otherWebhookUrl}}"
              events: *tells-the-end

      - id: completion-is-pushed
        x-requirement: PUSH-DELIVER-002
        level: must
        name: The end of work that outlasts its send is pushed
        preconditions: {capabilities: {pushNotifications: true}}
        tags: [slow]
        steps:
          - id: send
            operation: send_message
            x-ask: long-running
            params: {configuration: {returnImmediately: true, taskPushNotificationConfig: {url: "{{webhookUrl}}"}}}
            x-excuse: [*address-refused]
            x-needs-task: true
          - id: outlasts
            assertion: {source: "{{send.state}}", match: {not: *ended}}
            x-otherwise: {not_testable: it needs work that outlasts its send; --prompt long-running=TEXT can name words that give some}
          - {id: task, x-given: task, x-from: "{{send.response.task}}"}
          - id: finished
            assertion: {source: "{{task.response.status.state}}", match: *ended}
            x-otherwise: {not_testable: it needs work that ends by itself; --prompt long-running=TEXT can name words that give some}
          - id: called
            description: the task finished after its send had returned
            expect_webhook: {x-task-ended: true, events: *tells-the-end}

      - id: cancel-is-pushed
        x-requirement: PUSH-DELIVER-002
        level: must
        name: A cancellation is pushed like any other update
        preconditions: {capabilities: {pushNotifications: true}}
        tags: [slow]
        steps:
          - {id: task, x-given: live-task}
          - id: hook
            operation: create_push_config
            params: {taskId: "{{task.id}}", url: "{{webhookUrl}}", id: "{{$uuid}}"}
            x-setup: true
          - {id: end, x-given: canceled-task, x-from: "{{task.response}}"}
          - id: called
            expect_webhook: {x-task-ended: true}
            description: a call for the cancellation, as for other updates
            x-control:
              - {id: task, x-given: live-task}
              - id: hook
                operation: create_push_config
                params: {taskId: "{{task.id}}", url: "{{otherWebhookUrl}}", id: "{{$uuid}}"}
                x-setup: true
              - {id: end, x-given: finished-task, x-from: "{{task.response}}"}
              - id: called
                expect_webhook:
                  x-task-ended: true
                  x-url: "{{otherWebhookUrl}}"

      - id: task-is-pushed
        x-requirement: PUSH-DELIVER-003
        level: must
        name: A task's updates arrive at its webhook in the standard form
        preconditions: {capabilities: {pushNotifications: true}}
        tags: [traffic, slow]
        steps:
          # The watchers judge each call; this makes sure that there are some.
          - id: task
            x-given: live-task
            x-otherwise:
              instead:
                - id: send
                  operation: send_message
                  x-ask: stream-chunked
                  params: {configuration: {taskPushNotificationConfig: {url: "{{webhookUrl}}"}}}
                  x-excuse: [*address-refused]
                  x-needs-task: true
                - {id: task, x-given: task, x-from: "{{send.response.task}}"}
                - id: called
                  expect_webhook: {x-task-ended: true}
          - id: hook
            operation: create_push_config
            params: {taskId: "{{task.id}}", url: "{{webhookUrl}}", id: "{{$uuid}}"}
            x-setup: true
          - {id: end, x-given: finished-task, x-from: "{{task.response}}"}
          - id: called
            expect_webhook: {x-task-ended: true}

      - id: hears-own-task
        x-requirement: PUSH-DELIVER-005
        level: must
        name: Two webhooks on two tasks each hear their own
        preconditions: {capabilities: {pushNotifications: true}}
        tags: [slow]
        steps:
          - id: task
            x-given: live-task
            x-otherwise:
              instead:
                - id: send
                  operation: send_message
                  x-ask: stream-chunked
                  params: {configuration: {taskPushNotificationConfig: {url: "{{webhookUrl}}"}}}
                  x-excuse: [*address-refused]
                  x-needs-task: true
                - {id: task, x-given: task, x-from: "{{send.response.task}}"}
                - id: send-other
                  operation: send_message
                  x-ask: stream-chunked
                  params: {configuration: {taskPushNotificationConfig: {url: "{{otherWebhookUrl}}"}}}
                  x-excuse: [*address-refused]
                  x-needs-task: true
                - {id: other, x-given: task, x-from: "{{send-other.response.task}}"}
                - id: called
                  expect_webhook:
                    x-task-ended: true
                    each_event: {not: {any_of: [{id: {matches: ".", not: "{{task.id}}"}}, {taskId: {matches: ".", not: "{{task.id}}"}}]}}
                  description: only calls about the webhook's own task
                - id: other-called
                  expect_webhook:
                    x-task-ended: true
                    x-url: "{{otherWebhookUrl}}"
                    each_event: {not: {any_of: [{id: {matches: ".", not: "{{other.id}}"}}, {taskId: {matches: ".", not: "{{other.id}}"}}]}}
                  description: only calls about the webhook's own task
          - {id: other, x-given: live-task}
          - id: hook
            operation: create_push_config
            params: {taskId: "{{task.id}}", url: "{{webhookUrl}}", id: "{{$uuid}}"}
            x-setup: true
          - id: other-hook
            operation: create_push_config
            params: {taskId: "{{other.id}}", url: "{{otherWebhookUrl}}", id: "{{$uuid}}"}
            x-setup: true
          - {id: end, x-given: finished-task, x-from: "{{task.response}}"}
          - {id: other-end, x-given: finished-task, x-from: "{{other.response}}"}
          - id: called
            expect_webhook:
              x-task-ended: true
              each_event: {not: {any_of: [{id: {matches: ".", not: "{{task.id}}"}}, {taskId: {matches: ".", not: "{{task.id}}"}}]}}
            description: only calls about the webhook's own task
          - id: other-called
            expect_webhook:
              x-task-ended: true
              x-url: "{{otherWebhookUrl}}"
              each_event: {not: {any_of: [{id: {matches: ".", not: "{{other.id}}"}}, {taskId: {matches: ".", not: "{{other.id}}"}}]}}
            description: only calls about the webhook's own task
