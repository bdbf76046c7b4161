# The plain call of each operation. A scenario's step has these where it says nothing else.
#
# A scenario in the other files here has
#   id, name      its slug and title; the title defaults to the requirement's summary
#   requirement   an ID of requirements/a2a-client.yaml
#   transports    any of grpc, jsonrpc, http_json; all three by default, or the card if no step calls one
#   needs, unless features that the driver must claim, and one that it must not
#   traffic       it also runs, unreported, when a watcher is selected
#   basic         it runs even if the plain call of its operation fails
#   tests_route   a request that finds no route fails it, and no watcher
#   cases         in place of `id`: a scenario for each slug, with that patch on the last step
#   steps         each is one line for the driver:
#     op, params    an operation or ResolveCard, and its request
#     with          more members of the line, such as `credentials`
#     agent         `variants` of the reference agent, and the card's `interfaces`; without this key,
#                   the step keeps the agent and the client object of the one before
#     card          a JSON merge patch on the card; `card_headers` go with it
#     answer        `payloads`, an `error` after them, or a bare HTTP `status` and `body`;
#                   a `content_type`; how the agent `writes` a stream
#     expect        what must arrive, and what the client must report; see src/a2a/client/scenario.rs
#     control       its failure leaves the trial not testable

ResolveCard: {params: {}}

SendMessage:
  params: &send
    message: {messageId: message-1, role: ROLE_USER, parts: [{text: hello}]}
  answer:
    payloads:
      - task: &completed {id: task-1, contextId: context-1, status: {state: TASK_STATE_COMPLETED}}

SendStreamingMessage:
  params: *send
  answer: &stream
    payloads:
      - task: &working {id: task-1, contextId: context-1, status: {state: TASK_STATE_WORKING}}
      - artifactUpdate: {taskId: task-1, contextId: context-1, artifact: {artifactId: artifact-1, parts: [{text: done}]}}
      - statusUpdate: {taskId: task-1, contextId: context-1, status: {state: TASK_STATE_COMPLETED}}

SubscribeToTask:
  params: {id: task-1}
  answer: *stream

GetTask:
  params: {id: task-1}
  answer: {payloads: [*completed]}

ListTasks:
  params: {}
  answer: {payloads: [{tasks: [*working], nextPageToken: "", pageSize: 50, totalSize: 1}]}

CancelTask:
  params: {id: task-1}
  answer: {payloads: [{id: task-1, contextId: context-1, status: {state: TASK_STATE_CANCELED}}]}

# The agent never calls a webhook for a canned answer.
CreateTaskPushNotificationConfig:
  params: {taskId: task-1, url: "https://agent-tck.invalid/webhook"}
  answer:
    payloads: [&config {id: config-1, taskId: task-1, url: "https://agent-tck.invalid/webhook"}]

GetTaskPushNotificationConfig:
  params: {taskId: task-1, id: config-1}
  answer: {payloads: [*config]}

ListTaskPushNotificationConfigs:
  params: {taskId: task-1}
  answer: {payloads: [{configs: [*config]}]}

DeleteTaskPushNotificationConfig:
  params: {taskId: task-1, id: config-1}
  answer: {payloads: [{}]}

# Its payload is a patch on the public card.
GetExtendedAgentCard:
  params: {}
  with: {credentials: {bearer: tck-token}}
  card:
    capabilities: {extendedAgentCard: true}
    securitySchemes: {bearer: {httpAuthSecurityScheme: {scheme: Bearer}}}
    securityRequirements: [{schemes: {bearer: {}}}]
  answer: {payloads: [{description: "The card for callers with credentials."}]}
