# Every sentence of the A2A specification that has a MUST, a SHOULD or a MAY, and what became of it.
#
#   fingerprint    the start of the SHA-256 of its words; `agent-tck spec DIR` prints new ones
#   says           its gist, in our words
#   requirements   the entries of a2a.yaml that cover it
#   reason         why it, or the rest of it, cannot be tested; a key of `reasons`
#   gap            what could be tested, but is not
#
# The assignments are model-labelled.

version: 1.0.1

reasons:
  abuse: "Only flooding or attacking the agent could show it, and no threshold is given."
  build: "It is about how an SDK is built, not about what an agent sends."
  change: "It shows only across two deployments of the agent."
  client: "It binds clients, not the agent."
  contradicted: "Another section says otherwise, so the kit accepts both readings."
  custom: "It is about custom bindings, which the kit does not speak."
  documentation: "It asks for documentation."
  editorial: "It is about the specification itself."
  extension: "It binds the authors of extensions."
  freedom: "It is a permission: an agent is right whichever way it chooses."
  internal: "It is about the agent's insides or its operation, which no request can see."
  judgement: "It rests on the meaning of the agent's content, which a program cannot judge."
  outage: "It needs a failure inside the agent, which a client cannot cause."
  outside: "It is about a channel outside the protocol."
  policy: "It depends on a policy that each agent sets and does not publish."
  unused: "No operation of this release has such a parameter."

