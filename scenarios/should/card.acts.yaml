acts_version: "1.0"
spec_version: "1.0"
x-spec-versions: ["1.0", "0.3"]
suites:
  - id: should-card
    name: The card
    tests:
      - id: card-has-a-skill
        x-requirement: CARD-STRUCT-002
        level: should
        name: The card lists a skill
        x-card: true
        steps:
          - {id: check, x-check: card-schema}

      - id: custom-binding-is-a-uri
        x-requirement: CARD-PROTO-003
        level: should
        name: Custom bindings are named by URIs
        x-card: true
        steps:
          - {id: check, x-check: card-custom-bindings}

      - id: version-has-no-patch
        x-requirement: CARD-PROTO-004
        level: should
        name: Protocol versions are Major.Minor
        x-card: true
        steps:
          - id: card
            description: Major.Minor, as in "1.0"
            operation: get_agent_card
            assertions:
              - source: "{{card.response}}"
                all: {path: "supportedInterfaces[*].protocolVersion", x-where: {matches: "."}, match: {matches: '^\d+\.\d+$'}}

      - id: max-age
        x-requirement: CARD-CACHE-001
        level: should
        name: The card says how long it may be cached
        x-card: true
        steps:
          - id: card
            description: a max-age, as in "max-age=300"
            operation: get_agent_card
            expect: {headers: {Cache-Control: {matches: '(^|,)\s*(?i:max-age)\s*=\s*"?\d+"?\s*(,|$)'}}}

      - id: etag
        x-requirement: CARD-CACHE-002
        level: should
        name: The card has a stable ETag
        x-card: true
        steps:
          - {id: check, x-check: card-etag}
