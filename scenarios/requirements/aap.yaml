# The rules of AAP-0001. `agent-tck aap verify` checks each one that has no `reason`.
title: AAP 0.1
version: "0.1 (ec7ba7b)"
url: https://github.com/Thinklanceai/aap-python/blob/ec7ba7b/AAP-0001.md
sections:
  "5": { title: Structure of an action, anchor: "#5-canonical-agentaction-structure" }
  "5.1": { title: Required fields, anchor: "#51-required-fields" }
  "5.2": { title: Optional fields, anchor: "#52-optional-fields" }
  "6": { title: Canonical form, anchor: "#6-canonical-serialization" }
  "7": { title: The chain, anchor: "#7-chain-integrity-model" }
  "8": { title: Decisions, anchor: "#8-decision-model" }
  "9.1": { title: What may not be stored, anchor: "#91-prohibited" }
  "10": { title: Extensions, anchor: "#10-extensibility" }
  "12.1": { title: Sensitive payloads, anchor: "#121-sensitive-data-in-parameters-and-results" }
  "12.2": { title: Hash strength, anchor: "#122-hash-collision-resistance" }
  "12.3": { title: Session ids, anchor: "#123-session-isolation" }
requirements:
  - { id: AAP-FIELD-001, level: MUST, section: "5.1", summary: An action has all eight required fields }
  - { id: AAP-FIELD-002, level: MUST, section: "5", summary: Each field has its JSON type }
  - { id: AAP-FIELD-003, level: MUST, section: "5.1", summary: action_id is a version 4 UUID }
  - { id: AAP-FIELD-004, level: MUST, section: "5.1", summary: No two actions share an action_id }
  - { id: AAP-FIELD-005, level: MUST, section: "8", summary: decision is one of the six labels }
  - { id: AAP-FIELD-006, level: MUST, section: "5.1", summary: timestamp is an ISO 8601 date and time in UTC }
  - { id: AAP-FIELD-007, level: MUST, section: "5.2", summary: confidence_score lies between 0 and 1 }
  - { id: AAP-FIELD-008, level: SHOULD, section: "5.1", summary: timestamp says that it is in UTC }
  - { id: AAP-FIELD-009, level: SHOULD, section: "5.2", summary: An optional field whose type has no null is left out when unset }

  - { id: AAP-HASH-001, level: MUST, section: "6", summary: hash_self is the SHA-256 of the rest of the action in canonical form }
  - { id: AAP-HASH-002, level: MUST, section: "12.2", summary: Every hash is a SHA-256 value }
  - { id: AAP-HASH-003, level: MUST, section: "6", summary: "No object repeats a key, since the hash would cover only one of the values" }

  - { id: AAP-CHAIN-001, level: MUST, section: "5.1", summary: The first action's hash_prev is null }
  - { id: AAP-CHAIN-002, level: MUST, section: "7", summary: hash_prev is the hash_self of the action before }
  - { id: AAP-CHAIN-003, level: MUST, section: "7", summary: All actions of a chain belong to one session }
  - { id: AAP-CHAIN-004, level: MUST, section: "7", summary: The chain ends at the head hash that was kept for it }
  - { id: AAP-CHAIN-005, level: MUST, section: "5.2", summary: The last action's result_hash is the hash of the report }

  - { id: AAP-EXT-001, level: MUST, section: "10", summary: Each extension key has a namespace }
  - { id: AAP-EXT-002, level: MUST, section: "10", summary: No extension key takes the name of a required field }
  - { id: AAP-EXT-003, level: SHOULD, section: "10", summary: A namespace is a prefix of the key rather than an object around it }
  - id: AAP-EXT-004
    level: MUST
    section: "10"
    summary: An extension stays compatible with its earlier versions
    reason: One file shows one version of an extension.

  - { id: AAP-PRIV-001, level: MUST, section: "9.1", summary: An action holds no raw parameters or result }
  - { id: AAP-PRIV-002, level: SHOULD, section: "12.1", summary: "A key named like a prompt, reasoning or a payload holds only a hash or a redaction" }
  - { id: AAP-PRIV-003, level: SHOULD, section: "12.3", summary: session_id is a version 4 UUID }
  - id: AAP-PRIV-004
    level: MUST
    section: "9.1"
    summary: No field holds a model's raw reasoning
    reason: A file does not show where a text came from. AAP-PRIV-002 warns of the likely cases.
  - id: AAP-PRIV-005
    level: MUST
    section: "9.1"
    summary: A sensitive prompt is stored only with consent
    reason: A file shows neither what is sensitive nor who agreed. AAP-PRIV-002 warns of the likely cases.
  - id: AAP-PRIV-006
    level: MUST
    section: "12.3"
    summary: A session id cannot be guessed
    reason: One id does not show how it was made. AAP-PRIV-003 checks the recommended form.
  - id: AAP-PRIV-007
    level: SHOULD
    section: "12.1"
    summary: A recorder lets its user choose what to redact from intent_metadata
    reason: This is a feature of the recorder, which its output does not show.
  - id: AAP-PRIV-008
    level: SHOULD
    section: "12.1"
    summary: The context behind context_hash is kept in separate, protected storage
    reason: That storage is outside the file.

  - id: AAP-ABORT-001
    level: MUST
    section: "8"
    summary: Every refusal or cancellation is recorded
    reason: An action that was never recorded leaves no gap in the chain.
