# What A2A 0.3 requires of an agent, in our words. The keys are those of a2a.yaml.
#
# An ID is V03- and a key. Scenarios and watchers name the key, and run on 0.3 only if it is here.
# A key that a2a.yaml has too is the same rule, with the level and section that 0.3 gives it.
# The basis `proto` covers the proto and the types of §5 and §6. The assignments are model-labelled.
title: A2A 0.3
version: 0.3.0
url: https://github.com/a2aproject/A2A/blob/v0.3.0/docs/specification.md

requirements:
  # The card
  - {id: V03-CARD-DISC-001, level: MUST, section: "5.1", basis: keyword,
     summary: "A plain GET of the card's URL returns the card, every time"}
  - {id: V03-CARD-DISC-002, level: SHOULD, section: "5.1", basis: inference,
     summary: "A client that names no version gets a card in the form of 0.3",
     note: "A card of 1.0 may list an interface of 0.3, but clients of 0.3 cannot read such a card."}
  - {id: V03-CARD-PROTO-001, level: SHOULD, section: "5.5.5", basis: keyword,
     summary: "The card spells the standard transports JSONRPC, GRPC and HTTP+JSON"}
  - {id: V03-CARD-PROTO-002, level: MUST, section: "5.6.1", basis: keyword,
     summary: "Each interface answers in the transport and version, and at the address, that the card gives"}
  - {id: V03-CARD-PROTO-005, level: SHOULD, section: "5.6.1", basis: keyword,
     summary: "The card has `preferredTransport`",
     note: "The section requires it, but the type makes it optional and gives it a default."}
  - {id: V03-CARD-PROTO-006, level: SHOULD, section: "5.6.4", basis: keyword,
     summary: "`additionalInterfaces`, if there, repeats the main interface"}
  - {id: V03-CARD-STRUCT-001, level: MUST, section: "5.5", basis: keyword,
     summary: "The card and every object in it have their required fields",
     note: "§11.1.1 demands a valid card."}
  - {id: V03-CARD-STRUCT-003, level: MUST, section: "5.5.3", basis: keyword,
     summary: "Each security scheme has a known `type` and that type's fields, and OAuth addresses are URLs",
     note: "§11.1.1 demands a valid card."}
  - {id: V03-CARD-EXT-001, level: SHOULD, section: "7.10", basis: prose,
     summary: "A caller with credentials gets the declared extended card",
     note: "The method is described with no keyword, and §11.1.3 makes it optional."}
  - {id: V03-CARD-EXT-003, level: SHOULD, section: "7.10", basis: prose,
     summary: "The extended card is refused to a caller without credentials",
     note: "The section's MUST binds the client; the refusal is described with no keyword."}

  # Authentication
  - {id: V03-AUTH-TLS-001, level: MUST, section: "4.1", basis: keyword,
     summary: "A deployed agent's HTTP interfaces use TLS"}
  - {id: V03-AUTH-TLS-002, level: SHOULD, section: "4.1", basis: keyword,
     summary: "TLS is of a recent version"}
  - {id: V03-AUTH-SERVER-002, level: MUST, section: "4.4", basis: keyword,
     summary: "Every operation refuses missing and wrong credentials when the card demands them"}
  - {id: V03-AUTH-SERVER-003, level: SHOULD, section: "4.4", basis: keyword,
     summary: "Bad credentials are refused with HTTP 401 or 403, or their gRPC equivalents"}
  - {id: V03-AUTH-SERVER-004, level: SHOULD, section: "4.4", basis: keyword,
     summary: "A refusal for missing credentials says how to authenticate"}
  - {id: V03-AUTH-INTASK-001, level: SHOULD, section: "4.5", basis: keyword,
     summary: "A request for further credentials is tracked by a task"}
  - {id: V03-AUTH-INTASK-002, level: SHOULD, section: "4.5", basis: keyword,
     summary: "A task that waits for further credentials is `auth-required`"}
  - {id: V03-AUTH-INTASK-003, level: SHOULD, section: "4.5", basis: keyword,
     summary: "An `auth-required` status has a message that says what is needed"}
  - {id: V03-AUTH-INTASK-006, level: SHOULD, section: "4.5", basis: prose,
     summary: "A task that waits for further credentials still takes messages",
     note: "The client is said to give them in a later message, with no keyword."}

  # Sending
  - {id: V03-CORE-SEND-001, level: MUST, section: "7.1", basis: keyword,
     summary: "A message is answered with a task or a message",
     note: "§11.1.2 demands the method."}
  - {id: V03-CORE-SEND-002, level: SHOULD, section: "7.1", basis: prose,
     summary: "A message to a finished task gets an error",
     note: "The section says so with no keyword, and names no error."}
  - {id: V03-CORE-SEND-003, level: MUST, section: "8.2", basis: keyword,
     summary: "A part refused for its media type gives ContentTypeNotSupportedError or UnsupportedOperationError",
     note: "§8.2 names the case, and §11.1.5 demands its codes."}
  - {id: V03-CORE-SEND-004, level: SHOULD, section: "8.1", basis: inference,
     summary: "A valid message, whatever its parts and context, is taken, or refused as the client's error; it never causes an internal one",
     note: "An internal error is for what the server did not expect."}
  - {id: V03-CORE-SEND-005, level: SHOULD, section: "7.1", basis: prose,
     summary: "A message that names a waiting task continues that task",
     note: "The method is said to continue an interaction, with no keyword."}
  - {id: V03-CORE-SEND-006, level: MUST, section: "7.1.1", basis: keyword,
     summary: "A send may carry the optional fields of the request: metadata, output modes and referenced tasks",
     note: "§11.1.2 demands the method, and these are among its parameters."}
  - {id: V03-CORE-EXECUTION-MODE-001, level: SHOULD, section: "7.1.1", basis: prose,
     summary: "With `blocking` true, a send returns only when its task is finished or interrupted",
     note: "The field's comment says so with no keyword, and lets a server refuse."}
  - {id: V03-CORE-EXECUTION-MODE-002, level: SHOULD, section: "7.1.1", basis: prose,
     summary: "With `blocking` false, a send does not wait for the work",
     note: "Only the proto's comment says so."}
  - {id: V03-CORE-EXECUTION-MODE-003, level: SHOULD, section: "7.1", basis: prose,
     summary: "A blocking send returns the latest status and all artifacts",
     note: "The result is described as the task's current or final state, with no keyword."}

  # Contexts and task IDs
  - {id: V03-CORE-MULTI-001, level: MAY, section: "6.1", basis: inference,
     summary: "The agent can make up a contextId when none is sent; it is then a new one",
     note: "A context groups related tasks, but nothing says that each is new."}
  - {id: V03-CORE-MULTI-002, level: MAY, section: "6.4", basis: inference,
     summary: "The agent can take a client's contextId; the task then keeps it",
     note: "Nothing is said of a context that the client chooses."}
  - {id: V03-CORE-MULTI-003, level: MUST, section: "6.1", basis: proto,
     summary: "Each new task gets an ID of its own",
     note: "The type and the proto both call the ID unique."}
  - {id: V03-CORE-MULTI-004, level: MUST, section: "8.2", basis: keyword,
     summary: "A message that names an unknown task gives TaskNotFoundError",
     note: "§8.2 names the case, and §11.1.5 demands its codes."}
  - {id: V03-CORE-MULTI-007, level: SHOULD, section: "6.1", basis: prose,
     summary: "A message with a contextId and no taskId starts new work, and leaves the context's finished task alone",
     note: "A finished task is never restarted, which is said with no keyword."}

  # Reading
  - {id: V03-CORE-GET-001, level: MUST, section: "7.3", basis: keyword,
     summary: "A task can be read back by its ID",
     note: "§11.1.2 demands the method."}
  - {id: V03-CORE-GET-002, level: MUST, section: "8.2", basis: keyword,
     summary: "Reading an unknown task gives TaskNotFoundError",
     note: "§8.2 names the case, and §11.1.5 demands its codes."}
  - {id: V03-CORE-GET-003, level: MUST, section: "7.3", basis: keyword,
     summary: "Reading a task gives its current state and its artifacts",
     note: "§11.1.2 demands the method, for a task's status and results."}
  - {id: V03-CORE-GET-004, level: SHOULD, section: "7.3", basis: inference,
     summary: "Reading a task, with any `historyLength`, does not change it",
     note: "The method is described as a retrieval."}
  - {id: V03-CORE-HIST-002, level: SHOULD, section: "7.3.1", basis: prose,
     summary: "Reading a task gives at most `historyLength` messages, and those the most recent",
     note: "The field's comment says so, with no keyword."}
  - {id: V03-CORE-HIST-004, level: MAY, section: "6.1", basis: prose,
     summary: "A task can keep its messages in `history`; it then holds no message of another task",
     note: "The field is optional."}
  - {id: V03-CORE-HIST-005, level: MAY, section: "6.1", basis: inference,
     summary: "History, where kept, runs from oldest to newest",
     note: "No order is stated."}
  - {id: V03-CORE-HIST-006, level: MAY, section: "6.1", basis: inference,
     summary: "A client's message, where kept in history, has the role and text that were sent",
     note: "No sentence says that it stays as sent."}
  - {id: V03-CORE-HIST-007, level: SHOULD, section: "7.1.1", basis: prose,
     summary: "A send returns at most `historyLength` messages",
     note: "The field's comment says so, with no keyword."}

  # Cancelling
  - {id: V03-CORE-CANCEL-001, level: MUST, section: "7.4", basis: keyword,
     summary: "A cancel returns the task in its updated state, which is the state that is stored",
     note: "§11.1.2 demands the method."}
  - {id: V03-CORE-CANCEL-002, level: MUST, section: "8.2", basis: keyword,
     summary: "Cancelling a completed, failed or rejected task gives TaskNotCancelableError",
     note: "§8.2 names the case, and §11.1.5 demands its codes."}
  - {id: V03-CORE-CANCEL-003, level: MUST, section: "8.2", basis: keyword,
     summary: "Cancelling an unknown task gives TaskNotFoundError",
     note: "§8.2 names the case, and §11.1.5 demands its codes."}
  - {id: V03-CORE-CANCEL-004, level: MUST, section: "6.3", basis: proto,
     summary: "A canceled task stays canceled once its work would have ended",
     note: "The proto marks the state as terminal."}
  - {id: V03-CORE-CANCEL-005, level: SHOULD, section: "8.2", basis: keyword,
     summary: "A second cancel gives TaskNotCancelableError or TaskNotFoundError, or the canceled task",
     note: "§8.2 names the case, but a cancel that is repeated has still had its effect."}
  - {id: V03-CORE-CANCEL-006, level: SHOULD, section: "7.4", basis: inference,
     summary: "Cancelling a task leaves the other tasks of its context alone",
     note: "The request names one task, but nothing forbids ending others with it."}

  # Streams
  - {id: V03-CORE-STREAM-001, level: MUST, section: "7.2", basis: proto,
     summary: "With streaming declared, a streaming send opens a stream that has events",
     note: "The flag says that the agent streams, and the method gives a stream."}
  - {id: V03-CORE-STREAM-002, level: SHOULD, section: "7.2", basis: prose,
     summary: "A stream that starts with a message has no other event, and closes",
     note: "The proto's comment on StreamResponse says so, with a lower-case should."}
  - {id: V03-CORE-STREAM-003, level: SHOULD, section: "7.2", basis: prose,
     summary: "A task's stream lasts until the task is finished or interrupted, and closes once it is finished",
     note: "The proto's comment on StreamResponse says so, with a lower-case should."}
  - {id: V03-CORE-STREAM-004, level: MUST, section: "7.2.2", basis: proto,
     summary: "Every event of a stream names that stream's task and context"}
  - {id: V03-CORE-STREAM-006, level: SHOULD, section: "7.3", basis: prose,
     summary: "The state in which a stream ends is the state that a read reports",
     note: "A read is said to give the final state after a stream, with no keyword."}
  - {id: V03-CORE-STREAM-007, level: SHOULD, section: "7.2.3", basis: prose,
     summary: "Applying a stream's artifact updates, with `append`, gives the artifacts that a read reports",
     note: "The field's comment has a lower-case should."}
  - {id: V03-CORE-STREAM-008, level: SHOULD, section: "7.2", basis: prose,
     summary: "Events are sent as they happen, not held back until the task ends",
     note: "Updates are called real-time, with no keyword."}
  - {id: V03-CORE-STREAM-009, level: SHOULD, section: "7.2", basis: prose,
     summary: "A streaming send to a finished task gets an error",
     note: "The section says so with no keyword, and names no error."}
  - {id: V03-CORE-STREAM-010, level: MUST, section: "8.2", basis: keyword,
     summary: "A streaming send to an unknown task gives TaskNotFoundError",
     note: "§8.2 names the case, and §11.1.5 demands its codes."}
  - {id: V03-CORE-STREAM-012, level: SHOULD, section: "7.2.3", basis: prose,
     summary: "A new task's stream begins an artifact before it appends to it",
     note: "The comment on `append` speaks of an artifact sent before, with a lower-case should."}
  - {id: V03-CORE-STREAM-013, level: SHOULD, section: "3.3.1", basis: inference,
     summary: "A stream of server-sent events has no named event that is not A2A",
     note: "SSE lets a client pass over an event by its name."}
  - {id: V03-CORE-STREAM-014, level: SHOULD, section: "7.2.2", basis: prose,
     summary: "`final` is true on the status update that ends a stream, and on no other",
     note: "The field's comment says so, with no keyword."}
  - {id: V03-STREAM-ORDER-001, level: SHOULD, section: "7.2", basis: inference,
     summary: "Events arrive in the order in which they happened, and none follows the terminal one",
     note: "No order is stated, but `append` and `final` assume one."}
  - {id: V03-STREAM-ORDER-005, level: SHOULD, section: "7.9", basis: inference,
     summary: "A task goes on when its only stream is closed",
     note: "A client is meant to reconnect to an ongoing task."}
  - {id: V03-STREAM-SUB-001, level: MUST, section: "7.9", basis: proto,
     summary: "A running task can be subscribed to, and the events are that task's",
     note: "On JSON-RPC, §11.1.3 lets an agent leave the method out."}
  - {id: V03-STREAM-SUB-002, level: SHOULD, section: "7.9", basis: prose,
     summary: "A subscription reports the task's terminal state and then closes",
     note: "Its stated purpose is to get later updates, with no keyword."}
  - {id: V03-STREAM-SUB-004, level: MUST, section: "8.2", basis: keyword,
     summary: "Subscribing to an unknown task gives TaskNotFoundError",
     note: "§8.2 names the case, and §11.1.5 demands its codes."}

  # Push notifications
  - {id: V03-PUSH-CREATE-001, level: MUST, section: "7.5", basis: proto,
     summary: "With push notifications declared, registering a webhook returns its configuration"}
  - {id: V03-PUSH-CREATE-002, level: SHOULD, section: "7.5", basis: inference,
     summary: "A webhook stays registered until its task ends or it is deleted",
     note: "A configuration is for a task, and nothing is said of its life."}
  - {id: V03-PUSH-CREATE-003, level: MUST, section: "8.2", basis: keyword,
     summary: "Registering a webhook on an unknown task gives TaskNotFoundError",
     note: "§8.2 names the case, and §11.1.5 demands its codes."}
  - {id: V03-PUSH-CREATE-004, level: SHOULD, section: "9.5", basis: example,
     summary: "A webhook given in a send's configuration is registered on the new task",
     note: "The example does so, and the field's comment has no keyword."}
  - {id: V03-PUSH-GET-001, level: MUST, section: "7.6", basis: proto,
     summary: "A webhook's configuration can be read back by its ID",
     note: "On JSON-RPC, §11.1.3 lets an agent leave the method out."}
  - {id: V03-PUSH-GET-002, level: SHOULD, section: "7.6", basis: inference,
     summary: "Reading an unknown configuration gets an error",
     note: "No error is named for an unknown configuration."}
  - {id: V03-PUSH-GET-003, level: SHOULD, section: "7.6.1", basis: inference,
     summary: "A task's only configuration can be read without its ID",
     note: "The ID is optional, and nothing says what leaving it out means."}
  - {id: V03-PUSH-LIST-001, level: MUST, section: "7.7", basis: proto,
     summary: "Listing shows all of a task's configurations",
     note: "On JSON-RPC, §11.1.3 lets an agent leave the method out."}
  - {id: V03-PUSH-LIST-002, level: MUST, section: "8.2", basis: keyword,
     summary: "Listing the configurations of an unknown task gives TaskNotFoundError",
     note: "§8.2 names the case, and §11.1.5 demands its codes."}
  - {id: V03-PUSH-LIST-003, level: MUST, section: "7.7", basis: proto,
     summary: "Listing shows no configuration of another task"}
  - {id: V03-PUSH-DEL-001, level: MUST, section: "7.8", basis: proto,
     summary: "A deleted configuration can be neither read nor listed",
     note: "On JSON-RPC, §11.1.3 lets an agent leave the method out."}
  - {id: V03-PUSH-DEL-003, level: MUST, section: "8.2", basis: keyword,
     summary: "Deleting a configuration of an unknown task gives TaskNotFoundError",
     note: "§8.2 names the case, and §11.1.5 demands its codes."}
  - {id: V03-PUSH-DEL-004, level: SHOULD, section: "7.8", basis: inference,
     summary: "A deleted webhook is not called again",
     note: "Deleting would have no other point."}
  - {id: V03-PUSH-DEL-005, level: MUST, section: "7.8", basis: proto,
     summary: "Deleting one configuration leaves the task's others in place",
     note: "The request names one configuration."}
  - {id: V03-PUSH-DELIVER-001, level: SHOULD, section: "10.2", basis: prose,
     summary: "Each webhook call has the configured scheme and credentials in Authorization",
     note: "Authenticating to the webhook is called essential, with no keyword."}
  - {id: V03-PUSH-DELIVER-002, level: SHOULD, section: "9.5", basis: example,
     summary: "Every webhook of a task hears of its end",
     note: "Only the example shows when a webhook is called."}
  - {id: V03-PUSH-DELIVER-003, level: SHOULD, section: "9.5", basis: example,
     summary: "A webhook's body is a task, or an update of one, in the form of 0.3",
     note: "Only the example shows a body."}
  - {id: V03-PUSH-DELIVER-004, level: SHOULD, section: "9.5", basis: example,
     summary: "A webhook call is a POST with a JSON media type",
     note: "The example shows both, and §2 has the POST with no keyword."}
  - {id: V03-PUSH-DELIVER-005, level: SHOULD, section: "7.5", basis: prose,
     summary: "A webhook hears only of the task that it was registered on",
     note: "A configuration is said to be for one task, with no keyword."}
  - {id: V03-PUSH-DELIVER-006, level: SHOULD, section: "9.5", basis: example,
     summary: "A webhook call has the configured token in X-A2A-Notification-Token",
     note: "Only the example shows where the token goes."}

  # Errors and capabilities
  - {id: V03-CORE-ERR-001, level: SHOULD, section: "6.12", basis: prose,
     summary: "A request that cannot be served gets an error, and every error has a message for people",
     note: "The type has a message, and nothing says that it cannot be empty."}
  - {id: V03-CORE-ERR-002, level: MUST, section: "10.2", basis: keyword,
     summary: "Input with an invalid value or type is refused"}
  - {id: V03-CORE-ERR-003, level: SHOULD, section: "10.2", basis: keyword,
     summary: "A request without its message, its task's ID or its webhook's address is refused",
     note: "The section has a MUST, but examples in §9 leave required fields out."}
  - {id: V03-CORE-ERR-004, level: SHOULD, section: "8.1", basis: prose,
     summary: "Bad input is reported as the client's error, not as a failure of the agent",
     note: "The table describes the codes with no keyword."}
  - {id: V03-CORE-CAP-001, level: MUST, section: "8.2", basis: keyword,
     summary: "Without `pushNotifications` in the card, the webhook methods are refused as not supported: -32003, -32004 or -32601",
     note: "§8.2 names the case, and §11.1.5 demands its codes."}
  - {id: V03-CORE-CAP-002, level: SHOULD, section: "7.2", basis: prose,
     summary: "Without `streaming` in the card, both streaming methods are refused as not supported: -32004 or -32601",
     note: "The methods are said to need the flag, with no keyword and no error."}
  - {id: V03-CORE-CAP-003, level: SHOULD, section: "7.10", basis: prose,
     summary: "Without `supportsAuthenticatedExtendedCard`, the extended card is refused: -32007, -32004 or -32601",
     note: "The method is said to need the flag, with no keyword and no error."}

  # The data model
  - {id: V03-DM-KIND-001, level: MUST, section: "11.1.5", basis: keyword,
     summary: "Each task, message, update and part has its `kind`"}
  - {id: V03-DM-TASK-001, level: MUST, section: "6.1", basis: keyword,
     summary: "A task has `id`, `contextId` and `status`",
     note: "§11.1.5 demands the objects of §6."}
  - {id: V03-DM-TASK-002, level: MUST, section: "6.3", basis: keyword,
     summary: "A task's state is one of the TaskState values",
     note: "§11.1.5 demands the objects of §6."}
  - {id: V03-DM-TASK-003, level: MUST, section: "6.3", basis: proto,
     summary: "A task never leaves a terminal state",
     note: "The proto marks four states as terminal."}
  - {id: V03-DM-TASK-004, level: SHOULD, section: "6.1", basis: inference,
     summary: "A task stays in one context",
     note: "No sentence states it."}
  - {id: V03-DM-TASK-005, level: SHOULD, section: "6.1", basis: keyword,
     summary: "A completed task gives its output as artifacts"}
  - {id: V03-DM-STATUS-001, level: MUST, section: "6.2", basis: keyword,
     summary: "A status has `state`",
     note: "§11.1.5 demands the objects of §6."}
  - {id: V03-DM-MSG-001, level: MUST, section: "6.4", basis: keyword,
     summary: "A message has `messageId`, `role` and `parts`",
     note: "§11.1.5 demands the objects of §6."}
  - {id: V03-DM-MSG-002, level: MUST, section: "6.4", basis: keyword,
     summary: "A message's role is that of the user or of the agent",
     note: "§11.1.5 demands the objects of §6."}
  - {id: V03-DM-MSG-003, level: MUST, section: "6.4", basis: proto,
     summary: "A message that answers a send has the agent's role"}
  - {id: V03-DM-MSG-004, level: MUST, section: "6.4", basis: proto,
     summary: "A task's status message that names a task or a context names its own"}
  - {id: V03-DM-PART-001, level: MUST, section: "6.5", basis: keyword,
     summary: "A part is text, a file or data, and a file has bytes or a URI"}
  - {id: V03-DM-PART-002, level: MUST, section: "6.6.1", basis: keyword,
     summary: "In JSON, a file's bytes are base64",
     note: "§11.1.5 demands the objects of §6."}
  - {id: V03-DM-ART-001, level: MUST, section: "6.7", basis: keyword,
     summary: "An artifact has `artifactId` and `parts`",
     note: "§11.1.5 demands the objects of §6."}
  - {id: V03-DM-ART-002, level: MUST, section: "6.7", basis: proto,
     summary: "No two artifacts of a task have the same ID"}
  - {id: V03-DM-SERIAL-001, level: MUST, section: "11.1.5", basis: keyword,
     summary: "JSON field names are those of the types, in camelCase"}
  - {id: V03-DM-SERIAL-003, level: SHOULD, section: "6.2", basis: prose,
     summary: "Timestamps are ISO 8601",
     note: "The field's comment says so; its type is any string."}
  - {id: V03-DM-SERIAL-004, level: MUST, section: "11.1.5", basis: keyword,
     summary: "Required fields of updates and webhook configurations are set"}
  - {id: V03-DM-SERIAL-006, level: MUST, section: "11.1.5", basis: keyword,
     summary: "Each JSON field has the type that the specification gives it"}
  - {id: V03-DM-SERIAL-008, level: MUST, section: "3.2.1", basis: standard,
     summary: "Text outside ASCII is read and written as UTF-8",
     note: "RFC 8259, §8.1."}
  - {id: V03-DM-SERIAL-009, level: SHOULD, section: "11.1.5", basis: inference,
     summary: "An optional field without a value is left out, and not null",
     note: "The types have no null, but no sentence forbids one."}

  # The transports together
  - {id: V03-BIND-EQUIV-001, level: MUST, section: "3.4.1", basis: keyword,
     summary: "An operation served on one transport is served on all"}
  - {id: V03-BIND-EQUIV-002, level: MUST, section: "3.4.1", basis: keyword,
     summary: "A task reads the same through every transport, as far as each can carry it"}
  - {id: V03-BIND-EQUIV-003, level: SHOULD, section: "3.4.1", basis: keyword,
     summary: "The same bad request gives the same error on every transport",
     note: "The section has a MUST, but no table says which statuses are the same error."}
  - {id: V03-BIND-EQUIV-004, level: MUST, section: "3.4.1", basis: keyword,
     summary: "Every transport takes and demands the same credentials"}
  - {id: V03-BIND-EQUIV-005, level: MUST, section: "3.4.1", basis: keyword,
     summary: "A task made in one version of A2A reads the same in the other",
     note: "Each interface of an agent must give equivalent results, here and in §5.1 of 1.0."}
  - {id: V03-BIND-FIELD-001, level: MUST, section: "3.4.2", basis: keyword,
     summary: "The card declares every transport that is served at its addresses"}

  # JSON-RPC
  - {id: V03-JSONRPC-FMT-001, level: MUST, section: "6.11.2", basis: keyword,
     summary: "Each response is JSON with `jsonrpc` 2.0, the request's `id`, and one of `result` and `error`"}
  - {id: V03-JSONRPC-FMT-002, level: MUST, section: "3.2.1", basis: keyword,
     summary: "Responses are sent as application/json"}
  - {id: V03-JSONRPC-FMT-003, level: MUST, section: "6.11.2", basis: keyword,
     summary: "A request's `id` comes back as it was, whether a string, a number or zero"}
  - {id: V03-JSONRPC-FMT-004, level: MUST, section: "3.2.1", basis: standard,
     summary: "A body that is no JSON-RPC 2.0 request is refused",
     note: "JSON-RPC 2.0, §4 and §5."}
  - {id: V03-JSONRPC-FMT-006, level: MUST, section: "6.11.2", basis: keyword,
     summary: "The answer to a request whose `id` cannot be read has an `id` of null"}
  - {id: V03-JSONRPC-SVC-001, level: MUST, section: "3.5.1", basis: keyword,
     summary: "Methods have their standard names, such as message/send"}
  - {id: V03-JSONRPC-ERR-001, level: MUST, section: "6.12", basis: keyword,
     summary: "An error has an integer `code` and a string `message`",
     note: "§6.11.2 demands this object."}
  - {id: V03-JSONRPC-ERR-004, level: MUST, section: "8.1", basis: standard,
     summary: "A body that is not JSON gives -32700",
     note: "JSON-RPC 2.0, §5.1."}
  - {id: V03-JSONRPC-ERR-005, level: SHOULD, section: "8.1", basis: standard,
     summary: "JSON that is no valid request gives -32600",
     note: "JSON-RPC 2.0, §5.1. Other codes can fit the same body, so the choice only warns."}
  - {id: V03-JSONRPC-ERR-006, level: MUST, section: "8.1", basis: standard,
     summary: "An unknown method gives -32601",
     note: "JSON-RPC 2.0, §5.1."}
  - {id: V03-JSONRPC-SSE-001, level: MUST, section: "7", basis: keyword,
     summary: "A stream is text/event-stream, each event a JSON-RPC response that holds a task, a message or an update"}

  # gRPC
  - {id: V03-GRPC-SVC-001, level: MUST, section: "3.2.2", basis: keyword,
     summary: "The methods of a2a.v1.A2AService are served"}
  - {id: V03-GRPC-SVC-002, level: MUST, section: "3.2.2", basis: keyword,
     summary: "Responses are the proto3 messages of the A2A proto"}
  - {id: V03-GRPC-SVC-003, level: MUST, section: "3.2.2", basis: keyword,
     summary: "A deployed agent's gRPC interface uses TLS"}
  - {id: V03-GRPC-ERR-002, level: SHOULD, section: "3.2.2", basis: keyword,
     summary: "Each error has a gRPC status that suits it, such as NOT_FOUND for an unknown task",
     note: "The section's MUST points to annotations that the proto does not have."}
  - {id: V03-GRPC-ERR-003, level: MUST, section: "3.3.2", basis: proto,
     summary: "A stream is a series of StreamResponse messages, each with one payload, and ends with status OK"}

  # HTTP+JSON
  - {id: V03-HTTP_JSON-URL-001, level: MUST, section: "3.2.3", basis: keyword,
     summary: "Operations are at their standard paths"}
  - {id: V03-HTTP_JSON-URL-002, level: MUST, section: "3.2.3", basis: keyword,
     summary: "Operations take their standard HTTP methods"}
  - {id: V03-HTTP_JSON-SVC-001, level: MUST, section: "3.2.3", basis: keyword,
     summary: "Bodies are sent as application/json"}
  - {id: V03-HTTP_JSON-SVC-003, level: MUST, section: "3.2.3", basis: keyword,
     summary: "A successful response is the operation's result as a JSON object"}
  - {id: V03-HTTP_JSON-ERR-001, level: MUST, section: "3.2.3", basis: keyword,
     summary: "An error's body is JSON"}
  - {id: V03-HTTP_JSON-ERR-003, level: MUST, section: "10.2", basis: keyword,
     summary: "A body that is not JSON is refused"}
  - {id: V03-HTTP_JSON-STATUS-001, level: MUST, section: "3.2.3", basis: keyword,
     summary: "An error does not come under a status of success"}
  - {id: V03-HTTP_JSON-STATUS-002, level: SHOULD, section: "3.2.3", basis: keyword,
     summary: "Each error has an HTTP status that suits it, such as 404 for an unknown task",
     note: "The section has a MUST, but gives no table of statuses."}
  - {id: V03-HTTP_JSON-SSE-001, level: MUST, section: "3.3.3", basis: keyword,
     summary: "A stream is text/event-stream, each event a task, a message or an update"}

