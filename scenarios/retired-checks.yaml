# Names that `x-check` takes though no Rust has them. Each runs the steps of one of the kit's tests.
#
# The first entry of a name applies whose `when` agrees with the step's params. `put` says where
# each param goes: in place of every key of that name in the step with that ID, as ID.KEY.

authorisation-explained: [{test: says-what-is-needed}]
bad-input-is-clients-error:
  - {test: missing-message, put: {operation: [call.operation], request: [call.params]}}
blocking-send-is-complete: [{test: has-all-artifacts, put: {ask: [send.x-ask]}}]
blocking-send-waits: [{test: waits-by-default, put: {ask: [send.x-ask], request: [send.params]}}]
cancel-is-stored: [{test: cancel-waiting-task, put: {given: [task.x-given]}}]
cancel-outlasts-work: [{test: work-does-not-resume}]
cancel-spares-siblings: [{test: sibling-is-spared}]
card-max-age: [{test: max-age}]
card-version-form: [{test: version-has-no-patch}]
client-context-is-not-swapped:
  - {when: {stream: true}, test: kept-in-stream, put: {ask: [send.x-ask]}}
  - {test: kept-or-refused, put: {ask: [send.x-ask]}}
client-context-is-stored: [{test: client-context-is-stored}]
context-is-in-reply: [{test: context-in-reply}]
context-is-inferred: [{test: context-is-inferred}]
context-starts-new-task: [{test: new-task-in-context}]
extended-card-absent: [{test: extended-card-absent}]
extended-card-served: [{test: extended-card-served}]
follow-up-continues:
  - {when: {stream: true}, test: streaming-follow-up}
  - {test: follow-up}
held-task-outlives-stream: [{test: still-working}]
history-is-capped:
  - {when: {operation: GetTask, length: 0}, test: get-at-most-0}
  - {when: {operation: ListTasks, length: 0}, test: list-at-most-0}
  - {when: {operation: SendMessage, length: 0}, test: send-at-most-0}
  - {when: {operation: SendStreamingMessage, length: 0}, test: stream-at-most-0}
  - when: {operation: GetTask}
    test: get-at-most-1
    put: &read-length {length: [read.historyLength, limited.count_lte, whole.count_lte]}
  - {when: {operation: ListTasks}, test: list-at-most-1, put: *read-length}
  - {when: {operation: SendMessage, length: 1}, test: send-at-most-1}
  - when: {operation: SendMessage}
    test: send-at-most-1
    put: {length: [send.historyLength, send.count_lte, whole.count_lte]}
  - when: {operation: SendStreamingMessage}
    test: stream-at-most-1
    put: {length: [send.historyLength, send.count_lte, whole.count_lte]}
history-is-faithful: [{test: text-as-sent, put: {message: [send.message]}}]
history-is-omitted:
  - {when: {operation: GetTask}, test: get-omits-history}
  - {when: {operation: ListTasks}, test: list-omits-history}
  - {test: send-omits-history, put: {operation: [send.operation]}}
history-is-recent:
  - {when: {operation: ListTasks}, test: list-most-recent}
  - {test: get-most-recent}
list-without-artifacts:
  - {when: {request: {includeArtifacts: false}}, test: artifacts-off}
  - {test: artifacts-off-by-default}
messages-are-in-context: [{test: messages-name-own-context}]
new-contexts-differ: [{test: fresh-context}]
no-version-is-not-current: [{test: no-version}]
pages-state-size: [{test: size-is-stated}]
read-changes-nothing: [{test: reading-is-harmless}]
read-matches-send: [{test: state-after-send, put: {given: [task.x-given]}}]
read-shows-update: [{test: state-after-update}]
request-is-refused: [{test: no-message, put: {operation: [call.operation], request: [call.params]}}]
send-is-answered:
  - {when: {ask: complete-task}, test: plain-text}
  - {test: direct-reply, put: {ask: [send.x-ask]}}
send-with:
  - {when: {may_refuse: true}, test: text-part, put: {request: [send.params]}}
  - {when: {optional: true}, test: with-referenced-task, put: {request: [send.params]}}
  - {test: with-metadata, put: {request: [send.params]}}
slow-task-outlives-stream: [{test: still-finishes}]
stream-builds-artifacts: [{test: chunks-add-up, put: {ask: [stream.x-ask]}}]
stream-ends-as-stored: [{test: ends-as-stored, put: {ask: [stream.x-ask]}}]
stream-ignores-return-immediately: [{test: stream-runs-on}]
stream-is-live: [{test: first-event-is-prompt}]
stream-keeps-chunk-order: [{test: chunks-in-order, put: {ask: [stream.x-ask]}}]
stream-of-message: [{test: one-message, put: {ask: [stream.x-ask]}}]
stream-of-task: [{test: task-that-completes, put: {ask: [stream.x-ask]}}]
stream-opens: [{test: stream-opens}]
subscriber-leaves:
  - {when: {leaving: second}, test: second-leaves, put: {given: [task.x-given]}}
  - {test: first-leaves, put: {given: [task.x-given]}}
subscribers-agree: [{test: agree-on-waiting-task, put: {given: [task.x-given]}}]
subscribers-all-hear: [{test: two-on-waiting-task, put: {given: [task.x-given]}}]
subscription-ends: [{test: end-of-waiting-task, put: {given: [task.x-given]}}]
subscription-opens:
  - {when: {given: waiting-task}, test: snapshot-of-waiting-task}
  - {test: snapshot-of-running-task, put: {given: [task.x-given]}}
takes-a2a-json: [{test: takes-a2a-json}]
task-unreachable-for-others:
  - {when: {operation: SendMessage}, test: others-task-unmessaged}
  - {when: {operation: SendStreamingMessage}, test: others-task-unmessaged-by-stream}
  - {when: {operation: SubscribeToTask}, test: others-task-unwatched}
  - {test: others-task-unread}
text-survives: [{test: text-outside-ascii}]
undeclared-is-refused:
  - {when: {operation: CreateTaskPushNotificationConfig}, test: create-is-refused}
  - {when: {operation: GetTaskPushNotificationConfig}, test: get-is-refused}
  - {when: {operation: ListTaskPushNotificationConfigs}, test: list-is-refused}
  - {when: {operation: DeleteTaskPushNotificationConfig}, test: delete-is-refused}
  - {when: {operation: SendStreamingMessage}, test: stream-is-refused}
  - {test: subscription-is-refused}
unsupported-media: [{test: unknown-media-type}]
version-is-served:
  - {when: {version: "1.0"}, test: version-1-0}
  - {test: version-with-patch, put: {version: [list.a2a_version]}}
webhook-gets-credentials:
  - test: bearer-credentials
    put: {scheme: [hook.scheme, send.scheme], credentials: [hook.credentials, send.credentials]}
webhook-hears-cancel: [{test: cancel-is-pushed}]
webhook-hears-own-task: [{test: hears-own-task}]
webhook-in-send:
  - {when: {stream: true}, test: given-in-stream}
  - {test: given-in-send}
webhook-is-called: [{test: task-is-pushed}]
webhook-is-silent-after-delete: [{test: silent-after-delete}]
webhooks-are-all-called: [{test: both-are-called}]
webhooks-hidden-from-others: [{test: others-webhooks-unread}]
webhooks-safe-from-others: [{test: others-webhooks-unchanged}]
