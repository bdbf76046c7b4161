acts_version: "1.0"
spec_version: "1.0"
x-spec-versions: ["1.0", "0.3"]
x-shared:
  words-refused: &words-refused
    error_type: {one_of: [ContentTypeNotSupportedError, InvalidParamsError]}
    reason: it needs a message that the agent accepts; --prompt complete-task=TEXT can name words that give one
  plain-send: &plain-send
    - {id: plain, operation: send_message, x-ask: complete-task, x-setup: true, x-excuse: [*words-refused]}
suites:
  - id: should-data-model
    name: The data model
    tests:
      - id: unknown-fields-in-send
        x-requirement: DM-SERIAL-005
        level: should
        name: A send with unknown fields is served
        steps:
          - id: send
            operation: send_message
            x-ask: complete-task
            params: {laterAddition: 1, message: {laterAddition: {of: any kind}}}
            x-control: *plain-send

      - id: unknown-fields-in-list
        x-requirement: DM-SERIAL-005
        level: should
        name: A list with an unknown field is served
        steps:
          - {id: check, x-check: list-has-own-task, params: {request: {laterAddition: 1, historyLength: 0}}}
