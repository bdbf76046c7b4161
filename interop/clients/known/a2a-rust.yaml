# Bugs in the client of a2a-client-lf 0.2.9, with a2a-grpc 0.3.11. Sections are those of A2A v1.0.1.
# To see one: agent-tck client --command DRIVER REQUIREMENT
version: 1
failures:
  - requirement: CL-IFACE-001
    reason: >-
      By default JSON-RPC is chosen wherever the card lists it. Only a caller who sets an empty preference gets the
      card's order (§8.3.2).
  - requirement: CL-TENANT-001
    reason: >-
      On HTTP+JSON, a request with no body has no tenant (§8.3.2).
  - requirement: CL-REST-004
    reason: >-
      IDs go into the path unescaped, so one with a slash, a question mark or a percent sign asks for something else
      (§11.3).
  - requirement: CL-DM-003
    reason: >-
      In the query, statusTimestampAfter ends in +00:00 and not in Z (§5.6.1).
  - requirement: CL-SSE-004
    reason: >-
      After a byte order mark, the first event is lost with no error. The HTML standard has the mark ignored
      (§9.4.2, §11.7).
  - requirement: CL-SSE-007
    reason: >-
      On JSON-RPC, a stream labelled Text/Event-Stream is parsed as one JSON value, though media types ignore letter
      case (§9.1, RFC 9110).
  - requirement: CL-CAP-001
    reason: >-
      No capability of the card is checked before a call (§3.3.4).
  - requirement: CL-READ-007
    reason: >-
      A task with no id is handed to the caller (§5.7).
  - requirement: CL-ERR-005
    reason: >-
      On JSON-RPC, a gateway's 401 or 502 is reported as a parse error, without its status (§3.3.2).
