# Bugs in the client of @a2a-js/sdk 1.3.0. Sections are those of A2A v1.0.1.
# To see one: agent-tck client --command DRIVER REQUIREMENT
version: 1
failures:
  - requirement: CL-IFACE-001
    reason: >-
      Of two equal interfaces, the last is called (§8.3.2).
  - requirement: CL-VER-004
    reason: >-
      An interface of version 1.0 is chosen over an earlier one of 0.3, but one of 1.0.0 is not; the 0.3 interface
      is then called as 1.0 (§3.6).
  - requirement: CL-SSE-001
    reason: >-
      A stream whose lines end in CR gives no event and no error. The HTML standard allows CR (§9.4.2, §11.7).
  - requirement: CL-SSE-007
    reason: >-
      A stream labelled Text/Event-Stream is refused, though media types ignore letter case (§9.1, RFC 9110).
  - requirement: CL-VER-005
    reason: >-
      An interface of version 2.0 is chosen and called as 1.0, though another binding has 1.0. The agent must refuse
      that (§3.6.2, §3.6.3).
  - requirement: CL-CAP-001
    reason: >-
      A subscription is sent though the card does not declare streaming (§3.3.4).
  - requirement: CL-READ-007
    reason: >-
      A task with no id is handed to the caller (§5.7).
