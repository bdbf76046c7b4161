acts_version: "1.0"
spec_version: "1.0"
suites:
  - id: should-reading
    name: Reading tasks and their history
    tests:
      - id: get-omits-history
        x-requirement: CORE-HIST-001
        level: should
        name: GetTask with historyLength 0 has no history field
        steps:
          - {id: check, x-check: history-is-omitted, params: {operation: GetTask}}

      - id: send-omits-history
        x-requirement: CORE-HIST-003
        level: should
        name: SendMessage with historyLength 0 has no history field
        steps:
          - {id: check, x-check: history-is-omitted, params: {operation: SendMessage}}

      - id: list-omits-history
        x-requirement: CORE-HIST-010
        level: should
        name: ListTasks with historyLength 0 has no history field
        steps:
          - {id: check, x-check: history-is-omitted, params: {operation: ListTasks}}
