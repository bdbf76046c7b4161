# Bugs in the client of a2a-sdk 1.4.1. Sections are those of A2A v1.0.1.
# To see one: agent-tck client --command DRIVER REQUIREMENT
version: 1
failures:
  - requirement: CL-SSE-004
    reason: >-
      After a byte order mark, the first event is lost with no error. The HTML standard has the mark ignored
      (§9.4.2, §11.7).
  - requirement: CL-VER-005
    reason: >-
      An interface of version 2.0 is chosen and called as 1.0, though another binding has 1.0. The agent must refuse
      that (§3.6.2, §3.6.3).
  - requirement: CL-CAP-001
    reason: >-
      A webhook is registered though the card does not declare push notifications (§3.3.4).
  - requirement: CL-READ-007
    reason: >-
      A task with no id is handed to the caller (§5.7).
