acts_version: "1.0"
spec_version: "1.0"
x-spec-versions: ["1.0", "0.3"]
x-shared:
  no-history: &no-history {body: {history: []}, not_applicable: true, reason: the agent keeps no history}
  later-turn: &later-turn {x-any: {text: {matches: (second|third) turn}}}
  first-message: &first-message {role: ROLE_USER, parts: {not: *later-turn}}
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

      - id: reading-is-harmless
        x-requirement: CORE-GET-004
        level: should
        name: A read with historyLength 0 leaves the stored history whole
        steps:
          # A task of its own, since a read that does harm would damage a shared one.
          - {id: task, x-given: task}
          - id: before
            operation: get_task
            params: {id: "{{task.id}}"}
            x-setup: true
          - id: short
            operation: get_task
            params: {id: "{{task.id}}", historyLength: 0}
            x-setup: true
          - id: after
            operation: get_task
            params: {id: "{{task.id}}"}
            x-setup: true
          - id: same
            description: as before it was read
            assertion:
              source: "{{after.response}}"
              match:
                status: {state: "{{before.response.status.state}}"}
                history: {x-equals: "{{before.response.history}}"}
                artifacts: {x-equals: "{{before.response.artifacts}}"}

      - id: list-most-recent
        x-requirement: CORE-HIST-011
        level: should
        name: ListTasks with historyLength 1 keeps the end of the history
        steps:
          - {id: task, x-given: task-with-history}
          - id: whole
            operation: get_task
            params: {id: "{{task.id}}"}
            x-setup: true
            x-excuse:
              - *no-history
              - {body: {history: {items: {role: {not: ROLE_USER}}}}, not_applicable: true, reason: the agent keeps none of the client's messages}
          - id: several-turns
            assertion:
              source: "{{whole.response.history}}"
              match: {all_of: [{x-any: *first-message}, {x-any: {role: ROLE_USER, parts: *later-turn}}]}
            x-otherwise: {not_testable: it needs a task of several turns; --prompt input-required=TEXT can name words that give one}
          - id: read
            operation: list_tasks
            params: {contextId: "{{task.response.contextId}}", historyLength: 1}
            x-setup: true
          - id: listed
            assertion: {source: "{{read.response}}", any: {path: "tasks[*]", match: {id: "{{task.id}}"}}}
            x-otherwise: {not_testable: the task is not on the first page of its context}
          - id: limited
            description: the most recent message, and not the task's first
            assertion:
              source: "{{read.response}}"
              all: {path: "tasks[*]", x-where: {id: "{{task.id}}"}, match: {history: {not: {count: 1, items: *first-message}}}}
