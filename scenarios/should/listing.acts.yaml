acts_version: "1.0"
spec_version: "1.0"
suites:
  - id: should-listing
    name: Listing tasks
    tests:
      - id: size-0
        x-requirement: CORE-LIST-015
        level: should
        name: A pageSize of 0 is refused
        steps:
          - id: list
            operation: list_tasks
            params: {pageSize: 0, contextId: "{{$uuid}}"}
            expect_error: {}

      - id: size-101
        x-requirement: CORE-LIST-015
        level: should
        name: A pageSize of 101 is refused
        steps:
          - id: list
            operation: list_tasks
            params: {pageSize: 101, contextId: "{{$uuid}}"}
            expect_error: {}

      - id: artifacts-on
        x-requirement: CORE-LIST-011
        level: should
        name: With includeArtifacts true a listed task has its artifacts
        tags: [traffic]
        steps:
          - {id: check, x-check: list-with-artifacts}

      - id: unknown-state
        x-requirement: CORE-LIST-018
        level: should
        name: A state that does not exist is refused
        transport: [jsonrpc, rest]
        steps:
          - id: call
            operation: list_tasks
            params: {status: TASK_STATE_RUNNING, pageSize: 1}
            expect_error: {}

      - id: bound-is-included
        x-requirement: CORE-LIST-019
        level: should
        name: A task's own timestamp includes it
        steps:
          - {id: check, x-check: list-by-time, params: {exact: true}}