statements:
  - {section: "1.4", fingerprint: "634c163895ad", may: 1, says: "A JSON form of the proto can be published, without authority", reason: editorial}
  - {section: "1.4", fingerprint: "560140547b81", must: 1, says: "Anything derived from the proto is generated, not edited", reason: build}
  - {section: "1.4", fingerprint: "62daaff6df79", must: 1, says: "A breaking release comes with a migration guide", reason: editorial}
  - {section: "1.4", fingerprint: "1d50f699d76a", must: 1, says: "Old link anchors are kept", reason: editorial}
  - {section: "1.4", fingerprint: "88e5464eaaea", should: 1, says: "SDKs keep aliases for renamed types", reason: build}
  - {section: "1.4", fingerprint: "bc5ea1401ef8", should: 1, says: "An old name lasts until the next major release", reason: editorial}
  - {section: "2.1", fingerprint: "37c1b18f4bf2", must: 2, should: 2, may: 1, says: "Defines the keywords", reason: editorial}
  - {section: "3.1.1", fingerprint: "79985ff99ab1", may: 2, says: "A send is answered by a task or by a message", requirements: [CORE-SEND-001]}
  - {section: "3.1.1", fingerprint: "8332c0bcadae", must: 1, says: "A send answers without delay; §3.2.2 limits this to `returnImmediately`", requirements: [CORE-SEND-001, CORE-EXECUTION-MODE-002]}
  - {section: "3.1.1", fingerprint: "a232d2298955", may: 1, says: "Work can go on after a task has been returned", requirements: [CORE-EXECUTION-MODE-002]}
  - {section: "3.1.2", fingerprint: "f65478b609c1", may: 1, says: "Status and artifact updates can follow the task", requirements: [CORE-STREAM-005]}
  - {section: "3.1.2", fingerprint: "17e99cb6f4b4", must: 1, says: "A streaming send opens a stream", requirements: [CORE-STREAM-001]}
  - {section: "3.1.2", fingerprint: "c465981835fc", must: 1, says: "A stream has one of two forms", requirements: [CORE-STREAM-002, CORE-STREAM-003]}
  - {section: "3.1.2", fingerprint: "cac8d0218621", must: 1, says: "A message is a whole stream", requirements: [CORE-STREAM-002]}
  - {section: "3.1.2", fingerprint: "83b5da1db710", must: 1, says: "A task comes first, and only updates after it", requirements: [CORE-STREAM-003, CORE-STREAM-005, CORE-STREAM-011]}
  - {section: "3.1.2", fingerprint: "d404b6208914", must: 1, says: "A finished task ends its stream", requirements: [CORE-STREAM-003]}
  - {section: "3.1.2", fingerprint: "9afbf41da2e6", may: 2, says: "A stream can hold a task or a message", requirements: [CORE-STREAM-001]}
  - {section: "3.1.2", fingerprint: "e40f325563ab", must: 1, says: "Progress is reported as it is made", requirements: [CORE-STREAM-008, CORE-EXECUTION-MODE-004]}
  - {section: "3.1.4", fingerprint: "4d5240e9a380", must: 1, says: "Lists leave artifacts out unless asked", requirements: [CORE-LIST-005]}
  - {section: "3.1.4", fingerprint: "142b24f5c70e", must: 1, says: "Every page has `nextPageToken`", requirements: [CORE-LIST-004]}
  - {section: "3.1.4", fingerprint: "b341bc3ccac0", must: 1, says: "The last page's token is empty", requirements: [CORE-LIST-004]}
  - {section: "3.1.4", fingerprint: "13cc07ef83f4", must: 2, says: "A list shows only the caller's tasks, and pages by cursor", requirements: [CORE-LIST-001, CORE-LIST-002, CORE-LIST-017]}
  - {section: "3.1.4", fingerprint: "873efbe172ff", must: 1, says: "The latest update is listed first", requirements: [CORE-LIST-003]}
  - {section: "3.1.4", fingerprint: "947bdec738c3", must: 1, says: "Listing respects the caller's rights", requirements: [CORE-LIST-001]}
  - {section: "3.1.4", fingerprint: "678505abf27c", must: 1, says: "The order is that of the status timestamps", requirements: [CORE-LIST-003]}
  - {section: "3.1.6", fingerprint: "754b65dad6fc", must: 1, says: "A finished task ends its subscriptions", requirements: [STREAM-SUB-002]}
  - {section: "3.1.6", fingerprint: "6d7a17069ba8", must: 1, says: "A subscription opens with a snapshot", requirements: [STREAM-SUB-001]}
  - {section: "3.1.7", fingerprint: "d14781641abe", must: 1, says: "Creating a configuration registers a webhook", requirements: [PUSH-CREATE-001, PUSH-DELIVER-002]}
  - {section: "3.1.7", fingerprint: "1d665ca94f69", must: 1, says: "A webhook lasts as long as its task, unless deleted", requirements: [PUSH-CREATE-002, PUSH-DEL-005]}
  - {section: "3.1.8", fingerprint: "f67535cacc34", must: 1, says: "Reading a configuration gives its URL and settings", requirements: [PUSH-GET-001]}
  - {section: "3.1.8", fingerprint: "138c6b26dd81", must: 1, says: "A missing or forbidden configuration cannot be read", requirements: [PUSH-GET-002, AUTH-SCOPE-002]}
  - {section: "3.1.9", fingerprint: "f1880c1177c9", must: 1, may: 1, says: "All of a task's configurations are listed, in pages if need be", requirements: [PUSH-LIST-001]}
  - {section: "3.1.10", fingerprint: "192400b7c59b", must: 1, says: "A deleted configuration is gone for good", requirements: [PUSH-DEL-001, PUSH-DEL-004]}
  - {section: "3.1.10", fingerprint: "68391a8cc2d2", must: 1, says: "Deleting again changes nothing", requirements: [PUSH-DEL-002]}
  - {section: "3.1.11", fingerprint: "cb6b5139cdce", must: 1, says: "A client asks for the extended card with credentials of a declared scheme", reason: client}
  - {section: "3.1.11", fingerprint: "783a4ffa3bb0", may: 1, says: "The extended card can differ by caller", reason: freedom}
  - {section: "3.1.11", fingerprint: "f5f97e2829c5", should: 1, says: "A client prefers the extended card to its cached public one", reason: client}
  - {section: "3.2.2", fingerprint: "c60fee49133e", must: 1, says: "A send blocks by default until its task rests", requirements: [CORE-EXECUTION-MODE-001]}
  - {section: "3.2.2", fingerprint: "73df76ec71d2", must: 1, says: "A blocking send returns the task as it then is", requirements: [CORE-EXECUTION-MODE-003]}
  - {section: "3.2.2", fingerprint: "8a8cb8461aa8", must: 1, says: "`returnImmediately` returns once the task exists", requirements: [CORE-EXECUTION-MODE-002]}
  - {section: "3.2.4", fingerprint: "3f8e394a4b26", should: 1, says: "A length of 0 drops `history`", requirements: [CORE-HIST-001, CORE-HIST-003, CORE-HIST-010]}
  - {section: "3.2.6", fingerprint: "180d55a73ee9", must: 1, says: "A custom binding says how it carries service parameters", reason: custom}
  - {section: "3.2.6", fingerprint: "cc777d321099", may: 1, says: "Explains the `a2a-` prefix of service parameters", reason: editorial}
  - {section: "3.3.1", fingerprint: "5ec6f376820e", may: 1, says: "A repeated send can be recognised and not acted on twice", reason: freedom}
  - {section: "3.3.1", fingerprint: "ad099c29e8bf", may: 1, says: "A second cancel can find the task purged", requirements: [CORE-CANCEL-005]}
  - {section: "3.3.2", fingerprint: "aea001f3d726", must: 1, should: 1, says: "Failures give fitting errors that help the client", requirements: [CORE-ERR-001, CORE-ERR-004, CORE-ERR-005, CORE-SEND-002, CORE-SEND-003, CORE-CANCEL-002, CORE-CANCEL-005, CORE-STREAM-009, STREAM-SUB-003]}
  - {section: "3.3.2", fingerprint: "720caf0565f3", must: 1, says: "Missing or bad credentials are refused", requirements: [AUTH-SERVER-002]}
  - {section: "3.3.2", fingerprint: "d547b8894158", should: 1, says: "The refusal carries a challenge", requirements: [AUTH-SERVER-004]}
  - {section: "3.3.2", fingerprint: "4b30f74c6a83", should: 1, says: "The refusal names the scheme", requirements: [AUTH-SERVER-004]}
  - {section: "3.3.2", fingerprint: "9c46036fd30b", must: 1, says: "A caller without the right is refused", requirements: [AUTH-SCOPE-001, AUTH-SCOPE-002], gap: "Only rights to another caller's tasks are tried; the kit has no credentials with too few scopes."}
  - {section: "3.3.2", fingerprint: "943775021958", should: 1, says: "The refusal names the missing right", reason: policy}
  - {section: "3.3.2", fingerprint: "62bc2d935de1", must: 1, says: "A refusal does not betray what exists", requirements: [AUTH-SCOPE-003]}
  - {section: "3.3.2", fingerprint: "da4c45f513ba", must: 1, says: "Input is checked before it is acted on", requirements: [CORE-ERR-002, CORE-LIST-012]}
  - {section: "3.3.2", fingerprint: "4c16a4d6819c", should: 1, says: "A validation error names the parameter", requirements: [CORE-ERR-005]}
  - {section: "3.3.2", fingerprint: "87bbaa2859f8", should: 1, says: "A validation error says what would be valid", reason: judgement}
  - {section: "3.3.2", fingerprint: "c0a545d1340f", must: 1, says: "What is missing or out of reach is not found", requirements: [CORE-GET-002, CORE-CANCEL-003, STREAM-SUB-004, PUSH-GET-002, AUTH-SCOPE-003, PUSH-CREATE-003, PUSH-LIST-002, PUSH-DEL-003]}
  - {section: "3.3.2", fingerprint: "0bb4c13864b8", should: 1, says: "Forbidden and missing look alike", requirements: [AUTH-SCOPE-003]}
  - {section: "3.3.2", fingerprint: "5162b025a344", should: 1, says: "Passing and lasting failures have different codes", reason: outage}
  - {section: "3.3.2", fingerprint: "2e0f2c851650", may: 1, says: "An error can say when to retry", reason: outage}
  - {section: "3.3.2", fingerprint: "e8def9778bee", should: 1, says: "System errors are logged", reason: internal}
  - {section: "3.3.2", fingerprint: "c9559edaec98", must: 1, says: "Every error has a code and a message", requirements: [CORE-ERR-001, JSONRPC-ERR-001, HTTP_JSON-ERR-001]}
  - {section: "3.3.2", fingerprint: "b05d9638f566", must: 1, says: "Each detail of an error has `@type`", requirements: [JSONRPC-ERR-001, HTTP_JSON-ERR-001]}
  - {section: "3.3.2", fingerprint: "3a8249411b5d", should: 1, says: "Details use the google.rpc types", requirements: [JSONRPC-ERR-003, GRPC-ERR-001, HTTP_JSON-ERR-002], gap: "The use of BadRequest for validation errors is not checked."}
  - {section: "3.3.2", fingerprint: "ab3a78dbe8e9", must: 1, says: "Each binding carries errors in its own form", requirements: [JSONRPC-ERR-001, GRPC-ERR-002, HTTP_JSON-ERR-001]}
  - {section: "3.3.3", fingerprint: "74a7625b2570", may: 1, says: "An unfinished task can take more messages", requirements: [CORE-SEND-005]}
  - {section: "3.3.4", fingerprint: "bd772dc61b84", must: 1, says: "What the card does not declare is refused", requirements: [CORE-CAP-001, CORE-CAP-002, CORE-CAP-003]}
  - {section: "3.3.4", fingerprint: "8060962ac542", must: 1, says: "Undeclared push notifications have their own error", requirements: [CORE-CAP-001]}
  - {section: "3.3.4", fingerprint: "9ca3e5b9e99e", must: 1, says: "Undeclared streaming is an unsupported operation", requirements: [CORE-CAP-002]}
  - {section: "3.3.4", fingerprint: "f4f2b51bd5c5", must: 1, says: "An undeclared extended card is an unsupported operation", requirements: [CORE-CAP-003]}
  - {section: "3.3.4", fingerprint: "333ba76b932b", must: 1, says: "A declared but absent extended card has its own error", requirements: [CARD-EXT-002]}
  - {section: "3.3.4", fingerprint: "3c913ff9316d", must: 1, says: "Leaving out a required extension has its own error", requirements: [CORE-CAP-004]}
  - {section: "3.3.4", fingerprint: "9b62914440dc", should: 1, says: "A client reads the card before using a capability", reason: client}
  - {section: "3.4.1", fingerprint: "446d575dacd5", may: 1, says: "The agent can start a context", requirements: [CORE-MULTI-001]}
  - {section: "3.4.1", fingerprint: "3ab74a3c8787", must: 1, says: "A new context's ID is in the reply", requirements: [CORE-MULTI-001a]}
  - {section: "3.4.1", fingerprint: "da8e794c8897", may: 1, says: "The agent can keep a client's context ID", requirements: [CORE-MULTI-002]}
  - {section: "3.4.1", fingerprint: "53fba6b87b4a", must: 2, says: "A context ID that is not kept is refused, not replaced", requirements: [CORE-MULTI-002a]}
  - {section: "3.4.1", fingerprint: "65fb55ae7402", should: 1, says: "A client invents context IDs only with care", reason: client}
  - {section: "3.4.1", fingerprint: "0031b24791ed", should: 1, says: "A client reads nothing into a context ID", reason: client}
  - {section: "3.4.1", fingerprint: "b2b0fdfe727a", should: 1, says: "One context is one conversation", reason: judgement}
  - {section: "3.4.1", fingerprint: "3b89aaab4d8f", may: 1, says: "The agent can keep state for a context", reason: internal}
  - {section: "3.4.1", fingerprint: "3ff0a6bbbbc4", should: 1, may: 1, says: "Contexts can expire, by a documented rule", reason: documentation}
  - {section: "3.4.2", fingerprint: "540eb723c391", must: 1, says: "Task IDs are unique", requirements: [CORE-MULTI-003, CORE-MULTI-007]}
  - {section: "3.4.2", fingerprint: "fca7edf60c28", must: 1, says: "A returned task has its ID", requirements: [DM-TASK-001]}
  - {section: "3.4.2", fingerprint: "0d5eb0febdd9", must: 1, says: "A message names only a task that exists", requirements: [CORE-MULTI-004]}
  - {section: "3.4.2", fingerprint: "4a0f095199d8", must: 1, says: "An unknown task ID is not found", requirements: [CORE-MULTI-004, CORE-STREAM-010]}
  - {section: "3.4.3", fingerprint: "88fa35500ed8", may: 1, says: "A client can go on in a context", requirements: [CORE-MULTI-007]}
  - {section: "3.4.3", fingerprint: "a72b4479dcd2", may: 1, says: "A client can go on with a task", requirements: [CORE-SEND-005, CORE-MULTI-005]}
  - {section: "3.4.3", fingerprint: "bf0305c15901", may: 1, says: "A client can start a new task in an old context", requirements: [CORE-MULTI-007]}
  - {section: "3.4.3", fingerprint: "d6b236bd515e", must: 1, says: "A task ID alone implies its context", requirements: [CORE-MULTI-005]}
  - {section: "3.4.3", fingerprint: "6098c8a67cbc", must: 1, says: "A task and a foreign context are refused together", requirements: [CORE-MULTI-006]}
  - {section: "3.4.3", fingerprint: "4d38c50a9ca6", should: 1, says: "A client points to related tasks", reason: client}
  - {section: "3.4.3", fingerprint: "6924db87d2eb", should: 1, says: "The agent takes referenced tasks into account", reason: judgement}
  - {section: "3.4.3", fingerprint: "ecedbdcc37d6", should: 1, says: "The agent's answers fit the context", reason: judgement}
  - {section: "3.5.2", fingerprint: "21084dbdb44e", must: 1, says: "Events keep their order", requirements: [STREAM-ORDER-001]}
  - {section: "3.5.2", fingerprint: "ac2bef8710d4", must: 1, says: "No binding reorders events", requirements: [STREAM-ORDER-001]}
  - {section: "3.5.2", fingerprint: "471a1df3e695", may: 1, says: "A task can have several streams", requirements: [STREAM-ORDER-002]}
  - {section: "3.5.2", fingerprint: "0ac2ffba6d43", must: 1, says: "All open streams get each event", requirements: [STREAM-ORDER-002]}
  - {section: "3.5.2", fingerprint: "2c24a37d8326", must: 1, says: "Parallel streams agree", requirements: [STREAM-ORDER-003]}
  - {section: "3.5.2", fingerprint: "55eb03cdfda4", must: 1, says: "One stream's end leaves the others alone", requirements: [STREAM-ORDER-004]}
  - {section: "3.6", fingerprint: "1e9d7ea89507", must: 1, should: 1, says: "Patch numbers are neither sent nor compared", requirements: [CARD-PROTO-004, VER-CLIENT-002]}
  - {section: "3.6.1", fingerprint: "cfb998c59a9a", must: 1, says: "A client names its version in each request", requirements: [VER-CLIENT-001], reason: client}
  - {section: "3.6.1", fingerprint: "0b50f9269cb8", may: 1, says: "The version can come as a request parameter", gap: "The kit sends the version only as a header."}
  - {section: "3.6.2", fingerprint: "04fec6e20493", must: 1, says: "The requested version decides the meaning", requirements: [VER-SERVER-001]}
  - {section: "3.6.2", fingerprint: "a8063ab8604c", must: 1, says: "An unserved version has its own error", requirements: [VER-SERVER-002, VER-SERVER-004]}
  - {section: "3.6.2", fingerprint: "6d0c854eaffa", must: 1, says: "No version means 0.3", requirements: [VER-SERVER-003]}
  - {section: "3.6.3", fingerprint: "7b9cce127e16", must: 1, says: "SDKs help clients to choose a version", reason: build}
  - {section: "3.7", fingerprint: "a1c93b30f473", should: 1, says: "Output does not travel in messages", reason: judgement}
  - {section: "3.7", fingerprint: "5d06154d252e", should: 1, says: "Output travels in artifacts", reason: judgement}
  - {section: "3.7", fingerprint: "39784a7f1a96", may: 1, says: "A client that reconnects can have missed messages", reason: freedom}
  - {section: "3.7", fingerprint: "1309974810e4", must: 1, says: "Nothing critical rests on a message arriving", reason: client}
  - {section: "3.7", fingerprint: "2f69c25cada4", may: 1, says: "History can keep the important messages", requirements: [CORE-HIST-004, CORE-HIST-006]}
  - {section: "3.7", fingerprint: "07576443e157", must: 1, says: "A client does not count on history", reason: client}
  - {section: "4", fingerprint: "45bf212b8494", must: 1, says: "Every binding carries the same data model", requirements: [DM-SERIAL-006, GRPC-SVC-002, BIND-EQUIV-002]}
  - {section: "4.3.3", fingerprint: "737c4ee3cb9e", must: 1, says: "Webhook calls carry the configured credentials", requirements: [PUSH-DELIVER-001]}
  - {section: "4.3.3", fingerprint: "fca248e4f094", must: 1, says: "A webhook acknowledges with 2xx", reason: client}
  - {section: "4.3.3", fingerprint: "0baf343b13d1", should: 1, says: "A webhook copes with repeats", reason: client}
  - {section: "4.3.3", fingerprint: "33ed4c919f28", must: 1, says: "A webhook checks the task's ID", reason: client}
  - {section: "4.3.3", fingerprint: "8abbb1ab8d40", should: 1, says: "A webhook checks who calls", reason: client}
  - {section: "4.3.3", fingerprint: "4c3136c1ad65", must: 1, says: "Each webhook is tried at least once", requirements: [PUSH-DELIVER-002]}
  - {section: "4.3.3", fingerprint: "113f6218caa1", may: 1, says: "A failed delivery can be retried", reason: freedom}
  - {section: "4.3.3", fingerprint: "deff68179310", should: 1, says: "A webhook call has a time limit", gap: "It would need a webhook that hangs for over 30 seconds."}
  - {section: "4.3.3", fingerprint: "8bdb7e6f61e6", may: 1, says: "The agent can give up on a failing webhook", reason: freedom}
  - {section: "4.6.3", fingerprint: "564873de5142", should: 1, says: "An extension's URI holds its version", reason: extension}
  - {section: "4.6.3", fingerprint: "d4db6aa467e8", must: 1, says: "A breaking change to an extension gets a new URI", reason: extension}
  - {section: "4.6.3", fingerprint: "e84496d2308d", must: 1, should: 1, says: "An unknown extension is ignored, unless it stands for a required one", requirements: [CORE-CAP-005, CORE-CAP-006]}
  - {section: "4.6.3", fingerprint: "99a3d91f73b8", must: 1, says: "No other version of an extension is used in its place", requirements: [CORE-CAP-006]}
  - {section: "5.1", fingerprint: "c103af876131", must: 1, says: "All bindings have the same operations, results, errors and credentials", requirements: [BIND-EQUIV-001, BIND-EQUIV-002, BIND-EQUIV-003, BIND-EQUIV-004]}
  - {section: "5.2", fingerprint: "b9fb19252123", must: 1, says: "The card lists every binding", requirements: [BIND-FIELD-001]}
  - {section: "5.2", fingerprint: "d1a8199c0375", may: 1, says: "A client can use any declared binding", requirements: [CARD-PROTO-002]}
  - {section: "5.2", fingerprint: "2a2cdbdec845", should: 1, says: "A client falls back to another binding", reason: client}
  - {section: "5.4", fingerprint: "611c3599580b", must: 1, says: "Each error has its code on each binding", requirements: [JSONRPC-SSE-002, GRPC-ERR-002, HTTP_JSON-STATUS-001, JSONRPC-ERR-002]}
  - {section: "5.4", fingerprint: "ff0a2ffae59f", must: 1, says: "A custom binding maps every error", reason: custom}
  - {section: "5.4", fingerprint: "186a434992b2", should: 1, says: "A custom binding publishes its error table", reason: custom}
  - {section: "5.5", fingerprint: "0dfd65e6f9ce", must: 1, says: "JSON names are camelCase", requirements: [DM-SERIAL-001]}
  - {section: "5.5", fingerprint: "3b5d602c879b", must: 1, says: "Enums are written by name", requirements: [DM-SERIAL-002]}
  - {section: "5.6.1", fingerprint: "9f7766660e84", must: 1, says: "Times are ISO 8601 text in UTC", requirements: [DM-SERIAL-003]}
  - {section: "5.6.1", fingerprint: "47ec3483b9e4", should: 1, says: "Times have milliseconds if the clock does", reason: internal}
  - {section: "5.6.1", fingerprint: "d48ea4b3e3d8", must: 1, says: "Times are read and written correctly", requirements: [DM-SERIAL-003, DM-SERIAL-007]}
  - {section: "5.6.1", fingerprint: "b21daa0265ae", may: 1, says: "The fraction of a second can be left out", requirements: [DM-SERIAL-007]}
  - {section: "5.6.1", fingerprint: "da53dc4c4c4b", must: 1, says: "The only zone is `Z`", requirements: [DM-SERIAL-003]}
  - {section: "5.7", fingerprint: "8736ae28bd22", must: 1, says: "Required fields are set", requirements: [DM-TASK-001, DM-STATUS-001, DM-MSG-001, DM-ART-001, DM-SERIAL-004, CARD-STRUCT-001]}
  - {section: "5.7", fingerprint: "689d30cc11dc", should: 1, says: "A request without a required field is refused", requirements: [CORE-ERR-003]}
  - {section: "5.7", fingerprint: "c3aa900cd771", must: 1, says: "A required list is not empty", requirements: [DM-MSG-001, DM-ART-001, CARD-STRUCT-001, CARD-STRUCT-002]}
  - {section: "5.7", fingerprint: "ceed5a5cf45c", should: 1, says: "Unknown fields are ignored", requirements: [DM-SERIAL-005]}
  - {section: "5.8", fingerprint: "e07bbee99a0c", should: 1, says: "A URI names a custom binding", requirements: [CARD-PROTO-003]}
  - {section: "5.8", fingerprint: "78c7b81df67b", should: 1, says: "That URI is the interface's `protocolBinding`", requirements: [CARD-PROTO-003]}
  - {section: "5.8", fingerprint: "2431bd16c317", must: 1, says: "A breaking change to a binding gets a new URI", reason: custom}
  - {section: "7.1", fingerprint: "dcb03c62db48", must: 1, says: "Production traffic is encrypted", requirements: [AUTH-TLS-001, GRPC-SVC-003]}
  - {section: "7.1", fingerprint: "cba6421bfbf7", should: 1, says: "TLS is up to date", requirements: [AUTH-TLS-002]}
  - {section: "7.2", fingerprint: "840e539f1c3f", should: 1, says: "A client checks the certificate", requirements: [AUTH-SERVER-001], reason: client}
  - {section: "7.4", fingerprint: "98dfdacf515e", must: 1, says: "Every request is authenticated as the card says", requirements: [AUTH-SERVER-002]}
  - {section: "7.4", fingerprint: "f3b7481cf0da", should: 1, says: "Refusals use the binding's codes", requirements: [AUTH-SERVER-003]}
  - {section: "7.4", fingerprint: "200f6be0c83b", should: 1, says: "Refusals say how to authenticate", requirements: [AUTH-SERVER-004]}
  - {section: "7.5", fingerprint: "a71e305c2b33", may: 1, says: "The agent chooses what its authorisation rests on", reason: freedom}
  - {section: "7.6.1", fingerprint: "c20455b75667", must: 1, says: "A request for authorisation has a task", requirements: [AUTH-INTASK-001]}
  - {section: "7.6.1", fingerprint: "c3c4b721c023", must: 1, says: "That task is auth-required", requirements: [AUTH-INTASK-002]}
  - {section: "7.6.1", fingerprint: "799713efb4de", must: 1, says: "Its status says what is needed, unless that was agreed elsewhere", requirements: [AUTH-INTASK-003], reason: judgement}
  - {section: "7.6.1", fingerprint: "deec7a0f784d", must: 1, says: "Credentials arrive by another channel", requirements: [AUTH-INTASK-004], reason: outside}
  - {section: "7.6.1", fingerprint: "8e4a5645b386", should: 1, says: "Streams outlast the wait for credentials", requirements: [AUTH-INTASK-005], reason: contradicted}
  - {section: "7.6.1", fingerprint: "66e4bdf9fffe", may: 1, says: "Work can resume as soon as credentials arrive", reason: outside}
  - {section: "7.6.1", fingerprint: "84bd9a05bfbe", should: 1, says: "A waiting task takes messages", requirements: [AUTH-INTASK-006]}
  - {section: "7.6.2", fingerprint: "6c6a84897745", should: 1, says: "A client that passes the request on acts as an agent would", reason: client}
  - {section: "7.6.2", fingerprint: "8ed82332f777", should: 1, says: "A client keeps watch on a waiting task", reason: client}
  - {section: "7.6.3", fingerprint: "1b5f33204a83", should: 1, says: "Credentials arrive by a secure channel", reason: outside}
  - {section: "7.6.3", fingerprint: "ece9de0484c4", should: 1, says: "Credentials sent in band work for one agent only", reason: outside}
  - {section: "7.6.3", fingerprint: "d2d020b1d9b2", should: 1, says: "Sensitive ones can be read by that agent only", reason: outside}
  - {section: "8.1", fingerprint: "de0d4d11d4e7", must: 1, says: "There is a card", requirements: [CARD-DISC-001]}
  - {section: "8.3", fingerprint: "dab20f19c301", must: 1, says: "The card declares the bindings", requirements: [CARD-PROTO-001]}
  - {section: "8.3.1", fingerprint: "78a0cd702c8c", should: 1, says: "All interfaces are listed, the preferred first", requirements: [BIND-FIELD-001], reason: policy}
  - {section: "8.3.1", fingerprint: "11bcd63d92a8", must: 1, says: "Each interface's binding and URL are true", requirements: [CARD-PROTO-002]}
  - {section: "8.3.1", fingerprint: "605812125aab", may: 1, says: "Bindings can share a URL", reason: freedom}
  - {section: "8.3.2", fingerprint: "08131b974bfd", must: 1, says: "A client takes the first interface it can use, with its URL and tenant", reason: client}
  - {section: "8.4", fingerprint: "841618705879", may: 1, says: "A card can be signed with JWS", requirements: [CARD-SIGN-001]}
  - {section: "8.4.1", fingerprint: "89f6816a1a14", must: 1, says: "What is signed is the RFC 8785 form", requirements: [CARD-SIGN-001]}
  - {section: "8.4.1", fingerprint: "72128ef64787", must: 1, says: "The signed form follows field presence", requirements: [CARD-SIGN-001]}
  - {section: "8.4.1", fingerprint: "767db2d612f4", must: 1, says: "It leaves out optional fields that are unset", requirements: [CARD-SIGN-001], reason: contradicted}
  - {section: "8.4.1", fingerprint: "c42a762ba0d6", must: 1, says: "It keeps optional fields that are set to a default", requirements: [CARD-SIGN-001], reason: contradicted}
  - {section: "8.4.1", fingerprint: "05d81ee9d19c", must: 1, says: "It keeps required fields", requirements: [CARD-SIGN-001], reason: contradicted}
  - {section: "8.4.1", fingerprint: "50beedbf691d", must: 1, says: "It drops other defaults", requirements: [CARD-SIGN-001], reason: contradicted}
  - {section: "8.4.1", fingerprint: "7a9d40712635", must: 1, says: "Its keys, numbers and spacing are canonical", requirements: [CARD-SIGN-001]}
  - {section: "8.4.1", fingerprint: "ee2a1edf9020", must: 1, says: "It leaves out the signatures", requirements: [CARD-SIGN-002]}
  - {section: "8.4.2", fingerprint: "e11d7d923064", must: 1, says: "The protected header names the algorithm and the key", requirements: [CARD-SIGN-003]}
  - {section: "8.4.2", fingerprint: "9cb76562bb0a", should: 1, says: "Its type is JOSE", requirements: [CARD-SIGN-005]}
  - {section: "8.4.2", fingerprint: "ffc6a03c251d", may: 1, says: "It can point to a key set", reason: freedom}
  - {section: "8.4.3", fingerprint: "b412d816dc37", must: 1, says: "The steps by which a client verifies a card", reason: client}
  - {section: "8.4.3", fingerprint: "ccd34dc0d05c", should: 1, says: "A client verifies before it trusts", reason: client}
  - {section: "8.4.3", fingerprint: "d38f5e1b5576", should: 1, says: "A client fetches keys securely", reason: client}
  - {section: "8.4.3", fingerprint: "f32413c7dfd6", may: 1, says: "A client can keep trusted keys", reason: client}
  - {section: "8.4.3", fingerprint: "6e6ce3feeed8", must: 1, says: "A client uses no expired or revoked key", requirements: [CARD-SIGN-004], reason: client}
  - {section: "8.4.3", fingerprint: "95a6878ddaed", may: 1, says: "A card can have several signatures", reason: freedom}
  - {section: "8.6", fingerprint: "18bed19927c0", should: 1, says: "The card is cached by HTTP's means", requirements: [CARD-CACHE-001, CARD-CACHE-002]}
  - {section: "8.6.1", fingerprint: "e7e63fcabb2a", should: 1, says: "The card has a max-age", requirements: [CARD-CACHE-001]}
  - {section: "8.6.1", fingerprint: "e55717cfb251", should: 1, says: "The card has an ETag", requirements: [CARD-CACHE-002]}
  - {section: "8.6.1", fingerprint: "f8d88924fc29", may: 1, says: "The card can have Last-Modified", requirements: [CARD-CACHE-003]}
  - {section: "8.6.2", fingerprint: "c0bb6f3220bb", should: 1, says: "A client obeys caching headers", reason: client}
  - {section: "8.6.2", fingerprint: "cdaa0a4d02d6", should: 1, says: "A client revalidates an expired card", reason: client}
  - {section: "8.6.2", fingerprint: "2e8f151c4baf", may: 1, says: "A client can choose a lifetime if none is given", reason: client}
  - {section: "9.2", fingerprint: "ef864e11d31f", must: 1, says: "JSON-RPC carries service parameters in headers", requirements: [JSONRPC-SVC-002]}
  - {section: "9.2", fingerprint: "30e48ed7e80a", must: 1, says: "Each is a header of its own name", requirements: [JSONRPC-SVC-002]}
  - {section: "9.2", fingerprint: "62db0edceb59", should: 1, says: "Several values are joined by commas", requirements: [JSONRPC-SVC-002]}
  - {section: "9.3", fingerprint: "31dcf604fe13", must: 1, says: "Requests are JSON-RPC 2.0", requirements: [JSONRPC-FMT-003, JSONRPC-FMT-004]}
  - {section: "9.5", fingerprint: "5c88d84402e9", must: 1, says: "Each entry of `data` has `@type`", requirements: [JSONRPC-ERR-001]}
  - {section: "9.5", fingerprint: "400657468fa7", should: 1, says: "Those entries use the google.rpc types", requirements: [JSONRPC-ERR-003], gap: "The use of BadRequest for validation errors is not checked."}
  - {section: "9.5", fingerprint: "b9433e0d41cf", may: 1, says: "`data` can have further entries", reason: freedom}
  - {section: "10.2", fingerprint: "0be33a3054aa", must: 1, says: "gRPC carries service parameters in metadata", requirements: [GRPC-META-001]}
  - {section: "10.2", fingerprint: "699553d0fb70", must: 1, says: "Each is a key of its own name", requirements: [GRPC-META-001]}
  - {section: "10.2", fingerprint: "4a10c9989f38", should: 1, says: "Several values are joined by commas", requirements: [GRPC-META-001]}
  - {section: "10.2", fingerprint: "28ae33427705", must: 1, says: "The agent reads them from there", requirements: [GRPC-META-001]}
  - {section: "10.2", fingerprint: "0089ceafb3de", should: 1, says: "The agent checks the version that it finds there", requirements: [VER-SERVER-002]}
  - {section: "10.6", fingerprint: "8230ae3b5e9a", must: 1, says: "An A2A error has an ErrorInfo on gRPC", requirements: [GRPC-ERR-001]}
  - {section: "11.1", fingerprint: "e930cf75875d", should: 1, says: "REST bodies have the A2A media type", requirements: [HTTP_JSON-SVC-001]}
  - {section: "11.2", fingerprint: "d9049193b5b2", must: 1, says: "REST carries service parameters in headers", requirements: [HTTP_JSON-SVC-002]}
  - {section: "11.2", fingerprint: "30e48ed7e80a", must: 1, says: "Each is a header of its own name", requirements: [HTTP_JSON-SVC-002]}
  - {section: "11.2", fingerprint: "62db0edceb59", should: 1, says: "Several values are joined by commas", requirements: [HTTP_JSON-SVC-002]}
  - {section: "11.5", fingerprint: "afc8fbdecebb", must: 1, says: "GET and DELETE take their parameters from the URL", requirements: [HTTP_JSON-URL-001, HTTP_JSON-QP-001]}
  - {section: "11.5", fingerprint: "f235b65549a7", must: 1, says: "Query names are camelCase", requirements: [HTTP_JSON-QP-001]}
  - {section: "11.5", fingerprint: "c077667251a9", may: 1, says: "A list in a query is repeated or joined by commas", reason: unused}
  - {section: "11.5", fingerprint: "9574021adafa", must: 1, says: "Nested parameters need a POST", requirements: [HTTP_JSON-URL-002]}
  - {section: "11.5", fingerprint: "af13ab9f6414", must: 1, says: "Query values are percent-encoded", requirements: [HTTP_JSON-QP-002]}
  - {section: "11.6", fingerprint: "c126c3b2915c", must: 1, says: "Each entry of `details` has `@type`", requirements: [HTTP_JSON-ERR-001]}
  - {section: "11.6", fingerprint: "494e04d14dd1", should: 1, says: "Validation errors use google.rpc types such as BadRequest", gap: "The types of a validation error's details are not checked."}
  - {section: "11.6", fingerprint: "f801ae3a17ae", may: 1, says: "`details` can have further entries", reason: freedom}
  - {section: "11.6", fingerprint: "a09a85981886", must: 1, says: "An A2A error has an ErrorInfo on REST", requirements: [HTTP_JSON-ERR-002]}
  - {section: "11.7", fingerprint: "5a96bda0396c", should: 1, may: 1, says: "Events keep their order, and a last snapshot can follow", requirements: [STREAM-ORDER-001, CORE-STREAM-005]}
  - {section: "12", fingerprint: "4b1f7e3b3b38", may: 1, says: "There can be other bindings", reason: custom}
  - {section: "12", fingerprint: "c5169342ebdf", must: 1, says: "They obey §5", reason: custom}
  - {section: "12.1", fingerprint: "e538f1658fc0", must: 1, says: "They have every operation and type, and are documented", reason: custom}
  - {section: "12.2", fingerprint: "d5c2306fd1ac", must: 1, says: "They say how each type is written", reason: custom}
  - {section: "12.3", fingerprint: "3be1dddaa5cc", must: 1, says: "They say how service parameters travel", reason: custom}
  - {section: "12.3", fingerprint: "0b4990614796", must: 1, says: "That covers means, limits, reserved names and a fallback", reason: custom}
  - {section: "12.4", fingerprint: "c68c5a12b7b6", must: 1, says: "They map and document errors", reason: custom}
  - {section: "12.5", fingerprint: "e12ee9e928c7", must: 1, says: "The card says if one cannot stream", reason: custom}
  - {section: "12.6", fingerprint: "c16b3bb45451", must: 1, says: "They support and document the card's security schemes", reason: custom}
  - {section: "12.7", fingerprint: "73fdf3114885", must: 1, says: "The card names them by URI, with a full URL", requirements: [CARD-PROTO-003, CARD-STRUCT-001], gap: "A name that is no URI is only a SHOULD failure, as in §5.8, and the URL's form is not checked."}
  - {section: "12.8", fingerprint: "a22589606f03", should: 1, says: "Their authors test them against the standard ones", reason: custom}
  - {section: "13.1", fingerprint: "27a2ed00907c", must: 1, says: "Callers are confined to what they may reach", requirements: [AUTH-SCOPE-001, AUTH-SCOPE-002, CORE-LIST-001]}
  - {section: "13.1", fingerprint: "3816817d56dc", must: 1, says: "Every operation checks the caller's rights", requirements: [AUTH-SCOPE-001, AUTH-SCOPE-002, AUTH-SERVER-002]}
  - {section: "13.1", fingerprint: "611f15cfcf4a", must: 1, says: "Results are cut to those rights", requirements: [CORE-LIST-001]}
  - {section: "13.1", fingerprint: "85091fbd86ab", must: 1, says: "So are the results of a request with no filter", requirements: [CORE-LIST-001]}
  - {section: "13.1", fingerprint: "d6ed29d2cf94", may: 1, says: "The agent chooses its model of rights", reason: freedom}
  - {section: "13.1", fingerprint: "82da921f82a0", must: 1, says: "Listing checks rights", requirements: [CORE-LIST-001]}
  - {section: "13.1", fingerprint: "d8ad17c4b174", must: 1, says: "Reading checks rights", requirements: [AUTH-SCOPE-002]}
  - {section: "13.1", fingerprint: "9a77997a9659", must: 1, says: "Cancelling, subscribing and webhooks check rights", requirements: [AUTH-SCOPE-001, AUTH-SCOPE-002]}
  - {section: "13.1", fingerprint: "c374e98b62ef", must: 1, says: "Rights are checked before anything can show that a thing exists", requirements: [AUTH-SCOPE-003]}
  - {section: "13.1", fingerprint: "440a60dd498f", should: 1, says: "The model of rights is documented", reason: documentation}
  - {section: "13.2", fingerprint: "ce71f581a646", must: 1, says: "Webhook calls carry the configured credentials", requirements: [PUSH-DELIVER-001]}
  - {section: "13.2", fingerprint: "550ff1c3b4b4", should: 1, says: "A webhook call has a time limit", gap: "It would need a webhook that hangs for over 30 seconds."}
  - {section: "13.2", fingerprint: "2fdc0147055b", should: 1, says: "A failed delivery is retried, at growing intervals", gap: "No deadline is given for a retry, so one could be seen but its absence never shown."}
  - {section: "13.2", fingerprint: "8bdb7e6f61e6", may: 1, says: "The agent can give up on a failing webhook", reason: freedom}
  - {section: "13.2", fingerprint: "b80b64d4404f", should: 1, says: "Webhooks on private and local addresses are refused", gap: "An agent that obeys cannot reach the kit's own webhook, so test deployments turn the guard off; the kit accepts both."}
  - {section: "13.2", fingerprint: "defd663eb38d", must: 1, says: "A webhook checks the caller's credentials", reason: client}
  - {section: "13.2", fingerprint: "4096b9132bf8", should: 1, says: "A webhook checks the task's ID", reason: client}
  - {section: "13.2", fingerprint: "fca248e4f094", must: 1, says: "A webhook acknowledges with 2xx", reason: client}
  - {section: "13.2", fingerprint: "0baf343b13d1", should: 1, says: "A webhook copes with repeats", reason: client}
  - {section: "13.2", fingerprint: "df770b6b5816", should: 1, says: "A webhook limits its rate", reason: client}
  - {section: "13.2", fingerprint: "331c0bf42b8c", should: 1, says: "A client offers an HTTPS webhook", reason: client}
  - {section: "13.2", fingerprint: "2e5e473a3284", should: 1, says: "Webhook URLs are HTTPS", reason: client}
  - {section: "13.2", fingerprint: "eb5de1d9940b", should: 1, says: "Webhook tokens are kept secret and changed", reason: internal}
  - {section: "13.2", fingerprint: "965495b4fe40", should: 1, says: "Webhook configurations are stored safely", reason: internal}
  - {section: "13.2", fingerprint: "ab5c3e446e85", should: 1, says: "A client uses a token for one webhook only", reason: client}
  - {section: "13.3", fingerprint: "9d1c251e61b3", must: 1, says: "The extended card needs credentials", requirements: [CARD-EXT-003]}
  - {section: "13.3", fingerprint: "32ae69e39de9", must: 1, says: "They are those of a scheme in the public card", requirements: [CARD-EXT-001, CARD-EXT-003]}
  - {section: "13.3", fingerprint: "2c1b0e02b772", may: 1, says: "The extended card can differ by caller", reason: freedom}
  - {section: "13.3", fingerprint: "e61c4ce400e5", should: 1, says: "The extended card has fitting cache headers", gap: "No header is named, and the kit does not look for one."}
  - {section: "13.3", fingerprint: "db0c4e949789", may: 1, says: "It can have more skills", reason: freedom}
  - {section: "13.3", fingerprint: "dc54c5b5eb42", may: 1, says: "It can say more of capabilities", reason: freedom}
  - {section: "13.3", fingerprint: "248a00b4d61c", may: 1, says: "It can hold the caller's own settings", reason: freedom}
  - {section: "13.3", fingerprint: "ee24a5c8152d", should: 1, says: "What each kind of caller gets is documented", reason: documentation}
  - {section: "13.3", fingerprint: "0d5fb2548bc3", should: 1, says: "It holds nothing that would do harm if leaked", reason: judgement}
  - {section: "13.3", fingerprint: "cce5c30dbcf2", must: 1, says: "Its privileged parts go only to those with the right", requirements: [CARD-EXT-003], reason: policy}
  - {section: "13.3", fingerprint: "52c1d8c77e97", should: 1, says: "A client prefers it to the cached public card", reason: client}
  - {section: "13.3", fingerprint: "e244950d4f3e", should: 1, says: "Its version follows its changes", reason: change}
  - {section: "13.3", fingerprint: "ef18e075e1da", must: 1, says: "Undeclared, it is an unsupported operation", requirements: [CORE-CAP-003]}
  - {section: "13.3", fingerprint: "710a2faa92ab", must: 1, says: "Declared but absent, it has its own error", requirements: [CARD-EXT-002]}
  - {section: "13.4", fingerprint: "c8353c982c8c", must: 1, says: "Production traffic is encrypted", requirements: [AUTH-TLS-001, GRPC-SVC-003]}
  - {section: "13.4", fingerprint: "6a75e2bad55c", should: 1, says: "TLS is up to date", requirements: [AUTH-TLS-002]}
  - {section: "13.4", fingerprint: "332d41de8f3f", should: 1, says: "HTTPS interfaces send HSTS", requirements: [AUTH-TLS-003]}
  - {section: "13.4", fingerprint: "9d80a931d097", should: 1, says: "SSL 3, TLS 1.0 and TLS 1.1 are turned off", gap: "The kit's TLS library cannot offer those versions."}
  - {section: "13.4", fingerprint: "c83686e03bba", must: 1, says: "Input is checked before it is acted on", requirements: [CORE-ERR-002, CORE-LIST-012]}
  - {section: "13.4", fingerprint: "64e09906c2dc", should: 1, says: "Requests have limits of size and complexity", reason: abuse}
  - {section: "13.4", fingerprint: "b06ad3c96cf2", should: 1, says: "Unexpected media types are refused", requirements: [CORE-SEND-003], reason: policy}
  - {section: "13.4", fingerprint: "0f8b56b27c87", must: 1, says: "Credentials are kept secret", reason: internal}
  - {section: "13.4", fingerprint: "52c12edec4c5", should: 1, says: "Credentials are changed from time to time", reason: internal}
  - {section: "13.4", fingerprint: "f2390944085d", should: 1, says: "Credentials travel encrypted", requirements: [AUTH-TLS-001, GRPC-SVC-003]}
  - {section: "13.4", fingerprint: "84ab96ef4ba7", should: 1, says: "Credentials can be revoked", reason: outside}
  - {section: "13.4", fingerprint: "bfdd39e76211", should: 1, says: "Failed logins are logged and slowed down", reason: abuse}
  - {section: "13.4", fingerprint: "8f342f51642d", should: 1, says: "Security events are logged", reason: internal}
  - {section: "13.4", fingerprint: "8a73e1bd8a8c", should: 1, says: "Unusual use is watched for", reason: internal}
  - {section: "13.4", fingerprint: "c88107338346", should: 1, says: "Sensitive operations leave an audit trail", reason: internal}
  - {section: "13.4", fingerprint: "b587b01d643f", must: 1, says: "Logs hold no unprotected secrets or personal data", reason: internal}
  - {section: "13.4", fingerprint: "e7dc5bdc9de6", should: 1, says: "Operations have rate limits", reason: abuse}
  - {section: "13.4", fingerprint: "2f8d3006f4ae", should: 1, says: "A caller over the limit gets a fitting error", reason: abuse}
  - {section: "13.4", fingerprint: "449de2287ad1", may: 1, says: "Limits can differ by operation and caller", reason: freedom}
  - {section: "13.4", fingerprint: "68504ad0cc6f", must: 1, says: "Data protection law is obeyed", reason: internal}
  - {section: "13.4", fingerprint: "6b634ec48fa0", should: 1, says: "Users can have their data deleted", reason: outside}
  - {section: "13.4", fingerprint: "da82ae2af032", should: 1, says: "Data is kept no longer than it should be", reason: internal}
  - {section: "13.4", fingerprint: "467c0e1af807", should: 1, says: "Little personal data is logged", reason: internal}
  - {section: "13.4", fingerprint: "9d8d8aa63050", must: 1, says: "A custom binding covers security", reason: custom}
  - {section: "13.4", fingerprint: "4f6e40c3923a", should: 1, says: "It is as secure as the standard ones", reason: custom}
  - {section: "13.4", fingerprint: "701a832d4163", must: 1, says: "It says how credentials travel", reason: custom}
  - {section: "14.1.1", fingerprint: "9aeadebb0909", must: 1, says: "JSON is UTF-8", requirements: [DM-SERIAL-008]}
  - {section: "14.1.1", fingerprint: "5df4037bdab4", must: 1, says: "Content is held to the schema before use", requirements: [CORE-ERR-002, HTTP_JSON-ERR-003]}
  - {section: "14.1.1", fingerprint: "49067220bf51", must: 1, says: "User content is made harmless", reason: abuse}
  - {section: "14.1.1", fingerprint: "989a4c5731dd", must: 1, says: "A file's URL cannot make the agent reach what it should not", reason: abuse}
  - {section: "14.1.1", fingerprint: "3ac9a09e1cf8", must: 1, says: "§7 applies to this media type", requirements: [AUTH-SERVER-002]}
  - {section: "14.1.1", fingerprint: "e749cb686030", must: 1, says: "Sensitive history and artifacts are protected as the law asks", reason: internal}
  - {section: "14.2.1", fingerprint: "906f192a4573", must: 1, says: "A client writes the version as Major.Minor", reason: client}
  - {section: "14.3", fingerprint: "5a17893df8b1", must: 1, says: "The well-known URL gives a card", requirements: [CARD-DISC-001, CARD-STRUCT-001]}
  - {section: "14.3", fingerprint: "91532b471d70", should: 1, may: 1, says: "The card holds public facts, and no secrets or internals", reason: judgement}
  - {section: "14.3", fingerprint: "a428310e43b0", should: 1, says: "The card is served over HTTPS", gap: "TLS is checked on the interfaces, not on the card's own URL."}
  - {section: "14.3", fingerprint: "95bfb85b2d0f", may: 1, says: "A card can be signed with JWS", requirements: [CARD-SIGN-001]}
  - {section: "14.3", fingerprint: "9f4fbfbf13e7", should: 1, says: "A client verifies signatures", reason: client}
  - {section: "14.3", fingerprint: "3fc6f6f24557", must: 1, may: 1, says: "The extended card can say more, and is guarded", requirements: [CARD-EXT-001, CARD-EXT-003]}
  - {section: "A", fingerprint: "a68894e9ba16", must: 1, says: "Old names and anchors work until their removal date", reason: editorial}
  - {section: "A.1", fingerprint: "1609acab5e2b", should: 1, says: "Old anchors sit by the new headings", reason: editorial}
  - {section: "A.2", fingerprint: "1cff7d30a30e", should: 1, says: "A client moves to the new names", reason: client}
  - {section: "A.2", fingerprint: "2fa9c4469854", may: 1, says: "An agent can take old forms for a time", reason: freedom}
  - {section: "A.3", fingerprint: "07bd61e25a82", must: 1, says: "The appendix is edited by hand for now", reason: editorial}
  - {section: "SendMessageConfiguration", fingerprint: "4d72626c8582", should: 1, says: "The agent suits its output to the accepted modes", gap: "The kit sends accepted modes, but does not compare the output with them."}
  - {section: "SendMessageConfiguration", fingerprint: "b358c0115532", must: 1, may: 1, says: "A send returns no more history than asked", requirements: [CORE-HIST-007, CORE-HIST-009]}
  - {section: "SendMessageConfiguration", fingerprint: "b3a748ac59d7", must: 1, says: "A send blocks by default until its task rests", requirements: [CORE-EXECUTION-MODE-001]}
  - {section: "AgentInterface", fingerprint: "34898bf47788", must: 1, says: "A client sends the interface's tenant", reason: client}
  - {section: "ImplicitOAuthFlow", fingerprint: "e60ce38daed0", must: 1, says: "The implicit flow's authorisation address is a URL", requirements: [CARD-STRUCT-003]}
  - {section: "ImplicitOAuthFlow", fingerprint: "e60ce38daed0", must: 1, says: "The implicit flow's refresh address is a URL", requirements: [CARD-STRUCT-003]}
  - {section: "ImplicitOAuthFlow", fingerprint: "022d255cd337", may: 1, says: "The implicit flow can have no scopes", reason: freedom}
  - {section: "PasswordOAuthFlow", fingerprint: "e60ce38daed0", must: 1, says: "The password flow's token address is a URL", requirements: [CARD-STRUCT-003]}
  - {section: "PasswordOAuthFlow", fingerprint: "e60ce38daed0", must: 1, says: "The password flow's refresh address is a URL", requirements: [CARD-STRUCT-003]}
  - {section: "PasswordOAuthFlow", fingerprint: "022d255cd337", may: 1, says: "The password flow can have no scopes", reason: freedom}
  - {section: "GetTaskRequest", fingerprint: "b358c0115532", must: 1, may: 1, says: "Reading returns no more history than asked", requirements: [CORE-HIST-002]}

