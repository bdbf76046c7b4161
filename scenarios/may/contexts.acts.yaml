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
suites:
  - id: may-contexts
    name: Contexts and task IDs
    tests:
      - id: fresh-context
        x-requirement: CORE-MULTI-001
        level: may
        name: Two messages without a context get different ones
        steps:
          - id: first
            operation: send_message
            x-ask: complete-task
            x-setup: true
            x-excuse: [*words-refused, *neither]
          - id: second
            operation: send_message
            x-ask: complete-task
            x-setup: true
            x-excuse: [*words-refused, *neither]
          - id: has-context
            assertion: {source: "{{first.contextId}}", match: {matches: "."}}
            x-otherwise: {not_applicable: the agent makes up no contextId}
          - id: differs
            description: a new context for a message that names none
            assertion: {source: "{{second.contextId}}", match: {not: "{{first.contextId}}"}}

      - id: client-context-is-stored
        x-requirement: CORE-MULTI-002
        level: may
        name: A client's contextId, once taken, is the stored one
        steps:
          - id: send
            operation: send_message
            x-ask: complete-task
            params: {message: {contextId: "{{$uuid}}"}}
            x-setup: true
            x-excuse: [{error_type: any, not_applicable: true, reason: the agent does not take a client's contextId}, *neither]
          - id: taken
            assertion: {source: "{{send.contextId}}", match: "{{send.request.message.contextId}}"}
            x-otherwise: {not_applicable: the agent does not take a client's contextId}
          - id: is-task
            assertion: {source: "{{send.response.task.id}}", match: {type: string}}
            x-otherwise: {pass: a direct reply stores nothing}
          - id: read
            operation: get_task
            params: {id: "{{send.taskId}}"}
            x-setup: true
          - id: stored
            description: as the send returned
            assertion: {source: "{{read.response.contextId}}", match: "{{send.contextId}}"}
