acts_version: "1.0"
spec_version: "1.0"
x-spec-versions: ["1.0", "0.3"]
suites:
  - id: must-card
    name: The card
    tests:
      - id: card-is-served
        x-requirement: CARD-DISC-001
        level: must
        name: A second plain GET returns the same card
        x-card: true
        steps:
          - {id: check, x-check: card-is-served-again}

      - id: card-required-fields
        x-requirement: CARD-STRUCT-001
        level: must
        name: The card has every required field
        x-card: true
        steps:
          - {id: check, x-check: card-schema}

      - id: card-security-schemes
        x-requirement: CARD-STRUCT-003
        level: must
        name: Security schemes are well formed
        x-card: true
        steps:
          - {id: check, x-check: card-schema}

      - id: card-keys-are-camel-case
        x-requirement: DM-SERIAL-001
        level: must
        name: The card's keys are camelCase
        x-card: true
        steps:
          - {id: check, x-check: card-schema}

      - id: card-field-types
        x-requirement: DM-SERIAL-006
        level: must
        name: The card's fields have the types of the proto
        x-card: true
        steps:
          - {id: check, x-check: card-schema}

      - id: binding-names
        x-requirement: CARD-PROTO-001
        level: must
        name: Interfaces are listed, under the standard binding names
        x-card: true
        steps:
          - {id: check, x-check: card-binding-names}

      - id: interface-answers
        x-requirement: CARD-PROTO-002
        level: must
        name: The interface answers in its binding at its address
        steps:
          - {id: check, x-check: interface-answers}

      - id: versions-are-true
        x-requirement: CARD-PROTO-002
        level: must
        name: Each interface speaks the version that the card gives it
        x-card: true
        tags: [any-card]
        steps:
          - {id: check, x-check: versions-are-true}

      - id: no-undeclared-binding
        x-requirement: BIND-FIELD-001
        level: must
        name: No undeclared binding answers at the card's addresses
        x-card: true
        steps:
          - {id: check, x-check: no-undeclared-binding}