sections:
  "3.2.1": {title: "JSON-RPC 2.0 Transport", anchor: "#321-json-rpc-20-transport"}
  "3.2.2": {title: "gRPC Transport", anchor: "#322-grpc-transport"}
  "3.2.3": {title: "HTTP+JSON/REST Transport", anchor: "#323-httpjsonrest-transport"}
  "3.3.1": {title: "JSON-RPC 2.0 Streaming", anchor: "#331-json-rpc-20-streaming"}
  "3.3.2": {title: "gRPC Streaming", anchor: "#332-grpc-streaming"}
  "3.3.3": {title: "HTTP+JSON/REST Streaming", anchor: "#333-httpjsonrest-streaming"}
  "3.4.1": {title: "Functional Equivalence Requirements", anchor: "#341-functional-equivalence-requirements"}
  "3.4.2": {title: "Transport Selection and Negotiation", anchor: "#342-transport-selection-and-negotiation"}
  "3.5.1": {title: "JSON-RPC Method Naming", anchor: "#351-json-rpc-method-naming"}
  "4.1": {title: "Transport Security", anchor: "#41-transport-security"}
  "4.4": {title: "Server Responsibilities for Authentication", anchor: "#44-server-responsibilities-for-authentication"}
  "4.5": {title: "In-Task Authentication (Secondary Credentials)", anchor: "#45-in-task-authentication-secondary-credentials"}
  "5.1": {title: "Purpose", anchor: "#51-purpose"}
  "5.5": {title: "AgentCard Object Structure", anchor: "#55-agentcard-object-structure"}
  "5.5.3": {title: "SecurityScheme Object", anchor: "#553-securityscheme-object"}
  "5.5.5": {title: "AgentInterface Object", anchor: "#555-agentinterface-object"}
  "5.6.1": {title: "Main URL and Preferred Transport", anchor: "#561-main-url-and-preferred-transport"}
  "5.6.4": {title: "Validation Requirements", anchor: "#564-validation-requirements"}
  "6.1": {title: "Task Object", anchor: "#61-task-object"}
  "6.2": {title: "TaskStatus Object", anchor: "#62-taskstatus-object"}
  "6.3": {title: "TaskState Enum", anchor: "#63-taskstate-enum"}
  "6.4": {title: "Message Object", anchor: "#64-message-object"}
  "6.5": {title: "Part Union Type", anchor: "#65-part-union-type"}
  "6.6.1": {title: "FileWithBytes Object", anchor: "#661-filewithbytes-object"}
  "6.7": {title: "Artifact Object", anchor: "#67-artifact-object"}
  "6.11.2": {title: "JSONRPCResponse Object", anchor: "#6112-jsonrpcresponse-object"}
  "6.12": {title: "JSONRPCError Object", anchor: "#612-jsonrpcerror-object"}
  "7": {title: "Protocol RPC Methods", anchor: "#7-protocol-rpc-methods"}
  "7.1": {title: "message/send", anchor: "#71-messagesend"}
  "7.1.1": {title: "MessageSendParams Object", anchor: "#711-messagesendparams-object"}
  "7.2": {title: "message/stream", anchor: "#72-messagestream"}
  "7.2.2": {title: "TaskStatusUpdateEvent Object", anchor: "#722-taskstatusupdateevent-object"}
  "7.2.3": {title: "TaskArtifactUpdateEvent Object", anchor: "#723-taskartifactupdateevent-object"}
  "7.3": {title: "tasks/get", anchor: "#73-tasksget"}
  "7.3.1": {title: "TaskQueryParams Object", anchor: "#731-taskqueryparams-object"}
  "7.4": {title: "tasks/cancel", anchor: "#74-taskscancel"}
  "7.5": {title: "tasks/pushNotificationConfig/set", anchor: "#75-taskspushnotificationconfigset"}
  "7.6": {title: "tasks/pushNotificationConfig/get", anchor: "#76-taskspushnotificationconfigget"}
  "7.6.1": {title: "GetTaskPushNotificationConfigParams Object (tasks/pushNotificationConfig/get)", anchor: "#761-gettaskpushnotificationconfigparams-object-taskspushnotificationconfigget"}
  "7.7": {title: "tasks/pushNotificationConfig/list", anchor: "#77-taskspushnotificationconfiglist"}
  "7.8": {title: "tasks/pushNotificationConfig/delete", anchor: "#78-taskspushnotificationconfigdelete"}
  "7.9": {title: "tasks/resubscribe", anchor: "#79-tasksresubscribe"}
  "7.10": {title: "agent/getAuthenticatedExtendedCard", anchor: "#710-agentgetauthenticatedextendedcard"}
  "8.1": {title: "Standard JSON-RPC Errors", anchor: "#81-standard-json-rpc-errors"}
  "8.2": {title: "A2A-Specific Errors", anchor: "#82-a2a-specific-errors"}
  "9.5": {title: "Push Notification Setup and Usage", anchor: "#95-push-notification-setup-and-usage"}
  "10.2": {title: "Security Considerations Summary", anchor: "#102-security-considerations-summary"}
  "11.1.5": {title: "Data Format Compliance", anchor: "#1115-data-format-compliance"}