required_fields:
  - {field: Task.id, requirements: [DM-TASK-001]}
  - {field: Task.status, requirements: [DM-TASK-001]}
  - {field: TaskStatus.state, requirements: [DM-STATUS-001]}
  - {field: Message.message_id, requirements: [DM-MSG-001, CORE-ERR-003]}
  - {field: Message.role, requirements: [DM-MSG-001, CORE-ERR-003]}
  - {field: Message.parts, requirements: [DM-MSG-001, CORE-ERR-003]}
  - {field: Artifact.artifact_id, requirements: [DM-ART-001]}
  - {field: Artifact.parts, requirements: [DM-ART-001]}
  - {field: TaskStatusUpdateEvent.task_id, requirements: [DM-SERIAL-004]}
  - {field: TaskStatusUpdateEvent.context_id, requirements: [DM-SERIAL-004]}
  - {field: TaskStatusUpdateEvent.status, requirements: [DM-SERIAL-004]}
  - {field: TaskArtifactUpdateEvent.task_id, requirements: [DM-SERIAL-004]}
  - {field: TaskArtifactUpdateEvent.context_id, requirements: [DM-SERIAL-004]}
  - {field: TaskArtifactUpdateEvent.artifact, requirements: [DM-SERIAL-004]}
  - {field: AuthenticationInfo.scheme, requirements: [DM-SERIAL-004]}
  - {field: AgentInterface.url, requirements: [CARD-STRUCT-001]}
  - {field: AgentInterface.protocol_binding, requirements: [CARD-STRUCT-001]}
  - {field: AgentInterface.protocol_version, requirements: [CARD-STRUCT-001]}
  - {field: AgentCard.name, requirements: [CARD-STRUCT-001]}
  - {field: AgentCard.description, requirements: [CARD-STRUCT-001]}
  - {field: AgentCard.supported_interfaces, requirements: [CARD-STRUCT-001]}
  - {field: AgentCard.version, requirements: [CARD-STRUCT-001]}
  - {field: AgentCard.capabilities, requirements: [CARD-STRUCT-001]}
  - {field: AgentCard.default_input_modes, requirements: [CARD-STRUCT-001]}
  - {field: AgentCard.default_output_modes, requirements: [CARD-STRUCT-001]}
  - {field: AgentCard.skills, requirements: [CARD-STRUCT-001, CARD-STRUCT-002]}
  - {field: AgentProvider.url, requirements: [CARD-STRUCT-001]}
  - {field: AgentProvider.organization, requirements: [CARD-STRUCT-001]}
  - {field: AgentSkill.id, requirements: [CARD-STRUCT-001]}
  - {field: AgentSkill.name, requirements: [CARD-STRUCT-001]}
  - {field: AgentSkill.description, requirements: [CARD-STRUCT-001]}
  - {field: AgentSkill.tags, requirements: [CARD-STRUCT-001]}
  - {field: AgentCardSignature.protected, requirements: [CARD-STRUCT-001]}
  - {field: AgentCardSignature.signature, requirements: [CARD-STRUCT-001]}
  - {field: TaskPushNotificationConfig.url, requirements: [DM-SERIAL-004, CORE-ERR-003]}
  - {field: APIKeySecurityScheme.location, requirements: [CARD-STRUCT-001]}
  - {field: APIKeySecurityScheme.name, requirements: [CARD-STRUCT-001]}
  - {field: HTTPAuthSecurityScheme.scheme, requirements: [CARD-STRUCT-001]}
  - {field: OAuth2SecurityScheme.flows, requirements: [CARD-STRUCT-001]}
  - {field: OpenIdConnectSecurityScheme.open_id_connect_url, requirements: [CARD-STRUCT-001]}
  - {field: AuthorizationCodeOAuthFlow.authorization_url, requirements: [CARD-STRUCT-001]}
  - {field: AuthorizationCodeOAuthFlow.token_url, requirements: [CARD-STRUCT-001]}
  - {field: AuthorizationCodeOAuthFlow.scopes, requirements: [CARD-STRUCT-001]}
  - {field: ClientCredentialsOAuthFlow.token_url, requirements: [CARD-STRUCT-001]}
  - {field: ClientCredentialsOAuthFlow.scopes, requirements: [CARD-STRUCT-001]}
  - {field: DeviceCodeOAuthFlow.device_authorization_url, requirements: [CARD-STRUCT-001]}
  - {field: DeviceCodeOAuthFlow.token_url, requirements: [CARD-STRUCT-001]}
  - {field: DeviceCodeOAuthFlow.scopes, requirements: [CARD-STRUCT-001]}
  - {field: SendMessageRequest.message, requirements: [CORE-ERR-003]}
  - {field: GetTaskRequest.id, requirements: [CORE-ERR-003]}
  - {field: ListTasksResponse.tasks, requirements: [CORE-LIST-001]}
  - {field: ListTasksResponse.next_page_token, requirements: [CORE-LIST-004]}
  - {field: ListTasksResponse.page_size, requirements: [CORE-LIST-014]}
  - {field: ListTasksResponse.total_size, requirements: [CORE-LIST-010]}
  - {field: CancelTaskRequest.id, requirements: [CORE-ERR-003]}
  - {field: GetTaskPushNotificationConfigRequest.task_id, requirements: [CORE-ERR-003]}
  - {field: GetTaskPushNotificationConfigRequest.id, requirements: [CORE-ERR-003]}
  - {field: DeleteTaskPushNotificationConfigRequest.task_id, requirements: [CORE-ERR-003]}
  - {field: DeleteTaskPushNotificationConfigRequest.id, requirements: [CORE-ERR-003]}
  - {field: SubscribeToTaskRequest.id, requirements: [CORE-ERR-003]}
  - {field: ListTaskPushNotificationConfigsRequest.task_id, requirements: [CORE-ERR-003]}

