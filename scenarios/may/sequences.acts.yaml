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

      - id: edge-files
        x-requirement: CORE-HIST-006
        level: may
        name: A kept message has its bytes, file names and addresses
        steps:
          - id: play
            x-check: sequence
            params:
              steps:
                - {do: start, task: a, params: {message: {parts: [{raw: "AP/+7w==", filename: "Grüße a/b?.txt", mediaType: text/plain}, {url: "https://files.invalid/a%20b?c=d&e=%2F#f", mediaType: text/plain}]}}}

      - id: edge-members
        x-requirement: CORE-HIST-006
        level: may
        name: A kept message has its extensions, and a text that is empty
        steps:
          - id: play
            x-check: sequence
            params:
              steps:
                - {do: start, task: a, params: {message: {extensions: ["https://extensions.invalid/a?b=c"], parts: [{text: ""}]}}}
