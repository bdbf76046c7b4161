# Reading the card, and choosing an interface from it. defaults.yaml describes the format.
scenarios:
  - requirement: CL-CARD-001
    basic: true
    steps: [{op: ResolveCard, expect: {reads: true}}]
    cases:
      plain: {}
      every-field:
        card:
          provider: {organization: agent-tck, url: "https://agent-tck.invalid"}
          documentationUrl: https://agent-tck.invalid/docs
          iconUrl: https://agent-tck.invalid/icon.png
          capabilities:
            extensions: [{uri: "https://agent-tck.invalid/ext/a/v1", description: A., params: {snake_key: [1, two]}}]
          skills:
            - {id: a, name: "Übersetzen", description: A., tags: [a, b], examples: [one], inputModes: [text/plain], outputModes: [image/png]}

  - requirement: CL-CARD-002
    steps: [{op: ResolveCard, expect: {reads: true}}]
    cases:
      every-scheme:
        card:
          securitySchemes:
            key: {apiKeySecurityScheme: {location: header, name: X-Key, description: A key.}}
            http: {httpAuthSecurityScheme: {scheme: Bearer, bearerFormat: JWT}}
            oidc: {openIdConnectSecurityScheme: {openIdConnectUrl: "https://agent-tck.invalid/oidc"}}
            mtls: {mtlsSecurityScheme: {description: A certificate.}}
            code:
              oauth2SecurityScheme:
                oauth2MetadataUrl: https://agent-tck.invalid/metadata
                flows:
                  authorizationCode:
                    authorizationUrl: https://agent-tck.invalid/authorize
                    tokenUrl: &token https://agent-tck.invalid/token
                    scopes: &scopes {read_tasks: Read tasks, write: Write}
                    pkceRequired: true
            device:
              oauth2SecurityScheme:
                flows:
                  deviceCode: {deviceAuthorizationUrl: "https://agent-tck.invalid/device", tokenUrl: *token, scopes: *scopes}
      scopes:
        card:
          securitySchemes:
            oauth: {oauth2SecurityScheme: {flows: {clientCredentials: {tokenUrl: *token, scopes: *scopes}}}}
          securityRequirements: [{schemes: {oauth: {list: [read_tasks, write]}}}]

  - id: no-store
    requirement: CL-CARD-003
    needs: [sharedClient]
    steps:
      - {op: ResolveCard, card_headers: {cache-control: no-store}, expect: {reads: true}, control: true}
      - &newer {op: ResolveCard, card: {version: "2.0.0"}, expect: {reads: true}}
  - id: expired
    requirement: CL-CARD-003
    needs: [sharedClient]
    steps:
      - &expiring {op: ResolveCard, card_headers: {cache-control: max-age=0, etag: '"first"'}, expect: {reads: true}, control: true}
      - *newer

  - id: if-none-match
    requirement: CL-CARD-004
    needs: [sharedClient, cardCache]
    steps: [*expiring, {op: ResolveCard, expect: {conditional: true}}]

  - id: streams-by-extended-card
    requirement: CL-CARD-005
    name: The client streams once the extended card, and only that, declares streaming
    needs: [sharedClient]
    steps:
      - op: GetExtendedAgentCard
        card: &public
          capabilities: {extendedAgentCard: true, streaming: false}
          securitySchemes: {bearer: {httpAuthSecurityScheme: {scheme: Bearer}}}
          securityRequirements: [{schemes: {bearer: {}}}]
        answer: {payloads: [{capabilities: {streaming: true}}]}
        control: true
      - {op: SendStreamingMessage, card: *public, with: {credentials: {bearer: tck-token}}, expect: {streams: true}}

  - id: good-signature
    requirement: CL-SIGN-001
    needs: [signatures]
    steps: [{op: ResolveCard, agent: &signed {variants: [signed]}, expect: {reads: true}}]

  - requirement: CL-SIGN-002
    needs: [signatures]
    steps:
      - {op: ResolveCard, agent: *signed, expect: {reads: true}, control: true}
      - {op: ResolveCard, agent: *signed, expect: {error: any}}
    cases:
      changed-name: {card: {name: An impostor}}
      changed-capability: {card: {capabilities: {streaming: false}}}

  - id: two-equal-interfaces
    requirement: CL-IFACE-001
    steps: [{op: SendMessage, agent: {interfaces: [{}, {}]}, expect: {interface: first}}]
  - id: before-another-binding
    requirement: CL-IFACE-001
    unless: ownPreference
    steps: [{op: SendMessage, agent: {interfaces: [{}, {binding: other}]}, expect: {interface: first}}]

  - id: unknown-binding-first
    requirement: CL-IFACE-002
    steps: [{op: SendMessage, agent: {interfaces: [{binding: unknown}, {}]}, expect: {interface: second}}]

  - id: long-path
    requirement: CL-IFACE-003
    transports: [jsonrpc, http_json]
    tests_route: true
    steps: [{op: SendMessage, agent: {interfaces: [{path: /agents/a.b/v1}]}}]
  - id: final-slash
    requirement: CL-IFACE-003
    transports: [jsonrpc]
    tests_route: true
    steps: &slash [{op: SendMessage, agent: {interfaces: [{path: /a2a/}]}}]
  - id: final-slash
    requirement: CL-IFACE-004
    transports: [http_json]
    tests_route: true
    steps: *slash

  - id: first-is-down
    requirement: CL-IFACE-005
    needs: [fallback]
    steps: [{op: GetTask, agent: {interfaces: [{binding: other, down: true}, {}]}, expect: {reads: true}}]

  # A client that has 0.3 may take either, so only a change of its choice is wrong.
  - id: patch-number
    requirement: CL-VER-004
    steps:
      - {op: SendMessage, agent: {interfaces: [{version: "0.3"}, {version: "1.0"}]}, expect: {interface: any}, control: true}
      - {op: SendMessage, agent: {interfaces: [{version: "0.3"}, {version: "1.0.0"}]}, expect: {interface: as-before}}

  - requirement: CL-VER-005
    steps: [{op: SendMessage, expect: {interface: in-its-version}}]
    cases:
      older-first: {agent: {interfaces: [{version: "0.3"}, {}]}}
      later-first: {agent: {interfaces: [{version: "2.0"}, {}]}}
      later-on-another-binding: {agent: {interfaces: [{binding: other, version: "2.0"}, {}]}}

  - requirement: CL-CAP-001
    steps:
      - card: {capabilities: {streaming: false, pushNotifications: false, extendedAgentCard: false}}
        expect: {no_call: true}
    cases:
      stream: {op: SendStreamingMessage}
      subscribe: {op: SubscribeToTask}
      push: {op: CreateTaskPushNotificationConfig}
      extended-card: {op: GetExtendedAgentCard}

  - requirement: CL-TLS-001
    needs: [tls]
    steps:
      - {op: GetTask, agent: &good {interfaces: [{certificate: good}]}, expect: {reads: true}, control: true}
      - {op: GetTask, expect: {no_call: true, error: any}}
    cases: &bad
      untrusted: {agent: {interfaces: [{certificate: untrusted}]}}
      misnamed: {agent: {interfaces: [{certificate: misnamed}]}}
      expired: {agent: {interfaces: [{certificate: expired}]}}
  - requirement: CL-TLS-001
    needs: [tls]
    steps:
      - {op: ResolveCard, agent: *good, expect: {reads: true}, control: true}
      - {op: ResolveCard, expect: {error: any}}
    cases: *bad
