# Errors of the agent, and of gateways before it. defaults.yaml describes the format.
scenarios:
  - requirement: CL-ERR-001
    steps: [{answer: &unsupported {error: UnsupportedOperationError}, expect: &any {error: any}}]
    cases:
      send: {op: SendMessage}
      delete: {op: DeleteTaskPushNotificationConfig}
      in-place-of-a-stream: {op: SendStreamingMessage}
      in-place-of-a-subscription: {op: SubscribeToTask}
  # A2A does not say how an HTTP+JSON stream carries an error.
  - requirement: CL-ERR-001
    transports: &framed [grpc, jsonrpc]
    steps: [{op: SendStreamingMessage, answer: *unsupported, expect: *any}]
    cases: &in-streams
      first-in-a-stream: {agent: {variants: [errors-in-streams]}}
      in-mid-stream:
        answer: {payloads: [{task: {id: task-1, contextId: c, status: {state: TASK_STATE_WORKING}}}]}
  - requirement: CL-ERR-001
    steps: [{op: SendStreamingMessage, expect: *any}]
    cases:
      gateway-401: {answer: &unauthorized {status: 401, content_type: text/plain, body: Unauthorized}}
      gateway-502: {op: GetTask, answer: &page {status: 502, content_type: text/html, body: "<html><h1>502 Bad Gateway</h1></html>"}}
      gateway-503: {op: GetTask, answer: &busy {status: 503, content_type: application/json, body: '{"error": "overloaded"}'}}

  - requirement: CL-ERR-002
    steps: [{op: SendMessage, expect: &same {error: same}}]
    cases:
      task-not-found: {op: GetTask, answer: &not-found {error: TaskNotFoundError}}
      task-not-cancelable: {op: CancelTask, answer: {error: TaskNotCancelableError}}
      push-not-supported: {op: CreateTaskPushNotificationConfig, answer: {error: PushNotificationNotSupportedError}}
      unsupported-operation: {answer: *unsupported}
      content-type-not-supported: {answer: {error: ContentTypeNotSupportedError}}
      invalid-agent-response: {answer: {error: InvalidAgentResponseError}}
      extended-card-not-configured: {op: GetExtendedAgentCard, answer: {error: ExtendedAgentCardNotConfiguredError}}
      extension-required: {answer: {error: ExtensionSupportRequiredError}}
      version-not-supported: {answer: {error: VersionNotSupportedError}}

  - requirement: CL-ERR-003
    transports: [jsonrpc]
    steps: &other-form
      - {op: GetTask, answer: *not-found, expect: *same, control: true}
      - {op: GetTask, answer: *not-found, expect: *same}
    cases:
      with-http-404: {agent: {variants: [jsonrpc-http-statuses]}}
      without-data: {agent: {variants: [jsonrpc-bare-errors]}}
  - requirement: CL-ERR-003
    transports: [http_json]
    steps: *other-form
    cases:
      without-status: {agent: {variants: [rest-errors-without-status]}}
      as-plain-json: {answer: {content_type: application/json}}
  - requirement: CL-ERR-003
    steps: *other-form
    cases:
      other-details-first: {agent: {variants: [error-info-last]}}
  - requirement: CL-ERR-003
    transports: [grpc, http_json]
    steps: *other-form
    cases:
      statuses-of-v1.0.0: {op: SendMessage, agent: {variants: [codes-of-1.0.0]}, answer: {error: ContentTypeNotSupportedError}}

  - requirement: CL-ERR-004
    steps: &for-stream
      - {op: SendMessage, answer: *unsupported, expect: *same, control: true}
      - {op: SendStreamingMessage, answer: *unsupported, expect: *same}
    cases:
      in-place-of-a-stream: {}
  - requirement: CL-ERR-004
    transports: *framed
    steps: *for-stream
    cases: *in-streams

  - requirement: CL-ERR-005
    transports: [jsonrpc, http_json]
    steps: [{op: GetTask, expect: *any}]
    cases:
      unauthorized-stream: {op: SendStreamingMessage, answer: *unauthorized, expect: {mentions: ["401", unauthorized, unauthenticated]}}
      html-page: {answer: *page, expect: {mentions: ["502", gateway]}}
      string-under-error: {answer: *busy, expect: {mentions: ["503", unavailable, overloaded]}}
