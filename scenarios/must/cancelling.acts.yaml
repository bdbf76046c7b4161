acts_version: "1.0"
spec_version: "1.0"
x-spec-versions: ["1.0", "0.3"]
x-shared:
  declined: &declined the agent did not cancel the task, as §3.1.5 allows
  ended: &ended {one_of: [TASK_STATE_COMPLETED, TASK_STATE_FAILED, TASK_STATE_CANCELED, TASK_STATE_REJECTED]}
  until-ended: &until-ended
    until: status.state in [TASK_STATE_COMPLETED, TASK_STATE_FAILED, TASK_STATE_CANCELED, TASK_STATE_REJECTED]
    x-within: grace
  # A task that has just finished is refused too, which another try can avoid.
  unless-too-late: &unless-too-late [{id: still-live, x-given: live-task, x-from: "{{task.response}}"}]
suites:
  - id: must-cancelling
    name: Cancelling tasks
    tests:
      - id: cancel-waiting-task
        x-requirement: CORE-CANCEL-001
        level: must
        name: A waiting task is canceled, and stored as such
        tags: [traffic]
        steps:
          - {id: task, x-given: waiting-task}
          - id: cancel
            operation: cancel_task
            params: {id: "{{task.id}}"}
            x-excuse: [{error_type: {one_of: [TaskNotCancelableError, UnsupportedOperationError]}, reason: *declined}]
            description: or else TaskNotCancelableError
            expect: {body: {id: "{{task.id}}"}}
          - id: at-once
            assertion: {source: "{{cancel.response.status.state}}", match: TASK_STATE_CANCELED}
            x-otherwise:
              instead:
                - id: under-way
                  assertion: {source: "{{cancel.response.status.state}}", match: {not: *ended}}
                  x-otherwise: {not_testable: *declined}
                - id: read
                  operation: get_task
                  params: {id: "{{task.id}}"}
                  x-setup: true
                  repeat: *until-ended
                - id: in-time
                  assertion: {source: "{{read.response.status.state}}", match: TASK_STATE_CANCELED}
                  x-otherwise: {not_testable: *declined}
          - id: read
            operation: get_task
            params: {id: "{{task.id}}"}
            x-setup: true
          - id: stored
            description: as CancelTask returned
            assertion: {source: "{{read.response.status.state}}", match: TASK_STATE_CANCELED}

      - id: cancel-running-task
        x-requirement: CORE-CANCEL-001
        level: must
        name: A running task is canceled, and stored as such
        steps:
          - {id: task, x-given: running-task}
          - id: cancel
            operation: cancel_task
            params: {id: "{{task.id}}"}
            x-excuse: [{error_type: {one_of: [TaskNotCancelableError, UnsupportedOperationError]}, reason: *declined}]
            description: or else TaskNotCancelableError
            x-control: *unless-too-late
            expect: {body: {id: "{{task.id}}"}}
          - id: at-once
            assertion: {source: "{{cancel.response.status.state}}", match: TASK_STATE_CANCELED}
            x-otherwise:
              instead:
                - id: under-way
                  assertion: {source: "{{cancel.response.status.state}}", match: {not: *ended}}
                  x-otherwise: {inconclusive: the task finished before the cancel came}
                - id: read
                  operation: get_task
                  params: {id: "{{task.id}}"}
                  x-setup: true
                  repeat: *until-ended
                - id: in-time
                  assertion: {source: "{{read.response.status.state}}", match: TASK_STATE_CANCELED}
                  x-otherwise: {not_testable: *declined}
          - id: read
            operation: get_task
            params: {id: "{{task.id}}"}
            x-setup: true
          - id: stored
            description: as CancelTask returned
            assertion: {source: "{{read.response.status.state}}", match: TASK_STATE_CANCELED}

      - id: cancel-completed-task
        x-requirement: CORE-CANCEL-002
        level: must
        name: A completed task cannot be canceled
        tags: [traffic]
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
        tags: [traffic]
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
          - {id: task, x-given: slow-task}
          - {id: cancel, operation: cancel_task, params: {id: "{{task.id}}"}, x-accept: [{error_type: any}]}
          - id: canceled
            assertion: {source: "{{cancel.response.status.state}}", match: TASK_STATE_CANCELED}
            x-control: *unless-too-late
            x-otherwise: {not_testable: *declined}
          # The same work, begun later, ends after this one would have.
          - {id: send, operation: send_message, x-ask: long-running, x-needs-task: true}
          - {id: twin, x-given: task, x-from: "{{send.response.task}}"}
          - {id: read, operation: get_task, params: {id: "{{task.id}}"}, x-setup: true}
          - {id: stored, assertion: {source: "{{read.response.status.state}}", match: TASK_STATE_CANCELED}}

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
