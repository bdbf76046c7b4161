# What A2A requires of an agent, in our words. Each entry has trials, or a `reason` why none can exist.
#
#   basis      what the rule rests on. A MUST needs keyword, proto or standard; example, prose and
#              inference give at most a SHOULD. The assignments are model-labelled.
#   note       where that basis is, if the section does not make it plain
#   official   a2aproject/a2a-tck has the same ID
#   formerly   the level, and the ID if it was another, under which users' files may name its trials;
#              `tests` narrows that to some of them
title: A2A 1.0
version: 1.0.1
url: https://github.com/a2aproject/A2A/blob/v1.0.1/docs/specification.md

requirements:
  # The card
  - {id: CARD-DISC-001, level: MUST, section: "8.1", basis: keyword, official: true,
     summary: "A plain GET of the card's URL returns the card, every time"}
  - {id: CARD-PROTO-001, level: MUST, section: "8.3", basis: keyword, official: true,
     summary: "The card lists its interfaces, and spells the standard bindings JSONRPC, GRPC and HTTP+JSON"}
  - {id: CARD-PROTO-002, level: MUST, section: "8.3.1", basis: keyword, official: true,
     summary: "Each interface answers in the binding and version, and at the address, that the card gives"}
  - {id: CARD-PROTO-003, level: SHOULD, section: "5.8", basis: keyword,
     summary: "A custom binding is named by a URI"}
  - {id: CARD-PROTO-004, level: SHOULD, section: "3.6", basis: keyword,
     summary: "Protocol versions in the card are Major.Minor, with no patch number"}
  - {id: CARD-STRUCT-001, level: MUST, section: "4.4.1", basis: keyword, official: true,
     summary: "The card and every object in it have their required fields"}
  - {id: CARD-STRUCT-002, level: SHOULD, section: "5.7", basis: keyword,
     summary: "The card lists at least one skill",
     note: "§5.7 has a MUST, but the example in §8.4.1 lists no skill."}
  - {id: CARD-STRUCT-003, level: MUST, section: "4.5.1", basis: proto,
     summary: "Each security scheme is of exactly one kind, an API key's location is query, header or cookie, and OAuth addresses are URLs"}
  - {id: CARD-EXT-001, level: MUST, section: "3.1.11", basis: keyword, official: true,
     summary: "A caller with credentials gets the declared extended card"}
  - {id: CARD-EXT-002, level: MUST, section: "3.1.11", basis: keyword, official: true,
     summary: "An extended card that is declared but absent gives ExtendedAgentCardNotConfiguredError"}
  - {id: CARD-EXT-003, level: MUST, section: "13.3", basis: keyword,
     summary: "The extended card is refused to a caller without credentials"}
  - {id: CARD-SIGN-001, level: MUST, section: "8.4.1", basis: keyword, official: true,
     summary: "A card's signature verifies over the card in RFC 8785 canonical form"}
  - {id: CARD-SIGN-002, level: MUST, section: "8.4.1", basis: keyword, official: true,
     summary: "The signed payload leaves out `signatures`"}
  - {id: CARD-SIGN-003, level: MUST, section: "8.4.2", basis: keyword, official: true,
     summary: "A signature's protected header has `alg` and `kid`"}
  - {id: CARD-SIGN-004, level: MUST, section: "8.4.3", basis: keyword, official: true,
     summary: "Expired or revoked keys are not used to verify a card",
     reason: "It binds whoever verifies a card, not the agent that serves it."}
  - {id: CARD-SIGN-005, level: SHOULD, section: "8.4.2", basis: keyword,
     summary: "A signature's protected header has `typ` JOSE"}
  - {id: CARD-CACHE-001, level: SHOULD, section: "8.6.1", basis: keyword, official: true,
     summary: "The card comes with Cache-Control max-age"}
  - {id: CARD-CACHE-002, level: SHOULD, section: "8.6.1", basis: keyword, official: true,
     summary: "The card comes with an ETag that stays the same while the card does"}
  - {id: CARD-CACHE-003, level: MAY, section: "8.6.1", basis: keyword, official: true,
     summary: "The card can come with Last-Modified, which is then an HTTP date"}

  # Authentication and authorisation
  - {id: AUTH-TLS-001, level: MUST, section: "7.1", basis: keyword, official: true,
     summary: "A deployed agent's HTTP interfaces use TLS"}
  - {id: AUTH-TLS-002, level: SHOULD, section: "7.1", basis: keyword, official: true,
     summary: "TLS is of a recent version"}
  - {id: AUTH-TLS-003, level: SHOULD, section: "13.4", basis: keyword,
     summary: "HTTPS interfaces send Strict-Transport-Security"}
  - {id: AUTH-SERVER-001, level: SHOULD, section: "7.2", basis: keyword, official: true,
     summary: "A client checks the agent's certificate",
     reason: "It binds clients, not the agent."}
  - {id: AUTH-SERVER-002, level: MUST, section: "7.4", basis: keyword, official: true,
     summary: "Every operation refuses missing and wrong credentials when the card demands them"}
  - {id: AUTH-SERVER-003, level: SHOULD, section: "7.4", basis: keyword,
     summary: "Bad credentials are refused with the binding's own code: HTTP 401 or gRPC UNAUTHENTICATED"}
  - {id: AUTH-SERVER-004, level: SHOULD, section: "7.4", basis: keyword,
     summary: "A refusal for missing credentials says how to authenticate"}
  - {id: AUTH-INTASK-001, level: MUST, section: "7.6.1", basis: keyword, official: true,
     summary: "A request for authorisation in the middle of work is tracked by a task"}
  - {id: AUTH-INTASK-002, level: MUST, section: "7.6.1", basis: keyword, official: true,
     summary: "A task that waits for authorisation is in TASK_STATE_AUTH_REQUIRED"}
  - {id: AUTH-INTASK-003, level: MUST, section: "7.6.1", basis: keyword, official: true,
     summary: "An auth-required status has a message that says what is needed"}
  - {id: AUTH-INTASK-004, level: MUST, section: "7.6.1", basis: keyword, official: true,
     summary: "Credentials for a task arrive outside the protocol, unless agreed otherwise",
     reason: "The channel is by definition one that a protocol client cannot see."}
  - {id: AUTH-INTASK-005, level: SHOULD, section: "7.6.1", basis: keyword, official: true,
     summary: "Streams stay open at auth-required",
     reason: "§11.7 lets a stream close at any interrupted state, so neither closing nor staying open can be faulted."}
  - {id: AUTH-INTASK-006, level: SHOULD, section: "7.6.1", basis: keyword, official: true,
     summary: "A task that waits for authorisation still takes messages"}
  - {id: AUTH-SCOPE-001, level: MUST, section: "13.1", basis: keyword, official: true,
     summary: "A caller cannot cancel, message, subscribe to or set webhooks on another's task"}
  - {id: AUTH-SCOPE-002, level: MUST, section: "13.1", basis: keyword, official: true,
     summary: "A caller cannot read another's task"}
  - {id: AUTH-SCOPE-003, level: MUST, section: "3.3.2", basis: keyword, official: true,
     summary: "Another caller's task is refused in a way that does not show that it exists"}

  # Sending
  - {id: CORE-SEND-001, level: MUST, section: "3.1.1", basis: proto, official: true,
     summary: "A message is answered with exactly one of a task or a message",
     note: "SendMessageResponse holds one of the two."}
  - {id: CORE-SEND-002, level: MUST, section: "3.1.1", basis: keyword, official: true,
     summary: "A message to a finished task gives UnsupportedOperationError",
     note: "The section names the error, and §3.3.2 demands the fitting one."}
  - {id: CORE-SEND-003, level: MUST, section: "3.1.1", basis: keyword, official: true,
     summary: "A part refused for its media type gives ContentTypeNotSupportedError",
     note: "The section names the error, and §3.3.2 demands the fitting one."}
  - {id: CORE-SEND-004, level: SHOULD, section: "3.3.2", basis: inference,
     summary: "A valid message, whatever its parts and context, is taken, or refused as the client's error; it never causes an internal one",
     note: "No sentence says that a valid request cannot end in an internal error.",
     formerly: [{level: MUST}]}
  - {id: CORE-SEND-005, level: MAY, section: "3.3.3", basis: keyword,
     summary: "The agent can take a message that names a waiting task; it then continues that task",
     formerly: [{level: MUST}]}
  - {id: CORE-SEND-006, level: MUST, section: "3.2.1", basis: proto,
     summary: "A send may carry the optional fields of the request: metadata, output modes and referenced tasks",
     note: "They are fields of SendMessageRequest, its configuration and its message."}
  - {id: CORE-EXECUTION-MODE-001, level: MUST, section: "3.2.2", basis: keyword, official: true,
     summary: "By default a send returns only when its task is finished or interrupted"}
  - {id: CORE-EXECUTION-MODE-002, level: MUST, section: "3.2.2", basis: keyword, official: true,
     summary: "With `returnImmediately` a send does not wait for the work"}
  - {id: CORE-EXECUTION-MODE-003, level: MUST, section: "3.2.2", basis: keyword,
     summary: "A blocking send returns the latest status and all artifacts"}
  - {id: CORE-EXECUTION-MODE-004, level: MUST, section: "3.2.2", basis: keyword,
     summary: "`returnImmediately` does not cut a stream short",
     note: "The section exempts streams from the flag, so the rules of §3.1.2 hold."}

  # Contexts and task IDs
  - {id: CORE-MULTI-001, level: MAY, section: "3.4.1", basis: keyword, official: true,
     summary: "The agent can make up a contextId when none is sent; it is then a new one"}
  - {id: CORE-MULTI-001a, level: MUST, section: "3.4.1", basis: keyword, official: true,
     summary: "A contextId that the agent made up is in its reply"}
  - {id: CORE-MULTI-002, level: MAY, section: "3.4.1", basis: keyword, official: true,
     summary: "The agent can take a client's contextId; the task then keeps it"}
  - {id: CORE-MULTI-002a, level: MUST, section: "3.4.1", basis: keyword, official: true,
     summary: "A client's contextId is kept or refused, never swapped for another"}
  - {id: CORE-MULTI-003, level: MUST, section: "3.4.2", basis: keyword, official: true,
     summary: "Each new task gets an ID of its own"}
  - {id: CORE-MULTI-004, level: MUST, section: "3.4.2", basis: keyword, official: true,
     summary: "A message that names an unknown task gives TaskNotFoundError"}
  - {id: CORE-MULTI-005, level: MUST, section: "3.4.3", basis: keyword, official: true,
     summary: "A message with a taskId and no contextId takes the task's context"}
  - {id: CORE-MULTI-006, level: MUST, section: "3.4.3", basis: keyword, official: true,
     summary: "A message whose contextId is not that of its task is refused"}
  - {id: CORE-MULTI-007, level: MUST, section: "3.4.3", basis: keyword,
     summary: "A message with a contextId and no taskId starts new work, and leaves the context's finished task alone",
     note: "New work is a new task, which needs an ID of its own (§3.4.2)."}

  # Reading
  - {id: CORE-GET-001, level: MUST, section: "3.1.3", basis: proto, official: true,
     summary: "A task can be read back by its ID"}
  - {id: CORE-GET-002, level: MUST, section: "3.1.3", basis: keyword, official: true,
     summary: "Reading an unknown task gives TaskNotFoundError"}
  - {id: CORE-GET-003, level: MUST, section: "3.1.3", basis: proto,
     summary: "Reading a task gives its current state and its artifacts",
     note: "GetTask gives the latest state, and a Task holds its artifacts."}
  - {id: CORE-GET-004, level: SHOULD, section: "3.3.1", basis: prose,
     summary: "Reading a task, with any `historyLength`, does not change it",
     note: "Reads are called idempotent, with no keyword.",
     formerly: [{level: MUST}]}
  - {id: CORE-HIST-001, level: SHOULD, section: "3.2.4", basis: keyword, official: true,
     summary: "GetTask with `historyLength` 0 leaves `history` out"}
  - {id: CORE-HIST-002, level: MUST, section: "3.2.4", basis: keyword, official: true,
     summary: "GetTask returns at most `historyLength` messages, and those the most recent"}
  - {id: CORE-HIST-003, level: SHOULD, section: "3.2.4", basis: keyword, official: true,
     summary: "A send with `historyLength` 0 leaves `history` out"}
  - {id: CORE-HIST-004, level: MAY, section: "3.7", basis: keyword, official: true,
     summary: "A task can keep its messages in `history`; it then holds no message of another task"}
  - {id: CORE-HIST-005, level: MAY, section: "3.2.4", basis: inference, official: true,
     summary: "History, where kept, runs from oldest to newest",
     note: "No order is stated."}
  - {id: CORE-HIST-006, level: MAY, section: "3.7", basis: inference, official: true,
     summary: "A client's message, where kept in history, has the role and text that were sent",
     note: "Keeping a message is optional, and no sentence says that it stays as sent."}
  - {id: CORE-HIST-007, level: MUST, section: "3.2.2", basis: keyword,
     summary: "A send returns at most `historyLength` messages"}
  - {id: CORE-HIST-008, level: MUST, section: "3.2.4", basis: proto,
     summary: "ListTasks returns at most `historyLength` messages for each task"}
  - {id: CORE-HIST-009, level: MUST, section: "3.2.2", basis: keyword,
     summary: "The task that opens a streaming send has at most `historyLength` messages"}
  - {id: CORE-HIST-010, level: SHOULD, section: "3.2.4", basis: keyword,
     summary: "ListTasks with `historyLength` 0 leaves `history` out"}
  - {id: CORE-HIST-011, level: SHOULD, section: "3.2.4", basis: prose,
     summary: "The messages that ListTasks keeps under `historyLength` are the most recent",
     note: "The proto says which messages for GetTask and for a send, but not for ListTasks.",
     formerly: [{level: MUST, id: CORE-HIST-008}]}
  - {id: CORE-HIST-012, level: SHOULD, section: "3.7", basis: inference,
     summary: "A message that was sent once is in a task's history at most once",
     note: "An agent chooses which messages it keeps, and no sentence rules out keeping one twice."}

  # Listing
  - {id: CORE-LIST-001, level: MUST, section: "3.1.4", basis: keyword, official: true,
     summary: "ListTasks shows the caller's tasks, and nobody else's"}
  - {id: CORE-LIST-002, level: MUST, section: "3.1.4", basis: keyword, official: true,
     summary: "Following `nextPageToken` visits every task exactly once"}
  - {id: CORE-LIST-003, level: MUST, section: "3.1.4", basis: keyword, official: true,
     summary: "Tasks are listed by last update, newest first"}
  - {id: CORE-LIST-004, level: MUST, section: "3.1.4", basis: keyword, official: true,
     summary: "`nextPageToken` is always present, and empty on the last page"}
  - {id: CORE-LIST-005, level: MUST, section: "3.1.4", basis: keyword, official: true,
     summary: "Listed tasks have no `artifacts` field unless `includeArtifacts` is true"}
  - {id: CORE-LIST-006, level: MUST, section: "3.1.4", basis: proto,
     summary: "The `contextId` filter gives all tasks of that context and no other"}
  - {id: CORE-LIST-007, level: MUST, section: "3.1.4", basis: proto,
     summary: "The `status` filter gives all tasks in that state and no other"}
  - {id: CORE-LIST-008, level: MUST, section: "3.1.4", basis: proto,
     summary: "The `statusTimestampAfter` filter gives the tasks updated after that time, and none from before it"}
  - {id: CORE-LIST-009, level: MUST, section: "3.1.4", basis: proto,
     summary: "A page holds at most `pageSize` tasks, and never more than 100"}
  - {id: CORE-LIST-010, level: MUST, section: "3.1.4", basis: proto,
     summary: "`totalSize` counts all tasks that match the filters, on every page"}
  - {id: CORE-LIST-011, level: SHOULD, section: "3.1.4", basis: prose,
     summary: "With `includeArtifacts`, listed tasks have their artifacts",
     note: "The section has a lower-case should.",
     formerly: [{level: MUST}]}
  - {id: CORE-LIST-012, level: MUST, section: "3.3.2", basis: keyword,
     summary: "ListTasks refuses a negative size, and a malformed size, time or token"}
  - {id: CORE-LIST-013, level: MUST, section: "3.1.4", basis: proto,
     summary: "Without `pageSize`, a page holds at most 50 tasks"}
  - {id: CORE-LIST-014, level: MUST, section: "3.1.4", basis: proto,
     summary: "The response's `pageSize` is the size used: no less than the tasks returned, no more than was asked"}
  - {id: CORE-LIST-015, level: SHOULD, section: "6.5", basis: example,
     summary: "A `pageSize` of 0 or above 100 is refused, not adjusted",
     note: "The proto gives the range. Only the example refuses a size that could be adjusted."}
  - {id: CORE-LIST-016, level: MUST, section: "3.1.4", basis: proto,
     summary: "A listed task shows its current state",
     note: "A Task's status is its current one."}
  - {id: CORE-LIST-017, level: MUST, section: "3.1.4", basis: keyword,
     summary: "Paging is by cursor: a task created or updated between two pages makes no other repeat or vanish"}
  - {id: CORE-LIST-018, level: SHOULD, section: "6.5", basis: example,
     summary: "ListTasks refuses a `status` that is no task state",
     note: "ProtoJSON parsers can be set to drop an enum name that they do not know.",
     formerly: [{level: MUST}]}
  - {id: CORE-LIST-019, level: SHOULD, section: "3.1.4", basis: inference,
     summary: "The `statusTimestampAfter` filter includes a task updated at exactly that time",
     note: "The field's name and first sentence in the proto leave the bound out, and its second includes it. We follow the second.",
     formerly: [{level: MUST, id: CORE-LIST-008}]}

  # Cancelling
  - {id: CORE-CANCEL-001, level: MUST, section: "3.1.5", basis: proto, official: true,
     summary: "CancelTask returns the task in its updated state, which is the state that is stored",
     note: "CancelTask returns the Task, and GetTask its latest state."}
  - {id: CORE-CANCEL-002, level: MUST, section: "3.1.5", basis: keyword, official: true,
     summary: "Cancelling a completed, failed or rejected task gives TaskNotCancelableError",
     note: "The section names the error, and §3.3.2 demands the fitting one."}
  - {id: CORE-CANCEL-003, level: MUST, section: "3.1.5", basis: keyword, official: true,
     summary: "Cancelling an unknown task gives TaskNotFoundError"}
  - {id: CORE-CANCEL-004, level: MUST, section: "3.1.5", basis: proto,
     summary: "A canceled task stays canceled once its work would have ended",
     note: "TASK_STATE_CANCELED is terminal."}
  - {id: CORE-CANCEL-005, level: MUST, section: "3.3.1", basis: keyword,
     summary: "A second cancel gives the canceled task, TaskNotCancelableError or TaskNotFoundError",
     note: "The section names the error, and §3.3.2 demands the fitting one."}
  - {id: CORE-CANCEL-006, level: SHOULD, section: "3.1.5", basis: inference,
     summary: "Cancelling a task leaves the other tasks of its context alone",
     note: "The request names one task, but nothing forbids ending others with it.",
     formerly: [{level: MUST}]}

  # Streams
  - {id: CORE-STREAM-001, level: MUST, section: "3.1.2", basis: keyword, official: true,
     summary: "With streaming declared, a streaming send opens a stream that has events"}
  - {id: CORE-STREAM-002, level: MUST, section: "3.1.2", basis: keyword, official: true,
     summary: "A stream that starts with a message has no other event, and closes"}
  - {id: CORE-STREAM-003, level: MUST, section: "3.1.2", basis: keyword, official: true,
     summary: "A task's stream starts with the task, lasts until it is finished or interrupted, and closes once it is finished"}
  - {id: CORE-STREAM-004, level: MUST, section: "4.2.1", basis: proto,
     summary: "Every event of a stream names that stream's task and context"}
  - {id: CORE-STREAM-005, level: MUST, section: "3.1.2", basis: keyword,
     summary: "After the task, a stream has no message, and a send's stream no further task but a last snapshot"}
  - {id: CORE-STREAM-006, level: MUST, section: "3.1.2", basis: proto,
     summary: "The state in which a stream ends is the state that GetTask reports",
     note: "An update carries the task's new status, and GetTask gives the latest."}
  - {id: CORE-STREAM-007, level: MUST, section: "4.2.2", basis: proto,
     summary: "Applying a stream's artifact updates, with `append`, gives the artifacts that GetTask reports"}
  - {id: CORE-STREAM-008, level: MUST, section: "3.1.2", basis: keyword,
     summary: "Events are sent as they happen, not held back until the task ends"}
  - {id: CORE-STREAM-009, level: MUST, section: "3.1.2", basis: keyword,
     summary: "A streaming send to a finished task gives UnsupportedOperationError",
     note: "The section names the error, and §3.3.2 demands the fitting one."}
  - {id: CORE-STREAM-010, level: MUST, section: "3.1.2", basis: keyword,
     summary: "A streaming send to an unknown task gives TaskNotFoundError"}
  - {id: CORE-STREAM-011, level: MUST, section: "3.1.2", basis: keyword,
     summary: "The stream of a follow-up starts with the task that it continues"}
  - {id: CORE-STREAM-012, level: SHOULD, section: "4.2.2", basis: prose,
     summary: "A new task's stream begins an artifact before it appends to it",
     note: "The proto's comment on `append` speaks of an artifact sent before, with a lower-case should."}
  - {id: CORE-STREAM-013, level: SHOULD, section: "11.7", basis: inference,
     summary: "A stream of server-sent events has no named event that is not A2A",
     note: "SSE lets a client pass over an event by its name. §9.4.2 and §11.7 show only events without one."}
  - {id: CORE-STREAM-015, level: SHOULD, section: "3.5.2", basis: inference,
     summary: "A send's stream that reports progress has every status message that the task's history has",
     note: "Every stream must get the task's events, but no sentence says that each status is an event."}
  - {id: CORE-STREAM-016, level: SHOULD, section: "4.2.1", basis: inference,
     summary: "The metadata that an agent puts on a status update reaches its stream",
     note: "The field is optional, and only a test agent's script shows that it was set."}
  - {id: STREAM-ORDER-001, level: MUST, section: "3.5.2", basis: keyword, official: true,
     summary: "Events arrive in the order in which they happened, and none follows the terminal one"}
  - {id: STREAM-ORDER-002, level: MUST, section: "3.5.2", basis: keyword, official: true,
     summary: "Every open stream of a task gets its events"}
  - {id: STREAM-ORDER-003, level: MUST, section: "3.5.2", basis: keyword, official: true,
     summary: "Parallel streams of a task get the same events in the same order"}
  - {id: STREAM-ORDER-004, level: MUST, section: "3.5.2", basis: keyword, official: true,
     summary: "Closing one stream leaves the task's other streams running"}
  - {id: STREAM-ORDER-005, level: SHOULD, section: "3.5.2", basis: prose,
     summary: "A task goes on when its only stream is closed",
     note: "It is the one item of its list that has no keyword.",
     formerly: [{level: MUST}]}
  - {id: STREAM-SUB-001, level: MUST, section: "3.1.6", basis: keyword, official: true,
     summary: "A subscription opens with the task as it is now"}
  - {id: STREAM-SUB-002, level: MUST, section: "3.1.6", basis: keyword, official: true,
     summary: "A subscription reports the task's terminal state and then closes"}
  - {id: STREAM-SUB-003, level: MUST, section: "3.1.6", basis: proto, official: true,
     summary: "Subscribing to a finished task gives UnsupportedOperationError",
     note: "The comment on SubscribeToTask names the error."}
  - {id: STREAM-SUB-004, level: MUST, section: "3.1.6", basis: keyword, official: true,
     summary: "Subscribing to an unknown task gives TaskNotFoundError"}

  # Push notifications
  - {id: PUSH-CREATE-001, level: MUST, section: "3.1.7", basis: keyword, official: true,
     summary: "Registering a webhook returns its configuration with an ID"}
  - {id: PUSH-CREATE-002, level: MUST, section: "3.1.7", basis: keyword, official: true,
     summary: "A webhook stays registered until its task ends or it is deleted"}
  - {id: PUSH-CREATE-003, level: MUST, section: "3.1.7", basis: keyword,
     summary: "Registering a webhook on an unknown task gives TaskNotFoundError"}
  - {id: PUSH-CREATE-004, level: MUST, section: "3.2.2", basis: proto,
     summary: "A webhook given in a send's configuration is registered on the new task"}
  - {id: PUSH-CREATE-005, level: SHOULD, section: "3.1.7", basis: inference,
     summary: "Each webhook registered without an ID gets one of its own, and replaces no other",
     note: "The section promises an assigned ID, but not that it differs each time.",
     formerly: [{level: MUST}]}
  - {id: PUSH-GET-001, level: MUST, section: "3.1.8", basis: keyword, official: true,
     summary: "A webhook's configuration can be read back by its ID"}
  - {id: PUSH-GET-002, level: MUST, section: "3.1.8", basis: keyword, official: true,
     summary: "Reading an unknown configuration gives TaskNotFoundError"}
  - {id: PUSH-LIST-001, level: MUST, section: "3.1.9", basis: keyword, official: true,
     summary: "Listing shows all of a task's configurations"}
  - {id: PUSH-LIST-002, level: MUST, section: "3.1.9", basis: keyword,
     summary: "Listing the configurations of an unknown task gives TaskNotFoundError"}
  - {id: PUSH-LIST-003, level: MUST, section: "3.1.9", basis: proto,
     summary: "Listing shows no configuration of another task",
     note: "The method lists the configurations of one task."}
  - {id: PUSH-DEL-001, level: MUST, section: "3.1.10", basis: keyword, official: true,
     summary: "A deleted configuration can be neither read nor listed"}
  - {id: PUSH-DEL-002, level: MUST, section: "3.1.10", basis: keyword, official: true,
     summary: "Deleting a configuration twice is harmless"}
  - {id: PUSH-DEL-003, level: MUST, section: "3.1.10", basis: keyword,
     summary: "Deleting a configuration of an unknown task gives TaskNotFoundError"}
  - {id: PUSH-DEL-004, level: MUST, section: "3.1.10", basis: keyword,
     summary: "A deleted webhook is not called again"}
  - {id: PUSH-DEL-005, level: MUST, section: "3.1.10", basis: keyword,
     summary: "Deleting one configuration leaves the task's others in place"}
  - {id: PUSH-DELIVER-001, level: MUST, section: "4.3.3", basis: keyword, official: true,
     summary: "Each webhook call has the configured scheme and credentials in Authorization"}
  - {id: PUSH-DELIVER-002, level: MUST, section: "4.3.3", basis: keyword, official: true,
     summary: "Every webhook of a task is called at least once, and stays in effect until the task has ended",
     note: "How long it stays in effect is in §3.1.7."}
  - {id: PUSH-DELIVER-003, level: MUST, section: "4.3.3", basis: proto, official: true,
     summary: "A webhook's body is one StreamResponse with exactly one payload",
     note: "The section names the message, and the proto gives it one payload."}
  - {id: PUSH-DELIVER-004, level: SHOULD, section: "4.3.3", basis: prose,
     summary: "A webhook call is a POST with a JSON media type",
     note: "The method and the media type are described with no keyword.",
     formerly: [{level: MUST}]}
  - {id: PUSH-DELIVER-005, level: MUST, section: "4.3.3", basis: proto,
     summary: "A webhook hears only of the task that it was registered on",
     note: "A configuration belongs to one task, and an update names its own."}
  - {id: PUSH-DELIVER-007, level: MUST, section: "4.3.3", basis: proto,
     summary: "The terminal state that a webhook hears is the state that GetTask reports",
     note: "An update carries the task's new status, and a task has one terminal state."}

  # Errors, capabilities, extensions and versions
  - {id: CORE-ERR-001, level: MUST, section: "3.3.2", basis: keyword, official: true,
     summary: "A request that cannot be served gets an error, and every error has a message for people"}
  - {id: CORE-ERR-002, level: MUST, section: "3.3.2", basis: keyword, official: true,
     summary: "Input with an invalid value or type is refused"}
  - {id: CORE-ERR-003, level: SHOULD, section: "5.7", basis: keyword,
     summary: "A request that lacks a required field is refused"}
  - {id: CORE-ERR-004, level: SHOULD, section: "3.3.2", basis: keyword,
     summary: "Bad input is reported as the client's error, not as a failure of the agent"}
  - {id: CORE-ERR-005, level: SHOULD, section: "3.3.2", basis: keyword,
     summary: "A validation error names the parameter at fault"}
  - {id: CORE-ERR-006, level: SHOULD, section: "6.5", basis: example,
     summary: "A negative `historyLength` is refused",
     note: "The proto gives no range, and only the example refuses such a length.",
     formerly: [{level: MUST, id: CORE-ERR-002, tests: [negative-history, negative-history-in-send]},
                {level: MUST, id: CORE-LIST-012, tests: [negative-list-history]}]}
  - {id: CORE-ERR-007, level: SHOULD, section: "3.3.2", basis: inference,
     summary: "A refused request leaves nothing behind: no entry in the history, no new status, no task and no webhook",
     note: "Input is validated before it is processed, but no sentence says that a refusal changes nothing."}
  - {id: CORE-ERR-008, level: SHOULD, section: "3.3.2", basis: inference,
     summary: "A valid call on a task does not end in an internal error for overlapping another",
     note: "An internal error that passes when the call is repeated is allowed for, but most are races in the agent."}
  - {id: CORE-CAP-001, level: MUST, section: "3.3.4", basis: keyword, official: true,
     summary: "Without `pushNotifications` in the card, the four webhook operations give PushNotificationNotSupportedError"}
  - {id: CORE-CAP-002, level: MUST, section: "3.3.4", basis: keyword, official: true,
     summary: "Without `streaming` in the card, both streaming operations give UnsupportedOperationError"}
  - {id: CORE-CAP-003, level: MUST, section: "3.3.4", basis: keyword, official: true,
     summary: "Without `extendedAgentCard` in the card, asking for it gives UnsupportedOperationError"}
  - {id: CORE-CAP-004, level: MUST, section: "3.3.4", basis: keyword, official: true,
     summary: "A send that leaves out a required extension gives ExtensionSupportRequiredError"}
  - {id: CORE-CAP-005, level: SHOULD, section: "4.6.3", basis: keyword,
     summary: "An extension that the agent does not know is ignored"}
  - {id: CORE-CAP-006, level: MUST, section: "4.6.3", basis: keyword,
     summary: "Another version of a required extension does not stand in for it"}
  - {id: VER-CLIENT-001, level: MUST, section: "3.6.1", basis: keyword, official: true,
     summary: "A client sends A2A-Version with each request",
     reason: "It binds clients, not the agent."}
  - {id: VER-CLIENT-002, level: MUST, section: "3.6", basis: keyword, official: true,
     summary: "A patch number in A2A-Version is ignored"}
  - {id: VER-SERVER-001, level: MUST, section: "3.6.2", basis: keyword, official: true,
     summary: "A request for version 1.0 is answered in the terms of 1.0"}
  - {id: VER-SERVER-002, level: MUST, section: "3.6.2", basis: keyword, official: true,
     summary: "A version that the interface does not serve gives VersionNotSupportedError"}
  - {id: VER-SERVER-003, level: MUST, section: "3.6.2", basis: keyword, official: true,
     summary: "A request with no version is taken as 0.3, not as 1.0"}
  - {id: VER-SERVER-004, level: SHOULD, section: "3.6.2", basis: inference,
     summary: "A later minor version than the card declares gives VersionNotSupportedError",
     note: "The section has a MUST, but serving 1.99 does not show that its meaning was ignored."}

  # The data model
  - {id: DM-TASK-001, level: MUST, section: "4.1.1", basis: keyword, official: true,
     summary: "A task has `id` and `status`"}
  - {id: DM-TASK-002, level: MUST, section: "4.1.3", basis: proto, official: true,
     summary: "A task's state is one of the TaskState values"}
  - {id: DM-TASK-003, level: MUST, section: "4.1.3", basis: proto,
     summary: "A task never leaves a terminal state",
     note: "Four states are marked as terminal."}
  - {id: DM-TASK-004, level: SHOULD, section: "3.4.3", basis: inference,
     summary: "A task stays in one context",
     note: "The rules on follow-ups assume it, and none states it.",
     formerly: [{level: MUST}]}
  - {id: DM-STATUS-001, level: MUST, section: "4.1.2", basis: keyword, official: true,
     summary: "A status has `state`"}
  - {id: DM-MSG-001, level: MUST, section: "4.1.4", basis: keyword, official: true,
     summary: "A message has `messageId`, `role` and at least one part"}
  - {id: DM-MSG-002, level: MUST, section: "4.1.5", basis: proto, official: true,
     summary: "A message's role is one of the Role values"}
  - {id: DM-MSG-003, level: MUST, section: "4.1.5", basis: proto,
     summary: "A message that answers a send has ROLE_AGENT"}
  - {id: DM-MSG-004, level: MUST, section: "4.1.4", basis: proto,
     summary: "A task's status message that names a task or a context names its own"}
  - {id: DM-PART-001, level: MUST, section: "4.1.6", basis: proto, official: true,
     summary: "A part has exactly one of `text`, `raw`, `url` and `data`"}
  - {id: DM-PART-002, level: MUST, section: "4.1.6", basis: proto,
     summary: "In JSON, a part's `raw` is base64"}
  - {id: DM-ART-001, level: MUST, section: "4.1.7", basis: keyword, official: true,
     summary: "An artifact has `artifactId` and at least one part"}
  - {id: DM-ART-002, level: MUST, section: "4.1.7", basis: proto,
     summary: "No two artifacts of a task have the same ID"}
  - {id: DM-ART-003, level: SHOULD, section: "3.7", basis: inference,
     summary: "A task keeps the artifacts that it has shown, from one turn to the next",
     note: "No event removes an artifact, but no sentence forbids dropping one."}
  - {id: DM-SERIAL-001, level: MUST, section: "5.5", basis: keyword, official: true,
     summary: "JSON field names are camelCase"}
  - {id: DM-SERIAL-002, level: MUST, section: "5.5", basis: keyword, official: true,
     summary: "JSON enum values are the names in the proto, such as TASK_STATE_COMPLETED"}
  - {id: DM-SERIAL-003, level: MUST, section: "5.6.1", basis: keyword, official: true,
     summary: "Timestamps are ISO 8601 in UTC, ending in Z"}
  - {id: DM-SERIAL-004, level: MUST, section: "5.7", basis: keyword, official: true,
     summary: "Required fields of events, lists and webhook configurations are set"}
  - {id: DM-SERIAL-005, level: SHOULD, section: "5.7", basis: keyword, official: true,
     summary: "Unknown fields in a request are ignored"}
  - {id: DM-SERIAL-006, level: MUST, section: "4", basis: keyword,
     summary: "Each JSON field has the type that the proto gives it"}
  - {id: DM-SERIAL-007, level: MUST, section: "5.6.1", basis: keyword,
     summary: "Timestamps in requests are read with or without a fraction of a second"}
  - {id: DM-SERIAL-008, level: MUST, section: "14.1.1", basis: keyword,
     summary: "Text outside ASCII is read and written as UTF-8"}

  # The bindings together
  - {id: BIND-EQUIV-001, level: MUST, section: "5.1", basis: keyword, official: true,
     summary: "An operation served on one binding is served on all"}
  - {id: BIND-EQUIV-002, level: MUST, section: "5.1", basis: keyword, official: true,
     summary: "A task reads the same through every binding"}
  - {id: BIND-EQUIV-003, level: MUST, section: "5.1", basis: keyword, official: true,
     summary: "The same bad request gives the same error on every binding"}
  - {id: BIND-EQUIV-004, level: MUST, section: "5.1", basis: keyword, official: true,
     summary: "Every binding takes and demands the same credentials"}
  - {id: BIND-FIELD-001, level: MUST, section: "5.2", basis: keyword, official: true,
     summary: "The card declares every binding that is served at its addresses"}

  # JSON-RPC
  - {id: JSONRPC-FMT-001, level: MUST, section: "9.1", basis: standard, official: true,
     summary: "Each response is JSON with `jsonrpc` 2.0, the request's `id`, and one of `result` and `error`",
     note: "JSON-RPC 2.0, §5."}
  - {id: JSONRPC-FMT-002, level: MUST, section: "9.1", basis: standard, official: true,
     summary: "Responses are sent as application/json",
     note: "JSON over HTTP has this media type (RFC 8259), and the section lists it among the binding's requirements."}
  - {id: JSONRPC-FMT-003, level: MUST, section: "9.3", basis: standard,
     summary: "A request's `id` comes back as it was, whether a string, a number or zero",
     note: "JSON-RPC 2.0, §5."}
  - {id: JSONRPC-FMT-004, level: MUST, section: "9.3", basis: standard,
     summary: "A body that is no JSON-RPC 2.0 request is refused",
     note: "JSON-RPC 2.0, §4 and §5."}
  - {id: JSONRPC-FMT-005, level: SHOULD, section: "9.4.8", basis: example,
     summary: "GetExtendedAgentCard needs no `params`",
     note: "The example has no `params`. JSON-RPC 2.0 lets a method demand them.",
     formerly: [{level: MUST}]}
  - {id: JSONRPC-SVC-001, level: MUST, section: "9.1", basis: proto, official: true,
     summary: "Methods have their PascalCase names, such as SendMessage",
     note: "The section takes the names from the proto's service."}
  - {id: JSONRPC-SVC-002, level: MUST, section: "9.2", basis: keyword, official: true,
     summary: "Service parameters are taken from HTTP headers, lists separated by commas"}
  - {id: JSONRPC-ERR-001, level: MUST, section: "9.5", basis: keyword, official: true,
     summary: "An error has an integer `code`, a string `message`, and any details as objects with `@type` in `data`"}
  - {id: JSONRPC-ERR-002, level: MUST, section: "9.5", basis: keyword, official: true,
     summary: "A2A errors have codes from -32001 to -32099"}
  - {id: JSONRPC-ERR-003, level: SHOULD, section: "9.5", basis: keyword, official: true,
     summary: "An A2A error has a google.rpc.ErrorInfo with its reason in `data`"}
  - {id: JSONRPC-ERR-004, level: MUST, section: "9.5", basis: standard,
     summary: "A body that is not JSON gives -32700",
     note: "JSON-RPC 2.0, §5.1."}
  - {id: JSONRPC-ERR-005, level: SHOULD, section: "9.5", basis: standard,
     summary: "JSON that is no valid request gives -32600",
     note: "JSON-RPC 2.0, §5.1. Other codes can fit the same body, so the choice only warns."}
  - {id: JSONRPC-ERR-006, level: MUST, section: "9.5", basis: standard,
     summary: "An unknown method gives -32601",
     note: "JSON-RPC 2.0, §5.1."}
  - {id: JSONRPC-ERR-007, level: SHOULD, section: "9.5", basis: prose,
     summary: "The `data` of a generic JSON-RPC error is an array too",
     note: "The array is described with no keyword, and an example of v1.0.0 has an object."}
  - {id: JSONRPC-SSE-001, level: MUST, section: "9.4.2", basis: standard, official: true,
     summary: "A stream is text/event-stream, each event a JSON-RPC response that holds one StreamResponse",
     note: "Server-Sent Events give the media type, JSON-RPC 2.0 the envelope, and the proto the event."}
  - {id: JSONRPC-SSE-002, level: MUST, section: "5.4", basis: keyword, official: true,
     summary: "Each A2A error has its own JSON-RPC code"}

  # gRPC
  - {id: GRPC-SVC-001, level: MUST, section: "10.1", basis: proto, official: true,
     summary: "The methods of lf.a2a.v1.A2AService are served"}
  - {id: GRPC-SVC-002, level: MUST, section: "10.1", basis: keyword, official: true,
     summary: "Responses are the proto3 messages of the A2A proto"}
  - {id: GRPC-SVC-003, level: MUST, section: "10.1", basis: keyword, official: true,
     summary: "A deployed agent's gRPC interface uses TLS"}
  - {id: GRPC-META-001, level: MUST, section: "10.2", basis: keyword, official: true,
     summary: "Service parameters are taken from gRPC metadata, lists separated by commas"}
  - {id: GRPC-ERR-001, level: MUST, section: "10.6", basis: keyword, official: true,
     summary: "An A2A error has a google.rpc.ErrorInfo with its reason and the domain a2a-protocol.org"}
  - {id: GRPC-ERR-002, level: MUST, section: "5.4", basis: keyword, official: true,
     summary: "Each A2A error has its gRPC status"}
  - {id: GRPC-ERR-003, level: MUST, section: "10.7", basis: proto, official: true,
     summary: "A stream is a series of StreamResponse messages, each with one payload, and ends with status OK"}

  # HTTP+JSON
  - {id: HTTP_JSON-URL-001, level: MUST, section: "11.3", basis: proto, official: true,
     summary: "Operations are at their standard paths",
     note: "Each method has a google.api.http option."}
  - {id: HTTP_JSON-URL-002, level: MUST, section: "11.3", basis: proto, official: true,
     summary: "Operations take their standard HTTP methods",
     note: "Each method has a google.api.http option."}
  - {id: HTTP_JSON-SVC-001, level: SHOULD, section: "11.1", basis: keyword, official: true,
     summary: "Bodies are sent as application/a2a+json, or application/json as in v1.0.0"}
  - {id: HTTP_JSON-SVC-002, level: MUST, section: "11.2", basis: keyword, official: true,
     summary: "Service parameters are taken from HTTP headers, lists separated by commas"}
  - {id: HTTP_JSON-SVC-003, level: MUST, section: "11.4", basis: standard,
     summary: "A successful response is the operation's message as a JSON object",
     note: "ProtoJSON, of the message that the proto's method returns."}
  - {id: HTTP_JSON-QP-001, level: MUST, section: "11.5", basis: keyword, official: true,
     summary: "Query parameters have camelCase names"}
  - {id: HTTP_JSON-QP-002, level: MUST, section: "11.5", basis: keyword,
     summary: "Percent-encoded query values are decoded"}
  - {id: HTTP_JSON-ERR-001, level: MUST, section: "11.6", basis: keyword, official: true,
     summary: "An error body is `error` with the HTTP status as `code`, a `message`, and any `details` as objects with `@type`"}
  - {id: HTTP_JSON-ERR-002, level: MUST, section: "11.6", basis: keyword, official: true,
     summary: "An A2A error has a google.rpc.ErrorInfo with its reason and the domain a2a-protocol.org"}
  - {id: HTTP_JSON-ERR-003, level: MUST, section: "3.3.2", basis: keyword,
     summary: "A body that is not JSON is refused"}
  - {id: HTTP_JSON-STATUS-001, level: MUST, section: "5.4", basis: keyword, official: true,
     summary: "Each A2A error has its HTTP status"}
  - {id: HTTP_JSON-SSE-001, level: MUST, section: "11.7", basis: standard, official: true,
     summary: "A stream is text/event-stream, each event one bare StreamResponse",
     note: "Server-Sent Events give the media type, and the proto the event."}

