acts_version: "1.0"
spec_version: "1.0"
x-spec-versions: ["1.0", "0.3"]
x-shared:
  words-refused: &words-refused
    error_type: {one_of: [ContentTypeNotSupportedError, InvalidParamsError]}
    reason: it needs a message that the agent accepts; --prompt complete-task=TEXT can name words that give one
  plain-send: &plain-send
    - {id: plain, operation: send_message, x-ask: complete-task, x-setup: true, x-excuse: [*words-refused]}
  blames-the-part: &blames-the-part [{error_type: {one_of: [ContentTypeNotSupportedError, InvalidParamsError, UnsupportedOperationError]}}]
suites:
  - id: should-sending
    name: Sending messages
    tests:
      - id: text-part
        x-requirement: CORE-SEND-004
        level: should
        name: A second, empty text part causes no internal error
        steps:
          - id: send
            operation: send_message
            x-ask: complete-task
            params: {message: {parts: [{text: ""}]}}
            x-control: *plain-send
            x-accept: *blames-the-part

      - id: raw-part
        x-requirement: CORE-SEND-004
        level: should
        name: A file sent as bytes causes no internal error
        steps:
          - id: send
            operation: send_message
            x-ask: complete-task
            params: {message: {parts: [{raw: aGVsbG8=, filename: hello.txt, mediaType: text/plain}]}}
            x-control: *plain-send
            x-accept: *blames-the-part

      - id: url-part
        x-requirement: CORE-SEND-004
        level: should
        name: A file sent by URL causes no internal error
        steps:
          - id: send
            operation: send_message
            x-ask: complete-task
            params: {message: {parts: [{url: "https://files.invalid/hello.txt", filename: hello.txt, mediaType: text/plain}]}}
            x-control: *plain-send
            x-accept: *blames-the-part

      - id: data-part
        x-requirement: CORE-SEND-004
        level: should
        name: A data part causes no internal error
        steps:
          - id: send
            operation: send_message
            x-ask: complete-task
            params: {message: {parts: [{data: {city: Oslo, nights: 2}, mediaType: application/json}]}}
            x-control: *plain-send
            x-accept: *blames-the-part

      - id: scalar-data-part
        x-requirement: CORE-SEND-004
        level: should
        min_spec_version: "1.0"
        name: A data part that is not an object causes no internal error
        steps:
          - id: send
            operation: send_message
            x-ask: complete-task
            params: {message: {parts: [{data: [1, two, false]}, {data: 7}]}}
            x-control: *plain-send
            x-accept: *blames-the-part

      - id: in-finished-context
        x-requirement: CORE-SEND-004
        level: should
        name: A message in a finished task's context causes no internal error
        steps:
          - {id: task, x-given: finished-task}
          - id: has-context
            assertion: {source: "{{task.response.contextId}}", match: {matches: "."}}
            x-otherwise: {not_applicable: the agent gives its tasks no contextId}
          - id: send
            operation: send_message
            x-ask: complete-task
            params: {message: {contextId: "{{task.contextId}}"}}
            x-accept: [{x-client-error: true}]
