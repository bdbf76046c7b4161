acts_version: "1.0"
spec_version: "1.0"
suites:
  - id: must-reading
    name: Reading tasks and their history
    tests:
      - id: read-task
        x-requirement: CORE-GET-001
        level: must
        name: A task is read back by its ID
        tags: [tour]
        steps:
          - {id: task, x-given: task}
          - id: read
            operation: get_task
            params: {id: "{{task.id}}"}
            expect: {body: {id: "{{task.id}}"}}

      - id: read-live-task
        x-requirement: CORE-GET-001
        level: must
        name: A live task is read back by its ID
        steps:
          - {id: task, x-given: live-task}
          - id: read
            operation: get_task
            params: {id: "{{task.id}}"}
            expect: {body: {id: "{{task.id}}"}}

      - id: unknown-task
        x-requirement: CORE-GET-002
        level: must
        name: An unknown task is not found
        tags: [tour]
        steps:
          - id: read
            operation: get_task
            params: {id: "{{$uuid}}"}
            expect_error: {error_type: TaskNotFoundError}

      - id: state-after-send
        x-requirement: CORE-GET-003
        level: must
        name: GetTask shows the state that the send ended in
        tags: [tour]
        steps:
          - {id: check, x-check: read-matches-send, params: {given: shared-task}}

      - id: state-while-waiting
        x-requirement: CORE-GET-003
        level: must
        name: GetTask shows that a task waits for input
        steps:
          - {id: check, x-check: read-matches-send, params: {given: waiting-task}}

      - id: state-after-update
        x-requirement: CORE-GET-003
        level: must
        name: GetTask shows the state that a later turn ended in
        steps:
          - {id: check, x-check: read-shows-update}

      - id: artifacts-after-send
        x-requirement: CORE-GET-003
        level: must
        name: GetTask shows the artifacts that the send returned
        tags: [tour]
        steps:
          - {id: check, x-check: read-matches-send, params: {given: task-with-artifact}}

      - id: reading-is-harmless
        x-requirement: CORE-GET-004
        level: must
        name: A read with historyLength 0 leaves the stored history whole
        steps:
          - {id: check, x-check: read-changes-nothing}

      - id: get-at-most-0
        x-requirement: CORE-HIST-002
        level: must
        name: GetTask with historyLength 0 returns no more
        steps:
          - {id: check, x-check: history-is-capped, params: {operation: GetTask, length: 0}}

      - id: get-at-most-1
        x-requirement: CORE-HIST-002
        level: must
        name: GetTask with historyLength 1 returns no more
        steps:
          - {id: check, x-check: history-is-capped, params: {operation: GetTask, length: 1}}

      - id: get-at-most-2
        x-requirement: CORE-HIST-002
        level: must
        name: GetTask with historyLength 2 returns no more
        steps:
          - {id: check, x-check: history-is-capped, params: {operation: GetTask, length: 2}}

      - id: send-at-most-0
        x-requirement: CORE-HIST-007
        level: must
        name: SendMessage with historyLength 0 returns no more
        steps:
          - {id: check, x-check: history-is-capped, params: {operation: SendMessage, length: 0}}

      - id: send-at-most-1
        x-requirement: CORE-HIST-007
        level: must
        name: SendMessage with historyLength 1 returns no more
        steps:
          - {id: check, x-check: history-is-capped, params: {operation: SendMessage, length: 1}}

      - id: list-at-most-0
        x-requirement: CORE-HIST-008
        level: must
        name: ListTasks with historyLength 0 returns no more
        steps:
          - {id: check, x-check: history-is-capped, params: {operation: ListTasks, length: 0}}

      - id: list-at-most-1
        x-requirement: CORE-HIST-008
        level: must
        name: ListTasks with historyLength 1 returns no more
        steps:
          - {id: check, x-check: history-is-capped, params: {operation: ListTasks, length: 1}}

      - id: stream-at-most-0
        x-requirement: CORE-HIST-009
        level: must
        name: SendStreamingMessage with historyLength 0 returns no more
        preconditions: {capabilities: {streaming: true}}
        steps:
          - {id: check, x-check: history-is-capped, params: {operation: SendStreamingMessage, length: 0}}

      - id: stream-at-most-1
        x-requirement: CORE-HIST-009
        level: must
        name: SendStreamingMessage with historyLength 1 returns no more
        preconditions: {capabilities: {streaming: true}}
        steps:
          - {id: check, x-check: history-is-capped, params: {operation: SendStreamingMessage, length: 1}}

      - id: get-most-recent
        x-requirement: CORE-HIST-002
        level: must
        name: GetTask with historyLength 1 keeps the end of the history
        steps:
          - {id: check, x-check: history-is-recent, params: {operation: GetTask}}

      - id: list-most-recent
        x-requirement: CORE-HIST-008
        level: must
        name: ListTasks with historyLength 1 keeps the end of the history
        steps:
          - {id: check, x-check: history-is-recent, params: {operation: ListTasks}}