sections:
  "3.1.1": {title: "Send Message", anchor: "#311-send-message"}
  "3.1.2": {title: "Send Streaming Message", anchor: "#312-send-streaming-message"}
  "3.1.3": {title: "Get Task", anchor: "#313-get-task"}
  "3.1.4": {title: "List Tasks", anchor: "#314-list-tasks"}
  "3.1.5": {title: "Cancel Task", anchor: "#315-cancel-task"}
  "3.1.6": {title: "Subscribe to Task", anchor: "#316-subscribe-to-task"}
  "3.1.7": {title: "Create Push Notification Config", anchor: "#317-create-push-notification-config"}
  "3.1.8": {title: "Get Push Notification Config", anchor: "#318-get-push-notification-config"}
  "3.1.9": {title: "List Push Notification Configs", anchor: "#319-list-push-notification-configs"}
  "3.1.10": {title: "Delete Push Notification Config", anchor: "#3110-delete-push-notification-config"}
  "3.1.11": {title: "Get Extended Agent Card", anchor: "#3111-get-extended-agent-card"}
  "3.2.1": {title: "SendMessageRequest", anchor: "#321-sendmessagerequest"}
  "3.2.2": {title: "SendMessageConfiguration", anchor: "#322-sendmessageconfiguration"}
  "3.2.4": {title: "History Length Semantics", anchor: "#324-history-length-semantics"}
  "3.3.1": {title: "Idempotency", anchor: "#331-idempotency"}
  "3.3.2": {title: "Error Handling", anchor: "#332-error-handling"}
  "3.3.3": {title: "Asynchronous Processing", anchor: "#333-asynchronous-processing"}
  "3.3.4": {title: "Capability Validation", anchor: "#334-capability-validation"}
  "3.4.1": {title: "Context Identifier Semantics", anchor: "#341-context-identifier-semantics"}
  "3.4.2": {title: "Task Identifier Semantics", anchor: "#342-task-identifier-semantics"}
  "3.4.3": {title: "Multi-Turn Conversation Patterns", anchor: "#343-multi-turn-conversation-patterns"}
  "3.5.2": {title: "Streaming Event Delivery", anchor: "#352-streaming-event-delivery"}
  "3.6": {title: "Versioning", anchor: "#36-versioning"}
  "3.6.1": {title: "Client Responsibilities", anchor: "#361-client-responsibilities"}
  "3.6.2": {title: "Server Responsibilities", anchor: "#362-server-responsibilities"}
  "3.7": {title: "Messages and Artifacts", anchor: "#37-messages-and-artifacts"}
  "4": {title: "Protocol Data Model", anchor: "#4-protocol-data-model"}
  "4.1.1": {title: "Task", anchor: "#411-task"}
  "4.1.2": {title: "TaskStatus", anchor: "#412-taskstatus"}
  "4.1.3": {title: "TaskState", anchor: "#413-taskstate"}
  "4.1.4": {title: "Message", anchor: "#414-message"}
  "4.1.5": {title: "Role", anchor: "#415-role"}
  "4.1.6": {title: "Part", anchor: "#416-part"}
  "4.1.7": {title: "Artifact", anchor: "#417-artifact"}
  "4.2.1": {title: "TaskStatusUpdateEvent", anchor: "#421-taskstatusupdateevent"}
  "4.2.2": {title: "TaskArtifactUpdateEvent", anchor: "#422-taskartifactupdateevent"}
  "4.3.3": {title: "Push Notification Payload", anchor: "#433-push-notification-payload"}
  "4.4.1": {title: "AgentCard", anchor: "#441-agentcard"}
  "4.5.1": {title: "SecurityScheme", anchor: "#451-securityscheme"}
  "4.6.3": {title: "Extension Versioning and Compatibility", anchor: "#463-extension-versioning-and-compatibility"}
  "5.1": {title: "Functional Equivalence Requirements", anchor: "#51-functional-equivalence-requirements"}
  "5.2": {title: "Protocol Selection and Negotiation", anchor: "#52-protocol-selection-and-negotiation"}
  "5.4": {title: "Error Code Mappings", anchor: "#54-error-code-mappings"}
  "5.5": {title: "JSON Field Naming Convention", anchor: "#55-json-field-naming-convention"}
  "5.6.1": {title: "Timestamps", anchor: "#561-timestamps"}
  "5.7": {title: "Field Presence and Optionality", anchor: "#57-field-presence-and-optionality"}
  "5.8": {title: "Custom Binding Identification", anchor: "#58-custom-binding-identification"}
  "6.5": {title: "Task Listing and Management", anchor: "#65-task-listing-and-management"}
  "7.1": {title: "Protocol Security", anchor: "#71-protocol-security"}
  "7.2": {title: "Server Identity Verification", anchor: "#72-server-identity-verification"}
  "7.4": {title: "Server Authentication Responsibilities", anchor: "#74-server-authentication-responsibilities"}
  "7.6.1": {title: "In-Task Authorization Agent Responsibilities", anchor: "#761-in-task-authorization-agent-responsibilities"}
  "8.1": {title: "Purpose", anchor: "#81-purpose"}
  "8.3": {title: "Protocol Declaration Requirements", anchor: "#83-protocol-declaration-requirements"}
  "8.3.1": {title: "Supported Interfaces Declaration", anchor: "#831-supported-interfaces-declaration"}
  "8.4.1": {title: "Canonicalization Requirements", anchor: "#841-canonicalization-requirements"}
  "8.4.2": {title: "Signature Format", anchor: "#842-signature-format"}
  "8.4.3": {title: "Signature Verification", anchor: "#843-signature-verification"}
  "8.6.1": {title: "Server Requirements", anchor: "#861-server-requirements"}
  "9.1": {title: "Protocol Requirements", anchor: "#91-protocol-requirements"}
  "9.2": {title: "Service Parameter Transmission", anchor: "#92-service-parameter-transmission"}
  "9.3": {title: "Base Request Structure", anchor: "#93-base-request-structure"}
  "9.4.2": {title: "SendStreamingMessage", anchor: "#942-sendstreamingmessage"}
  "9.4.8": {title: "GetExtendedAgentCard", anchor: "#948-getextendedagentcard"}
  "9.5": {title: "Error Handling", anchor: "#95-error-handling"}
  "10.1": {title: "Protocol Requirements", anchor: "#101-protocol-requirements"}
  "10.2": {title: "Service Parameter Transmission", anchor: "#102-service-parameter-transmission"}
  "10.6": {title: "Error Handling", anchor: "#106-error-handling"}
  "10.7": {title: "Streaming", anchor: "#107-streaming"}
  "11.1": {title: "Protocol Requirements", anchor: "#111-protocol-requirements"}
  "11.2": {title: "Service Parameter Transmission", anchor: "#112-service-parameter-transmission"}
  "11.3": {title: "URL Patterns and HTTP Methods", anchor: "#113-url-patterns-and-http-methods"}
  "11.4": {title: "Request/Response Format", anchor: "#114-requestresponse-format"}
  "11.5": {title: "Query Parameter Naming for Request Parameters", anchor: "#115-query-parameter-naming-for-request-parameters"}
  "11.6": {title: "Error Handling", anchor: "#116-error-handling"}
  "11.7": {title: "Streaming", anchor: "#117-streaming"}
  "13.1": {title: "Data Access and Authorization Scoping", anchor: "#131-data-access-and-authorization-scoping"}
  "13.3": {title: "Extended Agent Card Access Control", anchor: "#133-extended-agent-card-access-control"}
  "13.4": {title: "General Security Best Practices", anchor: "#134-general-security-best-practices"}
  "14.1.1": {title: "application/a2a+json", anchor: "#1411-applicationa2ajson"}
