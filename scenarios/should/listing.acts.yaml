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
