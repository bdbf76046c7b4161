acts_version: "1.0"
spec_version: "1.0"
x-spec-versions: ["1.0", "0.3"]
x-shared:
  words-refused: &words-refused
    error_type: {one_of: [ContentTypeNotSupportedError, InvalidParamsError]}
    reason: it needs a message that the agent accepts; --prompt complete-task=TEXT can name words that give one
suites:
  - id: must-data-model
    name: The data model
    tests:
      - id: artifact-with-text
        x-requirement: DM-PART-001
        level: must
        name: An artifact with text has well-formed parts
        tags: [traffic]
        description: The watchers judge each part; these tests make the agent send every kind.
        steps:
          - id: send
            operation: send_message
            x-ask: artifact-text
            x-excuse:
              - {error_type: any, reason: the agent gave an error for this behaviour}
              - body: {any_of: [{task: {absent: true}}, {task: {artifacts: {items: {parts: {items: {text: {absent: true}}}}}}}]}
                reason: it needs an artifact with such a part; --prompt artifact-text=TEXT can name words that give one

      - id: artifact-with-file
        x-requirement: DM-PART-001
        level: must
        name: An artifact with a file as bytes has well-formed parts
        tags: [traffic]
        steps:
          - id: send
            operation: send_message
            x-ask: artifact-file
            x-excuse:
              - {error_type: any, reason: the agent gave an error for this behaviour}
              - body: {any_of: [{task: {absent: true}}, {task: {artifacts: {items: {parts: {items: {raw: {absent: true}}}}}}}]}
                reason: it needs an artifact with such a part; --prompt artifact-file=TEXT can name words that give one

      - id: artifact-with-file-url
        x-requirement: DM-PART-001
        level: must
        name: An artifact with a file by URL has well-formed parts
        tags: [traffic]
        steps:
          - id: send
            operation: send_message
            x-ask: artifact-file-url
            x-excuse:
              - {error_type: any, reason: the agent gave an error for this behaviour}
              - body: {any_of: [{task: {absent: true}}, {task: {artifacts: {items: {parts: {items: {url: {absent: true}}}}}}}]}
                reason: it needs an artifact with such a part; --prompt artifact-file-url=TEXT can name words that give one

      - id: artifact-with-data
        x-requirement: DM-PART-001
        level: must
        name: An artifact with structured data has well-formed parts
        tags: [traffic]
        steps:
          - id: send
            operation: send_message
            x-ask: artifact-data
            x-excuse:
              - {error_type: any, reason: the agent gave an error for this behaviour}
              - body: {any_of: [{task: {absent: true}}, {task: {artifacts: {items: {parts: {items: {data: {absent: true}}}}}}}]}
                reason: it needs an artifact with such a part; --prompt artifact-data=TEXT can name words that give one

      - id: time-forms
        x-requirement: DM-SERIAL-007
        level: must
        name: A time is read with 0, 3, 6 and 9 fraction digits
        steps:
          - {id: check, x-check: list-time-forms}

      - id: text-outside-ascii
        x-requirement: DM-SERIAL-008
        level: must
        name: Text outside ASCII is accepted and comes back unharmed
        steps:
          # Two, three and four bytes a character, and a line separator that SSE must not split at.
          - {id: card, operation: get_agent_card}
          - id: cannot-stream
            assertion: {source: "{{card.response.capabilities.streaming}}", match: {not: true}}
            x-otherwise:
              instead:
                - id: send
                  operation: send_streaming_message
                  x-ask: complete-task
                  params: {message: {parts: [{text: &words "Grüße 你好 🚀\u2028end"}]}}
                  x-excuse: [*words-refused]
                  x-control:
                    - id: plain
                      x-if: {send.error: {type: object}}
                      operation: send_streaming_message
                      x-ask: complete-task
                      x-setup: true
                - id: is-task
                  assertion: {source: "{{send.response[0].task.id}}", match: {matches: "."}}
                  x-otherwise: {not_testable: &unseen it needs a task whose history shows the text}
                - id: read
                  operation: get_task
                  params: {id: "{{send.taskId}}"}
                  x-setup: true
                - id: kept
                  assertion:
                    source: "{{read.response}}"
                    any: {path: "history[*]", match: {messageId: "{{send.request.message.messageId}}"}}
                  x-otherwise: {not_testable: *unseen}
                - id: unharmed
                  description: as sent
                  assertion:
                    source: "{{read.response}}"
                    any: {path: "history[*].parts[*]", match: {text: {contains: *words}}}
          - id: send
            operation: send_message
            x-ask: complete-task
            params: {message: {parts: [{text: *words}]}}
            x-excuse: [*words-refused]
            x-control:
              - id: plain
                x-if: {send.error: {type: object}}
                operation: send_message
                x-ask: complete-task
                x-setup: true
          - id: is-task
            assertion: {source: "{{send.response.task.id}}", match: {matches: "."}}
            x-otherwise: {not_testable: *unseen}
          - id: read
            operation: get_task
            params: {id: "{{send.taskId}}"}
            x-setup: true
          - id: kept
            assertion:
              source: "{{read.response}}"
              any: {path: "history[*]", match: {messageId: "{{send.request.message.messageId}}"}}
            x-otherwise: {not_testable: *unseen}
          - id: unharmed
            description: as sent
            assertion:
              source: "{{read.response}}"
              any: {path: "history[*].parts[*]", match: {text: {contains: *words}}}

      - id: messages-name-own-context
        x-requirement: DM-MSG-004
        level: must
        name: The status message of a task names its context, or none
        steps:
          - {id: task, x-given: shared-task}
          - id: read
            operation: get_task
            params: {id: "{{task.id}}"}
            x-setup: true
            x-excuse:
              - body: {not: {contextId: {matches: "."}, status: {message: {contextId: {matches: "."}}}}}
                not_applicable: true
                reason: the task has no status message that names a context
          - id: same
            description: the task's own
            assertion: {source: "{{read.response.status.message.contextId}}", match: "{{read.response.contextId}}"}
