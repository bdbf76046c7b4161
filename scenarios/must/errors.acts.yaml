acts_version: "1.0"
spec_version: "1.0"
x-spec-versions: ["1.0", "0.3"]
suites:
  - id: must-errors
    name: Bad input
    tests:
      - id: failure-is-an-error
        x-requirement: CORE-ERR-001
        level: must
        name: A read that cannot be served is answered with an error
        steps:
          - id: read
            operation: get_task
            params: {id: "{{$uuid}}"}
            expect_error: {}

      - id: parts-not-a-list
        x-requirement: CORE-ERR-002
        level: must
        name: A message whose parts are no list is refused
        transport: [jsonrpc, rest]
        steps:
          - id: call
            operation: send_message
            params: {message: {role: ROLE_USER, parts: hello}}
            expect_error: {}

      - id: unknown-role
        x-requirement: CORE-ERR-002
        level: must
        name: A role that does not exist is refused
        transport: [jsonrpc, rest]
        steps:
          - id: call
            operation: send_message
            params: {message: {role: ROLE_NOBODY, parts: [{text: hello}]}}
            expect_error: {}

      - id: two-contents
        x-requirement: CORE-ERR-002
        level: must
        min_spec_version: "1.0"
        name: A part with both text and a URL is refused
        transport: [jsonrpc, rest]
        steps:
          - id: call
            operation: send_message
            params: {message: {role: ROLE_USER, parts: [{text: hello, url: "https://files.invalid/a"}]}}
            expect_error: {}
