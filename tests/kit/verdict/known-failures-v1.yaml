# Failures that do not block `agent-tck --known-failures`, each with its reason.
# An entry that no longer fails blocks the run until it is removed.
version: 1
failures:
  - trial: must::http_json::HTTP_JSON-STATUS-001::all-traffic
    reason: "status: expected HTTP 404 for TaskNotFoundError, got HTTP 400"
