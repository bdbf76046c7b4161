# The steps of a sequence, and the invariants that judge them, are in docs/explore.md.
acts_version: "1.0"
spec_version: "1.0"
suites:
  - id: must-sequences
    name: Calls that overlap, changes between reads, and values at the edges
    tests:
      - id: cancel-while-subscribing
        x-requirement: STREAM-SUB-002
        level: must
        name: A subscription that a cancel overlaps still hears the end
        preconditions: {capabilities: {streaming: true}}
        tags: [late]
        steps:
          - {id: able, x-given: working-task, x-ability: true}
          - id: play
            x-check: sequence
            params:
              steps:
                - {do: start, task: a, ask: cancel, how: return-immediately}
                - {do: subscribe, task: a, overlap_ms: 10}
                - {do: cancel, task: a}
                - {do: start, task: b, context: 1, ask: cancel, how: return-immediately}
                - {do: subscribe, task: b, overlap_ms: 2}
                - {do: cancel, task: b}
                - {do: start, task: c, context: 2, ask: cancel, how: return-immediately}
                - {do: subscribe, task: c, overlap_ms: 30}
                - {do: cancel, task: c}

      - id: complete-while-subscribing
        x-requirement: STREAM-SUB-002
        level: must
        name: A subscription that the last reply overlaps still hears the end
        preconditions: {capabilities: {streaming: true}}
        steps:
          - {id: able, x-given: waiting-task, x-ability: true}
          - id: play
            x-check: sequence
            params:
              steps:
                - {do: start, task: a, ask: input-required}
                - {do: subscribe, task: a, overlap_ms: 10}
                - {do: reply, task: a}

      - id: cancel-while-completing
        x-requirement: DM-TASK-003
        level: must
        name: A task has one end when a cancel comes as it completes
        steps:
          - {id: able, x-given: working-task, x-ability: true}
          - id: play
            x-check: sequence
            params:
              steps:
                - {do: start, task: a, ask: burst, how: return-immediately}
                - {do: cancel, task: a}
                - {do: get, task: a}

      - id: cancel-while-blocking
        x-requirement: CORE-EXECUTION-MODE-001
        level: must
        name: A blocking reply returns when its task is canceled
        steps:
          - {id: works, x-given: working-task, x-ability: true}
          - {id: able, x-given: waiting-task, x-ability: true}
          - id: play
            x-check: sequence
            params:
              steps:
                - {do: start, task: a, ask: input-required}
                - {do: reply, task: a, ask: long-running, overlap_ms: 0}
                - {do: cancel, task: a}

      - id: subscribe-between-chunks
        x-requirement: CORE-STREAM-007
        level: must
        name: A snapshot and the chunks after it add up to the stored artifact
        preconditions: {capabilities: {streaming: true}}
        tags: [slow]
        steps:
          - {id: able, x-given: working-task, x-ability: true}
          - id: play
            x-check: sequence
            params:
              steps:
                - {do: start, task: a, ask: slow-chunks, how: return-immediately, overlap_ms: 30}
                - {do: subscribe, task: a}

      - id: two-registered-at-once
        x-requirement: PUSH-LIST-001
        level: must
        name: Two webhooks that are registered at the same time are both listed
        preconditions: {capabilities: {pushNotifications: true}}
        steps:
          - {id: able, x-given: waiting-task, x-ability: true}
          - id: play
            x-check: sequence
            params:
              steps:
                - {do: start, task: a, ask: input-required}
                - {do: add-webhook, task: a, overlap_ms: 0}
                - {do: add-webhook, task: a}

      - id: tokens-as-registered
        x-requirement: PUSH-LIST-001
        level: must
        name: A listed webhook has its own token, unless that is hidden
        preconditions: {capabilities: {pushNotifications: true}}
        steps:
          - {id: able, x-given: waiting-task, x-ability: true}
          - id: play
            x-check: sequence
            params:
              steps:
                - {do: start, task: a, ask: input-required}
                - {do: add-webhook, task: a, params: {token: "one+1%2F"}}
                - {do: add-webhook, task: a, params: {token: other}}

      - id: snapshot-has-artifacts
        x-requirement: STREAM-SUB-001
        level: must
        name: A subscription's snapshot has the artifacts made before it
        preconditions: {capabilities: {streaming: true}}
        steps:
          - {id: able, x-given: waiting-task, x-ability: true}
          - id: play
            x-check: sequence
            params:
              steps:
                - {do: start, task: a, ask: draft}
                - {do: subscribe, task: a}

      - id: snapshot-has-latest-status
        x-requirement: STREAM-SUB-001
        level: must
        name: A subscription's snapshot has the status of the latest turn
        preconditions: {capabilities: {streaming: true}}
        steps:
          - {id: able, x-given: waiting-task, x-ability: true}
          - id: play
            x-check: sequence
            params:
              steps:
                - {do: start, task: a, ask: input-required}
                - {do: reply, task: a, ask: input-required}
                - {do: subscribe, task: a}

      - id: sender-and-subscriber-agree
        x-requirement: STREAM-ORDER-003
        level: must
        name: A reply's stream and a subscription get the same updates
        preconditions: {capabilities: {streaming: true}}
        steps:
          - {id: able, x-given: waiting-task, x-ability: true}
          - id: play
            x-check: sequence
            params:
              steps:
                - {do: start, task: a, ask: input-required}
                - {do: subscribe, task: a}
                - {do: reply, task: a, ask: stream-basic, how: stream}

      - id: same-chunks
        x-requirement: STREAM-ORDER-003
        level: must
        name: A reply's stream and a subscription get the same chunks
        preconditions: {capabilities: {streaming: true}}
        steps:
          - {id: able, x-given: waiting-task, x-ability: true}
          - id: play
            x-check: sequence
            params:
              steps:
                - {do: start, task: a, ask: input-required}
                - {do: subscribe, task: a}
                - {do: reply, task: a, ask: stream-chunked, how: stream}

      - id: burst-adds-up
        x-requirement: CORE-STREAM-007
        level: must
        name: A subscriber gets every chunk of a burst
        preconditions: {capabilities: {streaming: true}}
        steps:
          - {id: able, x-given: waiting-task, x-ability: true}
          - id: play
            x-check: sequence
            params:
              steps:
                - {do: start, task: a, ask: input-required}
                - {do: subscribe, task: a}
                - {do: reply, task: a, ask: burst}

      - id: replacement-adds-up
        x-requirement: CORE-STREAM-007
        level: must
        name: An artifact that is replaced is stored as the stream leaves it
        preconditions: {capabilities: {streaming: true}}
        steps:
          - id: play
            x-check: sequence
            params:
              steps:
                - {do: start, task: a, ask: artifact-replaced, how: stream}

      - id: raises-as-stored
        x-requirement: CORE-STREAM-006
        level: must
        name: The stream of work that raises an error ends in the stored state
        preconditions: {capabilities: {streaming: true}}
        steps:
          - id: play
            x-check: sequence
            params:
              steps:
                - {do: start, task: a, ask: executor-raises, how: stream}

      - id: end-as-stored
        x-requirement: PUSH-DELIVER-007
        level: must
        name: A webhook hears the end that GetTask reports
        preconditions: {capabilities: {pushNotifications: true}}
        steps:
          - {id: able, x-given: waiting-task, x-ability: true}
          - id: play
            x-check: sequence
            params:
              steps:
                - {do: start, task: a, ask: input-required, webhook: true}
                - {do: cancel, task: a}

      - id: update-between-pages
        x-requirement: CORE-LIST-017
        level: must
        name: Updating the last task of a page loses and repeats no other
        steps:
          - {id: able, x-given: waiting-task, x-ability: true}
          - id: play
            x-check: sequence
            params:
              steps:
                - {do: start, task: a, ask: input-required}
                - {do: start, task: b, ask: input-required}
                - {do: start, task: c, ask: input-required}
                - {do: list, params: {pageSize: 2}}
                - {do: cancel, task: b}
                - {do: next-page}

      - id: leaves-filter-between-pages
        x-requirement: CORE-LIST-017
        level: must
        name: A task that leaves the filter between two pages takes no other with it
        steps:
          - {id: able, x-given: waiting-task, x-ability: true}
          - id: play
            x-check: sequence
            params:
              steps:
                - {do: start, task: a, ask: input-required}
                - {do: start, task: b, ask: input-required}
                - {do: start, task: c, ask: input-required}
                - {do: list, params: {pageSize: 1, status: TASK_STATE_INPUT_REQUIRED}}
                - {do: cancel, task: c}
                - {do: next-page}

      - id: listed-as-of-last-turn
        x-requirement: CORE-LIST-016
        level: must
        name: A task that came back to a state is listed with its latest status
        steps:
          - {id: able, x-given: waiting-task, x-ability: true}
          - id: play
            x-check: sequence
            params:
              steps:
                - {do: start, task: a, ask: input-required}
                - {do: reply, task: a, ask: input-required}
                - {do: list}

      - id: status-after-change
        x-requirement: CORE-LIST-007
        level: must
        name: A task that has left a state is not listed under it
        steps:
          - {id: able, x-given: waiting-task, x-ability: true}
          - id: play
            x-check: sequence
            params:
              steps:
                - {do: start, task: a, ask: input-required}
                - {do: reply, task: a}
                - {do: list, params: {status: TASK_STATE_INPUT_REQUIRED}}
                - {do: list, params: {status: TASK_STATE_COMPLETED}}

      - id: around-the-bound
        x-requirement: CORE-LIST-008
        level: must
        name: The time filter tells a millisecond before an update from one after it
        steps:
          - id: play
            x-check: sequence
            params:
              steps:
                - {do: start, task: a}
                - {do: get, task: a}
                - {do: list, task: a, since_ms: -1}
                - {do: list, task: a, since_ms: 1}
                - {do: list, task: a, since_ms: -1000}

      - id: quiet-cancel
        x-requirement: CORE-CANCEL-001
        level: must
        name: A cancel for which the executor sends no update is stored if it is reported
        steps:
          - {id: able, x-given: working-task, x-ability: true}
          - &start-quiet
            id: send
            operation: send_message
            x-ask: quiet-cancel
            params: {configuration: {returnImmediately: true}}
            x-needs-task: true
          - &quiet-works
            id: works
            operation: get_task
            params: {id: "{{send.taskId}}"}
            x-setup: true
            repeat: {until: status.state != TASK_STATE_SUBMITTED, x-within: grace}
            x-excuse: [{body: {status: {state: {not: {one_of: [TASK_STATE_SUBMITTED, TASK_STATE_WORKING]}}}}, reason: it needs the behaviour tck-quiet-cancel}]
          - &cancel-quiet
            id: cancel
            operation: cancel_task
            params: {id: "{{send.taskId}}"}
            x-excuse:
              - {error_type: any, not_applicable: true, reason: &stays the agent does not cancel a task unless its executor does}
              - {body: {status: {state: {not: TASK_STATE_CANCELED}}}, not_applicable: true, reason: *stays}
          - id: read
            operation: get_task
            params: {id: "{{send.taskId}}"}
            expect: {body: {status: {state: TASK_STATE_CANCELED}}}

      - id: quiet-cancel-is-heard
        x-requirement: STREAM-SUB-002
        level: must
        name: A subscription hears of a cancel for which the executor sent no update
        preconditions: {capabilities: {streaming: true}}
        steps:
          # A first task shows that the agent cancels such a task at all.
          - {id: able, x-given: working-task, x-ability: true}
          - *start-quiet
          - *quiet-works
          - *cancel-quiet
          - id: play
            x-check: sequence
            params:
              steps:
                - {do: start, task: a, ask: quiet-cancel, how: return-immediately}
                - {do: subscribe, task: a}
                - {do: cancel, task: a}

      - id: null-data
        x-requirement: DM-PART-001
        level: must
        name: A part whose data is null is handed back with its data
        steps:
          - id: send
            operation: send_message
            x-ask: complete-task
            params: {message: {parts: [{data: null}]}}
            x-excuse: [{error_type: any, reason: the agent refused the message}]
            x-needs-task: true
          - {id: read, operation: get_task, params: {id: "{{send.taskId}}"}, x-setup: true}
          - id: kept
            description: The watchers judge its parts.
            assertion:
              source: "{{read.response}}"
              any: {path: "history[*]", match: {messageId: "{{send.request.message.messageId}}"}}
            x-otherwise: {not_applicable: the agent does not keep the client's message}
