acts_version: "1.0"
spec_version: "1.0"
suites:
  - id: should-data-model
    name: The data model
    tests:
      - id: unknown-fields-in-send
        x-requirement: DM-SERIAL-005
        level: should
        name: A send with unknown fields is served
        steps:
          - id: check
            x-check: send-with
            params: {request: {laterAddition: 1, message: {laterAddition: {of: any kind}}}}

      - id: unknown-fields-in-list
        x-requirement: DM-SERIAL-005
        level: should
        name: A list with an unknown field is served
        steps:
          - {id: check, x-check: list-has-own-task, params: {request: {laterAddition: 1, historyLength: 0}}}
