# Fails on a value that stands after a long part, which the test fills in.
acts_version: "1.0"
spec_version: "1.0"
suites:
  - id: long
    name: Long answers
    tests:
      - id: LONG-001
        name: The history ends otherwise
        level: must
        steps:
          - id: send
            operation: send_message
            params:
              message: {role: ROLE_USER, parts: [{text: tck-complete-task}, {text: PADDING}, {text: the last part}]}
            capture: {id: task.id}
          - id: get
            operation: get_task
            params: {id: "{{send.id}}"}
            expect: {body: {history: {items: [{parts: {items: [{exists: true}, {exists: true}, {text: another}]}}]}}}
