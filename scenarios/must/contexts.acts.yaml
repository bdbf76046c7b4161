acts_version: "1.0"
spec_version: "1.0"
x-spec-versions: ["1.0", "0.3"]
x-shared:
  words-refused: &words-refused
    error_type: {one_of: [ContentTypeNotSupportedError, InvalidParamsError]}
    reason: it needs a message that the agent accepts; --prompt complete-task=TEXT can name words that give one
  neither: &neither
    body: {task: {absent: true}, message: {absent: true}}
    reason: the reply is neither a task nor a message; see CORE-SEND-001
  plain-send: &plain-send
    - {id: plain, operation: send_message, x-ask: complete-task, x-setup: true, x-excuse: [*words-refused]}
suites:
  - id: must-contexts
    name: Contexts and task IDs
    tests:
      - id: context-in-reply
        x-requirement: CORE-MULTI-001a
        level: must
        name: The reply shows the context that the task is stored under
        steps:
          - id: send
            operation: send_message
            x-ask: complete-task
            x-setup: true
            x-excuse: [*words-refused, *neither]
          - id: left-out
            assertion: {source: "{{send.contextId}}", match: ""}
            x-otherwise: {pass: the reply names its context}
          - id: is-task
            assertion: {source: "{{send.response.task.id}}", match: {matches: "."}}
            x-otherwise: {not_applicable: the agent makes up no contextId}
          - id: read
            operation: get_task
            params: {id: "{{send.taskId}}"}
            x-setup: true
            x-excuse: [{body: {contextId: ""}, not_applicable: true, reason: the agent makes up no contextId}]
          - id: shown
            description: which GetTask shows
            assertion: {source: "{{send.response.task.contextId}}", match: "{{read.response.contextId}}"}

      - id: kept-or-refused
        x-requirement: CORE-MULTI-002a
        level: must
        name: A client's contextId comes back, or the send is refused
        steps:
          - id: send
            operation: send_message
            x-ask: complete-task
            params: {message: {contextId: "{{$uuid}}"}}
            x-setup: true
            x-accept: [{error_type: any, reason: a refusal is legal if it is the context that is refused}]
            x-control: *plain-send
            x-excuse: [*neither]
          - id: kept
            description: as sent, or left out, or else an error
            assertion: {source: "{{send.contextId}}", match: {one_of: ["{{send.request.message.contextId}}", ""]}}

      - id: kept-in-direct-reply
        x-requirement: CORE-MULTI-002a
        level: must
        name: A direct reply keeps the client's contextId
        steps:
          - id: send
            operation: send_message
            x-ask: message-response
            params: {message: {contextId: "{{$uuid}}"}}
            x-setup: true
            x-accept: [{error_type: any, reason: a refusal is legal if it is the context that is refused}]
            x-control: *plain-send
            x-excuse: [*neither]
          - id: kept
            description: as sent, or left out, or else an error
            assertion: {source: "{{send.contextId}}", match: {one_of: ["{{send.request.message.contextId}}", ""]}}

      - id: kept-in-stream
        x-requirement: CORE-MULTI-002a
        level: must
        name: A stream keeps the client's contextId
        preconditions: {capabilities: {streaming: true}}
        steps:
          - id: send
            operation: send_streaming_message
            x-ask: complete-task
            params: {message: {contextId: "{{$uuid}}"}}
            x-setup: true
            x-accept: [{x-if: {send.response: []}, reason: a refusal is legal if it is the context that is refused}]
            x-excuse: [{<<: *neither, body: {task: &no {absent: true}, message: *no, statusUpdate: *no, artifactUpdate: *no}}]
            x-control: *plain-send
          - id: kept
            description: as sent, or left out, or else an error
            assertion: {source: "{{send.contextId}}", match: {one_of: ["{{send.request.message.contextId}}", ""]}}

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
        tags: [traffic]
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
          - {id: task, x-given: waiting-task}
          - id: has-context
            assertion: {source: "{{task.response.contextId}}", match: {matches: "."}}
            x-otherwise: {not_applicable: the agent gives its tasks no contextId}
          - id: send
            operation: send_message
            x-ask: input-required
            params: {message: {taskId: "{{task.id}}"}}
            x-control:
              - {id: other, x-given: waiting-task}
              - id: with-context
                operation: send_message
                x-ask: input-required
                params: {message: {taskId: "{{other.id}}", contextId: "{{other.contextId}}"}}
                x-excuse: [{error_type: any, reason: the agent takes no follow-up at all; see CORE-SEND-005}]
          - id: read
            operation: get_task
            params: {id: "{{task.id}}"}
            x-setup: true
          - id: in-reply
            x-if: {send.response.task: {exists: true}}
            assertion:
              source: "{{send.response.task}}"
              match: &in-own-context
                contextId: &own-context {one_of: ["{{task.contextId}}", ""]}
                history: {items: {contextId: *own-context}}
          - id: in-reply-status
            x-if: {send.response.task.status.message: {exists: true}}
            assertion: {source: "{{send.response.task.status.message.contextId}}", match: *own-context}
          - id: in-direct-reply
            assertion: {source: "{{send.contextId}}", match: *own-context}
          - id: as-stored
            assertion: {source: "{{read.response}}", match: *in-own-context}
          - id: in-stored-status
            x-if: {read.response.status.message: {exists: true}}
            assertion: {source: "{{read.response.status.message.contextId}}", match: *own-context}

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
          - {id: task, x-given: finished-task}
          - id: has-context
            assertion: {source: "{{task.response.contextId}}", match: {matches: "."}}
            x-otherwise: {not_applicable: the agent gives its tasks no contextId}
          - id: send
            operation: send_message
            x-ask: complete-task
            params: {message: {contextId: "{{task.contextId}}"}}
            x-excuse:
              - x-client-error: true
                not_applicable: true
                reason: the agent takes no further message in the context of a finished task (§3.4.1)
              - {error_type: any, reason: the agent fails on such a message; see CORE-SEND-004}
            x-needs-task: true
          - id: new
            description: a new task, and not the finished one
            assertion: {source: "{{send.response.task.id}}", match: {not: "{{task.id}}"}}
