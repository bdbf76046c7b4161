acts_version: "1.0"
spec_version: "1.0"
x-spec-versions: ["1.0", "0.3"]
x-shared:
  bad-opening: &bad-opening
    - {error_type: any, reason: &no-task it needs a stream that opens with a task; see CORE-STREAM-001 and CORE-STREAM-003}
    - {body: {not: {task: {id: {matches: "."}}}}, reason: *no-task}
    - {x-if: {stream.closed: true, stream.response: []}, reason: *no-task}
  until-at-rest: &until-at-rest
    until: status.state in [TASK_STATE_COMPLETED, TASK_STATE_FAILED, TASK_STATE_CANCELED, TASK_STATE_REJECTED, TASK_STATE_INPUT_REQUIRED, TASK_STATE_AUTH_REQUIRED]
    x-within: grace
  at-rest: &at-rest {one_of: [TASK_STATE_COMPLETED, TASK_STATE_FAILED, TASK_STATE_CANCELED, TASK_STATE_REJECTED, TASK_STATE_INPUT_REQUIRED, TASK_STATE_AUTH_REQUIRED]}
suites:
  - id: should-streams
    name: Streams and subscriptions
    tests:
      - id: still-working
        x-requirement: STREAM-ORDER-005
        level: should
        name: A task is still working after its stream is closed
        preconditions: {capabilities: {streaming: true}}
        tags: [slow]
        steps:
          - {id: able, x-given: working-task, x-ability: true}
          - id: stream
            operation: send_streaming_message
            x-ask: cancel
            x-open: true
            x-excuse: *bad-opening
            expect: {body: {task: {exists: true}}}
            x-otherwise: {not_testable: it needs a first event while the task works; see CORE-STREAM-008}
          - {id: hang-up, x-close: stream}
          # Other work that takes a while, so that the agent has had time to notice.
          - {id: other, operation: send_message, x-ask: long-running, x-needs-task: true}
          - id: read
            operation: get_task
            params: {id: "{{stream.taskId}}"}
            x-setup: true
          - id: goes-on
            description: a task still at work after its stream was closed
            assertion:
              source: "{{read.response.status.state}}"
              match: {not: {one_of: [TASK_STATE_CANCELED, TASK_STATE_FAILED]}}
          - {id: still-live, x-given: live-task, x-from: "{{read.response}}"}

      - id: still-finishes
        x-requirement: STREAM-ORDER-005
        level: should
        name: A task finishes after its stream is closed
        preconditions: {capabilities: {streaming: true}}
        tags: [slow]
        steps:
          - {id: able, x-given: slow-task, x-ability: true}
          - id: stream
            operation: send_streaming_message
            x-ask: long-running
            x-open: true
            x-excuse: *bad-opening
            expect: {body: {task: {exists: true}}}
            x-otherwise: {not_testable: it needs a first event while the task works; see CORE-STREAM-008}
          - {id: hang-up, x-close: stream}
          # For the last step: work that was over before the agent saw the hang-up shows nothing.
          - id: after
            operation: get_task
            params: {id: "{{stream.taskId}}"}
            x-setup: true
            delay_ms: 200
          # The same work, begun later and left alone, shows how and when this one should end.
          - id: send
            operation: send_message
            x-ask: long-running
            x-needs-task: true
          - {id: twin, x-given: task, x-from: "{{send.response.task}}"}
          - id: wait
            operation: get_task
            params: {id: "{{stream.taskId}}"}
            x-setup: true
            x-if: {scripted: false}
            repeat: {<<: *until-at-rest, x-within: timeout}
          - id: read
            operation: get_task
            params: {id: "{{stream.taskId}}"}
            x-setup: true
            repeat: *until-at-rest
          - id: comparable
            x-if: {scripted: false}
            assertion:
              source: "{{read.response.status.state}}"
              match: {one_of: ["{{twin.response.status.state}}", TASK_STATE_CANCELED]}
            x-otherwise: {not_testable: "two tasks of the same words ended differently, which an agent without a script may do"}
          - id: same-end
            description: like the same task with no stream closed on it
            assertion: {source: "{{read.response.status.state}}", match: "{{twin.response.status.state}}"}
          - id: was-at-work
            assertion: {source: "{{after.response.status.state}}", match: {not: *at-rest}}
            x-otherwise: {inconclusive: the task's work was over too soon after its stream was closed}
