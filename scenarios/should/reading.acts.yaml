acts_version: "1.0"
spec_version: "1.0"
x-shared:
  no-history: &no-history {body: {history: []}, not_applicable: true, reason: the agent keeps no history}
suites:
  - id: should-reading
    name: Reading tasks and their history
    tests:
      - id: get-omits-history
        x-requirement: CORE-HIST-001
        level: should
        name: GetTask with historyLength 0 has no history field
        steps:
          - {id: task, x-given: task-with-history}
          - id: read
            operation: get_task
            params: {id: "{{task.id}}", historyLength: 0}
            x-setup: true
          - id: limited
            assertion: {source: "{{read.response.history}}", match: {absent: true}}
          - id: whole
            operation: get_task
            params: {id: "{{task.id}}"}
            x-setup: true
            x-excuse:
              - *no-history
            expect: {body: {history: {count_gte: 1}}}

      - id: send-omits-history
        x-requirement: CORE-HIST-003
        level: should
        name: SendMessage with historyLength 0 has no history field
        steps:
          - id: send
            operation: send_message
            x-ask: complete-task
            params: {configuration: {historyLength: 0}}
            x-needs-task: true
            expect: {body: {task: {history: {absent: true}}}}
          - id: whole
            operation: get_task
            params: {id: "{{send.taskId}}"}
            x-setup: true
            x-excuse:
              - *no-history
            expect: {body: {history: {count_gte: 1}}}

      - id: list-omits-history
        x-requirement: CORE-HIST-010
        level: should
        name: ListTasks with historyLength 0 has no history field
        steps:
          - {id: task, x-given: task-with-history}
          - id: read
            operation: list_tasks
            params: {contextId: "{{task.response.contextId}}", historyLength: 0}
            x-setup: true
          - id: listed
            assertion: {source: "{{read.response}}", any: {path: "tasks[*]", match: {id: "{{task.id}}"}}}
            x-otherwise: {not_testable: the task is not on the first page of its context}
          - id: limited
            assertion:
              source: "{{read.response}}"
              all: {path: "tasks[*]", x-where: {id: "{{task.id}}"}, match: {history: {absent: true}}}
          - id: whole
            operation: get_task
            params: {id: "{{task.id}}"}
            x-setup: true
            x-excuse:
              - *no-history
            expect: {body: {history: {count_gte: 1}}}
