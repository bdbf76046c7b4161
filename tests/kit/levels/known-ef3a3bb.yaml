# Failures that do not block `agent-tck --known-failures`, each with its reason.
# An entry that no longer fails blocks the run until it is removed.
version: 1
failures:
  - trial: must::jsonrpc::CORE-ERR-002::negative-history
    reason: "response: expected an error (GetTask refuses a negative historyLength), got success: {\"id\":\"3dd5567c-5f8f-4afd-86ef-7bf42cf7075d\",\"contextId\":\"323da9b7-672a-4179-ab3d-a7a7382e3552\",\"status\":{\"state\":\"…"
  - trial: must::jsonrpc::CORE-LIST-008::bound-is-included
    reason: "tasks: expected every task of this context updated at or after 2026-12-25T10:59:48.404Z, got 0 tasks, without \"49b569d7-cd37-4b18-bc59-0f3585e9f9a7\""
  - trial: must::jsonrpc::CORE-LIST-012::negative-list-history
    reason: "response: expected an error (A negative historyLength is refused), got success: {\"tasks\":[{\"id\":\"ff51a005-2c5c-43b4-9477-60b5e1238b8f\",\"contextId\":\"bdb169a2-2011-4cae-ad22-1180515497fa\",\"status\":{\"sta…"
  - trial: must::jsonrpc::CORE-LIST-018::unknown-state
    reason: "response: expected an error (A state that does not exist is refused), got success: {\"tasks\":[{\"id\":\"ff51a005-2c5c-43b4-9477-60b5e1238b8f\",\"contextId\":\"bdb169a2-2011-4cae-ad22-1180515497fa\",\"status\":{\"…"
  - trial: must::jsonrpc::PUSH-DELIVER-004::all-traffic
    reason: "method: expected POST, got PUT"
