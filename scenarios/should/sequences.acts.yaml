# The steps of a sequence, and the invariants that judge them, are in docs/explore.md.
acts_version: "1.0"
spec_version: "1.0"
suites:
  - id: should-sequences
    name: Calls that overlap, changes between reads, and values at the edges
    tests:
      - id: refused-replies
        x-requirement: CORE-ERR-007
        level: should
        name: A refused reply is not in the history
        steps:
          - {id: able, x-given: waiting-task, x-ability: true}
          - id: play
            x-check: sequence
            params:
              steps:
                - {do: start, task: a, ask: multi-turn}
                - {do: reply, task: a, ask: multi-turn, mistake: no-extension}
                - {do: reply, task: a, ask: multi-turn, mistake: wrong-context, webhook: true}
                - {do: list-webhooks, task: a}
                - {do: cancel, task: a}
                - {do: reply, task: a}

      - id: refusal-keeps-status
        x-requirement: CORE-ERR-007
        level: should
        name: A task still waits after a refused reply or cancel
        steps:
          - {id: able, x-given: waiting-task, x-ability: true}
          - id: play
            x-check: sequence
            params:
              steps:
                - {do: start, task: a, ask: input-required}
                - {do: reply, task: a, mistake: wrong-context}
                - {do: reply, task: a, how: stream, mistake: wrong-context}
                - {do: cancel, task: a, mistake: wrong-version}

      - id: refusal-makes-no-task
        x-requirement: CORE-ERR-007
        level: should
        name: A refused message makes no task
        steps:
          - id: play
            x-check: sequence
            params:
              steps:
                - {do: start, task: a}
                - {do: start, task: b, mistake: bad-webhook}
                - {do: list}

      - id: two-cancels-at-once
        x-requirement: CORE-ERR-008
        level: should
        name: Neither of two cancels at the same time gives an internal error
        steps:
          - {id: able, x-given: waiting-task, x-ability: true}
          - id: play
            x-check: sequence
            params:
              steps:
                - {do: start, task: a, ask: input-required}
                - {do: cancel, task: a, overlap_ms: 0}
                - {do: cancel, task: a}

      - id: no-message-is-lost
        x-requirement: CORE-STREAM-015
        level: should
        name: A send's stream has each status message of the stored task
        preconditions: {capabilities: {streaming: true}}
        steps:
          - id: play
            x-check: sequence
            params:
              steps:
                - {do: start, task: a, ask: stream-basic, how: stream}

      - id: reply-once
        x-requirement: CORE-HIST-012
        level: should
        name: A reply is in the history once
        steps:
          - {id: able, x-given: waiting-task, x-ability: true}
          - id: play
            x-check: sequence
            params:
              steps:
                - {do: start, task: a, ask: input-required}
                - {do: reply, task: a}

      - id: artifact-outlasts-reply
        x-requirement: DM-ART-003
        level: should
        name: A task keeps an earlier turn's artifact
        steps:
          - {id: able, x-given: waiting-task, x-ability: true}
          - id: play
            x-check: sequence
            params:
              steps:
                - {do: start, task: a, ask: draft}
                - {do: reply, task: a}

      - id: metadata-on-update
        x-requirement: CORE-STREAM-016
        level: should
        name: A status update has the metadata that the script gave it
        preconditions: {capabilities: {streaming: true}}
        steps:
          - id: stream
            operation: send_streaming_message
            x-ask: update-metadata
            x-excuse: [{error_type: any, reason: &unscripted it needs the behaviour tck-update-metadata}]
          - id: is-scripted
            assertion:
              source: "{{stream.response}}"
              any: {path: "[*]", match: {statusUpdate: {status: {message: {parts: [{text: tck-update-metadata ok}]}}}}}
            x-otherwise: {not_testable: *unscripted}
          - id: reports-progress
            assertion:
              source: "{{stream.response}}"
              any: {path: "[*]", match: {statusUpdate: {status: {state: TASK_STATE_WORKING}}}}
            x-otherwise: {not_applicable: the agent streams no update for the working state}
          - id: has-metadata
            assertion:
              source: "{{stream.response}}"
              any: {path: "[*]", match: {statusUpdate: {metadata: {percent: 50, current_step: {name: half}}}}}
