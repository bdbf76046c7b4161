acts_version: "1.0"
spec_version: "1.0"
suites:
  - id: must-data-model
    name: The data model
    tests:
      - id: artifact-with-text
        x-requirement: DM-PART-001
        level: must
        name: An artifact with text has well-formed parts
        tags: [tour]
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
        tags: [tour]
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
        tags: [tour]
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
        tags: [tour]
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
          - {id: check, x-check: text-survives}

      - id: messages-name-own-context
        x-requirement: DM-MSG-004
        level: must
        name: The status message of a task names its context, or none
        steps:
          - {id: check, x-check: messages-are-in-context}
