# Bugs of a2a-java 1.2.0.Final, as built from its source. Sections are those of A2A v1.0.1.
# Each replay prints the failing exchange as a curl or grpcurl command; URL is the generated agent.
version: 1
failures:
  - requirement: VER-SERVER-002
    reason: >-
      ListTasks with A2A-Version 99.0 is served (§3.6.2).
      Replay: agent-tck --sut-host URL VER-SERVER-002
  - requirement: VER-SERVER-003
    reason: >-
      A call with no version, which means 0.3, gets a 1.0 answer (§3.6.2).
      Replay: agent-tck --sut-host URL VER-SERVER-003
  - requirement: VER-SERVER-004
    reason: >-
      A later minor version than the card declares is served (§3.6.2).
      Replay: agent-tck --sut-host URL VER-SERVER-004
  - requirement: CORE-EXECUTION-MODE-001
    reason: >-
      Sometimes a blocking send returns a working task, when its last state is an interrupted one (§3.2.2).
      Replay: agent-tck --sut-host URL CORE-EXECUTION-MODE-001
  - requirement: CORE-LIST-005
    transport: jsonrpc
    reason: >-
      Listed tasks have an empty artifacts field in place of none (§3.1.4).
      Replay: agent-tck --sut-host URL --transport jsonrpc CORE-LIST-005
  - requirement: CORE-LIST-005
    transport: http_json
    reason: >-
      Listed tasks have an empty artifacts field in place of none (§3.1.4).
      Replay: agent-tck --sut-host URL --transport http_json CORE-LIST-005
  - requirement: CORE-LIST-019
    reason: >-
      statusTimestampAfter leaves out a task updated at exactly that time (§3.1.4).
      Replay: agent-tck --sut-host URL CORE-LIST-019
  - requirement: CORE-HIST-001
    transport: jsonrpc
    reason: >-
      historyLength 0 gives an empty history in place of none (§3.2.4).
      Replay: agent-tck --sut-host URL --transport jsonrpc CORE-HIST-001
  - requirement: CORE-HIST-001
    transport: http_json
    reason: >-
      historyLength 0 gives an empty history in place of none (§3.2.4).
      Replay: agent-tck --sut-host URL --transport http_json CORE-HIST-001
  - requirement: CORE-HIST-003
    transport: jsonrpc
    reason: >-
      historyLength 0 gives an empty history in place of none (§3.2.4).
      Replay: agent-tck --sut-host URL --transport jsonrpc CORE-HIST-003
  - requirement: CORE-HIST-003
    transport: http_json
    reason: >-
      historyLength 0 gives an empty history in place of none (§3.2.4).
      Replay: agent-tck --sut-host URL --transport http_json CORE-HIST-003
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
  - requirement: CORE-ERR-003
    reason: >-
      A webhook without a URL or IDs is taken (§5.7).
      Replay: agent-tck --sut-host URL CORE-ERR-003
  - requirement: PUSH-CREATE-005
    reason: >-
      A second webhook registered without an ID replaces the first (§3.1.7).
      Replay: agent-tck --sut-host URL PUSH-CREATE-005
  - requirement: DM-SERIAL-005
    transport: jsonrpc
    reason: >-
      A request with an unknown field is refused (§5.7).
      Replay: agent-tck --sut-host URL --transport jsonrpc DM-SERIAL-005
  - requirement: DM-SERIAL-005
    transport: http_json
    reason: >-
      A request with an unknown field is refused (§5.7).
      Replay: agent-tck --sut-host URL --transport http_json DM-SERIAL-005
  - requirement: JSONRPC-FMT-001
    reason: >-
      The error that refuses a streaming send has no id (§9.1).
      Replay: agent-tck --sut-host URL JSONRPC-FMT-001
  - requirement: JSONRPC-FMT-003
    reason: >-
      A numeric id comes back cut to 32 bits (§9.3).
      Replay: agent-tck --sut-host URL JSONRPC-FMT-003
  - requirement: JSONRPC-ERR-005
    reason: >-
      A body that is no object gives -32603, not -32600 (§9.5).
      Replay: agent-tck --sut-host URL JSONRPC-ERR-005
  - requirement: CORE-SEND-004
    reason: >-
      A message with a null among its metadata gives an internal error (§3.3.2).
      Replay: agent-tck --sut-host URL CORE-SEND-004 edge-metadata
