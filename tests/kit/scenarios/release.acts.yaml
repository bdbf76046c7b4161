# Tests as release ef3a3bb wrote them, under IDs of their own: each use of `x-check` that it had.
acts_version: "1.0"
spec_version: "1.0"
suites:
  - id: release
    name: Release
    tests:
      - id: old-last-modified
        x-requirement: CARD-CACHE-003
        level: may
        name: Last-Modified, if sent, is a date
        x-card: true
        steps:
          - {id: check, x-check: card-last-modified}
      - id: old-fresh-context
        x-requirement: CORE-MULTI-001
        level: may
        name: Two messages without a context get different ones
        steps:
          - {id: check, x-check: new-contexts-differ}
      - id: old-client-context-is-stored
        x-requirement: CORE-MULTI-002
        level: may
        name: A client's contextId, once taken, is the stored one
        steps:
          - {id: check, x-check: client-context-is-stored}
      - id: old-history-is-kept
        x-requirement: CORE-HIST-004
        level: may
        name: Without historyLength, history holds the task's own messages
        steps:
          - {id: check, x-check: history-is-own}
      - id: old-oldest-first
        x-requirement: CORE-HIST-005
        level: may
        name: The client's turns are in the order sent
        steps:
          - {id: check, x-check: history-is-in-order}
      - id: old-text-as-sent
        x-requirement: CORE-HIST-006
        level: may
        name: A kept message has the role and text that were sent
        steps:
          - {id: check, x-check: history-is-faithful, params: {message: {}}}
      - id: old-data-as-sent
        x-requirement: CORE-HIST-006
        level: may
        name: A kept message has the data and metadata that were sent
        steps:
          - id: check
            x-check: history-is-faithful
            params: {message: {metadata: {trace_id: a, innerKey: 0}, parts: [{data: {snake_key: "", camelKey: [0, false]}}]}}
      - id: old-same-operations
        x-requirement: BIND-EQUIV-001
        level: must
        name: The binding serves every operation that another does
        steps:
          - {id: check, x-check: same-operations}
      - id: old-same-task-with-data
        x-requirement: BIND-EQUIV-002
        level: must
        name: A task with structured data, made on another binding, reads the same
        steps:
          - {id: check, x-check: same-task, params: {ask: artifact-data}}
      - id: old-same-task-with-file
        x-requirement: BIND-EQUIV-002
        level: must
        name: A task with a file, made on another binding, reads the same
        steps:
          - {id: check, x-check: same-task, params: {ask: artifact-file}}
      - id: old-same-errors
        x-requirement: BIND-EQUIV-003
        level: must
        name: Unknown and finished tasks give the errors that they give elsewhere
        steps:
          - {id: check, x-check: same-errors}
      - id: old-parameters-in-jsonrpc-headers
        x-requirement: JSONRPC-SVC-002
        level: must
        name: The version and a list of extensions are read from headers
        transport: [jsonrpc]
        steps:
          - {id: check, x-check: extensions-are-read}
      - id: old-no-params
        x-requirement: JSONRPC-FMT-005
        level: must
        name: GetExtendedAgentCard without params is answered as with them
        transport: [jsonrpc]
        steps:
          - {id: check, x-check: params-are-optional}
      - id: old-camel-case-query
        x-requirement: HTTP_JSON-QP-001
        level: must
        name: contextId and pageSize are read under those names
        transport: [rest]
        steps:
          - {id: check, x-check: query-names}
      - id: old-encoded-query
        x-requirement: HTTP_JSON-QP-002
        level: must
        name: A filter with reserved characters is decoded
        transport: [rest]
        steps:
          - {id: check, x-check: list-by-encoded-context}
      - id: old-cancel-waiting-task
        x-requirement: CORE-CANCEL-001
        level: must
        name: A waiting task is canceled, and stored as such
        tags: [tour]
        steps:
          - {id: check, x-check: cancel-is-stored, params: {given: waiting-task}}
      - id: old-cancel-running-task
        x-requirement: CORE-CANCEL-001
        level: must
        name: A running task is canceled, and stored as such
        steps:
          - {id: check, x-check: cancel-is-stored, params: {given: running-task}}
      - id: old-work-does-not-resume
        x-requirement: CORE-CANCEL-004
        level: must
        name: A canceled task does not finish its work after all
        tags: [slow]
        steps:
          - {id: check, x-check: cancel-outlasts-work}
      - id: old-sibling-is-spared
        x-requirement: CORE-CANCEL-006
        level: must
        name: Another task of the context is not canceled
        steps:
          - {id: check, x-check: cancel-spares-siblings}
      - id: old-create-is-refused
        x-requirement: CORE-CAP-001
        level: must
        name: Create of a webhook configuration is refused
        preconditions: {capabilities: {pushNotifications: false}}
        steps:
          - {id: check, x-check: undeclared-is-refused, params: {operation: CreateTaskPushNotificationConfig}}
      - id: old-get-is-refused
        x-requirement: CORE-CAP-001
        level: must
        name: Get of a webhook configuration is refused
        preconditions: {capabilities: {pushNotifications: false}}
        tags: [tour]
        steps:
          - {id: check, x-check: undeclared-is-refused, params: {operation: GetTaskPushNotificationConfig}}
      - id: old-list-is-refused
        x-requirement: CORE-CAP-001
        level: must
        name: List of a webhook configuration is refused
        preconditions: {capabilities: {pushNotifications: false}}
        steps:
          - {id: check, x-check: undeclared-is-refused, params: {operation: ListTaskPushNotificationConfigs}}
      - id: old-delete-is-refused
        x-requirement: CORE-CAP-001
        level: must
        name: Delete of a webhook configuration is refused
        preconditions: {capabilities: {pushNotifications: false}}
        steps:
          - {id: check, x-check: undeclared-is-refused, params: {operation: DeleteTaskPushNotificationConfig}}
      - id: old-subscription-is-refused
        x-requirement: CORE-CAP-002
        level: must
        name: A subscription is refused
        preconditions: {capabilities: {streaming: false}}
        steps:
          - {id: check, x-check: undeclared-is-refused, params: {operation: SubscribeToTask}}
      - id: old-extension-left-out
        x-requirement: CORE-CAP-004
        level: must
        name: A send without a required extension is refused
        tags: [tour]
        steps:
          - {id: check, x-check: required-extension-is-demanded}
      - id: old-extension-left-out-of-stream
        x-requirement: CORE-CAP-004
        level: must
        name: A streaming send without a required extension is refused
        preconditions: {capabilities: {streaming: true}}
        steps:
          - {id: check, x-check: required-extension-is-demanded, params: {stream: true}}
      - id: old-other-extension-version
        x-requirement: CORE-CAP-006
        level: must
        name: Another version of a required extension is refused
        steps:
          - {id: check, x-check: required-extension-is-demanded, params: {other_version: true}}
      - id: old-version-1-0
        x-requirement: VER-SERVER-001
        level: must
        name: A request for 1.0 is served
        steps:
          - {id: check, x-check: version-is-served, params: {version: "1.0"}}
      - id: old-version-with-patch
        x-requirement: VER-CLIENT-002
        level: must
        name: A request for 1.0.7 is served as 1.0
        steps:
          - {id: check, x-check: version-is-served, params: {version: "1.0.7"}}
      - id: old-version-99
        x-requirement: VER-SERVER-002
        level: must
        name: Every operation refuses version 99.0
        tags: [tour]
        steps:
          - {id: check, x-check: version-is-refused, params: {version: "99.0", everywhere: true}}
      - id: old-no-version
        x-requirement: VER-SERVER-003
        level: must
        name: A request with no version gets no 1.0 answer
        steps:
          - {id: check, x-check: no-version-is-not-current}
      - id: old-card-is-served
        x-requirement: CARD-DISC-001
        level: must
        name: A second plain GET returns the same card
        x-card: true
        steps:
          - {id: check, x-check: card-is-served-again}
      - id: old-card-required-fields
        x-requirement: CARD-STRUCT-001
        level: must
        name: The card has every required field
        x-card: true
        steps:
          - {id: check, x-check: card-schema}
      - id: old-binding-names
        x-requirement: CARD-PROTO-001
        level: must
        name: Interfaces are listed, under the standard binding names
        x-card: true
        steps:
          - {id: check, x-check: card-binding-names}
      - id: old-interface-answers
        x-requirement: CARD-PROTO-002
        level: must
        name: The interface answers in its binding at its address
        steps:
          - {id: check, x-check: interface-answers}
      - id: old-no-undeclared-binding
        x-requirement: BIND-FIELD-001
        level: must
        name: No undeclared binding answers at the card's addresses
        x-card: true
        steps:
          - {id: check, x-check: no-undeclared-binding}
      - id: old-context-in-reply
        x-requirement: CORE-MULTI-001a
        level: must
        name: The reply shows the context that the task is stored under
        steps:
          - {id: check, x-check: context-is-in-reply}
      - id: old-kept-or-refused
        x-requirement: CORE-MULTI-002a
        level: must
        name: A client's contextId comes back, or the send is refused
        steps:
          - {id: check, x-check: client-context-is-not-swapped, params: {ask: complete-task}}
      - id: old-kept-in-direct-reply
        x-requirement: CORE-MULTI-002a
        level: must
        name: A direct reply keeps the client's contextId
        steps:
          - {id: check, x-check: client-context-is-not-swapped, params: {ask: message-response}}
      - id: old-kept-in-stream
        x-requirement: CORE-MULTI-002a
        level: must
        name: A stream keeps the client's contextId
        preconditions: {capabilities: {streaming: true}}
        steps:
          - {id: check, x-check: client-context-is-not-swapped, params: {ask: complete-task, stream: true}}
      - id: old-context-is-inferred
        x-requirement: CORE-MULTI-005
        level: must
        name: A follow-up without contextId stays in the task's context
        steps:
          - {id: check, x-check: context-is-inferred}
      - id: old-new-task-in-context
        x-requirement: CORE-MULTI-007
        level: must
        name: A message in a finished task's context starts a new task
        steps:
          - {id: check, x-check: context-starts-new-task}
      - id: old-time-forms
        x-requirement: DM-SERIAL-007
        level: must
        name: A time is read with 0, 3, 6 and 9 fraction digits
        steps:
          - {id: check, x-check: list-time-forms}
      - id: old-text-outside-ascii
        x-requirement: DM-SERIAL-008
        level: must
        name: Text outside ASCII is accepted and comes back unharmed
        steps:
          - {id: check, x-check: text-survives}
      - id: old-messages-name-own-context
        x-requirement: DM-MSG-004
        level: must
        name: The status message of a task names its context, or none
        steps:
          - {id: check, x-check: messages-are-in-context}
      - id: old-parts-not-a-list
        x-requirement: CORE-ERR-002
        level: must
        name: A message whose parts are no list is refused
        transport: [jsonrpc, rest]
        steps:
          - id: check
            x-check: request-is-refused
            params: {operation: SendMessage, request: {message: {role: ROLE_USER, parts: hello}}}
      - id: old-unknown-role
        x-requirement: CORE-ERR-002
        level: must
        name: A role that does not exist is refused
        transport: [jsonrpc, rest]
        steps:
          - id: check
            x-check: request-is-refused
            params: {operation: SendMessage, request: {message: {role: ROLE_NOBODY, parts: [{text: hello}]}}}
      - id: old-two-contents
        x-requirement: CORE-ERR-002
        level: must
        name: A part with both text and a URL is refused
        transport: [jsonrpc, rest]
        steps:
          - id: check
            x-check: request-is-refused
            params: {operation: SendMessage, request: {message: {role: ROLE_USER, parts: [{text: hello, url: "https://files.invalid/a"}]}}}
      - id: old-own-task-is-listed
        x-requirement: CORE-LIST-001
        level: must
        name: A new task is in the list with no filter
        tags: [tour]
        steps:
          - {id: check, x-check: list-has-own-task}
      - id: old-live-task-is-listed
        x-requirement: CORE-LIST-001
        level: must
        name: A task that has not ended is in the list too
        steps:
          - id: check
            x-check: list-has-own-task
            params: {given: live-task, request: {pageSize: 20, historyLength: 0}}
      - id: old-defaults-are-no-filter
        x-requirement: CORE-LIST-001
        level: must
        name: Filters written out at their defaults filter nothing
        transport: [jsonrpc]
        steps:
          - id: check
            x-check: list-has-own-task
            params: {request: {contextId: "", status: TASK_STATE_UNSPECIFIED, pageToken: "", pageSize: 20, historyLength: 0}}
      - id: old-pages-of-1
        x-requirement: CORE-LIST-002
        level: must
        name: Pages of 1 hold every task once
        steps:
          - {id: check, x-check: pages-cover-all, params: {size: 1}}
      - id: old-pages-of-3
        x-requirement: CORE-LIST-002
        level: must
        name: Pages of 3 hold every task once
        steps:
          - {id: check, x-check: pages-cover-all, params: {size: 3}}
      - id: old-newest-first
        x-requirement: CORE-LIST-003
        level: must
        name: Tasks come newest first
        steps:
          - {id: check, x-check: list-newest-first}
      - id: old-update-moves-to-front
        x-requirement: CORE-LIST-003
        level: must
        name: An older task that is updated moves to the front
        steps:
          - {id: check, x-check: list-by-last-update}
      - id: old-short-last-page
        x-requirement: CORE-LIST-004
        level: must
        name: The token is empty on a last page that is not full
        steps:
          - {id: check, x-check: pages-end, params: {size: 3}}
      - id: old-full-last-page
        x-requirement: CORE-LIST-004
        level: must
        name: The token is empty on a last page that is full
        steps:
          - {id: check, x-check: pages-end, params: {size: 1}}
      - id: old-artifacts-off-by-default
        x-requirement: CORE-LIST-005
        level: must
        name: By default listed tasks have no artifacts
        steps:
          - {id: check, x-check: list-without-artifacts}
      - id: old-artifacts-off
        x-requirement: CORE-LIST-005
        level: must
        name: With includeArtifacts false listed tasks have no artifacts
        steps:
          - {id: check, x-check: list-without-artifacts, params: {request: {includeArtifacts: false}}}
      - id: old-by-context
        x-requirement: CORE-LIST-006
        level: must
        name: The filter gives the tasks of one context
        tags: [slow]
        steps:
          - {id: check, x-check: list-by-context}
      - id: old-by-status
        x-requirement: CORE-LIST-007
        level: must
        name: Each state gives its own tasks and no other
        steps:
          - {id: check, x-check: list-by-status}
      - id: old-by-time
        x-requirement: CORE-LIST-008
        level: must
        name: Times before, among and after the tasks give the right ones
        steps:
          - {id: check, x-check: list-by-time}
      - id: old-bound-is-included
        x-requirement: CORE-LIST-008
        level: must
        name: A task's own timestamp includes it
        steps:
          - {id: check, x-check: list-by-time, params: {exact: true}}
      - id: old-time-of-update
        x-requirement: CORE-LIST-008
        level: must
        name: A task made before the time and updated after it is included
        steps:
          - {id: check, x-check: list-by-time-of-update}
      - id: old-size-1
        x-requirement: CORE-LIST-009
        level: must
        name: No page is larger than a pageSize of 1
        steps:
          - {id: check, x-check: pages-are-bounded, params: {size: 1}}
      - id: old-size-2
        x-requirement: CORE-LIST-009
        level: must
        name: No page is larger than a pageSize of 2
        steps:
          - {id: check, x-check: pages-are-bounded, params: {size: 2}}
      - id: old-never-above-100
        x-requirement: CORE-LIST-009
        level: must
        name: A pageSize above 100 gives at most 100 tasks, or an error
        tags: [late]
        steps:
          - id: check
            x-check: page-limit
            params: {most: 100, request: {pageSize: 150, historyLength: 0}}
      - id: old-total-on-every-page
        x-requirement: CORE-LIST-010
        level: must
        name: totalSize is the same full count on every page
        steps:
          - {id: check, x-check: pages-count-all}
      - id: old-artifacts-on
        x-requirement: CORE-LIST-011
        level: must
        name: With includeArtifacts true a listed task has its artifacts
        tags: [tour]
        steps:
          - {id: check, x-check: list-with-artifacts}
      - id: old-unknown-state
        x-requirement: CORE-LIST-018
        level: must
        name: A state that does not exist is refused
        transport: [jsonrpc, rest]
        steps:
          - id: check
            x-check: request-is-refused
            params: {operation: ListTasks, request: {status: TASK_STATE_RUNNING, pageSize: 1}}
      - id: old-malformed-time
        x-requirement: CORE-LIST-012
        level: must
        name: A time that is no time is refused
        transport: [jsonrpc, rest]
        steps:
          - id: check
            x-check: request-is-refused
            params: {operation: ListTasks, request: {statusTimestampAfter: yesterday, pageSize: 1}}
      - id: old-size-in-words
        x-requirement: CORE-LIST-012
        level: must
        name: A pageSize that is no number is refused
        transport: [jsonrpc, rest]
        steps:
          - {id: check, x-check: request-is-refused, params: {operation: ListTasks, request: {pageSize: ten}}}
      - id: old-default-size
        x-requirement: CORE-LIST-013
        level: must
        name: Without pageSize a page has at most 50 tasks
        tags: [late]
        steps:
          - {id: check, x-check: page-limit, params: {most: 50, request: {historyLength: 0}}}
      - id: old-size-is-stated
        x-requirement: CORE-LIST-014
        level: must
        name: The response states the page size that was used
        steps:
          - {id: check, x-check: pages-state-size}
      - id: old-state-is-current
        x-requirement: CORE-LIST-016
        level: must
        name: Listed tasks have the state that GetTask has
        steps:
          - {id: check, x-check: list-shows-current-state}
      - id: old-new-task-between-pages
        x-requirement: CORE-LIST-017
        level: must
        name: A task made between two pages shifts nothing
        steps:
          - {id: check, x-check: pages-hold-their-place}
      - id: old-given-in-send
        x-requirement: PUSH-CREATE-004
        level: must
        name: A webhook in a send is listed or called
        preconditions: {capabilities: {pushNotifications: true}}
        steps:
          - {id: check, x-check: webhook-in-send}
      - id: old-given-in-stream
        x-requirement: PUSH-CREATE-004
        level: must
        name: A webhook in a streaming send is listed or called
        preconditions: {capabilities: {pushNotifications: true, streaming: true}}
        steps:
          - {id: check, x-check: webhook-in-send, params: {stream: true}}
      - id: old-silent-after-delete
        x-requirement: PUSH-DEL-004
        level: must
        name: A deleted webhook is not called while its neighbour is
        preconditions: {capabilities: {pushNotifications: true}}
        tags: [slow]
        steps:
          - {id: check, x-check: webhook-is-silent-after-delete}
      - id: old-bearer-credentials
        x-requirement: PUSH-DELIVER-001
        level: must
        name: Calls carry a Bearer token
        preconditions: {capabilities: {pushNotifications: true}}
        tags: [slow]
        steps:
          - {id: check, x-check: webhook-gets-credentials, params: {scheme: Bearer, credentials: tck-webhook-sample}}
      - id: old-basic-credentials
        x-requirement: PUSH-DELIVER-001
        level: must
        name: Calls carry Basic credentials
        preconditions: {capabilities: {pushNotifications: true}}
        tags: [slow]
        steps:
          - {id: check, x-check: webhook-gets-credentials, params: {scheme: Basic, credentials: dGNrOnNhbXBsZQ==}}
      - id: old-both-are-called
        x-requirement: PUSH-DELIVER-002
        level: must
        name: Both webhooks of a task hear of its end
        preconditions: {capabilities: {pushNotifications: true}}
        tags: [slow]
        steps:
          - {id: check, x-check: webhooks-are-all-called}
      - id: old-cancel-is-pushed
        x-requirement: PUSH-DELIVER-002
        level: must
        name: A cancellation is pushed like any other update
        preconditions: {capabilities: {pushNotifications: true}}
        tags: [slow]
        steps:
          - {id: check, x-check: webhook-hears-cancel}
      - id: old-task-is-pushed
        x-requirement: PUSH-DELIVER-003
        level: must
        name: A task's updates arrive as StreamResponse objects
        preconditions: {capabilities: {pushNotifications: true}}
        tags: [tour, slow]
        steps:
          - {id: check, x-check: webhook-is-called}
      - id: old-hears-own-task
        x-requirement: PUSH-DELIVER-005
        level: must
        name: Two webhooks on two tasks each hear their own
        preconditions: {capabilities: {pushNotifications: true}}
        tags: [slow]
        steps:
          - {id: check, x-check: webhook-hears-own-task}
      - id: old-state-after-send
        x-requirement: CORE-GET-003
        level: must
        name: GetTask shows the state that the send ended in
        tags: [tour]
        steps:
          - {id: check, x-check: read-matches-send, params: {given: shared-task}}
      - id: old-state-while-waiting
        x-requirement: CORE-GET-003
        level: must
        name: GetTask shows that a task waits for input
        steps:
          - {id: check, x-check: read-matches-send, params: {given: waiting-task}}
      - id: old-state-after-update
        x-requirement: CORE-GET-003
        level: must
        name: GetTask shows the state that a later turn ended in
        steps:
          - {id: check, x-check: read-shows-update}
      - id: old-artifacts-after-send
        x-requirement: CORE-GET-003
        level: must
        name: GetTask shows the artifacts that the send returned
        tags: [tour]
        steps:
          - {id: check, x-check: read-matches-send, params: {given: task-with-artifact}}
      - id: old-reading-is-harmless
        x-requirement: CORE-GET-004
        level: must
        name: A read with historyLength 0 leaves the stored history whole
        steps:
          - {id: check, x-check: read-changes-nothing}
      - id: old-get-at-most-0
        x-requirement: CORE-HIST-002
        level: must
        name: GetTask with historyLength 0 returns no more
        steps:
          - {id: check, x-check: history-is-capped, params: {operation: GetTask, length: 0}}
      - id: old-get-at-most-1
        x-requirement: CORE-HIST-002
        level: must
        name: GetTask with historyLength 1 returns no more
        steps:
          - {id: check, x-check: history-is-capped, params: {operation: GetTask, length: 1}}
      - id: old-get-at-most-2
        x-requirement: CORE-HIST-002
        level: must
        name: GetTask with historyLength 2 returns no more
        steps:
          - {id: check, x-check: history-is-capped, params: {operation: GetTask, length: 2}}
      - id: old-send-at-most-0
        x-requirement: CORE-HIST-007
        level: must
        name: SendMessage with historyLength 0 returns no more
        steps:
          - {id: check, x-check: history-is-capped, params: {operation: SendMessage, length: 0}}
      - id: old-send-at-most-1
        x-requirement: CORE-HIST-007
        level: must
        name: SendMessage with historyLength 1 returns no more
        steps:
          - {id: check, x-check: history-is-capped, params: {operation: SendMessage, length: 1}}
      - id: old-list-at-most-0
        x-requirement: CORE-HIST-008
        level: must
        name: ListTasks with historyLength 0 returns no more
        steps:
          - {id: check, x-check: history-is-capped, params: {operation: ListTasks, length: 0}}
      - id: old-list-at-most-1
        x-requirement: CORE-HIST-008
        level: must
        name: ListTasks with historyLength 1 returns no more
        steps:
          - {id: check, x-check: history-is-capped, params: {operation: ListTasks, length: 1}}
      - id: old-stream-at-most-0
        x-requirement: CORE-HIST-009
        level: must
        name: SendStreamingMessage with historyLength 0 returns no more
        preconditions: {capabilities: {streaming: true}}
        steps:
          - {id: check, x-check: history-is-capped, params: {operation: SendStreamingMessage, length: 0}}
      - id: old-stream-at-most-1
        x-requirement: CORE-HIST-009
        level: must
        name: SendStreamingMessage with historyLength 1 returns no more
        preconditions: {capabilities: {streaming: true}}
        steps:
          - {id: check, x-check: history-is-capped, params: {operation: SendStreamingMessage, length: 1}}
      - id: old-get-most-recent
        x-requirement: CORE-HIST-002
        level: must
        name: GetTask with historyLength 1 keeps the end of the history
        steps:
          - {id: check, x-check: history-is-recent, params: {operation: GetTask}}
      - id: old-list-most-recent
        x-requirement: CORE-HIST-008
        level: must
        name: ListTasks with historyLength 1 keeps the end of the history
        steps:
          - {id: check, x-check: history-is-recent, params: {operation: ListTasks}}
      - id: old-reads-refused
        name: Every read is refused without credentials, and with made-up ones
        level: must
        x-requirement: AUTH-SERVER-002
        steps:
          - {id: check, x-check: reads-need-credentials}
      - id: old-writes-refused
        name: Every send and change is refused without credentials, and with made-up ones
        level: must
        x-requirement: AUTH-SERVER-002
        steps:
          - {id: check, x-check: writes-need-credentials}
      - id: old-same-callers
        name: This binding serves and refuses the same callers as the others
        level: must
        x-requirement: BIND-EQUIV-004
        steps:
          - {id: check, x-check: same-authentication}
      - id: old-others-task-unread
        name: A second caller cannot get the first one's task
        level: must
        x-requirement: AUTH-SCOPE-002
        steps:
          - {id: callers, x-check: second-caller}
          - {id: task, x-given: task}
          - id: read
            operation: get_task
            x-identity: second
            params: {id: "{{task.id}}"}
            expect_error: {}
          # A task that was purged meanwhile would be refused to anyone.
          - id: still-there
            operation: get_task
            x-setup: true
            params: {id: "{{task.id}}"}
      - id: old-others-webhooks-unread
        name: A second caller cannot get or list the first one's push configs
        level: must
        x-requirement: AUTH-SCOPE-002
        preconditions: {capabilities: {pushNotifications: true}}
        steps:
          - {id: callers, x-check: second-caller}
          - {id: check, x-check: webhooks-hidden-from-others}
      - id: old-others-task-unlisted
        name: A second caller's listing lacks the first one's task, with and without a filter
        level: must
        x-requirement: CORE-LIST-001
        steps:
          - {id: callers, x-check: second-caller}
          - {id: check, x-check: task-unlisted-for-others}
      - id: old-others-task-uncanceled
        name: A second caller cannot cancel the first one's task
        level: must
        x-requirement: AUTH-SCOPE-001
        steps:
          - {id: callers, x-check: second-caller}
          - {id: task, x-given: live-task}
          - id: cancel
            operation: cancel_task
            x-identity: second
            params: {id: "{{task.id}}"}
            expect_error: {}
          - id: untouched
            operation: get_task
            params: {id: "{{task.id}}"}
            expect: {body: {status: {state: {not: {one_of: [TASK_STATE_CANCELED]}}}}}
      - id: old-others-task-unmessaged
        name: A second caller cannot send a message to the first one's task
        level: must
        x-requirement: AUTH-SCOPE-001
        steps:
          - {id: callers, x-check: second-caller}
          - {id: check, x-check: task-unreachable-for-others, params: {operation: SendMessage}}
      - id: old-others-task-unmessaged-by-stream
        name: A second caller cannot send a streaming message to the first one's task
        level: must
        x-requirement: AUTH-SCOPE-001
        preconditions: {capabilities: {streaming: true}}
        steps:
          - {id: callers, x-check: second-caller}
          - {id: check, x-check: task-unreachable-for-others, params: {operation: SendStreamingMessage}}
      - id: old-others-task-unwatched
        name: A second caller cannot subscribe to the first one's task
        level: must
        x-requirement: AUTH-SCOPE-001
        preconditions: {capabilities: {streaming: true}}
        steps:
          - {id: callers, x-check: second-caller}
          - {id: check, x-check: task-unreachable-for-others, params: {operation: SubscribeToTask}}
      - id: old-others-webhooks-unchanged
        name: A second caller can neither add nor delete push configs on the first one's task
        level: must
        x-requirement: AUTH-SCOPE-001
        preconditions: {capabilities: {pushNotifications: true}}
        steps:
          - {id: callers, x-check: second-caller}
          - {id: check, x-check: webhooks-safe-from-others}
      - id: old-like-unknown-task
        name: To a second caller, the first one's task looks like one that does not exist
        level: must
        x-requirement: AUTH-SCOPE-003
        steps:
          - {id: callers, x-check: second-caller}
          - {id: check, x-check: task-existence-hidden}
      - id: old-asked-in-a-task
        name: An agent that needs authorisation answers with a task
        level: must
        x-requirement: AUTH-INTASK-001
        steps:
          - {id: check, x-check: authorisation-in-task}
      - id: old-auth-required-state
        name: That task rests in the auth-required state
        level: must
        x-requirement: AUTH-INTASK-002
        steps:
          - {id: check, x-check: authorisation-state}
      - id: old-says-what-is-needed
        name: Its status has a message
        level: must
        x-requirement: AUTH-INTASK-003
        steps:
          - {id: check, x-check: authorisation-explained}
      - id: old-extended-card-served
        name: The declared extended card is served
        level: must
        x-requirement: CARD-EXT-001
        tags: [tour]
        steps:
          - {id: check, x-check: extended-card-served}
      - id: old-extended-card-absent
        name: A declared extended card that is absent gives its own error
        level: must
        x-requirement: CARD-EXT-002
        steps:
          - {id: check, x-check: extended-card-absent}
      - id: old-extended-card-guarded
        name: The extended card is refused without credentials, and with made-up ones
        level: must
        x-requirement: CARD-EXT-003
        steps:
          - {id: check, x-check: extended-card-guarded}
      - id: old-signature-verifies
        name: Each signature whose key is at hand verifies over a canonical form of the card
        level: must
        x-requirement: CARD-SIGN-001
        x-card: true
        steps:
          - {id: check, x-check: signature-verifies}
      - id: old-signatures-left-out
        name: The signed payload has no signatures member
        level: must
        x-requirement: CARD-SIGN-002
        x-card: true
        steps:
          - {id: check, x-check: signature-leaves-out-signatures}
      - id: old-alg-and-kid
        name: Each protected header names an algorithm and a key
        level: must
        x-requirement: CARD-SIGN-003
        x-card: true
        steps:
          - {id: check, x-check: signature-header}
      - id: old-https
        name: No JSON-RPC or HTTP+JSON interface is plain text at a public address
        level: must
        x-requirement: AUTH-TLS-001
        x-card: true
        steps:
          - {id: check, x-check: http-interfaces-use-tls}
      - id: old-grpc-over-tls
        name: No gRPC interface is plain text at a public address
        level: must
        x-requirement: GRPC-SVC-003
        x-card: true
        steps:
          - {id: check, x-check: grpc-interfaces-use-tls}
      - id: old-plain-text
        x-requirement: CORE-SEND-001
        level: must
        name: A text message gets a task or a message
        tags: [tour]
        steps:
          - {id: check, x-check: send-is-answered, params: {ask: complete-task}}
      - id: old-direct-reply
        x-requirement: CORE-SEND-001
        level: must
        name: A request for a direct reply gets a task or a message
        tags: [tour]
        steps:
          - {id: check, x-check: send-is-answered, params: {ask: message-response}}
      - id: old-unknown-media-type
        x-requirement: CORE-SEND-003
        level: must
        name: A part of an unknown media type is taken, or refused with its own error
        tags: [tour]
        steps:
          - {id: check, x-check: unsupported-media}
      - id: old-text-part
        x-requirement: CORE-SEND-004
        level: must
        name: A second, empty text part causes no internal error
        steps:
          - id: check
            x-check: send-with
            params: {may_refuse: true, request: {message: {parts: [{text: ""}]}}}
      - id: old-raw-part
        x-requirement: CORE-SEND-004
        level: must
        name: A file sent as bytes causes no internal error
        steps:
          - id: check
            x-check: send-with
            params: {may_refuse: true, request: {message: {parts: [{raw: aGVsbG8=, filename: hello.txt, mediaType: text/plain}]}}}
      - id: old-url-part
        x-requirement: CORE-SEND-004
        level: must
        name: A file sent by URL causes no internal error
        steps:
          - id: check
            x-check: send-with
            params: {may_refuse: true, request: {message: {parts: [{url: "https://files.invalid/hello.txt", filename: hello.txt, mediaType: text/plain}]}}}
      - id: old-data-part
        x-requirement: CORE-SEND-004
        level: must
        name: A data part causes no internal error
        steps:
          - id: check
            x-check: send-with
            params: {may_refuse: true, request: {message: {parts: [{data: {city: Oslo, nights: 2}, mediaType: application/json}]}}}
      - id: old-scalar-data-part
        x-requirement: CORE-SEND-004
        level: must
        name: A data part that is not an object causes no internal error
        steps:
          - id: check
            x-check: send-with
            params: {may_refuse: true, request: {message: {parts: [{data: [1, two, false]}, {data: 7}]}}}
      - id: old-follow-up
        x-requirement: CORE-SEND-005
        level: must
        name: A follow-up continues the waiting task
        tags: [tour]
        steps:
          - {id: check, x-check: follow-up-continues}
      - id: old-streaming-follow-up
        x-requirement: CORE-STREAM-011
        level: must
        name: A streaming follow-up continues the waiting task
        preconditions: {capabilities: {streaming: true}}
        tags: [tour]
        steps:
          - {id: check, x-check: follow-up-continues, params: {stream: true}}
      - id: old-with-metadata
        x-requirement: CORE-SEND-006
        level: must
        name: Metadata on the request and the message is accepted
        steps:
          - id: check
            x-check: send-with
            params: {request: {metadata: {trace_id: tck}, message: {metadata: {origin: {by_kit: true}}}}}
      - id: old-with-output-modes
        x-requirement: CORE-SEND-006
        level: must
        name: Accepted output modes that include the agent's own are taken
        steps:
          - {id: check, x-check: send-with-output-modes}
      - id: old-with-referenced-task
        x-requirement: CORE-SEND-006
        level: must
        name: A message may refer to an earlier task
        steps:
          - {id: task, x-given: shared-task}
          - id: check
            x-check: send-with
            params: {optional: true, request: {message: {referenceTaskIds: ["{{task.id}}"]}}}
      - id: old-with-empty-ids
        x-requirement: CORE-SEND-006
        level: must
        name: An empty taskId or contextId means none
        transport: [jsonrpc, rest]
        description: ProtoJSON may write defaults out, and these fields have no presence.
        steps:
          - {id: check, x-check: send-with, params: {request: {message: {taskId: "", contextId: ""}}}}
      - id: old-waits-by-default
        x-requirement: CORE-EXECUTION-MODE-001
        level: must
        name: A send with no configuration waits for slow work
        tags: [slow]
        steps:
          - {id: check, x-check: blocking-send-waits, params: {ask: long-running, request: {}}}
      - id: old-waits-when-asked
        x-requirement: CORE-EXECUTION-MODE-001
        level: must
        name: A send with returnImmediately false waits
        steps:
          - id: check
            x-check: blocking-send-waits
            params: {ask: stream-basic, request: {configuration: {returnImmediately: false}}}
      - id: old-waits-for-interruption
        x-requirement: CORE-EXECUTION-MODE-001
        level: must
        name: A send with other settings waits until the task asks for input
        steps:
          - id: check
            x-check: blocking-send-waits
            params: {ask: input-required, request: {configuration: {historyLength: 5}}}
      - id: old-does-not-wait
        x-requirement: CORE-EXECUTION-MODE-002
        level: must
        name: A send with returnImmediately returns while the work goes on
        tags: [slow]
        steps:
          - {id: check, x-check: returns-immediately}
      - id: old-has-all-artifacts
        x-requirement: CORE-EXECUTION-MODE-003
        level: must
        name: A blocking send returns the artifacts that GetTask has
        steps:
          - {id: check, x-check: blocking-send-is-complete, params: {ask: artifact-text}}
      - id: old-has-all-chunks
        x-requirement: CORE-EXECUTION-MODE-003
        level: must
        name: A blocking send returns every chunk of an artifact
        steps:
          - {id: check, x-check: blocking-send-is-complete, params: {ask: stream-chunked}}
      - id: old-stream-runs-on
        x-requirement: CORE-EXECUTION-MODE-004
        level: must
        name: A stream runs to its end despite returnImmediately
        preconditions: {capabilities: {streaming: true}}
        steps:
          - {id: check, x-check: stream-ignores-return-immediately}
      - id: old-stream-opens
        x-requirement: CORE-STREAM-001
        level: must
        name: A streaming send gives at least one event
        preconditions: {capabilities: {streaming: true}}
        tags: [tour]
        steps:
          - {id: check, x-check: stream-opens}
      - id: old-one-message
        x-requirement: CORE-STREAM-002
        level: must
        name: A direct reply is the whole stream
        preconditions: {capabilities: {streaming: true}}
        tags: [tour]
        steps:
          - {id: check, x-check: stream-of-message, params: {ask: message-response}}
      - id: old-task-that-completes
        x-requirement: CORE-STREAM-003
        level: must
        name: The stream of a task that completes runs from the task to its rest
        preconditions: {capabilities: {streaming: true}}
        tags: [tour]
        steps:
          - {id: check, x-check: stream-of-task, params: {ask: stream-basic}}
      - id: old-task-that-has-an-artifact
        x-requirement: CORE-STREAM-003
        level: must
        name: The stream of a task that has an artifact runs from the task to its rest
        preconditions: {capabilities: {streaming: true}}
        steps:
          - {id: check, x-check: stream-of-task, params: {ask: stream-001}}
      - id: old-task-that-fails
        x-requirement: CORE-STREAM-003
        level: must
        name: The stream of a task that fails runs from the task to its rest
        preconditions: {capabilities: {streaming: true}}
        steps:
          - {id: check, x-check: stream-of-task, params: {ask: task-failure}}
      - id: old-task-that-is-rejected
        x-requirement: CORE-STREAM-003
        level: must
        name: The stream of a task that is rejected runs from the task to its rest
        preconditions: {capabilities: {streaming: true}}
        steps:
          - {id: check, x-check: stream-of-task, params: {ask: reject-task}}
      - id: old-task-that-asks-for-input
        x-requirement: CORE-STREAM-003
        level: must
        name: The stream of a task that asks for input runs from the task to its rest
        preconditions: {capabilities: {streaming: true}}
        steps:
          - {id: check, x-check: stream-of-task, params: {ask: input-required}}
      - id: old-ends-as-stored
        x-requirement: CORE-STREAM-006
        level: must
        name: The stream's last state is the stored one
        preconditions: {capabilities: {streaming: true}}
        steps:
          - {id: check, x-check: stream-ends-as-stored, params: {ask: stream-basic}}
      - id: old-fails-as-stored
        x-requirement: CORE-STREAM-006
        level: must
        name: The last state of a failing task's stream is the stored one
        preconditions: {capabilities: {streaming: true}}
        steps:
          - {id: check, x-check: stream-ends-as-stored, params: {ask: task-failure}}
      - id: old-chunks-add-up
        x-requirement: CORE-STREAM-007
        level: must
        name: Appended chunks add up to the stored artifact
        preconditions: {capabilities: {streaming: true}}
        tags: [tour]
        steps:
          - {id: check, x-check: stream-builds-artifacts, params: {ask: stream-chunked}}
      - id: old-file-is-streamed
        x-requirement: CORE-STREAM-007
        level: must
        name: A streamed file is the stored one
        preconditions: {capabilities: {streaming: true}}
        tags: [tour]
        steps:
          - {id: check, x-check: stream-builds-artifacts, params: {ask: artifact-file}}
      - id: old-first-event-is-prompt
        x-requirement: CORE-STREAM-008
        level: must
        name: The first event comes while the task is still working
        preconditions: {capabilities: {streaming: true}}
        tags: [slow]
        steps:
          - {id: check, x-check: stream-is-live}
      - id: old-chunks-in-order
        x-requirement: STREAM-ORDER-001
        level: must
        name: Chunks arrive in the order in which they are stored
        preconditions: {capabilities: {streaming: true}}
        steps:
          - {id: check, x-check: stream-keeps-chunk-order, params: {ask: stream-chunked}}
      - id: old-snapshot-of-waiting-task
        x-requirement: STREAM-SUB-001
        level: must
        name: A subscription to a waiting task opens with it
        preconditions: {capabilities: {streaming: true}}
        steps:
          - {id: check, x-check: subscription-opens, params: {given: waiting-task}}
      - id: old-end-of-waiting-task
        x-requirement: STREAM-SUB-002
        level: must
        name: A subscription to a waiting task hears it end, and closes
        preconditions: {capabilities: {streaming: true}}
        tags: [tour]
        steps:
          - {id: check, x-check: subscription-ends, params: {given: waiting-task}}
      - id: old-two-on-waiting-task
        x-requirement: STREAM-ORDER-002
        level: must
        name: Two subscribers to a waiting task both hear it end
        preconditions: {capabilities: {streaming: true}}
        steps:
          - {id: check, x-check: subscribers-all-hear, params: {given: waiting-task}}
      - id: old-agree-on-waiting-task
        x-requirement: STREAM-ORDER-003
        level: must
        name: Two subscribers to a waiting task get the same updates
        preconditions: {capabilities: {streaming: true}}
        steps:
          - {id: check, x-check: subscribers-agree, params: {given: waiting-task}}
      - id: old-snapshot-of-running-task
        x-requirement: STREAM-SUB-001
        level: must
        name: A subscription to a running task opens with it
        preconditions: {capabilities: {streaming: true}}
        steps:
          - {id: check, x-check: subscription-opens, params: {given: running-task}}
      - id: old-end-of-running-task
        x-requirement: STREAM-SUB-002
        level: must
        name: A subscription to a running task hears it end, and closes
        preconditions: {capabilities: {streaming: true}}
        tags: [tour]
        steps:
          - {id: check, x-check: subscription-ends, params: {given: running-task}}
      - id: old-two-on-running-task
        x-requirement: STREAM-ORDER-002
        level: must
        name: Two subscribers to a running task both hear it end
        preconditions: {capabilities: {streaming: true}}
        steps:
          - {id: check, x-check: subscribers-all-hear, params: {given: running-task}}
      - id: old-agree-on-running-task
        x-requirement: STREAM-ORDER-003
        level: must
        name: Two subscribers to a running task get the same updates
        preconditions: {capabilities: {streaming: true}}
        steps:
          - {id: check, x-check: subscribers-agree, params: {given: running-task}}
      - id: old-first-leaves
        x-requirement: STREAM-ORDER-004
        level: must
        name: The second subscriber goes on when the first leaves
        preconditions: {capabilities: {streaming: true}}
        steps:
          - {id: check, x-check: subscriber-leaves, params: {given: running-task, leaving: first}}
      - id: old-second-leaves
        x-requirement: STREAM-ORDER-004
        level: must
        name: The first subscriber goes on when the second leaves
        preconditions: {capabilities: {streaming: true}}
        steps:
          - {id: check, x-check: subscriber-leaves, params: {given: live-task, leaving: second}}
      - id: old-still-working
        x-requirement: STREAM-ORDER-005
        level: must
        name: A task is still working after its stream is closed
        preconditions: {capabilities: {streaming: true}}
        steps:
          - {id: check, x-check: held-task-outlives-stream}
      - id: old-still-finishes
        x-requirement: STREAM-ORDER-005
        level: must
        name: A task finishes after its stream is closed
        preconditions: {capabilities: {streaming: true}}
        tags: [slow]
        steps:
          - {id: check, x-check: slow-task-outlives-stream}
      - id: old-takes-a2a-json
        x-requirement: HTTP_JSON-SVC-001
        level: should
        name: A request sent as application/a2a+json is served, or refused with 415
        transport: [rest]
        steps:
          - {id: check, x-check: takes-a2a-json}
      - id: old-unknown-extension
        x-requirement: CORE-CAP-005
        level: should
        name: A request that names an unknown extension is served
        steps:
          - {id: check, x-check: extensions-are-read, params: {alone: true}}
      - id: old-later-minor-version
        x-requirement: VER-SERVER-004
        level: should
        name: Version 1.99 is refused
        steps:
          - {id: check, x-check: version-is-refused, params: {version: "1.99"}}
      - id: old-custom-binding-is-a-uri
        x-requirement: CARD-PROTO-003
        level: should
        name: Custom bindings are named by URIs
        x-card: true
        steps:
          - {id: check, x-check: card-custom-bindings}
      - id: old-version-has-no-patch
        x-requirement: CARD-PROTO-004
        level: should
        name: Protocol versions are Major.Minor
        x-card: true
        steps:
          - {id: check, x-check: card-version-form}
      - id: old-max-age
        x-requirement: CARD-CACHE-001
        level: should
        name: The card says how long it may be cached
        x-card: true
        steps:
          - {id: check, x-check: card-max-age}
      - id: old-etag
        x-requirement: CARD-CACHE-002
        level: should
        name: The card has a stable ETag
        x-card: true
        steps:
          - {id: check, x-check: card-etag}
      - id: old-unknown-fields-in-send
        x-requirement: DM-SERIAL-005
        level: should
        name: A send with unknown fields is served
        steps:
          - id: check
            x-check: send-with
            params: {request: {laterAddition: 1, message: {laterAddition: {of: any kind}}}}
      - id: old-unknown-fields-in-list
        x-requirement: DM-SERIAL-005
        level: should
        name: A list with an unknown field is served
        steps:
          - {id: check, x-check: list-has-own-task, params: {request: {laterAddition: 1, historyLength: 0}}}
      - id: old-no-message
        x-requirement: CORE-ERR-003
        level: should
        name: A send without a message is refused
        tags: [tour]
        steps:
          - {id: check, x-check: request-is-refused, params: {operation: SendMessage, request: {}}}
      - id: old-no-parts
        x-requirement: CORE-ERR-003
        level: should
        name: A message without parts is refused
        steps:
          - id: check
            x-check: request-is-refused
            params: {operation: SendMessage, request: {message: {role: ROLE_USER, parts: []}}}
      - id: old-no-role
        x-requirement: CORE-ERR-003
        level: should
        name: A message without a role is refused
        steps:
          - id: check
            x-check: request-is-refused
            params: {operation: SendMessage, request: {message: {parts: [{text: hello}]}}}
      - id: old-no-message-id
        x-requirement: CORE-ERR-003
        level: should
        name: A message without an ID is refused
        steps:
          - id: check
            x-check: request-is-refused
            params: {operation: SendMessage, request: {message: {messageId: "", role: ROLE_USER, parts: [{text: hello}]}}}
      - id: old-no-task-id
        x-requirement: CORE-ERR-003
        level: should
        name: GetTask without an ID is refused
        transport: [jsonrpc, grpc]
        steps:
          - {id: check, x-check: request-is-refused, params: {operation: GetTask, request: {}}}
      - id: old-missing-message
        x-requirement: CORE-ERR-004
        level: should
        name: A missing message is the client's error
        steps:
          - {id: check, x-check: bad-input-is-clients-error, params: {operation: SendMessage, request: {}}}
      - id: old-bad-page-size
        x-requirement: CORE-ERR-004
        level: should
        name: A negative pageSize is the client's error
        steps:
          - {id: check, x-check: bad-input-is-clients-error, params: {operation: ListTasks, request: {pageSize: -1}}}
      - id: old-bad-page-token
        x-requirement: CORE-ERR-004
        level: should
        name: A made-up page token is the client's error
        steps:
          - id: check
            x-check: bad-input-is-clients-error
            params: {operation: ListTasks, request: {pageToken: "!not-a-token!", pageSize: 1}}
      - id: old-names-page-size
        x-requirement: CORE-ERR-005
        level: should
        name: The refusal of a negative pageSize names it
        steps:
          - id: check
            x-check: bad-input-is-named
            params: {operation: ListTasks, request: {pageSize: -1}, parameter: pageSize}
      - id: old-get-omits-history
        x-requirement: CORE-HIST-001
        level: should
        name: GetTask with historyLength 0 has no history field
        steps:
          - {id: check, x-check: history-is-omitted, params: {operation: GetTask}}
      - id: old-send-omits-history
        x-requirement: CORE-HIST-003
        level: should
        name: SendMessage with historyLength 0 has no history field
        steps:
          - {id: check, x-check: history-is-omitted, params: {operation: SendMessage}}
      - id: old-list-omits-history
        x-requirement: CORE-HIST-010
        level: should
        name: ListTasks with historyLength 0 has no history field
        steps:
          - {id: check, x-check: history-is-omitted, params: {operation: ListTasks}}
      - id: old-refusal-code
        name: Missing and made-up credentials are refused with the binding's code for that
        level: should
        x-requirement: AUTH-SERVER-003
        steps:
          - {id: check, x-check: refusal-has-usual-code}
      - id: old-refusal-challenge
        name: A refusal has a WWW-Authenticate header, or names the scheme
        level: should
        x-requirement: AUTH-SERVER-004
        transport: [jsonrpc, rest]
        steps:
          - {id: check, x-check: refusal-has-challenge}
      - id: old-typ-is-jose
        name: Each protected header has the type JOSE
        level: should
        x-requirement: CARD-SIGN-005
        x-card: true
        steps:
          - {id: check, x-check: signature-type}
      - id: old-tls-1-3
        name: An interface that uses TLS offers version 1.3
        level: should
        x-requirement: AUTH-TLS-002
        steps:
          - {id: check, x-check: recent-tls}
      - id: old-hsts
        name: An HTTPS interface sends Strict-Transport-Security
        level: should
        x-requirement: AUTH-TLS-003
        transport: [jsonrpc, rest]
        steps:
          - {id: check, x-check: strict-transport-security}
