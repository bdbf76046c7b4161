acts_version: "1.0"
spec_version: "1.0"
x-spec-versions: ["1.0", "0.3"]
x-shared:
  no-history: &no-history {body: {history: []}, not_applicable: true, reason: the agent keeps no history}
  later-turn: &later-turn {x-any: {text: {matches: (second|third) turn}}}
  first-message: &first-message {role: ROLE_USER, parts: {not: *later-turn}}
suites:
  - id: must-reading
    name: Reading tasks and their history
    tests:
      - id: read-task
        x-requirement: CORE-GET-001
        level: must
        name: A task is read back by its ID
        tags: [traffic]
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
        tags: [traffic]
        steps:
          - id: read
            operation: get_task
            params: {id: "{{$uuid}}"}
            expect_error: {error_type: TaskNotFoundError}

      - id: state-after-send
        x-requirement: CORE-GET-003
        level: must
        name: GetTask shows the state that the send ended in
        tags: [traffic]
        steps:
          - {id: task, x-given: shared-task}
          - id: read
            operation: get_task
            params: {id: "{{task.id}}"}
            x-setup: true
          - id: same
            description: as the send returned
            assertion:
              source: "{{read.response}}"
              match: {status: {state: "{{task.response.status.state}}"}, artifacts: {x-content: "{{task.response.artifacts}}"}}

      - id: state-while-waiting
        x-requirement: CORE-GET-003
        level: must
        name: GetTask shows that a task waits for input
        steps:
          - {id: task, x-given: waiting-task}
          - id: read
            operation: get_task
            params: {id: "{{task.id}}"}
            x-setup: true
          - id: same
            description: as the send returned
            assertion:
              source: "{{read.response}}"
              match: {status: {state: "{{task.response.status.state}}"}, artifacts: {x-content: "{{task.response.artifacts}}"}}

      - id: state-after-update
        x-requirement: CORE-GET-003
        level: must
        name: GetTask shows the state that a later turn ended in
        steps:
          - {id: task, x-given: updated-task}
          - id: read
            operation: get_task
            params: {id: "{{task.id}}"}
            x-setup: true
          - id: same
            description: as the send returned
            assertion:
              source: "{{read.response}}"
              match: {status: {state: "{{task.response.status.state}}"}, artifacts: {x-content: "{{task.response.artifacts}}"}}

      - id: artifacts-after-send
        x-requirement: CORE-GET-003
        level: must
        name: GetTask shows the artifacts that the send returned
        tags: [traffic]
        steps:
          - {id: task, x-given: task-with-artifact}
          - id: read
            operation: get_task
            params: {id: "{{task.id}}"}
            x-setup: true
          - id: same
            description: as the send returned
            assertion:
              source: "{{read.response}}"
              match: {status: {state: "{{task.response.status.state}}"}, artifacts: {x-content: "{{task.response.artifacts}}"}}

      - id: get-at-most-0
        x-requirement: CORE-HIST-002
        level: must
        min_spec_version: "1.0"
        name: GetTask with historyLength 0 returns no more
        steps:
          - {id: task, x-given: task-with-history}
          - id: read
            operation: get_task
            params: {id: "{{task.id}}", historyLength: 0}
            x-setup: true
          - id: limited
            assertion: {source: "{{read.response.history}}", match: {count_lte: 0}}
          - id: whole
            operation: get_task
            params: {id: "{{task.id}}"}
            x-setup: true
            x-excuse:
              - *no-history
            expect: {body: {history: {count_gte: 1}}}

      - id: get-at-most-1
        x-requirement: CORE-HIST-002
        level: must
        name: GetTask with historyLength 1 returns no more
        steps:
          - {id: task, x-given: task-with-history}
          - id: read
            operation: get_task
            params: {id: "{{task.id}}", historyLength: 1}
            x-setup: true
          - id: limited
            assertion: {source: "{{read.response.history}}", match: {count_lte: 1}}
          - id: whole
            operation: get_task
            params: {id: "{{task.id}}"}
            x-setup: true
            x-excuse:
              - *no-history
              - body: {history: {count_lte: 1}}
                reason: it needs a task with a longer history; --prompt input-required=TEXT can name words that give one

      - id: get-at-most-2
        x-requirement: CORE-HIST-002
        level: must
        name: GetTask with historyLength 2 returns no more
        steps:
          - {id: task, x-given: task-with-history}
          - id: read
            operation: get_task
            params: {id: "{{task.id}}", historyLength: 2}
            x-setup: true
          - id: limited
            assertion: {source: "{{read.response.history}}", match: {count_lte: 2}}
          - id: whole
            operation: get_task
            params: {id: "{{task.id}}"}
            x-setup: true
            x-excuse:
              - *no-history
              - body: {history: {count_lte: 2}}
                reason: it needs a task with a longer history; --prompt input-required=TEXT can name words that give one

      - id: send-at-most-0
        x-requirement: CORE-HIST-007
        level: must
        min_spec_version: "1.0"
        name: SendMessage with historyLength 0 returns no more
        steps:
          - id: send
            operation: send_message
            x-ask: complete-task
            params: {configuration: {historyLength: 0}}
            x-needs-task: true
            expect: {body: {task: {history: {count_lte: 0}}}}
          - id: whole
            operation: get_task
            params: {id: "{{send.taskId}}"}
            x-setup: true
            x-excuse:
              - *no-history
            expect: {body: {history: {count_gte: 1}}}

      - id: send-at-most-1
        x-requirement: CORE-HIST-007
        level: must
        name: SendMessage with historyLength 1 returns no more
        steps:
          # A first turn may have only one message to cut.
          - id: task
            x-given: waiting-task
            x-otherwise:
              instead:
                - id: send
                  operation: send_message
                  x-ask: complete-task
                  params: {configuration: {historyLength: 1}}
                  x-needs-task: true
                  expect: {body: {task: {history: {count_lte: 1}}}}
                - id: whole
                  operation: get_task
                  params: {id: "{{send.taskId}}"}
                  x-setup: true
                  x-excuse:
                    - *no-history
                    - body: {history: {count_lte: 1}}
                      reason: it needs a task with a longer history; --prompt input-required=TEXT can name words that give one
          - id: send
            operation: send_message
            x-ask: complete-task
            params: {message: {taskId: "{{task.id}}", contextId: "{{task.response.contextId}}"}, configuration: {historyLength: 1}}
            x-excuse: [{error_type: any, reason: the agent refused the follow-up; see CORE-SEND-005}]
            x-needs-task: true
            expect: {body: {task: {history: {count_lte: 1}}}}
          - id: whole
            operation: get_task
            params: {id: "{{send.taskId}}"}
            x-setup: true
            x-excuse:
              - *no-history
              - body: {history: {count_lte: 1}}
                reason: it needs a task with a longer history; --prompt input-required=TEXT can name words that give one
          - id: follow-up-is-kept
            assertion:
              source: "{{whole.response}}"
              any: {path: "history[*]", match: {role: ROLE_USER, messageId: "{{send.request.message.messageId}}"}}
            x-otherwise: {pass: no later message of the client is kept}
          - id: recent
            description: the most recent message, and not the client's first
            assertion:
              source: "{{send.response.task.history}}"
              match: {not: [{role: ROLE_USER, messageId: {not: "{{send.request.message.messageId}}"}}]}

      - id: list-at-most-0
        x-requirement: CORE-HIST-008
        level: must
        name: ListTasks with historyLength 0 returns no more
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
              all: {path: "tasks[*]", x-where: {id: "{{task.id}}"}, match: {history: {count_lte: 0}}}
          - id: whole
            operation: get_task
            params: {id: "{{task.id}}"}
            x-setup: true
            x-excuse:
              - *no-history
            expect: {body: {history: {count_gte: 1}}}

      - id: list-at-most-1
        x-requirement: CORE-HIST-008
        level: must
        name: ListTasks with historyLength 1 returns no more
        steps:
          - {id: task, x-given: task-with-history}
          - id: read
            operation: list_tasks
            params: {contextId: "{{task.response.contextId}}", historyLength: 1}
            x-setup: true
          - id: listed
            assertion: {source: "{{read.response}}", any: {path: "tasks[*]", match: {id: "{{task.id}}"}}}
            x-otherwise: {not_testable: the task is not on the first page of its context}
          - id: limited
            assertion:
              source: "{{read.response}}"
              all: {path: "tasks[*]", x-where: {id: "{{task.id}}"}, match: {history: {count_lte: 1}}}
          - id: whole
            operation: get_task
            params: {id: "{{task.id}}"}
            x-setup: true
            x-excuse:
              - *no-history
              - body: {history: {count_lte: 1}}
                reason: it needs a task with a longer history; --prompt input-required=TEXT can name words that give one

      - id: stream-at-most-0
        x-requirement: CORE-HIST-009
        level: must
        name: SendStreamingMessage with historyLength 0 returns no more
        preconditions: {capabilities: {streaming: true}}
        steps:
          - id: send
            operation: send_streaming_message
            x-ask: complete-task
            params: {configuration: {historyLength: 0}}
            x-needs-task: true
            expect_stream: {events: [{task: {history: {count_lte: 0}}}]}
          - id: whole
            operation: get_task
            params: {id: "{{send.taskId}}"}
            x-setup: true
            x-excuse:
              - *no-history
            expect: {body: {history: {count_gte: 1}}}

      - id: stream-at-most-1
        x-requirement: CORE-HIST-009
        level: must
        name: SendStreamingMessage with historyLength 1 returns no more
        preconditions: {capabilities: {streaming: true}}
        steps:
          # A first turn may have only one message to cut.
          - id: task
            x-given: waiting-task
            x-otherwise:
              instead:
                - id: send
                  operation: send_streaming_message
                  x-ask: complete-task
                  params: {configuration: {historyLength: 1}}
                  x-needs-task: true
                  expect_stream: {events: [{task: {history: {count_lte: 1}}}]}
                - id: whole
                  operation: get_task
                  params: {id: "{{send.taskId}}"}
                  x-setup: true
                  x-excuse:
                    - *no-history
                    - body: {history: {count_lte: 1}}
                      reason: it needs a task with a longer history; --prompt input-required=TEXT can name words that give one
          - id: send
            operation: send_streaming_message
            x-ask: complete-task
            params: {message: {taskId: "{{task.id}}", contextId: "{{task.response.contextId}}"}, configuration: {historyLength: 1}}
            x-excuse: [{error_type: any, reason: the agent refused the follow-up; see CORE-SEND-005}]
            x-needs-task: true
            expect_stream: {events: [{task: {history: {count_lte: 1}}}]}
          - id: whole
            operation: get_task
            params: {id: "{{send.taskId}}"}
            x-setup: true
            x-excuse:
              - *no-history
              - body: {history: {count_lte: 1}}
                reason: it needs a task with a longer history; --prompt input-required=TEXT can name words that give one

      - id: get-most-recent
        x-requirement: CORE-HIST-002
        level: must
        name: GetTask with historyLength 1 keeps the end of the history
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
            operation: get_task
            params: {id: "{{task.id}}", historyLength: 1}
            x-setup: true
          - id: limited
            description: the most recent message, and not the task's first
            assertion: {source: "{{read.response.history}}", match: {not: {count: 1, items: *first-message}}}