# The fingerprint of the rest of each section: its tables, examples and other sentences.
sections:
  "0": "eec639dc2886"
  "1": "0260088a4486"
  "1.1": "1b5420ec431d"
  "1.2": "d2d1f2a43bc9"
  "1.3": "6a4ecf10631c"
  "1.4": "d84ac269ba90"
  "2": "5dda2fa4acce"
  "2.1": "f583272af308"
  "2.2": "eed5bbfedd9e"
  "3": "8122d1595cdb"
  "3.1": "fc4d5d17fedf"
  "3.1.1": "c2ef7d220a45"
  "3.1.2": "29fa86fc8e0e"
  "3.1.3": "476319a6357f"
  "3.1.4": "a21fb8941df8"
  "3.1.5": "299ead612c3c"
  "3.1.6": "14a8f966fba8"
  "3.1.7": "891a2b044eae"
  "3.1.8": "bbb44026f676"
  "3.1.9": "f9ff0184dbba"
  "3.1.10": "8fd315d01cf6"
  "3.1.11": "8722a50f818c"
  "3.2": "110d7a642d39"
  "3.2.1": "58cbb6b15f5c"
  "3.2.2": "2bc926c400db"
  "3.2.3": "a11fc2b83cc8"
  "3.2.4": "273ba6d0b1ab"
  "3.2.5": "055f84c8c2c4"
  "3.2.6": "e8e051c0027b"
  "3.3": "783d9c47cdcb"
  "3.3.1": "10c5e352d44d"
  "3.3.2": "1e198967559a"
  "3.3.3": "30636aebbbc4"
  "3.3.4": "01cde77d4730"
  "3.4": "32482b5bc59b"
  "3.4.1": "8484378d9f8e"
  "3.4.2": "0a0d181a5e9f"
  "3.4.3": "6f0573f32fd2"
  "3.5": "95e0f2e72999"
  "3.5.1": "b175368fa774"
  "3.5.2": "fc5337bc0749"
  "3.5.3": "fd8994a7292b"
  "3.6": "52609b835888"
  "3.6.1": "47b7e96046ff"
  "3.6.2": "0b4e6d4000bd"
  "3.6.3": "6d7dafb0a206"
  "3.7": "2db45723d001"
  "4": "01ed981be1bd"
  "4.1": "7574bc2a839a"
  "4.1.1": "9ca51acf5665"
  "4.1.2": "2254439f70d0"
  "4.1.3": "40a6334bfe11"
  "4.1.4": "2cc23e47c246"
  "4.1.5": "50e9da17dbdd"
  "4.1.6": "a6dccb1132ab"
  "4.1.7": "b7ee4126aa67"
  "4.2": "701e43f89188"
  "4.2.1": "9a034017d6a3"
  "4.2.2": "0004fbf2deef"
  "4.3": "19b444aa763c"
  "4.3.1": "f86420265944"
  "4.3.2": "04c42d2e8920"
  "4.3.3": "1709ccdf6987"
  "4.4": "234386188aa0"
  "4.4.1": "eb66d406b905"
  "4.4.2": "fd1e5160c3ec"
  "4.4.3": "eb139b52439f"
  "4.4.4": "8ebf0a56f77b"
  "4.4.5": "51ac160b11cc"
  "4.4.6": "8328ee66d1d7"
  "4.4.7": "f4ff4600dfd0"
  "4.5": "b18a04f4b1ce"
  "4.5.1": "6a657fe1d6f0"
  "4.5.2": "4a799cfe908c"
  "4.5.3": "e8896cee3d6d"
  "4.5.4": "03b6049b63e1"
  "4.5.5": "d7b27f7d6283"
  "4.5.6": "b3afab5a4f3e"
  "4.5.7": "3f5454af7b61"
  "4.5.8": "6dd14dbe908a"
  "4.5.9": "82cbc692eb00"
  "4.5.10": "b0fb2d97da86"
  "4.6": "9143c60eda32"
  "4.6.1": "2b284d428574"
  "4.6.2": "a274268331ff"
  "4.6.3": "47e300f7a48b"
  "5": "8172f8c6a146"
  "5.1": "dfc52008a0ff"
  "5.2": "16ddae10e020"
  "5.3": "083e6ed6b7db"
  "5.4": "91701792f5bc"
  "5.5": "a86414dfe5f9"
  "5.6": "fa5458e04629"
  "5.6.1": "606531598946"
  "5.7": "53a0e135260f"
  "5.8": "cb26edcd9ec8"
  "6": "4193f22842ec"
  "6.1": "0937163372cb"
  "6.2": "3b7f01586a10"
  "6.3": "795015807de7"
  "6.4": "abf06259f981"
  "6.5": "1d5a949d0b79"
  "6.6": "a23428869918"
  "6.7": "c7849c57a1ae"
  "6.8": "3c698b51754a"
  "6.9": "a9b4ddde5b60"
  "7": "11cba976cb2f"
  "7.1": "4117834e4c14"
  "7.2": "2ed022fa9266"
  "7.3": "19981de3fc1a"
  "7.4": "6ccf75ed36f6"
  "7.5": "8151175e798a"
  "7.6": "044c247ff85d"
  "7.6.1": "08f3320d04e5"
  "7.6.2": "3df7c58b5fb9"
  "7.6.3": "97b2c6990fc1"
  "8": "8c44952d663f"
  "8.1": "74a20a7d43d1"
  "8.2": "08bd8c33f1de"
  "8.3": "de1b8f4ef92f"
  "8.3.1": "1c877c95cea2"
  "8.3.2": "fcaf11b5a042"
  "8.4": "f45f9642254c"
  "8.4.1": "3ab6c7c70935"
  "8.4.2": "b0f582a67118"
  "8.4.3": "8b1c7ae6be4f"
  "8.5": "2599319e21d1"
  "8.6": "b748acf345ec"
  "8.6.1": "f2d927ff53a9"
  "8.6.2": "15ddff13d8ad"
  "9": "3e1994b45f40"
  "9.1": "29c7e5f3307e"
  "9.2": "e124ce25699b"
  "9.3": "5b2ffa26d78f"
  "9.4": "6daff881fea1"
  "9.4.1": "2e4e99971284"
  "9.4.2": "292218881815"
  "9.4.3": "8c7330f34633"
  "9.4.4": "f6785050f145"
  "9.4.5": "6139c9effc1d"
  "9.4.6": "a87c561b34cb"
  "9.4.7": "f3b0dad56983"
  "9.4.8": "0d7cff1678b4"
  "9.5": "bdac73db33ac"
  "10": "1d4d4d7d4ca1"
  "10.1": "d807715637a4"
  "10.2": "1d006ed02caf"
  "10.3": "6ee2224e2867"
  "10.4": "70640409a20c"
  "10.4.1": "7f7d96e87e1e"
  "10.4.2": "1accbd28fc60"
  "10.4.3": "e65ab67f4d2d"
  "10.4.4": "9e9478d30737"
  "10.4.5": "c6257369d7a2"
  "10.4.6": "be3088042ce4"
  "10.4.7": "915a967a3e22"
  "10.4.8": "9b71198dfa36"
  "10.4.9": "c87172305fee"
  "10.4.10": "cd118e9b22b9"
  "10.4.11": "68c7cf47dbc3"
  "10.5": "adf398bea137"
  "10.5.1": "9fba0a3cabaa"
  "10.6": "ddd853df1bc1"
  "10.7": "bc10bd3004bd"
  "11": "2843b3d1242f"
  "11.1": "d975c4c02862"
  "11.2": "17c1f80c7373"
  "11.3": "b5ea21f8bd33"
  "11.3.1": "b38b9c6d3b80"
  "11.3.2": "52cfd7a0686b"
  "11.3.3": "7ca53d946be5"
  "11.3.4": "a325bd94e618"
  "11.4": "f682b406bc70"
  "11.5": "ace2dc64f512"
  "11.6": "44d370a25279"
  "11.7": "49df8a0979ad"
  "12": "de60ecdd0086"
  "12.1": "f1dc1ae188dc"
  "12.2": "3aed80be8314"
  "12.3": "06dbe977f98c"
  "12.4": "45369ae82473"
  "12.5": "a217948baec1"
  "12.6": "1ccf6558a5e0"
  "12.7": "62d5da5f3e0f"
  "12.8": "32f21de0fbae"
  "13": "e6587961bec2"
  "13.1": "5b8d2609138d"
  "13.2": "b1574e6a9b7d"
  "13.3": "a2c05bcbd16a"
  "13.4": "26d68a3309e5"
  "14": "c10c40f5376f"
  "14.1": "b647167a8b1f"
  "14.1.1": "c1e77db03568"
  "14.2": "b000e840258d"
  "14.2.1": "f0c70bd2d2a8"
  "14.2.2": "f119d6e1c600"
  "14.3": "8655896d201e"
  "A": "c569afbd64b3"
  "A.1": "070ae7b23312"
  "A.2": "d7702cf2b16d"
  "A.2.1": "91308e85d246"
  "A.2.2": "8351e0330c1c"
  "A.3": "a0d8c36064f5"
  "B": "183e1f013d2a"
  "A2AService": "4e7f5620e7f2"
  "APIKeySecurityScheme": "38bbd114f08c"
  "AgentCapabilities": "1f6f81e12bc3"
  "AgentCard": "bd190d883adf"
  "AgentCardSignature": "8e906c4c1ad1"
  "AgentExtension": "eb7498ab66f5"
  "AgentInterface": "d1db295e6cac"
  "AgentProvider": "85e874e382e9"
  "AgentSkill": "190efe1ce6d0"
  "Artifact": "6cbfc365fce1"
  "AuthenticationInfo": "42774400f55c"
  "AuthorizationCodeOAuthFlow": "17645a278717"
  "CancelTaskRequest": "73edbeb4df63"
  "ClientCredentialsOAuthFlow": "b922c39cdcc0"
  "DeleteTaskPushNotificationConfigRequest": "c3841f2e0ab3"
  "DeviceCodeOAuthFlow": "22c95becc938"
  "GetExtendedAgentCardRequest": "59fc9892d94c"
  "GetTaskPushNotificationConfigRequest": "24624a2666ec"
  "GetTaskRequest": "045d1e70fd46"
  "HTTPAuthSecurityScheme": "008da7b31fb6"
  "ImplicitOAuthFlow": "947470cdc612"
  "ListTaskPushNotificationConfigsRequest": "e393cf81a7b0"
  "ListTaskPushNotificationConfigsResponse": "68112ee07eb9"
  "ListTasksRequest": "046ad37cf7da"
  "ListTasksResponse": "ded721baa8df"
  "Message": "c62cc8d9d99b"
  "MutualTlsSecurityScheme": "ecaf1cb5a765"
  "OAuth2SecurityScheme": "d920560e4025"
  "OAuthFlows": "03f2a71d909e"
  "OpenIdConnectSecurityScheme": "9d628d655546"
  "Part": "e360e0cdf032"
  "PasswordOAuthFlow": "82076d7cd9c8"
  "Role": "9bc74ef381d9"
  "SecurityRequirement": "b43a4080ffdb"
  "SecurityScheme": "c920f51000b7"
  "SendMessageConfiguration": "bdc58925bbb1"
  "SendMessageRequest": "9932883e59fa"
  "SendMessageResponse": "7d6fd84526ea"
  "StreamResponse": "3b5375dae531"
  "StringList": "3c30c84431aa"
  "SubscribeToTaskRequest": "f7651238537d"
  "Task": "a40ced07904d"
  "TaskArtifactUpdateEvent": "dac1f6d357b4"
  "TaskPushNotificationConfig": "343e925445e0"
  "TaskState": "386d359365b0"
  "TaskStatus": "ac01d941887a"
  "TaskStatusUpdateEvent": "6965c2c0f35a"
