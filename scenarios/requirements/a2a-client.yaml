# What A2A requires of a client, in our words. The keys are those of a2a.yaml, whose sections serve here too.
# Each entry has scenarios in scenarios/client/ or a watcher, and a fault of the reference client; or a
# `reason` why it has none. The bases are model-labelled.
title: A2A 1.0 client
version: 1.0.1
url: https://github.com/a2aproject/A2A/blob/v1.0.1/docs/specification.md

requirements:
  # The card
  - {id: CL-CARD-001, level: MUST, section: "4.4.1", basis: proto,
     summary: "The client reads a legal card whole"}
  - {id: CL-CARD-002, level: MUST, section: "4.5.1", basis: proto,
     summary: "The client reads every kind of security scheme, and the scopes that a card asks for"}
  - {id: CL-CARD-003, level: SHOULD, section: "8.6.2", basis: keyword,
     summary: "A card that may not be stored, or has expired, is fetched again"}
  - {id: CL-CARD-004, level: SHOULD, section: "8.6.2", basis: keyword,
     summary: "An expired card is revalidated with a conditional request"}
  - {id: CL-CARD-005, level: SHOULD, section: "3.1.11", basis: keyword,
     summary: "Once fetched, the extended card takes the place of the public one"}
  - {id: CL-SIGN-001, level: MUST, section: "8.4.3", basis: keyword,
     summary: "A client that verifies signatures accepts a card that is correctly signed"}
  - {id: CL-SIGN-002, level: MUST, section: "8.4.3", basis: keyword,
     summary: "A client that verifies signatures refuses a card that was changed after it was signed"}
  - {id: CL-SIGN-003, level: MUST, section: "8.4.3", basis: keyword,
     summary: "No expired or revoked key is used to verify a card",
     reason: "A2A defines no way to mark a key as expired or revoked."}

  # Choosing an interface and a version
  - {id: CL-IFACE-001, level: MUST, section: "8.3.2", basis: keyword,
     summary: "Of the interfaces that it supports, the client takes the first",
     note: "§5.2 lets a client choose any binding that the card declares. A driver that sets an order of its own claims `ownPreference`."}
  - {id: CL-IFACE-002, level: MUST, section: "8.3.2", basis: keyword,
     summary: "An interface of an unknown binding is passed over"}
  - {id: CL-IFACE-003, level: MUST, section: "8.3.2", basis: keyword,
     summary: "Calls go to the URL of the chosen interface"}
  - {id: CL-IFACE-004, level: SHOULD, section: "11.3", basis: inference,
     summary: "A final slash in an HTTP+JSON interface's URL is not doubled in the routes",
     note: "No sentence says how a route is joined to the URL."}
  - {id: CL-IFACE-005, level: SHOULD, section: "5.2", basis: keyword,
     summary: "The client falls back to another binding when the first cannot be reached"}
  - {id: CL-TENANT-001, level: MUST, section: "8.3.2", basis: keyword,
     summary: "Every request has exactly the tenant of the chosen interface"}
  - {id: CL-TENANT-002, level: MUST, section: "8.3.2", basis: keyword,
     summary: "No request has a tenant if the chosen interface has none"}
  - {id: CL-VER-001, level: MUST, section: "3.6.1", basis: keyword,
     summary: "Every call has A2A-Version",
     note: "The query parameter passes with a note. The request for the card is not judged."}
  - {id: CL-VER-002, level: MUST, section: "14.2.1", basis: keyword,
     summary: "A2A-Version is written as Major.Minor"}
  - {id: CL-VER-003, level: SHOULD, section: "3.6", basis: keyword,
     summary: "A2A-Version has no patch number"}
  - {id: CL-VER-004, level: MUST, section: "3.6", basis: keyword,
     summary: "A patch number in the card does not change which interface is chosen"}
  - {id: CL-VER-005, level: SHOULD, section: "3.6.3", basis: inference,
     summary: "The client calls an interface only in the version that the card gives it",
     note: "§3.6.3 demands a means to negotiate, not that it is on by default. The agent must refuse such a call (§3.6.2)."}
  - {id: CL-CAP-001, level: SHOULD, section: "3.3.4", basis: keyword,
     summary: "The client makes no call that needs a capability which the card lacks"}

  # Service parameters and credentials
  - {id: CL-EXT-001, level: MUST, section: "9.2", basis: keyword,
     summary: "The extensions that the caller asks for are named in the A2A-Extensions header or metadata",
     note: "§10.2 and §11.2 say the same for the other bindings."}
  - {id: CL-EXT-002, level: SHOULD, section: "9.2", basis: keyword,
     summary: "Several extensions share one header, with commas between them"}
  - {id: CL-AUTH-001, level: SHOULD, section: "7.3", basis: prose,
     summary: "Every call has the caller's credentials, where the card's scheme puts them"}
  - {id: CL-AUTH-002, level: MUST, section: "3.1.11", basis: keyword,
     summary: "The call for the extended card is authenticated by a scheme of the public card"}
  - {id: CL-AUTH-003, level: SHOULD, section: "7.6.2", basis: keyword,
     summary: "A client with no open stream keeps watch on a task that waits for authorisation",
     reason: "The application decides that, and a driver makes one call at a time."}
  - {id: CL-TLS-001, level: SHOULD, section: "7.2", basis: keyword,
     summary: "The client refuses a certificate that is untrusted, expired, or for another name"}
  - {id: CL-TLS-002, level: SHOULD, section: "13.4", basis: keyword,
     summary: "The client refuses TLS before 1.2",
     reason: "The kit's TLS library cannot serve those versions."}

  # The bindings
  - {id: CL-RPC-001, level: MUST, section: "9.3", basis: keyword,
     summary: "A JSON-RPC request has `jsonrpc` 2.0, an `id`, a `method`, and `params` by name"}
  - {id: CL-RPC-002, level: MUST, section: "9.1", basis: proto,
     summary: "JSON-RPC methods have the names of 1.0",
     note: "§9.1 takes them from the proto's service."}
  - {id: CL-RPC-003, level: SHOULD, section: "9.1", basis: prose,
     summary: "A JSON-RPC request is a POST of application/json"}
  - {id: CL-GRPC-001, level: MUST, section: "10.1", basis: proto,
     summary: "A gRPC call is to a method of lf.a2a.v1.A2AService, with that method's request message"}
  - {id: CL-REST-001, level: MUST, section: "11.3", basis: proto,
     summary: "Each operation has its verb and path",
     note: "The proto's HTTP options give them. A subscription may be a GET or a POST."}
  - {id: CL-REST-002, level: SHOULD, section: "11.1", basis: keyword,
     summary: "A request body is labelled application/a2a+json",
     note: "application/json, which v1.0.0 asks for, passes with a note."}
  - {id: CL-REST-003, level: MUST, section: "11.5", basis: keyword,
     summary: "GET and DELETE have their parameters in the path or the query, in camelCase and with values of the right form"}
  - {id: CL-REST-004, level: MUST, section: "11.3", basis: standard,
     summary: "An ID in a path is percent-encoded",
     note: "In RFC 3986, a bare `/`, `?` or `#` ends a path segment, and `%` starts an escape."}
  - {id: CL-REST-005, level: MUST, section: "11.5", basis: keyword,
     summary: "A value in the query is percent-encoded"}

  # What a request says
  - {id: CL-DM-001, level: MUST, section: "5.5", basis: keyword,
     summary: "Fields are named in camelCase"}
  - {id: CL-DM-002, level: MUST, section: "5.5", basis: keyword,
     summary: "Enum values are written as their names in the proto"}
  - {id: CL-DM-003, level: MUST, section: "5.6.1", basis: keyword,
     summary: "Timestamps are ISO 8601 in UTC, with Z"}
  - {id: CL-DM-004, level: MUST, section: "5.7", basis: keyword,
     summary: "Required fields are set, and required lists are not empty"}
  - {id: CL-DM-005, level: MUST, section: "4.1.6", basis: proto,
     summary: "A part has exactly one of text, raw, url and data"}
  - {id: CL-DM-006, level: MUST, section: "5.5", basis: standard,
     summary: "Each value has the JSON type that ProtoJSON gives its field"}
  - {id: CL-DM-007, level: MUST, section: "4.1.5", basis: proto,
     summary: "A client's message has the role ROLE_USER"}
  - {id: CL-CALL-001, level: MUST, section: "3.1", basis: proto,
     summary: "Each operation that the client offers sends its request, and gives the caller its answer"}
  - {id: CL-PARAM-001, level: MUST, section: "4.1.4", basis: proto,
     summary: "A message reaches the agent with all of its parts and metadata"}
  - {id: CL-PARAM-002, level: MUST, section: "3.2.2", basis: proto,
     summary: "The configuration of a send reaches the agent"}
  - {id: CL-PARAM-003, level: MUST, section: "3.2.4", basis: proto,
     summary: "A historyLength of 0 reaches the agent",
     note: "The field is `optional`, so that 0 differs from unset."}
  - {id: CL-PARAM-004, level: MUST, section: "3.1.4", basis: proto,
     summary: "The filters and the paging of a listing reach the agent"}
  - {id: CL-PARAM-005, level: MUST, section: "3.1.7", basis: proto,
     summary: "A webhook's ID, token and authentication reach the agent"}
  - {id: CL-PARAM-006, level: SHOULD, section: "3.2.4", basis: inference,
     summary: "No historyLength is sent if the caller set none",
     note: "No sentence forbids a client a default of its own, but the caller then gets less history than the agent would give."}
  - {id: CL-TASK-001, level: MUST, section: "3.4.2", basis: keyword,
     summary: "A message names only a task that exists; the client makes up no taskId"}
  - {id: CL-TASK-002, level: SHOULD, section: "3.4.3", basis: keyword,
     summary: "A message keeps the task that it continues, and those that it refers to"}
  - {id: CL-CTX-001, level: SHOULD, section: "3.4.1", basis: keyword,
     summary: "The client makes up no contextId"}
  - {id: CL-CTX-002, level: SHOULD, section: "3.4.1", basis: keyword,
     summary: "A contextId is opaque: it is read and sent back unchanged"}

  # Reading answers
  - {id: CL-READ-001, level: MUST, section: "3.1.1", basis: proto,
     summary: "The client takes a message as the answer to a send",
     note: "SendMessageResponse and StreamResponse can each hold one."}
  - {id: CL-READ-002, level: MUST, section: "4.1.3", basis: proto,
     summary: "The client reads every task state"}
  - {id: CL-READ-003, level: MUST, section: "4.1.6", basis: proto,
     summary: "The client reads every kind of part, and data of any JSON type"}
  - {id: CL-READ-004, level: MUST, section: "5.6.1", basis: keyword,
     summary: "The client reads timestamps with 0, 3, 6 or 9 digits of fraction"}
  - {id: CL-READ-005, level: MUST, section: "5.5", basis: standard,
     summary: "A field that has its default value may be written, as ProtoJSON allows"}
  - {id: CL-READ-006, level: SHOULD, section: "5.7", basis: keyword,
     summary: "Unknown fields are ignored, in cards, tasks, events and errors"}
  - {id: CL-READ-007, level: SHOULD, section: "5.7", basis: keyword,
     summary: "An answer that lacks a required field is refused"}
  - {id: CL-READ-008, level: MUST, section: "4.1.1", basis: proto,
     summary: "A task is read with its status message, artifacts, history and metadata"}
  - {id: CL-READ-009, level: MUST, section: "3.1.4", basis: proto,
     summary: "A page of tasks is read with its token and its sizes"}
  - {id: CL-READ-010, level: MUST, section: "3.7", basis: keyword,
     summary: "The client does not rely on messages being kept in a task's history",
     reason: "What an application relies on does not show in one call. The tasks of most scenarios have no history."}
  - {id: CL-READ-011, level: SHOULD, section: "5.5", basis: standard,
     summary: "The client reads ProtoJSON's other spellings: null or nothing for a default, a number as a string, and URL-safe base64",
     note: "ProtoJSON has every parser take them, but few agents write them, and §5.7 lets a client refuse an answer that lacks a required field."}

  # Streams
  - {id: CL-STREAM-001, level: MUST, section: "3.5.2", basis: keyword,
     summary: "Events reach the caller in the order in which they were sent"}
  - {id: CL-STREAM-002, level: SHOULD, section: "11.7", basis: prose,
     summary: "A stream may end at an interrupted state, or with a last snapshot of the task"}
  - {id: CL-STREAM-003, level: MUST, section: "4.2.2", basis: proto,
     summary: "The chunks of an artifact keep `append` and `lastChunk`"}
  - {id: CL-STREAM-004, level: SHOULD, section: "3.3.2", basis: inference,
     summary: "A connection that breaks in mid-stream is an error, not the end of the stream"}
  - {id: CL-SSE-001, level: MUST, section: "9.4.2", basis: standard,
     summary: "Lines of a stream may end in LF, CRLF or CR",
     note: "The HTML standard says how server-sent events must be parsed."}
  - {id: CL-SSE-002, level: MUST, section: "9.4.2", basis: standard,
     summary: "Comments, `id`, `retry` and `event: message` in a stream change no event"}
  - {id: CL-SSE-003, level: MUST, section: "9.4.2", basis: standard,
     summary: "An event may have several `data` lines, and no space after the colon"}
  - {id: CL-SSE-004, level: MUST, section: "9.4.2", basis: standard,
     summary: "A byte order mark before the first event is ignored"}
  - {id: CL-SSE-005, level: MUST, section: "9.4.2", basis: standard,
     summary: "Any text survives a stream: Unicode's other line separators end no line, and a write may end inside a character"}
  - {id: CL-SSE-006, level: SHOULD, section: "9.4.2", basis: inference,
     summary: "An event of 256 KiB is read",
     note: "No sentence sets a size, but one file in a part is enough to reach this one."}
  - {id: CL-SSE-007, level: MUST, section: "9.1", basis: standard,
     summary: "A media type is read in any letter case, and with a charset",
     note: "RFC 9110 §8.3.1."}
  - {id: CL-SSE-008, level: SHOULD, section: "9.4.2", basis: standard,
     summary: "A stream is read as UTF-8, whatever charset it is labelled with",
     note: "The HTML standard demands it of the reader, but also forbids the agent such a label."}

  # Errors
  - {id: CL-ERR-001, level: MUST, section: "3.3.2", basis: standard,
     summary: "An error never reaches the caller as a success, or in place of the events before it",
     note: "JSON-RPC, HTTP and gRPC each define these answers as failures."}
  - {id: CL-ERR-002, level: SHOULD, section: "5.4", basis: inference,
     summary: "The caller can tell the nine errors of A2A apart",
     note: "The table binds agents. On HTTP+JSON and gRPC, several errors share a status, and ErrorInfo tells them apart."}
  - {id: CL-ERR-003, level: SHOULD, section: "3.3.2", basis: inference,
     summary: "An error keeps its type in each legal form, whatever its HTTP status and details"}
  - {id: CL-ERR-004, level: SHOULD, section: "3.3.2", basis: inference,
     summary: "An error keeps its type when it answers a call for a stream, or ends one"}
  - {id: CL-ERR-005, level: SHOULD, section: "3.3.2", basis: inference,
     summary: "A gateway's refusal reaches the caller as an error that tells its status or its words"}

  # Webhooks
  - {id: CL-HOOK-001, level: MUST, section: "4.3.3", basis: keyword,
     summary: "A webhook answers a notification with 2xx",
     reason: &webhook "The application serves the webhook, and the driver contract has no operation for it."}
  - {id: CL-HOOK-002, level: MUST, section: "13.2", basis: keyword,
     summary: "A webhook checks the caller's credentials", reason: *webhook}
  - {id: CL-HOOK-003, level: MUST, section: "4.3.3", basis: keyword,
     summary: "A webhook checks that it expects the task", reason: *webhook}
  - {id: CL-HOOK-004, level: SHOULD, section: "4.3.3", basis: keyword,
     summary: "A webhook copes with a notification that comes twice", reason: *webhook}

sections:
  "3.1": {title: "Core Operations", anchor: "#31-core-operations"}
  "3.6.3": {title: "Tooling support", anchor: "#363-tooling-support"}
  "7.3": {title: "Client Authentication Process", anchor: "#73-client-authentication-process"}
  "7.6.2": {title: "In-Task Authorization Client Responsibilities", anchor: "#762-in-task-authorization-client-responsibilities"}
  "8.3.2": {title: "Client Protocol Selection", anchor: "#832-client-protocol-selection"}
  "8.6.2": {title: "Client Requirements", anchor: "#862-client-requirements"}
  "13.2": {title: "Push Notification Security", anchor: "#132-push-notification-security"}
  "14.2.1": {title: "A2A-Version Header", anchor: "#1421-a2a-version-header"}
