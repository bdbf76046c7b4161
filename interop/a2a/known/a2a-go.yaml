# Bugs of a2a-go v2.7.0. Sections are those of A2A v1.0.1.
# Each replay prints the failing exchange as a curl or grpcurl command; URL is the generated agent.
version: 1
failures:
  - requirement: CARD-CACHE-001
    reason: >-
      The SDK's card handler sends no Cache-Control (§8.6.1).
      Replay: agent-tck --sut-host URL CARD-CACHE-001
  - requirement: CARD-CACHE-002
    reason: >-
      The SDK's card handler sends no ETag (§8.6.1).
      Replay: agent-tck --sut-host URL CARD-CACHE-002
  - requirement: VER-CLIENT-002
    reason: >-
      A2A-Version 1.0.7 is refused, although a patch number plays no part (§3.6).
      Replay: agent-tck --sut-host URL VER-CLIENT-002
  - requirement: CORE-ERR-006
    reason: >-
      A negative historyLength is taken (§3.3.2).
      Replay: agent-tck --sut-host URL CORE-ERR-006
  - requirement: CORE-ERR-002
    reason: >-
      In JSON, an unknown role is taken (§3.3.2).
      Replay: agent-tck --sut-host URL CORE-ERR-002
  - requirement: CORE-LIST-015
    reason: >-
      A pageSize of 0 is taken as the default (§6.5).
      Replay: agent-tck --sut-host URL CORE-LIST-015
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
  - requirement: CORE-HIST-003
    reason: >-
      A send with historyLength 0 returns the history (§3.2.4).
      Replay: agent-tck --sut-host URL CORE-HIST-003
  - requirement: CORE-HIST-007
    reason: >-
      A send ignores historyLength (§3.2.2).
      Replay: agent-tck --sut-host URL CORE-HIST-007
  - requirement: CORE-HIST-009
    reason: >-
      A streaming send ignores historyLength (§3.2.2).
      Replay: agent-tck --sut-host URL CORE-HIST-009
  - requirement: PUSH-GET-002
    reason: >-
      An unknown webhook gives an internal error, not TaskNotFoundError (§3.1.8).
      Replay: agent-tck --sut-host URL PUSH-GET-002
  - requirement: AUTH-INTASK-006
    reason: >-
      A message to a task that waits for authorisation gives an internal error: "task execution is already in progress" (§7.6.1).
      Replay: agent-tck --sut-host URL AUTH-INTASK-006
  - requirement: JSONRPC-FMT-001
    reason: >-
      The answer to deleting a webhook has neither result nor error (§9.1).
      Replay: agent-tck --sut-host URL JSONRPC-FMT-001
  - requirement: JSONRPC-ERR-005
    reason: >-
      A body that is no object gives -32602, not -32600 (§9.5).
      Replay: agent-tck --sut-host URL JSONRPC-ERR-005
  - requirement: CORE-CANCEL-001
    reason: >-
      Sometimes cancelling a task that has just asked for input gives an internal error, "queue is closed" (§3.1.5).
      The SDK answers the send before it unregisters the execution, and writes the cancellation to that execution's closed queue.
      Replay, under load: agent-tck --sut-host URL CORE-CANCEL-001
  - requirement: STREAM-SUB-003
    reason: >-
      Sometimes a subscription to a task that has just finished gets the task, not UnsupportedOperationError (§3.1.6).
      The SDK looks at the task's state only once the execution is unregistered, which is after it has answered the send.
      Replay, under load: agent-tck --sut-host URL STREAM-SUB-003
  - requirement: CORE-HIST-006
    reason: >-
      A message in the history has lost an empty list that was inside its data. On gRPC, data that
      was a list comes back as an empty object (§4.1.6).
      Replay: agent-tck --sut-host URL CORE-HIST-006
