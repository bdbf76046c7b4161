acts_version: "1.0"
spec_version: "1.0"
x-spec-versions: ["1.0", "0.3"]
x-shared:
  valid-list: &valid-list
    - {id: valid, operation: list_tasks, params: {pageSize: 1, historyLength: 0}, x-setup: true}
suites:
  - id: must-bindings
    name: Each binding, and all together
    tests:
      - id: same-operations
        x-requirement: BIND-EQUIV-001
        level: must
        name: The binding serves every operation that another does
        steps:
          - {id: check, x-check: same-operations}

      - id: same-task-with-data
        x-requirement: BIND-EQUIV-002
        level: must
        name: A task with structured data, made on another binding, reads the same
        steps:
          - {id: check, x-check: same-task, params: {ask: artifact-data}}

      - id: same-task-with-file
        x-requirement: BIND-EQUIV-002
        level: must
        name: A task with a file, made on another binding, reads the same
        steps:
          - {id: check, x-check: same-task, params: {ask: artifact-file}}

      - id: same-errors
        x-requirement: BIND-EQUIV-003
        level: must
        name: Unknown and finished tasks give the errors that they give elsewhere
        steps:
          - {id: check, x-check: same-errors}

      - id: parameters-in-jsonrpc-headers
        x-requirement: JSONRPC-SVC-002
        level: must
        name: The version and a list of extensions are read from headers
        transport: [jsonrpc]
        steps:
          - {id: check, x-check: extensions-are-read}

      - id: parameters-in-rest-headers
        x-requirement: HTTP_JSON-SVC-002
        level: must
        name: The version and a list of extensions are read from headers
        transport: [rest]
        steps:
          - {id: check, x-check: extensions-are-read}

      - id: parameters-in-grpc-metadata
        x-requirement: GRPC-META-001
        level: must
        name: The version and a list of extensions are read from metadata
        transport: [grpc]
        steps:
          - {id: check, x-check: extensions-are-read}

      - id: id-string
        x-requirement: JSONRPC-FMT-003
        level: must
        min_spec_version: "1.0"
        name: A string as the id comes back unchanged
        transport: [jsonrpc]
        steps:
          - id: call
            raw: {method: POST, path: "/", body: {jsonrpc: "2.0", id: tck-1, method: GetTask, params: {id: "{{$uuid}}"}}}
            x-service-headers: true
            expect: {body: {id: {x-equals: tck-1}}}

      - id: id-number
        x-requirement: JSONRPC-FMT-003
        level: must
        min_spec_version: "1.0"
        name: A large number as the id comes back unchanged
        transport: [jsonrpc]
        steps:
          - id: call
            raw: {method: POST, path: "/", body: {jsonrpc: "2.0", id: 9007199254740, method: GetTask, params: {id: "{{$uuid}}"}}}
            x-service-headers: true
            expect: {body: {id: {x-equals: 9007199254740}}}

      - id: id-zero
        x-requirement: JSONRPC-FMT-003
        level: must
        min_spec_version: "1.0"
        name: Zero as the id comes back unchanged
        transport: [jsonrpc]
        steps:
          - id: call
            raw: {method: POST, path: "/", body: {jsonrpc: "2.0", id: 0, method: GetTask, params: {id: "{{$uuid}}"}}}
            x-service-headers: true
            expect: {body: {id: {x-equals: 0}}}

      - id: old-version
        x-requirement: JSONRPC-FMT-004
        level: must
        min_spec_version: "1.0"
        name: A request with jsonrpc 1.0 is refused
        transport: [jsonrpc]
        steps:
          - id: call
            raw: {method: POST, path: "/", body: {jsonrpc: "1.0", id: 1, method: ListTasks, params: {pageSize: 1, historyLength: 0}}}
            x-service-headers: true
            expect_error: {}
            x-control: *valid-list

      - id: no-version-member
        x-requirement: JSONRPC-FMT-004
        level: must
        min_spec_version: "1.0"
        name: A request without jsonrpc is refused
        transport: [jsonrpc]
        steps:
          - id: call
            raw: {method: POST, path: "/", body: {id: 1, method: ListTasks, params: {pageSize: 1, historyLength: 0}}}
            x-service-headers: true
            expect_error: {}
            x-control: *valid-list

      - id: no-method
        x-requirement: JSONRPC-FMT-004
        level: must
        name: A request without a method is refused
        transport: [jsonrpc]
        steps:
          - id: call
            raw: {method: POST, path: "/", body: {jsonrpc: "2.0", id: 1, params: {}}}
            x-service-headers: true
            expect_error: {}

      - id: not-an-object
        x-requirement: JSONRPC-FMT-004
        level: must
        name: A body that is a bare string is refused
        transport: [jsonrpc]
        steps:
          - id: call
            raw: {method: POST, path: "/", headers: {Content-Type: application/json}, body_raw: '"hello"'}
            x-service-headers: true
            expect_error: {}

      - id: broken-json
        x-requirement: JSONRPC-ERR-004
        level: must
        name: A body cut short gives a parse error
        transport: [jsonrpc]
        steps:
          - id: call
            raw: {method: POST, path: "/", headers: {Content-Type: application/json}, body_raw: '{"jsonrpc": "2.0", "id": 1, "method": '}
            x-service-headers: true
            expect_error: {error_type: JSONParseError}

      - id: unknown-method
        x-requirement: JSONRPC-ERR-006
        level: must
        name: An unknown method is not found
        transport: [jsonrpc]
        tags: [traffic]
        steps:
          - id: call
            raw: {method: POST, path: "/", body: {jsonrpc: "2.0", id: 1, method: NoSuchMethod, params: {}}}
            x-service-headers: true
            expect_error: {error_type: MethodNotFoundError}

      - id: camel-case-query
        x-requirement: HTTP_JSON-QP-001
        level: must
        name: contextId and pageSize are read under those names
        transport: [rest]
        steps:
          - {id: check, x-check: query-names}

      - id: encoded-query
        x-requirement: HTTP_JSON-QP-002
        level: must
        name: A filter with reserved characters is decoded
        transport: [rest]
        steps:
          - {id: check, x-check: list-by-encoded-context}

      - id: broken-body
        x-requirement: HTTP_JSON-ERR-003
        level: must
        min_spec_version: "1.0"
        name: A body cut short is refused
        transport: [rest]
        steps:
          - id: call
            raw: {method: POST, path: "/message:send", headers: {Content-Type: application/json}, body_raw: '{"message": {"role": '}
            x-service-headers: true
            expect_error: {}
            x-control:
              - {id: valid, operation: send_message, x-ask: complete-task, x-setup: true}
