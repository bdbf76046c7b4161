acts_version: "1.0"
spec_version: "1.0"
suites:
  - id: must-contexts
    name: Contexts and task IDs
    tests:
      - id: context-in-reply
        x-requirement: CORE-MULTI-001a
        level: must
        name: The reply shows the context that the task is stored under
        steps:
          - {id: check, x-check: context-is-in-reply}

      - id: kept-or-refused
        x-requirement: CORE-MULTI-002a
        level: must
        name: A client's contextId comes back, or the send is refused
        steps:
          - {id: check, x-check: client-context-is-not-swapped, params: {ask: complete-task}}

      - id: kept-in-direct-reply
        x-requirement: CORE-MULTI-002a
        level: must
        name: A direct reply keeps the client's contextId
        steps:
          - {id: check, x-check: client-context-is-not-swapped, params: {ask: message-response}}

      - id: kept-in-stream
        x-requirement: CORE-MULTI-002a
        level: must
        name: A stream keeps the client's contextId
        preconditions: {capabilities: {streaming: true}}
        steps:
          - {id: check, x-check: client-context-is-not-swapped, params: {ask: complete-task, stream: true}}

      - id: ids-differ
        x-requirement: CORE-MULTI-003
        level: must
        name: Two tasks have different IDs
        steps:
          - {id: first, x-given: shared-task}
          - id: second
            operation: send_message
            x-ask: complete-task
            x-excuse:
              - {error_type: any, reason: the agent refused the second message}
              - {body: {message: {exists: true}}, reason: the agent answered the second message without a task}
            expect: {body: {task: {id: {not: "{{first.id}}"}}}}

      - id: to-unknown-task
        x-requirement: CORE-MULTI-004
        level: must
        name: A message to an unknown task makes no task
        tags: [tour]
        steps:
          - id: send
            operation: send_message
            params: {message: {taskId: "{{$uuid}}"}}
            x-ask: complete-task
            expect_error: {error_type: TaskNotFoundError}

      - id: context-is-inferred
        x-requirement: CORE-MULTI-005
        level: must
        name: A follow-up without contextId stays in the task's context
        steps:
          - {id: check, x-check: context-is-inferred}

      - id: made-up-context
        x-requirement: CORE-MULTI-006
        level: must
        name: A follow-up with a made-up contextId is refused
        steps:
          - {id: task, x-given: waiting-task}
          - id: send
            operation: send_message
            params: {message: {taskId: "{{task.id}}", contextId: "{{$uuid}}"}}
            x-ask: complete-task
            description: "the task is in {{task.contextId}}"
            expect_error: {}

      - id: another-tasks-context
        x-requirement: CORE-MULTI-006
        level: must
        name: A follow-up with another task's contextId is refused
        steps:
          - {id: task, x-given: waiting-task}
          - {id: other, x-given: shared-task}
          - id: send
            operation: send_message
            params: {message: {taskId: "{{task.id}}", contextId: "{{other.contextId}}"}}
            x-ask: complete-task
            expect_error: {}

      - id: mismatch-in-stream
        x-requirement: CORE-MULTI-006
        level: must
        name: A streaming follow-up with the wrong contextId is refused
        preconditions: {capabilities: {streaming: true}}
        steps:
          - {id: task, x-given: waiting-task}
          - id: send
            operation: send_streaming_message
            params: {message: {taskId: "{{task.id}}", contextId: "{{$uuid}}"}}
            x-ask: complete-task
            expect_error: {}

      - id: new-task-in-context
        x-requirement: CORE-MULTI-007
        level: must
        name: A message in a finished task's context starts a new task
        steps:
          - {id: check, x-check: context-starts-new-task}
