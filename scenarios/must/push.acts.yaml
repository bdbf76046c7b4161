acts_version: "1.0"
spec_version: "1.0"
suites:
  - id: must-push
    name: Push notifications
    tests:
      - id: assigns-an-id
        x-requirement: PUSH-CREATE-001
        level: must
        name: A webhook registered without an ID is given one
        preconditions: {capabilities: {pushNotifications: true}}
        tags: [tour]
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

      - id: outlasts-another
        x-requirement: PUSH-CREATE-005
        level: must
        name: A webhook is still registered after a second one without an ID
        preconditions: {capabilities: {pushNotifications: true}}
        steps:
          - {id: task, x-given: live-task}
          - id: first
            operation: create_push_config
            params: {taskId: "{{task.id}}", url: "{{webhookUrl}}?first"}
            x-setup: true
            capture: {id: id}
          - id: second
            operation: create_push_config
            params: {taskId: "{{task.id}}", url: "{{webhookUrl}}?second"}
            x-setup: true
            capture: {id: id}
          - id: read
            operation: get_push_config
            params: {taskId: "{{task.id}}", id: "{{first.id}}"}
            description: each registration without an ID needs one of its own
            expect: {body: {url: "{{webhookUrl}}?first"}}

      - id: create-on-unknown-task
        x-requirement: PUSH-CREATE-003
        level: must
        name: A webhook cannot be registered on an unknown task
        preconditions: {capabilities: {pushNotifications: true}}
        tags: [tour]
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
          - {id: check, x-check: webhook-in-send}

      - id: given-in-stream
        x-requirement: PUSH-CREATE-004
        level: must
        name: A webhook in a streaming send is listed or called
        preconditions: {capabilities: {pushNotifications: true, streaming: true}}
        steps:
          - {id: check, x-check: webhook-in-send, params: {stream: true}}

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
        tags: [tour]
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

      - id: gone-after-delete
        x-requirement: PUSH-DEL-001
        level: must
        name: A deleted configuration is neither listed nor read
        preconditions: {capabilities: {pushNotifications: true}}
        tags: [tour]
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
          - {id: check, x-check: webhook-is-silent-after-delete}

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
          - {id: check, x-check: webhook-gets-credentials, params: {scheme: Bearer, credentials: tck-webhook-sample}}

      - id: basic-credentials
        x-requirement: PUSH-DELIVER-001
        level: must
        name: Calls carry Basic credentials
        preconditions: {capabilities: {pushNotifications: true}}
        tags: [slow]
        steps:
          - {id: check, x-check: webhook-gets-credentials, params: {scheme: Basic, credentials: dGNrOnNhbXBsZQ==}}

      - id: both-are-called
        x-requirement: PUSH-DELIVER-002
        level: must
        name: Both webhooks of a task hear of its end
        preconditions: {capabilities: {pushNotifications: true}}
        tags: [slow]
        steps:
          - {id: check, x-check: webhooks-are-all-called}

      - id: cancel-is-pushed
        x-requirement: PUSH-DELIVER-002
        level: must
        name: A cancellation is pushed like any other update
        preconditions: {capabilities: {pushNotifications: true}}
        tags: [slow]
        steps:
          - {id: check, x-check: webhook-hears-cancel}

      - id: task-is-pushed
        x-requirement: PUSH-DELIVER-003
        level: must
        name: A task's updates arrive as StreamResponse objects
        preconditions: {capabilities: {pushNotifications: true}}
        tags: [tour, slow]
        steps:
          - {id: check, x-check: webhook-is-called}

      - id: hears-own-task
        x-requirement: PUSH-DELIVER-005
        level: must
        name: Two webhooks on two tasks each hear their own
        preconditions: {capabilities: {pushNotifications: true}}
        tags: [slow]
        steps:
          - {id: check, x-check: webhook-hears-own-task}
