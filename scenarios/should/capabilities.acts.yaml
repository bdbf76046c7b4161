acts_version: "1.0"
spec_version: "1.0"
x-spec-versions: ["1.0", "0.3"]
suites:
  - id: should-capabilities
    name: Capabilities, extensions and versions
    tests:
      - id: unknown-extension
        x-requirement: CORE-CAP-005
        level: should
        name: A request that names an unknown extension is served
        steps:
          - {id: check, x-check: extensions-are-read, params: {alone: true}}

      - id: later-minor-version
        x-requirement: VER-SERVER-004
        level: should
        name: Version 1.99 is refused
        steps:
          - {id: check, x-check: version-is-refused, params: {version: "1.99"}}
