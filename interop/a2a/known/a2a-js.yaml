# Bugs of @a2a-js/sdk 1.3.0. Sections are those of A2A v1.0.1.
# Each replay prints the failing exchange as a curl or grpcurl command; URL is the generated agent.
version: 1
failures:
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
      In JSON, an unknown role, parts that are no list and a part with two contents are taken (§3.3.2).
      Replay: agent-tck --sut-host URL CORE-ERR-002
  - requirement: CORE-ERR-003
    reason: >-
      A message without parts or role, and a webhook without a URL or IDs, are taken (§5.7).
      Replay: agent-tck --sut-host URL CORE-ERR-003
  - requirement: CORE-LIST-019
    reason: >-
      statusTimestampAfter leaves out a task updated at exactly that time (§3.1.4).
      Replay: agent-tck --sut-host URL CORE-LIST-019
  - requirement: CORE-LIST-017
    reason: >-
      Once the last task of a page is updated, the next page is empty, and the tasks on it are never listed (§3.1.4).
      Replay: agent-tck --sut-host URL CORE-LIST-017
  - requirement: DM-PART-001
    reason: >-
      In JSON, a part whose data is null comes back with no content (§4.1.6).
      Replay: agent-tck --sut-host URL DM-PART-001
  - requirement: JSONRPC-ERR-005
    reason: >-
      A bad envelope gives -32602 or -32700, not -32600 (§9.5).
      Replay: agent-tck --sut-host URL JSONRPC-ERR-005
