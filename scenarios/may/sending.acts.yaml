acts_version: "1.0"
spec_version: "1.0"
x-spec-versions: ["1.0", "0.3"]
x-shared:
  words-refused: &words-refused
    error_type: {one_of: [ContentTypeNotSupportedError, InvalidParamsError]}
    reason: it needs a message that the agent accepts; --prompt complete-task=TEXT can name words that give one
  until-ended: &until-ended
    until: status.state in [TASK_STATE_COMPLETED, TASK_STATE_FAILED, TASK_STATE_CANCELED, TASK_STATE_REJECTED]
    x-within: grace
suites:
  - id: may-sending
    name: Sending messages
    tests:
      - id: follow-up
        x-requirement: CORE-SEND-005
        level: may
        name: A follow-up continues the waiting task
        tags: [traffic]
        steps:
          - {id: task, x-given: waiting-task}
          - id: send
            operation: send_message
            x-ask: complete-task
            params: {message: {taskId: "{{task.id}}", contextId: "{{task.response.contextId}}"}}
            x-excuse:
              - *words-refused
              - error_type: UnsupportedOperationError
                not_applicable: true
                reason: the agent takes no further message on a task, as §3.3.3 allows
          - id: same-task
            x-if: {"send.response.message": {absent: true}}
            description: the task that the message names
            assertion: {source: "{{send.taskId}}", match: "{{task.id}}"}
          # A script always moves on, where another agent may have nothing new to say.
          - id: looks-unchanged
            x-if: {scripted: true}
            assertion:
              source: "{{send.response.task}}"
              match: &unchanged {status: {x-equals: "{{task.response.status}}"}, history: {x-equals: "{{task.response.history}}"}}
            x-otherwise: {pass: the task has moved on}
          - id: read
            operation: get_task
            params: {id: "{{task.id}}"}
            x-setup: true
            x-if: {scripted: true}
            repeat: *until-ended
          - id: acted
            x-if: {scripted: true}
            description: a task that has acted on the message
            assertion: {source: "{{read.response}}", match: {not: *unchanged}}
