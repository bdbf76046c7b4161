# Bugs in the client of a2a-go/v2 2.7.0. Sections are those of A2A v1.0.1.
# To see one: agent-tck client --command DRIVER REQUIREMENT
version: 1
failures:
  - requirement: CL-REST-004
    reason: >-
      IDs go into the path unescaped, so one with a slash, a question mark or a percent sign asks for something else
      (§11.3).
  - requirement: CL-READ-003
    reason: >-
      On gRPC, data that is no object becomes an empty object. The proto makes it any JSON value (§4.1.6).
  - requirement: CL-SSE-001
    reason: >-
      A stream whose lines end in CR gives a parse error. The HTML standard allows CR (§9.4.2, §11.7).
  - requirement: CL-SSE-004
    reason: >-
      After a byte order mark, the first event is lost with no error. The HTML standard has the mark ignored
      (§9.4.2, §11.7).
  - requirement: CL-CAP-001
    reason: >-
      A subscription and a webhook are sent though the card declares neither capability (§3.3.4).
  - requirement: CL-EXT-002
    reason: >-
      Each extension gets a header of its own (§9.2, §10.2, §11.2).
  - requirement: CL-READ-007
    reason: >-
      On the JSON bindings, a task with no id is handed to the caller (§5.7).
  - requirement: CL-READ-011
    reason: >-
      A number as a string, and URL-safe base64, are refused. A ProtoJSON parser takes both (§5.5).
  - requirement: CL-ERR-003
    reason: >-
      A JSON-RPC error that comes with HTTP 404 loses its code. No sentence of §9.5 asks for HTTP 200.
