acts_version: "1.0"
spec_version: "1.0"
x-spec-versions: ["1.0", "0.3"]
suites:
  - id: may-card
    name: The card
    tests:
      - id: last-modified
        x-requirement: CARD-CACHE-003
        level: may
        name: Last-Modified, if sent, is a date
        x-card: true
        steps:
          - {id: check, x-check: card-last-modified}
