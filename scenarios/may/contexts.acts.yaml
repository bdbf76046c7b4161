acts_version: "1.0"
spec_version: "1.0"
suites:
  - id: may-contexts
    name: Contexts and task IDs
    tests:
      - id: fresh-context
        x-requirement: CORE-MULTI-001
        level: may
        name: Two messages without a context get different ones
        steps:
          - {id: check, x-check: new-contexts-differ}

      - id: client-context-is-stored
        x-requirement: CORE-MULTI-002
        level: may
        name: A client's contextId, once taken, is the stored one
        steps:
          - {id: check, x-check: client-context-is-stored}
