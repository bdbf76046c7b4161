acts_version: "1.0"
spec_version: "1.0"
variables: {word: kept}
suites:
  - id: own
    name: A user's tests of a client
    tests:
      - id: OWN-TASK
        name: reads a task's history
        level: must
        steps:
          - id: parse
            client_response:
              operation: get_task
              wire_payload:
                jsonrpc: "2.0"
                id: other
                result:
                  id: t
                  status: {state: TASK_STATE_WORKING}
                  history: [{messageId: m, role: ROLE_USER, parts: [{text: "{{word}}"}]}]
            expect_parsed: {id: t, history: [{parts: [{text: kept}]}]}
      - id: OWN-ERROR
        name: reads an error
        level: must
        steps:
          - id: parse
            client_response:
              operation: cancel_task
              wire_payload: {jsonrpc: "2.0", id: 1, error: {code: -32002, message: too late}}
            expect_parsed: {error: {code: -32002, message: {contains: late}}}
      - id: OWN-STREAM
        name: reads a stream
        level: must
        steps:
          - id: parse
            client_response:
              operation: subscribe_to_task
              wire_stream:
                - task: {id: t, status: {state: TASK_STATE_WORKING}}
                - statusUpdate: {taskId: t, contextId: c, status: {state: TASK_STATE_FAILED}}
            expect_parsed: [{task: {id: t}}, {statusUpdate: {status: {state: TASK_STATE_FAILED}}}]
      - id: OWN-CARD
        name: reads a card
        level: should
        steps:
          - id: parse
            client_response: {operation: get_agent_card, wire_payload: {name: Mine, capabilities: {streaming: true}}}
            expect_parsed: {name: Mine, capabilities: {streaming: true}}
