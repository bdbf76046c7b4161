acts_version: "1.0"
spec_version: "1.0"
x-spec-versions: ["1.0", "0.3"]
suites:
  - id: may-reading
    name: Reading tasks and their history
    tests:
      - id: history-is-kept
        x-requirement: CORE-HIST-004
        level: may
        name: Without historyLength, history holds the task's own messages
        steps:
          - {id: check, x-check: history-is-own}

      - id: oldest-first
        x-requirement: CORE-HIST-005
        level: may
        name: The client's turns are in the order sent
        steps:
          - {id: check, x-check: history-is-in-order}

      - id: text-as-sent
        x-requirement: CORE-HIST-006
        level: may
        name: A kept message has the role and text that were sent
        steps:
          - id: send
            operation: send_message
            x-ask: complete-task
            params: {message: {}}
            x-excuse: [{error_type: any, reason: the agent refused the message}]
            x-needs-task: true
          - id: read
            operation: get_task
            params: {id: "{{send.taskId}}"}
            x-setup: true
          - id: kept
            assertion:
              source: "{{read.response}}"
              any: {path: "history[*]", match: {messageId: "{{send.request.message.messageId}}"}}
            x-otherwise: {not_applicable: the agent does not keep the client's message}
          - id: faithful
            description: as sent
            assertion:
              source: "{{read.response}}"
              all: {path: "history[*]", x-where: {messageId: "{{send.request.message.messageId}}"}, match: {x-content: "{{send.request.message}}"}}

      - id: data-as-sent
        x-requirement: CORE-HIST-006
        level: may
        name: A kept message has the data and metadata that were sent
        steps:
          - id: send
            operation: send_message
            x-ask: complete-task
            params: {message: {metadata: {trace_id: a, innerKey: 0}, parts: [{data: {snake_key: "", camelKey: [0, false]}}]}}
            x-excuse: [{error_type: any, reason: the agent refused the message}]
            x-needs-task: true
          - id: read
            operation: get_task
            params: {id: "{{send.taskId}}"}
            x-setup: true
          - id: kept
            assertion:
              source: "{{read.response}}"
              any: {path: "history[*]", match: {messageId: "{{send.request.message.messageId}}"}}
            x-otherwise: {not_applicable: the agent does not keep the client's message}
          - id: faithful
            description: as sent
            assertion:
              source: "{{read.response}}"
              all: {path: "history[*]", x-where: {messageId: "{{send.request.message.messageId}}"}, match: {x-content: "{{send.request.message}}"}}
