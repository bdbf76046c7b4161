acts_version: "1.0"
spec_version: "1.0"
x-spec-versions: ["1.0", "0.3"]
x-shared:
  words-refused: &words-refused
    error_type: {one_of: [ContentTypeNotSupportedError, InvalidParamsError]}
    reason: it needs a message that the agent accepts; --prompt complete-task=TEXT can name words that give one
  plain-send: &plain-send
    - {id: plain, operation: send_message, x-ask: complete-task, x-setup: true, x-excuse: [*words-refused]}
  valid-list: &valid-list
    - {id: valid, operation: list_tasks, params: {pageSize: 1, historyLength: 0}, x-setup: true}
suites:
  - id: should-bindings
    name: Each binding, and all together
    tests:
      - id: old-version-code
        x-requirement: JSONRPC-ERR-005
        level: should
        min_spec_version: "1.0"
        name: A request with jsonrpc 1.0 gives -32600
        transport: [jsonrpc]
        steps:
          - id: call
            raw: {method: POST, path: "/", body: {jsonrpc: "1.0", id: 1, method: ListTasks, params: {pageSize: 1, historyLength: 0}}}
            x-service-headers: true
            x-excuse: [{body: {result: {exists: true}}, reason: the agent serves the request; see JSONRPC-FMT-004}]
            expect_error: {error_type: InvalidRequestError}
            x-control: *valid-list

      - id: no-method-code
        x-requirement: JSONRPC-ERR-005
        level: should
        name: A request without a method gives -32600
        transport: [jsonrpc]
        steps:
          - id: call
            raw: {method: POST, path: "/", body: {jsonrpc: "2.0", id: 1, params: {}}}
            x-service-headers: true
            x-excuse: [{body: {result: {exists: true}}, reason: the agent serves the request; see JSONRPC-FMT-004}]
            expect_error: {error_type: InvalidRequestError}

      - id: not-an-object-code
        x-requirement: JSONRPC-ERR-005
        level: should
        name: A body that is a bare string gives -32600
        transport: [jsonrpc]
        steps:
          - id: call
            raw: {method: POST, path: "/", headers: {Content-Type: application/json}, body_raw: '"hello"'}
            x-service-headers: true
            x-excuse: [{body: {result: {exists: true}}, reason: the agent serves the request; see JSONRPC-FMT-004}]
            expect_error: {error_type: InvalidRequestError}

      - id: takes-a2a-json
        x-requirement: HTTP_JSON-SVC-001
        level: should
        min_spec_version: "1.0"
        name: A request sent as application/a2a+json is served, or refused with 415
        transport: [rest]
        steps:
          - id: send
            operation: send_message
            x-ask: complete-task
            x-headers: {Content-Type: application/a2a+json}
            x-excuse: [{x-if: {send.error.code: 415}, not_applicable: true, reason: "the agent takes only application/json, as v1.0.0 has it"}]
            description: or else HTTP 415
            x-control: *plain-send

      - id: no-params
        x-requirement: JSONRPC-FMT-005
        level: should
        name: GetExtendedAgentCard without params is answered as with them
        transport: [jsonrpc]
        steps:
          - {id: check, x-check: params-are-optional}
