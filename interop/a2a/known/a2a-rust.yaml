# Bugs of a2a-server-lf 0.5.3 with a2a-grpc 0.3.11. Sections are those of A2A v1.0.1.
# Each replay prints the failing exchange as a curl or grpcurl command; URL is the generated agent.
version: 1
failures:
  - requirement: VER-SERVER-002
    transport: grpc
    reason: >-
      A call with A2A-Version 99.0 is served (§3.6.2).
      Replay: agent-tck --sut-host URL --transport grpc VER-SERVER-002
  - requirement: VER-SERVER-002
    transport: http_json
    reason: >-
      A call with A2A-Version 99.0 is served (§3.6.2).
      Replay: agent-tck --sut-host URL --transport http_json VER-SERVER-002
  - requirement: VER-SERVER-003
    transport: grpc
    reason: >-
      A call with no version, which means 0.3, gets a 1.0 answer (§3.6.2).
      Replay: agent-tck --sut-host URL --transport grpc VER-SERVER-003
  - requirement: VER-SERVER-003
    transport: http_json
    reason: >-
      A call with no version, which means 0.3, gets a 1.0 answer (§3.6.2).
      Replay: agent-tck --sut-host URL --transport http_json VER-SERVER-003
  - requirement: VER-SERVER-004
    reason: >-
      A later minor version than the card declares is served (§3.6.2).
      Replay: agent-tck --sut-host URL VER-SERVER-004
  - requirement: CORE-ERR-006
    reason: >-
      A negative historyLength is taken (§3.3.2).
      Replay: agent-tck --sut-host URL CORE-ERR-006
  - requirement: CORE-ERR-003
    reason: >-
      A send without a message, or without its parts, role or ID, is run; so is deleting a webhook without IDs (§5.7).
      Replay: agent-tck --sut-host URL CORE-ERR-003
  - requirement: CORE-LIST-003
    reason: >-
      Tasks are not listed by their last update (§3.1.4).
      Replay: agent-tck --sut-host URL CORE-LIST-003
  - requirement: CORE-LIST-005
    reason: >-
      Listed tasks have their artifacts although none were asked for (§3.1.4).
      Replay: agent-tck --sut-host URL CORE-LIST-005
  - requirement: CORE-LIST-019
    reason: >-
      statusTimestampAfter leaves out a task updated at exactly that time (§3.1.4).
      Replay: agent-tck --sut-host URL CORE-LIST-019
  - requirement: CORE-LIST-012
    reason: >-
      ListTasks takes a negative pageSize (§3.3.2).
      Replay: agent-tck --sut-host URL CORE-LIST-012
  - requirement: CORE-LIST-015
    reason: >-
      A pageSize of 0 or 101 is adjusted (§6.5).
      Replay: agent-tck --sut-host URL CORE-LIST-015
  - requirement: CORE-HIST-009
    reason: >-
      A streaming send ignores historyLength (§3.2.2).
      Replay: agent-tck --sut-host URL CORE-HIST-009
  - requirement: STREAM-SUB-001
    reason: >-
      Subscribing to a task that waits for input gives TaskNotFoundError (§3.1.6).
      Replay: agent-tck --sut-host URL STREAM-SUB-001
  - requirement: PUSH-CREATE-003
    reason: >-
      A webhook can be registered on an unknown task (§3.1.7).
      Replay: agent-tck --sut-host URL PUSH-CREATE-003
  - requirement: PUSH-LIST-002
    reason: >-
      Listing an unknown task's webhooks succeeds (§3.1.9).
      Replay: agent-tck --sut-host URL PUSH-LIST-002
  - requirement: PUSH-DEL-003
    reason: >-
      Deleting an unknown task's webhook succeeds (§3.1.10).
      Replay: agent-tck --sut-host URL PUSH-DEL-003
  - requirement: JSONRPC-FMT-005
    reason: >-
      GetExtendedAgentCard without params gives -32602 (§9.4.8).
      Replay: agent-tck --sut-host URL JSONRPC-FMT-005
  - requirement: HTTP_JSON-SVC-001
    reason: >-
      Errors are sent as application/problem+json (§11.1).
      Replay: agent-tck --sut-host URL HTTP_JSON-SVC-001
  - requirement: HTTP_JSON-ERR-001
    reason: >-
      A bad query parameter is answered in plain text (§11.6).
      Replay: agent-tck --sut-host URL HTTP_JSON-ERR-001
  - requirement: STREAM-SUB-002
    reason: >-
      If the executor sends no update when it is canceled, the SDK reports the task as canceled,
      and closes its subscriptions without telling them (§3.1.6).
      Replay: agent-tck --sut-host URL STREAM-SUB-002
  - requirement: DM-SERIAL-006
    transport: http_json
    reason: >-
      An executor's error is streamed as an event whose `message` is a string, which is no StreamResponse (§11.7).
      Replay: agent-tck --sut-host URL --transport http_json DM-SERIAL-006 raises-as-stored
