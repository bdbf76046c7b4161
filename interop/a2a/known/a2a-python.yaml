# Bugs of a2a-sdk 1.3.0. Sections are those of A2A v1.0.1.
# Each replay prints the failing exchange as a curl or grpcurl command; URL is the generated agent.
version: 1
failures:
  - requirement: VER-SERVER-002
    transport: grpc
    reason: >-
      A call with A2A-Version 99.0 is served (§3.6.2).
      Replay: agent-tck --sut-host URL --transport grpc VER-SERVER-002
  - requirement: VER-SERVER-003
    transport: grpc
    reason: >-
      A call with no version, which means 0.3, gets a 1.0 answer (§3.6.2).
      Replay: agent-tck --sut-host URL --transport grpc VER-SERVER-003
  - requirement: VER-SERVER-004
    reason: >-
      A later minor version than the card declares is served (§3.6.2).
      Replay: agent-tck --sut-host URL VER-SERVER-004
  - requirement: CORE-MULTI-005
    reason: >-
      A follow-up with a taskId alone gets a new contextId (§3.4.3). Fixed by 1.4.1.
      Replay: agent-tck --sut-host URL CORE-MULTI-005
  - requirement: CORE-STREAM-011
    reason: >-
      The stream of a follow-up message opens with a status update, not with the task (§3.1.2).
      An executor cannot mend it: the SDK logs a second task as an error, and drops the follow-up from the history.
      Replay: agent-tck --sut-host URL CORE-STREAM-011
  - requirement: CORE-LIST-018
    transport: jsonrpc
    reason: >-
      An unknown status filter is dropped, and all tasks are listed (§3.3.2).
      Replay: agent-tck --sut-host URL --transport jsonrpc CORE-LIST-018
  - requirement: CORE-LIST-018
    transport: http_json
    reason: >-
      An unknown status filter is dropped, and all tasks are listed (§3.3.2).
      Replay: agent-tck --sut-host URL --transport http_json CORE-LIST-018
  - requirement: CORE-HIST-010
    transport: jsonrpc
    reason: >-
      historyLength 0 gives an empty history in place of none (§3.2.4).
      Replay: agent-tck --sut-host URL --transport jsonrpc CORE-HIST-010
  - requirement: CORE-HIST-010
    transport: http_json
    reason: >-
      historyLength 0 gives an empty history in place of none (§3.2.4).
      Replay: agent-tck --sut-host URL --transport http_json CORE-HIST-010
  - requirement: PUSH-CREATE-005
    reason: >-
      A second webhook registered without an ID replaces the first (§3.1.7).
      Replay: agent-tck --sut-host URL PUSH-CREATE-005
  - requirement: STREAM-SUB-002
    reason: >-
      If the executor sends no update when it is canceled, the SDK stores the task as canceled,
      and closes its subscriptions without telling them (§3.1.6).
      Replay: agent-tck --sut-host URL STREAM-SUB-002
