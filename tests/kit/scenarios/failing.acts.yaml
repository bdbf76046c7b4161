# None of these passes on the reference agent. An ID gives the status that the test must get, and a
# name the words that its message must have.
acts_version: "1.0"
spec_version: "1.0"
x-anchors:
  - &missing {id: get, operation: get_task, params: {id: "{{$uuid}}"}}
  - &stream {id: stream, operation: send_streaming_message, x-ask: stream-basic}
  - &held {id: held, x-given: working-task}
  - &watch {id: watch, operation: subscribe_to_task, params: {id: "{{held.id}}"}}
  - &list {id: list, operation: list_tasks, params: {contextId: "{{$uuid}}"}}
suites:
  - id: failing
    name: Failing
    tests:
      - {id: FAIL-BARE, name: GetTask to succeed, level: must, steps: [*missing]}
      - id: FAIL-BODY
        name: "at least 1 (nothing is lost)"
        level: must
        steps: [{<<: *list, description: nothing is lost., expect: {body: {totalSize: {gte: 1}}}}]
      - {id: FAIL-NO-ERROR, name: an error, level: must, steps: [{<<: *list, expect_error: {}}]}
      - {id: FAIL-ERROR-TYPE, name: TaskNotCancelableError, level: must, steps: [{<<: *missing, expect_error: {error_type: TaskNotCancelableError}}]}
      - {id: FAIL-ERROR-MESSAGE, name: error.message, level: must, steps: [{<<: *missing, expect_error: {message: other}}]}
      - {id: FAIL-ERROR-DETAILS, name: error.details, level: must, steps: [{<<: *missing, expect_error: {details: {reason: OTHER}}}]}
      - {id: FAIL-NOT-ACCEPTED, name: to succeed, level: must, steps: [{<<: *missing, x-accept: [{error_type: InternalError}]}]}
      - {id: FAIL-STATUS, name: HTTP status, level: must, steps: [{<<: *list, expect: {status: 404}}]}
      - {id: FAIL-HEADER, name: header X-Other, level: must, transport: [rest], steps: [{<<: *list, expect: {headers: {X-Other: a}}}]}
      - {id: FAIL-DURATION, name: at least 3600000 ms, level: must, steps: [{<<: *list, min_duration_ms: 3600000}]}
      - {id: FAIL-CAPTURE, name: "tasks[0].id", level: must, steps: [{<<: *list, capture: {id: "tasks[0].id"}}]}
      - {id: FAIL-POLL, name: within 2 attempts, level: must, steps: [{<<: *list, repeat: {until: totalSize != 0, max_attempts: 2, delay_ms: 1}}]}
      - {id: FAIL-CLAIM, name: at least one match, level: must, steps: [*list], assertions: [{source: list.response, any: {path: "tasks[*]", match: {}}}]}
      - {id: FAIL-RAW, name: to succeed, level: must, transport: [rest], steps: [{id: raw, raw: {method: GET, path: /tasks/none}, x-service-headers: true}]}
      - {id: FAIL-TOO-FEW, name: at least 99 events, level: must, steps: [{<<: *stream, expect_stream: {min_count: 99}}]}
      - {id: FAIL-TOO-MANY, name: at most 1 event, level: must, steps: [{<<: *stream, expect_stream: {max_count: 1}}]}
      - {id: FAIL-POSITION, name: "events[1].task", level: must, steps: [{<<: *stream, expect_stream: {events: [{}, {task: {}}]}}]}
      - {id: FAIL-NOWHERE, name: an event with message, level: must, steps: [{<<: *stream, expect_stream: {events: [{match: any_position, message: {}}]}}]}
      - {id: FAIL-EACH, name: "events[1].task", level: must, steps: [{<<: *stream, expect_stream: {each_event: {task: {}}}}]}
      - {id: FAIL-FINAL, name: TASK_STATE_FAILED, level: must, steps: [{<<: *stream, expect_stream: {final_event: {status: {state: TASK_STATE_FAILED}}}}]}
      - {id: FAIL-CLOSED, name: still open 60000 ms, level: must, steps: [{<<: *stream, expect_stream: {stays_open_ms: 60000}}]}
      - {id: FAIL-OVERRUN, name: done within 50 ms, level: must, steps: [*held, {<<: *watch, expect_stream: {timeout_ms: 50}}]}
      - {id: FAIL-OPEN-STREAM, name: an error, level: must, steps: [*held, {<<: *watch, expect_error: {}}]}
      - {id: FAIL-BACKGROUND, name: GetTask to succeed, level: must, steps: [{<<: *missing, background: true}, *list]}
      - id: FAIL-WEBHOOK
        name: at most 0 events
        level: must
        steps:
          - *held
          - {id: register, operation: create_push_config, params: {taskId: "{{held.id}}", url: "{{webhookUrl}}"}}
          - {id: cancel, operation: cancel_task, params: {id: "{{held.id}}"}}
          - {id: silence, expect_webhook: {max_count: 0, timeout_ms: 60000}}

      - {id: SKIPPED-CAPABILITY, name: does not declare streaming, level: must, preconditions: {capabilities: {streaming: false}}, steps: [*list]}
      - {id: SKIPPED-SKILL, name: the skill juggling, level: must, preconditions: {skills: [{id: juggling}]}, steps: [*list]}
      - {id: SKIPPED-EXTENSION, name: the extension urn:none, level: must, preconditions: {extensions: ["urn:none"]}, steps: [*list]}
      - {id: SKIPPED-VERSION, name: protocol version 7.0, level: must, preconditions: {protocol_versions: [7.0]}, steps: [*list]}
      - id: SKIPPED-EXCUSE
        name: it has no tasks
        level: must
        steps: [{<<: *list, x-excuse: [{body: {tasks: []}, reason: it has no tasks, not_applicable: true}]}]

      - {id: UNTESTED-EXCUSE, name: it is gone, level: must, steps: [{<<: *missing, x-excuse: [{error_type: TaskNotFoundError, reason: it is gone}]}]}
      - {id: UNTESTED-CLIENT, name: it tests a client, level: must, steps: [{id: parse, client_response: {}, expect_parsed: {}}]}
      - {id: UNTESTED-TOKEN, name: define insufficientAuthToken, level: must, steps: [{<<: *list, x-headers: {Authorization: "{{insufficientAuthToken}}"}}]}
      - id: UNTESTED-CAPTURE
        name: has no `id`
        level: must
        steps:
          - {<<: *missing, x-accept: [{error_type: any}], capture: {id: id}}
          - {id: again, operation: get_task, params: {id: "{{get.id}}"}}
