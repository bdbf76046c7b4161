acts_version: "1.0"
spec_version: "1.0"
x-spec-versions: ["1.0", "0.3"]
suites:
  - id: should-cancelling
    name: Cancelling tasks
    tests:
      - id: sibling-is-spared
        x-requirement: CORE-CANCEL-006
        level: should
        name: Another task of the context is not canceled
        steps:
          - {id: task, x-given: waiting-task}
          - id: send
            operation: send_message
            x-ask: input-required
            params: {message: {contextId: "{{task.contextId}}"}}
            expect: {body: {task: {contextId: "{{task.contextId}}", id: {not: "{{task.id}}"}}}}
            x-otherwise: {not_testable: "it needs several tasks in one context, and the agent did not make them"}
            x-needs-task: true
          - {id: sibling, x-given: task, x-from: "{{send.response.task}}"}
          - {id: cancel, x-given: canceled-task, x-from: "{{task.response}}"}
          - id: read
            operation: get_task
            params: {id: "{{sibling.id}}"}
            x-setup: true
          - id: spared
            description: only another task was canceled
            assertion: {source: "{{read.response.status.state}}", match: {not: TASK_STATE_CANCELED}}
