acts_version: "1.0"
spec_version: "1.0"
suites:
  - id: must-cancelling
    name: Cancelling tasks
    tests:
      - id: cancel-waiting-task
        x-requirement: CORE-CANCEL-001
        level: must
        name: A waiting task is canceled, and stored as such
        tags: [tour]
        steps:
          - {id: check, x-check: cancel-is-stored, params: {given: waiting-task}}

      - id: cancel-running-task
        x-requirement: CORE-CANCEL-001
        level: must
        name: A running task is canceled, and stored as such
        steps:
          - {id: check, x-check: cancel-is-stored, params: {given: running-task}}

      - id: cancel-completed-task
        x-requirement: CORE-CANCEL-002
        level: must
        name: A completed task cannot be canceled
        tags: [tour]
        steps:
          - {id: task, x-given: completed-task}
          - id: cancel
            operation: cancel_task
            params: {id: "{{task.id}}"}
            expect_error: {error_type: TaskNotCancelableError}
          - id: read
            operation: get_task
            params: {id: "{{task.id}}"}
            x-setup: true
            description: lets the watchers see that the refusal changed nothing

      - id: cancel-failed-task
        x-requirement: CORE-CANCEL-002
        level: must
        name: A failed task cannot be canceled
        steps:
          - {id: task, x-given: failed-task}
          - id: cancel
            operation: cancel_task
            params: {id: "{{task.id}}"}
            expect_error: {error_type: TaskNotCancelableError}

      - id: cancel-rejected-task
        x-requirement: CORE-CANCEL-002
        level: must
        name: A rejected task cannot be canceled
        steps:
          - {id: task, x-given: rejected-task}
          - id: cancel
            operation: cancel_task
            params: {id: "{{task.id}}"}
            expect_error: {error_type: TaskNotCancelableError}

      - id: cancel-unknown-task
        x-requirement: CORE-CANCEL-003
        level: must
        name: An unknown task is not found
        tags: [tour]
        steps:
          - id: cancel
            operation: cancel_task
            params: {id: "{{$uuid}}"}
            expect_error: {error_type: TaskNotFoundError}

      - id: work-does-not-resume
        x-requirement: CORE-CANCEL-004
        level: must
        name: A canceled task does not finish its work after all
        tags: [slow]
        steps:
          - {id: check, x-check: cancel-outlasts-work}

      - id: stays-canceled
        x-requirement: CORE-CANCEL-004
        level: must
        name: A canceled task is still canceled after other work
        steps:
          - {id: task, x-given: canceled-task}
          - {id: later, x-given: task}
          - id: read
            operation: get_task
            params: {id: "{{task.id}}"}
            expect: {body: {status: {state: TASK_STATE_CANCELED}}}

      - id: cancel-twice
        x-requirement: CORE-CANCEL-005
        level: must
        name: A second cancel changes nothing
        steps:
          - {id: task, x-given: canceled-task}
          - id: again
            operation: cancel_task
            params: {id: "{{task.id}}"}
            x-accept: [{error_type: {one_of: [TaskNotCancelableError, TaskNotFoundError]}}]
            expect: {body: {status: {state: TASK_STATE_CANCELED}}}

      - id: sibling-is-spared
        x-requirement: CORE-CANCEL-006
        level: must
        name: Another task of the context is not canceled
        steps:
          - {id: check, x-check: cancel-spares-siblings}
