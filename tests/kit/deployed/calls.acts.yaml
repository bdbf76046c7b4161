# A send and a stream: enough to show that calls get through, and far cheaper than the suite.
acts_version: "1.0"
spec_version: "1.0"
suites:
  - id: calls
    name: Calls get through
    tests:
      - id: gets-through-send
        x-requirement: CORE-SEND-001
        name: A message is answered
        level: must
        steps:
          - id: send
            operation: send_message
            params: {message: {role: ROLE_USER, parts: [{text: hello}]}}
            expect: {body: {task: {status: {state: TASK_STATE_COMPLETED}}}}
      - id: gets-through-stream
        x-requirement: CORE-STREAM-001
        name: A streamed message is answered
        level: must
        steps:
          - id: stream
            operation: send_streaming_message
            params: {message: {role: ROLE_USER, parts: [{text: hello}]}}
            expect_stream: {min_count: 2}
