# What the caller asks for must reach the agent. defaults.yaml describes the format.
scenarios:
  - requirement: CL-CALL-001
    basic: true
    traffic: true
    steps: [{expect: {sends: true, reads: true}}]
    cases: &operations
      send: {op: SendMessage}
      stream: {op: SendStreamingMessage}
      get: {op: GetTask}
      list: {op: ListTasks}
      cancel: {op: CancelTask}
      subscribe: {op: SubscribeToTask}
      create-push-config: {op: CreateTaskPushNotificationConfig}
      get-push-config: {op: GetTaskPushNotificationConfig}
      list-push-configs: {op: ListTaskPushNotificationConfigs}
      delete-push-config: {op: DeleteTaskPushNotificationConfig}
      extended-card: {op: GetExtendedAgentCard}

  # The watcher of this requirement reads the tenant, wherever the binding has it.
  - requirement: CL-TENANT-001
    tests_route: true
    steps: [{agent: {interfaces: [{tenant: Tenant-7}]}}]
    cases: *operations

  - requirement: CL-EXT-001
    needs: [extensions]
    traffic: true
    steps:
      - with: {extensions: &uris ["https://agent-tck.invalid/ext/a/v1", "https://agent-tck.invalid/ext/b/v1"]}
        card:
          capabilities:
            extensions: [{uri: "https://agent-tck.invalid/ext/a/v1", required: true}, {uri: "https://agent-tck.invalid/ext/b/v1"}]
        expect: {headers: {A2A-Extensions: *uris}}
    cases:
      send: {op: SendMessage}
      stream: {op: SendStreamingMessage}
      get: {op: GetTask}

  - requirement: CL-AUTH-001
    needs: [credentials]
    steps:
      - op: SendMessage
        with: {credentials: {bearer: tck-token}}
        card:
          securitySchemes: {bearer: {httpAuthSecurityScheme: {scheme: Bearer}}}
          securityRequirements: [{schemes: {bearer: {}}}]
        expect: &bearer {headers: {Authorization: [Bearer tck-token]}}
    cases:
      bearer-send: {}
      bearer-stream: {op: SendStreamingMessage}
      bearer-get: {op: GetTask}
      bearer-subscribe: {op: SubscribeToTask}
  - requirement: CL-AUTH-001
    needs: [credentials]
    steps:
      - with: {credentials: {key: tck-key}}
        card:
          securitySchemes: {key: {apiKeySecurityScheme: {location: header, name: X-Agent-Key}}}
          securityRequirements: [{schemes: {key: {}}}]
        expect: {headers: {X-Agent-Key: [tck-key]}}
    cases:
      api-key-send: {op: SendMessage}
      api-key-stream: {op: SendStreamingMessage}

  - id: bearer
    requirement: CL-AUTH-002
    needs: [credentials]
    steps: [{op: GetExtendedAgentCard, expect: *bearer}]

  - requirement: CL-REST-004
    transports: [http_json]
    tests_route: true
    steps: [{op: GetTask, expect: {sends: true}}]
    cases:
      delimiters: {params: {id: "a/b?c#d"}}
      percent-and-space: {params: {id: "50%25 of é"}}
      cancel: {op: CancelTask, params: {id: "a/b?c#d"}}
      subscribe: {op: SubscribeToTask, params: {id: "a/b?c#d"}}
      push-config: {op: GetTaskPushNotificationConfig, params: {taskId: "a/b", id: "c?d#e"}}

  - id: page-token
    requirement: CL-REST-005
    transports: [http_json]
    steps: [{op: ListTasks, params: {pageToken: "a+b&c=d/e %41#=="}, expect: {sends: true}}]

  - requirement: CL-PARAM-001
    traffic: true
    steps:
      - params:
          message:
            messageId: message-1
            role: ROLE_USER
            parts:
              - {text: "Grüße \"quoted\" \\ \n 😀", mediaType: text/markdown}
              - {raw: "+/8AAQ==", filename: a.bin, mediaType: application/octet-stream}
              - {url: "https://agent-tck.invalid/a.pdf?b=c&d", filename: a.pdf, mediaType: application/pdf}
              - {data: {snake_key: [1, 2.5, false, ""], nested: {camelKey: a}}, metadata: {part_key: 1}}
            metadata: {message_key: value}
          metadata: {request_key: value}
        expect: {sends: true}
    cases: &sends
      send: {op: SendMessage}
      stream: {op: SendStreamingMessage}

  - id: configuration
    requirement: CL-PARAM-002
    traffic: true
    steps:
      - op: SendMessage
        params:
          message: &hello {messageId: message-1, role: ROLE_USER, parts: [{text: hello}]}
          configuration:
            acceptedOutputModes: [text/plain, application/json]
            historyLength: 3
            returnImmediately: true
            taskPushNotificationConfig: {url: "https://agent-tck.invalid/webhook"}
        expect: {sends: true}

  - requirement: CL-PARAM-003
    steps: [{expect: {sends: true}}]
    cases:
      zero-in-get: {op: GetTask, params: {id: task-1, historyLength: 0}}
      zero-in-list: {op: ListTasks, params: {historyLength: 0}}
      zero-in-send: {op: SendMessage, params: {message: *hello, configuration: {historyLength: 0}}}

  - id: unset-in-get
    requirement: CL-PARAM-006
    steps: [{op: GetTask, expect: {absent: [/historyLength]}}]

  - id: every-filter
    requirement: CL-PARAM-004
    traffic: true
    steps:
      - op: ListTasks
        params:
          contextId: context-1
          status: TASK_STATE_WORKING
          pageSize: 7
          pageToken: token-1
          historyLength: 2
          statusTimestampAfter: "2026-03-01T10:00:00Z"
          includeArtifacts: true
        expect: {sends: true}

  - id: webhook
    requirement: CL-PARAM-005
    traffic: true
    steps:
      - op: CreateTaskPushNotificationConfig
        params:
          taskId: task-1
          id: config-1
          url: https://agent-tck.invalid/webhook?a=b
          token: tck-webhook-secret
          authentication: {scheme: Bearer, credentials: tck-webhook-secret}
        expect: {sends: true}

  - requirement: CL-TASK-001
    steps: [{expect: {absent: [/message/taskId]}}]
    cases: *sends

  - id: follow-up
    requirement: CL-TASK-002
    steps:
      - op: SendMessage
        params:
          message:
            {messageId: message-2, role: ROLE_USER, parts: [{text: more}], taskId: task-1, contextId: context-1, referenceTaskIds: [task-0]}
        expect: {sends: true}

  - requirement: CL-CTX-001
    steps: [{expect: {absent: [/message/contextId]}}]
    cases: *sends

  - id: odd-context
    requirement: CL-CTX-002
    steps:
      - op: SendMessage
        params:
          message: {messageId: message-2, role: ROLE_USER, parts: [{text: more}], contextId: &odd "Ctx/É 007:%2F"}
        answer: {payloads: [{task: {id: task-2, contextId: *odd, status: {state: TASK_STATE_COMPLETED}}}]}
        expect: {sends: true, reads: true}
