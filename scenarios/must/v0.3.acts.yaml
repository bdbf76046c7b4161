# Tests that only 0.3 has, and its forms of those that must spell out a request.
acts_version: "1.0"
spec_version: "0.3"
x-shared:
  words-refused: &words-refused
    error_type: {one_of: [ContentTypeNotSupportedError, InvalidParamsError]}
    reason: it needs a message that the agent accepts; --prompt complete-task=TEXT can name words that give one
  json: &json {Content-Type: application/json}
suites:
  - id: must-v03
    name: A2A 0.3
    tests:
      - id: with-referenced-task
        x-requirement: V03-CORE-SEND-006
        level: must
        name: A message may refer to an earlier task
        transport: [jsonrpc]
        description: The proto has no such field.
        steps:
          - {id: earlier, x-given: shared-task}
          - id: send
            operation: send_message
            x-ask: complete-task
            params: {message: {referenceTaskIds: ["{{earlier.id}}"]}}
            x-control: [{id: plain, operation: send_message, x-ask: complete-task, x-setup: true, x-excuse: [*words-refused]}]
            x-excuse: [{error_type: UnsupportedOperationError, not_applicable: true, reason: the agent does not support this part of a send}]

      - id: running-task-is-followed
        x-requirement: V03-STREAM-SUB-001
        level: must
        name: A subscription to a running task is not refused
        preconditions: {capabilities: {streaming: true}}
        steps:
          - {id: task, x-given: running-task}
          - {id: stream, operation: subscribe_to_task, params: {id: "{{task.id}}"}, x-open: true}
          # Nothing need come until the task changes.
          - {id: leave, x-close: stream}

      - id: returns-the-config
        x-requirement: V03-PUSH-CREATE-001
        level: must
        name: A registered webhook comes back with its address and its task
        preconditions: {capabilities: {pushNotifications: true}}
        tags: [traffic]
        steps:
          - {id: task, x-given: live-task}
          - id: create
            operation: create_push_config
            params: {taskId: "{{task.id}}", url: "{{webhookUrl}}", id: "{{$uuid}}"}
            expect: {body: {url: "{{webhookUrl}}", taskId: {one_of: ["{{task.id}}", ""]}}}

      - id: id-string
        x-requirement: V03-JSONRPC-FMT-003
        level: must
        name: A string as the id comes back unchanged
        transport: [jsonrpc]
        steps:
          - id: call
            raw: {method: POST, path: "/", body: {jsonrpc: "2.0", id: tck-1, method: tasks/get, params: {id: "{{$uuid}}"}}}
            x-service-headers: true
            x-excuse: &no-envelope [{x-if: {call.response: {not: {jsonrpc: "2.0"}}}, reason: the answer is no JSON-RPC response; see JSONRPC-FMT-001}]
            expect: {body: {id: {x-equals: tck-1}}}

      - id: id-number
        x-requirement: V03-JSONRPC-FMT-003
        level: must
        name: A large number as the id comes back unchanged
        transport: [jsonrpc]
        steps:
          - id: call
            raw: {method: POST, path: "/", body: {jsonrpc: "2.0", id: 9007199254740, method: tasks/get, params: {id: "{{$uuid}}"}}}
            x-service-headers: true
            x-excuse: *no-envelope
            expect: {body: {id: {x-equals: 9007199254740}}}

      - id: id-zero
        x-requirement: V03-JSONRPC-FMT-003
        level: must
        name: Zero as the id comes back unchanged
        transport: [jsonrpc]
        steps:
          - id: call
            raw: {method: POST, path: "/", body: {jsonrpc: "2.0", id: 0, method: tasks/get, params: {id: "{{$uuid}}"}}}
            x-service-headers: true
            x-excuse: *no-envelope
            expect: {body: {id: {x-equals: 0}}}

      # An agent that looks for the task has served the request.
      - id: old-version
        x-requirement: V03-JSONRPC-FMT-004
        level: must
        name: A request with jsonrpc 1.0 is refused
        transport: [jsonrpc]
        steps:
          - id: call
            raw: {method: POST, path: "/", body: {jsonrpc: "1.0", id: 1, method: tasks/get, params: {id: "{{$uuid}}"}}}
            x-service-headers: true
            expect_error: {}
            assertions: &not-served
              - {source: "{{call.response}}", description: a refusal of the request itself, match: {not: {error: {code: -32001}}}}

      - id: no-version-member
        x-requirement: V03-JSONRPC-FMT-004
        level: must
        name: A request without jsonrpc is refused
        transport: [jsonrpc]
        steps:
          - id: call
            raw: {method: POST, path: "/", body: {id: 1, method: tasks/get, params: {id: "{{$uuid}}"}}}
            x-service-headers: true
            expect_error: {}
            assertions: *not-served

      - id: unread-id-is-null
        x-requirement: V03-JSONRPC-FMT-006
        level: must
        name: The answer to a body cut short has an id of null
        transport: [jsonrpc]
        steps:
          - {id: check, x-check: unread-id-is-null}

      - id: broken-body
        x-requirement: V03-HTTP_JSON-ERR-003
        level: must
        name: A body cut short is refused
        transport: [rest]
        steps:
          - id: call
            raw: {method: POST, path: "/v1/message:send", headers: *json, body_raw: '{"message": {"role": '}
            x-service-headers: true
            expect_error: {}
            x-control:
              - {id: valid, operation: send_message, x-ask: complete-task, x-setup: true}

      - id: made-here-read-there
        x-requirement: V03-BIND-EQUIV-005
        level: must
        name: A task with structured data, made in this version, reads the same in the other
        steps:
          - {id: check, x-check: same-task-in-other-version, params: {ask: artifact-data, made_here: true}}

      - id: made-there-read-here
        x-requirement: V03-BIND-EQUIV-005
        level: must
        name: A task with a file, made in the other version, reads the same in this one
        steps:
          - {id: check, x-check: same-task-in-other-version, params: {ask: artifact-file, made_here: false}}
