# The steps of a sequence, and the invariants that judge them, are in docs/explore.md.
acts_version: "1.0"
spec_version: "1.0"
suites:
  - id: may-sequences
    name: Calls that overlap, changes between reads, and values at the edges
    tests:
      - id: edge-data
        x-requirement: CORE-HIST-006
        level: may
        name: A kept message has its empty, nested and large values
        steps:
          - id: play
            x-check: sequence
            params:
              steps:
                - {do: start, task: a, params: {message: {parts: [{data: {}}, {data: [0.1, 9007199254740991, -1.5e300, [], null]}, {data: {"": {"a.b/c": [[{}]]}}}, {data: false}, {data: ""}]}}}

      - id: edge-metadata
        x-requirement: CORE-HIST-006
        level: may
        name: A kept message has its null metadata, and text that needs escaping
        steps:
          - id: play
            x-check: sequence
            params:
              steps:
                - {do: start, task: a, params: {message: {metadata: {none: null, empty: {}, "é /?#%": [null]}, parts: [{text: " \r\n\ndata: \\ \" ", metadata: {n: 0}}]}}}
