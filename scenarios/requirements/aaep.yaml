# The requirements of AAEP. An ID gives the conformance level and the area; SUB marks those of
# subscribers. Each has a test of the same ID (src/aaep/rule.rs) or the reason why none can exist.
#
# `level` sets the severity: MUST is an error, SHOULD a warning, MAY information. Where two
# normative passages disagree, it follows the more lenient one, and the summary says so.
title: AAEP 1.0
version: 1.0.0
url: https://github.com/Ramseyxlil/aaep/blob/04c3dab4277fb12fb992f571ad88d922b8d72a3e/spec/

sections:
  "2.2.4": { title: "Event", anchor: "02-terminology.md#224-event" }
  "2.2.5": { title: "Session", anchor: "02-terminology.md#225-session" }
  "2.2.6": { title: "Envelope", anchor: "02-terminology.md#226-envelope" }
  "2.2.8": { title: "Verbosity", anchor: "02-terminology.md#228-verbosity" }
  "2.2.9": { title: "Urgency", anchor: "02-terminology.md#229-urgency" }
  "2.3.5": { title: "Action", anchor: "02-terminology.md#235-action" }
  "3.2.1": { title: "@context", anchor: "03-event-envelope.md#321-context" }
  "3.2.2": { title: "type", anchor: "03-event-envelope.md#322-type" }
  "3.2.3": { title: "event_id", anchor: "03-event-envelope.md#323-event_id" }
  "3.2.4": { title: "session_id", anchor: "03-event-envelope.md#324-session_id" }
  "3.2.5": { title: "timestamp", anchor: "03-event-envelope.md#325-timestamp" }
  "3.2.6": { title: "producer", anchor: "03-event-envelope.md#326-producer" }
  "3.3": { title: "Optional but recommended envelope fields", anchor: "03-event-envelope.md#33-optional-but-recommended-envelope-fields" }
  "3.3.1": { title: "verbosity", anchor: "03-event-envelope.md#331-verbosity" }
  "3.3.2": { title: "urgency", anchor: "03-event-envelope.md#332-urgency" }
  "3.4": { title: "Optional envelope fields", anchor: "03-event-envelope.md#34-optional-envelope-fields" }
  "3.4.1": { title: "sequence_number", anchor: "03-event-envelope.md#341-sequence_number" }
  "3.4.2": { title: "correlation_id", anchor: "03-event-envelope.md#342-correlation_id" }
  "3.4.3": { title: "extensions", anchor: "03-event-envelope.md#343-extensions" }
  "3.4.4": { title: "aaep_version", anchor: "03-event-envelope.md#344-aaep_version" }
  "3.5": { title: "Forbidden envelope fields", anchor: "03-event-envelope.md#35-forbidden-envelope-fields" }
  "3.6": { title: "Field ordering", anchor: "03-event-envelope.md#36-field-ordering" }
  "3.7": { title: "Size and complexity limits", anchor: "03-event-envelope.md#37-size-and-complexity-limits" }
  "3.8": { title: "Encoding", anchor: "03-event-envelope.md#38-encoding" }
  "3.9": { title: "Validation procedure", anchor: "03-event-envelope.md#39-validation-procedure" }
  "3.11": { title: "Envelope validation example: invalid events", anchor: "03-event-envelope.md#311-envelope-validation-example-invalid-events" }
  "4.1": { title: "Lifecycle family", anchor: "04-core-event-types.md#41-lifecycle-family" }
  "4.1.1": { title: "aaep:agent.session.started", anchor: "04-core-event-types.md#411-aaepagentsessionstarted" }
  "4.1.2": { title: "aaep:agent.session.completed", anchor: "04-core-event-types.md#412-aaepagentsessioncompleted" }
  "4.1.3": { title: "aaep:agent.session.errored", anchor: "04-core-event-types.md#413-aaepagentsessionerrored" }
  "4.1.4": { title: "aaep:agent.session.cancelled", anchor: "04-core-event-types.md#414-aaepagentsessioncancelled" }
  "4.2.1": { title: "aaep:agent.state.changed", anchor: "04-core-event-types.md#421-aaepagentstatechanged" }
  "4.2.2": { title: "aaep:agent.progress.updated", anchor: "04-core-event-types.md#422-aaepagentprogressupdated" }
  "4.3.1": { title: "aaep:agent.tool.invoked", anchor: "04-core-event-types.md#431-aaepagenttoolinvoked" }
  "4.3.2": { title: "aaep:agent.tool.completed", anchor: "04-core-event-types.md#432-aaepagenttoolcompleted" }
  "4.3.3": { title: "aaep:agent.output.streaming", anchor: "04-core-event-types.md#433-aaepagentoutputstreaming" }
  "4.4.1": { title: "aaep:agent.awaiting.confirmation", anchor: "04-core-event-types.md#441-aaepagentawaitingconfirmation" }
  "4.4.2": { title: "aaep:agent.awaiting.clarification", anchor: "04-core-event-types.md#442-aaepagentawaitingclarification" }
  "4.4.3": { title: "aaep:agent.handoff.requested", anchor: "04-core-event-types.md#443-aaepagenthandoffrequested" }
  "4.5.1": { title: "Session bracketing", anchor: "04-core-event-types.md#451-session-bracketing" }
  "4.5.2": { title: "Tool call pairing", anchor: "04-core-event-types.md#452-tool-call-pairing" }
  "4.5.3": { title: "Confirmation pairing", anchor: "04-core-event-types.md#453-confirmation-pairing" }
  "4.5.4": { title: "Streaming output completion", anchor: "04-core-event-types.md#454-streaming-output-completion" }
  "5.2": { title: "The subscription.request message", anchor: "05-subscription-handshake.md#52-the-subscriptionrequest-message" }
  "5.3.1": { title: "Capability fields", anchor: "05-subscription-handshake.md#531-capability-fields" }
  "5.3.2": { title: "Extension capabilities", anchor: "05-subscription-handshake.md#532-extension-capabilities" }
  "5.4": { title: "The subscription.accepted message", anchor: "05-subscription-handshake.md#54-the-subscriptionaccepted-message" }
  "5.4.4": { title: "Honored vs. requested capabilities", anchor: "05-subscription-handshake.md#544-honored-vs-requested-capabilities" }
  "5.5": { title: "The subscription.rejected message", anchor: "05-subscription-handshake.md#55-the-subscriptionrejected-message" }
  "5.5.3": { title: "Reason codes (normative)", anchor: "05-subscription-handshake.md#553-reason-codes-normative" }
  "5.5.4": { title: "Critical events are exempt from filtering and rate limits", anchor: "05-subscription-handshake.md#554-critical-events-are-exempt-from-filtering-and-rate-limits" }
  "5.6.1": { title: "Producer responsibilities", anchor: "05-subscription-handshake.md#561-producer-responsibilities" }
  "5.6.2": { title: "Subscriber responsibilities", anchor: "05-subscription-handshake.md#562-subscriber-responsibilities" }
  "5.6.3": { title: "Coalescing for streaming output", anchor: "05-subscription-handshake.md#563-coalescing-for-streaming-output" }
  "5.7": { title: "Renegotiation", anchor: "05-subscription-handshake.md#57-renegotiation" }
  "5.8": { title: "Subscription closure", anchor: "05-subscription-handshake.md#58-subscription-closure" }
  "5.9": { title: "Multi-subscriber semantics", anchor: "05-subscription-handshake.md#59-multi-subscriber-semantics" }
  "5.10": { title: "The producer manifest", anchor: "05-subscription-handshake.md#510-the-producer-manifest" }
  "6.1": { title: "The blocking contract", anchor: "06-confirmation-protocol.md#61-the-blocking-contract" }
  "6.2.1": { title: "Reply token format", anchor: "06-confirmation-protocol.md#621-reply-token-format" }
  "6.2.2": { title: "Reply token uniqueness", anchor: "06-confirmation-protocol.md#622-reply-token-uniqueness" }
  "6.2.3": { title: "Reply tokens are opaque", anchor: "06-confirmation-protocol.md#623-reply-tokens-are-opaque" }
  "6.2.4": { title: "Reply tokens are not security credentials", anchor: "06-confirmation-protocol.md#624-reply-tokens-are-not-security-credentials" }
  "6.3.1": { title: "Required fields", anchor: "06-confirmation-protocol.md#631-required-fields" }
  "6.3.2": { title: "Optional fields", anchor: "06-confirmation-protocol.md#632-optional-fields" }
  "6.3.4": { title: "Producer validation of replies", anchor: "06-confirmation-protocol.md#634-producer-validation-of-replies" }
  "6.3.5": { title: "Idempotency of replies", anchor: "06-confirmation-protocol.md#635-idempotency-of-replies" }
  "6.4": { title: "Timeout semantics", anchor: "06-confirmation-protocol.md#64-timeout-semantics" }
  "6.4.1": { title: "Default decision rules", anchor: "06-confirmation-protocol.md#641-default-decision-rules" }
  "6.4.2": { title: "Timeout duration recommendations", anchor: "06-confirmation-protocol.md#642-timeout-duration-recommendations" }
  "6.4.3": { title: "Timeout countdown visibility", anchor: "06-confirmation-protocol.md#643-timeout-countdown-visibility" }
  "6.5.2": { title: "response field shape", anchor: "06-confirmation-protocol.md#652-response-field-shape" }
  "6.5.5": { title: "Validation by producer", anchor: "06-confirmation-protocol.md#655-validation-by-producer" }
  "6.6": { title: "Reply forwarding across subscribers", anchor: "06-confirmation-protocol.md#66-reply-forwarding-across-subscribers" }
  "6.7": { title: "Multi-subscriber confirmation handling", anchor: "06-confirmation-protocol.md#67-multi-subscriber-confirmation-handling" }
  "6.8": { title: "Cancellation of pending confirmations", anchor: "06-confirmation-protocol.md#68-cancellation-of-pending-confirmations" }
  "7.2": { title: "What extensions MUST NOT do", anchor: "07-extensions.md#72-what-extensions-must-not-do" }
  "7.3": { title: "The namespace mechanism", anchor: "07-extensions.md#73-the-namespace-mechanism" }
  "7.3.2": { title: "Reserved prefixes", anchor: "07-extensions.md#732-reserved-prefixes" }
  "7.4": { title: "New event types", anchor: "07-extensions.md#74-new-event-types" }
  "7.5": { title: "Additional fields on core events", anchor: "07-extensions.md#75-additional-fields-on-core-events" }
  "7.9": { title: "Extension versioning", anchor: "07-extensions.md#79-extension-versioning" }
  "7.10": { title: "Profiles", anchor: "07-extensions.md#710-profiles" }
  "8.2": { title: "Normative transport requirements", anchor: "08-transports.md#82-normative-transport-requirements" }
  "8.2.2": { title: "Message boundaries", anchor: "08-transports.md#822-message-boundaries" }
  "8.2.3": { title: "Ordered delivery within a session", anchor: "08-transports.md#823-ordered-delivery-within-a-session" }
  "8.2.4": { title: "At-least-once delivery", anchor: "08-transports.md#824-at-least-once-delivery" }
  "8.2.5": { title: "Connection lifecycle signals", anchor: "08-transports.md#825-connection-lifecycle-signals" }
  "8.2.6": { title: "Bidirectional capability when reply messages are required", anchor: "08-transports.md#826-bidirectional-capability-when-reply-messages-are-required" }
  "8.2.7": { title: "Authentication hooks", anchor: "08-transports.md#827-authentication-hooks" }
  "8.3": { title: "Maximum message size", anchor: "08-transports.md#83-maximum-message-size" }
  "8.7": { title: "Reconnection semantics", anchor: "08-transports.md#87-reconnection-semantics" }
  "9.3.1": { title: "Producer requirements", anchor: "09-conformance.md#931-producer-requirements" }
  "9.3.2": { title: "Subscriber requirements", anchor: "09-conformance.md#932-subscriber-requirements" }
  "9.4.1": { title: "Producer requirements", anchor: "09-conformance.md#941-producer-requirements" }
  "9.4.2": { title: "Subscriber requirements", anchor: "09-conformance.md#942-subscriber-requirements" }
  "9.5.1": { title: "Producer requirements", anchor: "09-conformance.md#951-producer-requirements" }
  "9.5.2": { title: "Subscriber requirements", anchor: "09-conformance.md#952-subscriber-requirements" }
  "9.7": { title: "Conformance verification procedure", anchor: "09-conformance.md#97-conformance-verification-procedure" }
  "9.8": { title: "Conformance claims", anchor: "09-conformance.md#98-conformance-claims" }
  "9.10": { title: "Conformance disputes", anchor: "09-conformance.md#910-conformance-disputes" }
  "10.1": { title: "Security model and trust boundaries", anchor: "10-security.md#101-security-model-and-trust-boundaries" }
  "10.2.2": { title: "Specific threats and mitigations", anchor: "10-security.md#1022-specific-threats-and-mitigations" }
  "10.3": { title: "Authentication and authorization", anchor: "10-security.md#103-authentication-and-authorization" }
  "10.4": { title: "Signed producer manifests", anchor: "10-security.md#104-signed-producer-manifests" }
  "10.5": { title: "Privacy considerations", anchor: "10-security.md#105-privacy-considerations" }
  "10.6": { title: "Security audit recommendations", anchor: "10-security.md#106-security-audit-recommendations" }
  "11.1": { title: "Language declaration", anchor: "11-internationalization.md#111-language-declaration" }
  "11.2": { title: "Language negotiation in the subscription handshake", anchor: "11-internationalization.md#112-language-negotiation-in-the-subscription-handshake" }
  "11.3": { title: "Unicode and character encoding", anchor: "11-internationalization.md#113-unicode-and-character-encoding" }
  "11.4": { title: "Text direction and bidirectional text", anchor: "11-internationalization.md#114-text-direction-and-bidirectional-text" }
  "11.5": { title: "Multiple languages within a single event", anchor: "11-internationalization.md#115-multiple-languages-within-a-single-event" }
  "11.6": { title: "Culturally sensitive verbosity", anchor: "11-internationalization.md#116-culturally-sensitive-verbosity" }
  "11.7": { title: "Number, date, and currency formatting", anchor: "11-internationalization.md#117-number-date-and-currency-formatting" }
  "12.4": { title: "Deprecation policy", anchor: "12-versioning.md#124-deprecation-policy" }
  "12.5": { title: "Implementation version signaling", anchor: "12-versioning.md#125-implementation-version-signaling" }
  "12.6": { title: "Coexistence of multiple versions", anchor: "12-versioning.md#126-coexistence-of-multiple-versions" }

requirements:
  - id: L1-ENV-001
    level: MUST
    section: "3.8"
    summary: Messages are encoded in UTF-8.
  - id: L1-ENV-002
    level: MUST
    section: "3.8"
    summary: Each message is one JSON object, in no dialect of JSON.
  - id: L1-ENV-003
    level: MUST
    section: "3.2.1"
    summary: Every event has an @context that is, or begins with, the core context.
  - id: L1-ENV-004
    level: MUST
    section: "3.2.2"
    summary: Every event has a type, written as prefix:name or as a URI.
  - id: L1-ENV-005
    level: MUST
    section: "3.2.2"
    summary: The aaep namespace holds the twelve core types and no others.
  - id: L1-ENV-006
    level: MUST
    section: "3.9"
    summary: An extension type comes with its vocabulary in @context.
  - id: L1-ENV-007
    level: MAY
    section: "3.2.2"
    summary: Core types use the compact form, which is advised; the URI form is legal.
  - id: L1-ENV-008
    level: MUST
    section: "3.2.3"
    summary: event_id is evt_ and 1 to 64 letters or digits.
  - id: L1-ENV-009
    level: MUST
    section: "3.2.3"
    summary: No two different events share an event_id.
  - id: L1-ENV-010
    level: MUST
    section: "3.2.4"
    summary: session_id is sess_ and 1 to 64 letters or digits.
  - id: L1-ENV-011
    level: MUST
    section: "3.2.4"
    summary: Each request gets a session_id that no other session has.
  - id: L1-ENV-012
    level: MUST
    section: "3.2.4"
    summary: Every event of a session carries the session_id that it started with.
  - id: L1-ENV-013
    level: MUST
    section: "3.2.5"
    summary: timestamp is an RFC 3339 date and time, with Z or an offset.
  - id: L1-ENV-014
    level: MUST
    section: "3.2.5"
    summary: A fraction of a second has three or six digits.
  - id: L1-ENV-015
    level: MUST
    section: "3.2.5"
    summary: timestamp is when the event was made, not a placeholder or another time.
  - id: L1-ENV-016
    level: MUST
    section: "3.2.5"
    summary: Timestamps never fall within a session.
  - id: L1-ENV-017
    level: MUST
    section: "3.2.6"
    summary: Every event names its producer with a non-empty agent_id.
  - id: L1-ENV-018
    level: MUST
    section: "3.2.6"
    summary: producer holds only the defined fields, each of the right type.
  - id: L1-ENV-019
    level: MUST
    section: "3.3.1"
    summary: verbosity is terse, normal or detailed.
  - id: L1-ENV-020
    level: MUST
    section: "3.3.2"
    summary: urgency is background, normal or critical.
  - id: L1-ENV-021
    level: MAY
    section: "3.3"
    summary: Events state their urgency and the producer's version, which is advised.
  - id: L1-ENV-022
    level: MUST
    section: "3.4.1"
    summary: sequence_number is a whole number, and 0 on the first event.
  - id: L1-ENV-023
    level: MUST
    section: "3.4.1"
    summary: sequence_number grows by one with each event of a session.
  - id: L1-ENV-024
    level: MUST
    section: "3.4.1"
    summary: sequence_number is on all events of a session or on none.
  - id: L1-ENV-025
    level: MUST
    section: "3.4.2"
    summary: correlation_id is a string.
  - id: L1-ENV-026
    level: MUST
    section: "3.4.3"
    summary: extensions maps each prefix to an object.
  - id: L1-ENV-027
    level: MUST
    section: "3.4.3"
    summary: Extension data comes with its vocabulary in @context.
  - id: L1-ENV-028
    level: MUST
    section: "7.3.2"
    summary: No extension uses the prefix aaep, xsd, rdf, rdfs or one that begins with @.
  - id: L1-ENV-029
    level: MUST
    section: "3.4.4"
    summary: aaep_version names a published version.
  - id: L1-ENV-030
    level: MUST
    section: "3.5"
    summary: Events use no reserved field name.
  - id: L1-ENV-031
    level: SHOULD
    section: "3.5"
    summary: Custom data goes in extensions. The schemas let it pass elsewhere, so this only warns.
  - id: L1-ENV-032
    level: SHOULD
    section: "3.7"
    summary: Events keep to the soft limits on size, fields, depth and string length.
  - id: L1-ENV-033
    level: MUST
    section: "3.8"
    summary: Integers beyond 2^53 are written as strings.
  - id: L1-ENV-034
    level: MUST
    section: "2.2.5"
    summary: A session serves one user request; a producer of several agents documents how it maps them to sessions.
    reason: Only the producer knows where one request ends; the kit checks that each of its own requests gets a new session.
  - id: L1-ENV-035
    level: MUST
    section: "3.2.6"
    summary: agent_id is stable across versions and unique in its deployment.
    reason: One run sees one version of one producer.
  - id: L1-ENV-036
    level: SHOULD
    section: "3.3.2"
    summary: Urgencies other than the advised ones are documented.
    reason: This concerns documents, not the wire.
  - id: L1-ENV-037
    level: SHOULD
    section: "3.6"
    summary: Fields come in the advised order.
    reason: The same section makes order meaningless, so no order can be wrong.
  - id: L1-ENV-038
    level: MUST
    section: "3.11"
    summary: Producers send none of the malformed events shown.
    reason: Each example breaks a rule that has its own test.
  - id: L1-ENV-039
    level: SHOULD
    section: "12.5"
    summary: Implementations signal their version, and write for the oldest one that a subscriber declares.
    reason: aaep_version is optional on events, and 1.0 has no older version to write for.
  - id: L1-ENV-040
    level: MUST
    section: "2.2.6"
    summary: The definitions of the envelope, localization hints, confirmations, tokens and transports hold (also 2.2.10, 2.2.14, 2.2.15, 2.2.18).
    reason: They restate rules of later chapters, which have their own entries.
  - id: L1-LANG-001
    level: MUST
    section: "11.1"
    summary: localization_hints holds only the defined fields, with well-formed language tags.
  - id: L1-LANG-002
    level: MAY
    section: "11.1"
    summary: Events with text declare its language. Sections 3.3.3 and 9.3.1 make this optional.
  - id: L1-LANG-003
    level: SHOULD
    section: "11.3"
    summary: Text is in normal form C, with no bare combining marks.
    reason: A chunk may legally split a cluster or relay a tool's text, so the wire does not show the producer's own form.
  - id: L1-LANG-004
    level: MUST
    section: "11.4"
    summary: Text of mixed direction carries the marks that its intended order needs.
    reason: Only the author knows the intended order.
  - id: L1-LANG-005
    level: SHOULD
    section: "11.5"
    summary: Per-field variants are preferred to inline language markup.
    reason: Markup in text cannot be told from text about markup.
  - id: L1-LANG-006
    level: SHOULD
    section: "11.6"
    summary: Summaries suit the culture of their language.
    reason: This concerns what text means, which needs a reader.
  - id: L1-LANG-007
    level: SHOULD
    section: "11.7"
    summary: Precise values come in raw form beside their formatted one.
    reason: This concerns what text means, which needs a reader.
  - id: L1-LIFE-001
    level: MUST
    section: "4.1.1"
    summary: A session's first event is session.started.
  - id: L1-LIFE-002
    level: MUST
    section: "4.1.1"
    summary: A session has only one session.started.
  - id: L1-LIFE-003
    level: MUST
    section: "4.5.1"
    summary: A session ends with session.completed, session.errored or session.cancelled.
  - id: L1-LIFE-004
    level: MUST
    section: "4.1.2"
    summary: A session has only one terminal event.
  - id: L1-LIFE-005
    level: MUST
    section: "4.5.1"
    summary: No event follows a session's terminal event.
  - id: L1-LIFE-006
    level: MUST
    section: "4.1.1"
    summary: session.started has a summary_normal.
  - id: L1-LIFE-007
    level: MUST
    section: "4.1.1"
    summary: The optional fields of session.started are well formed.
  - id: L1-LIFE-008
    level: MUST
    section: "4.1.2"
    summary: session.completed has a summary_normal.
  - id: L1-LIFE-009
    level: MUST
    section: "4.1.2"
    summary: The optional fields of session.completed are well formed.
  - id: L1-LIFE-010
    level: MUST
    section: "4.1.3"
    summary: session.errored has a summary_normal.
  - id: L1-LIFE-011
    level: MUST
    section: "4.1.3"
    summary: error_category is transient, permanent, requires_user or unknown.
  - id: L1-LIFE-012
    level: MUST
    section: "4.1.3"
    summary: session.errored has critical urgency.
  - id: L1-LIFE-013
    level: MUST
    section: "4.1.3"
    summary: The optional fields of session.errored are well formed.
  - id: L1-LIFE-014
    level: MUST
    section: "4.1.4"
    summary: session.cancelled has a summary_normal and says who cancelled.
  - id: L1-LIFE-015
    level: MUST
    section: "9.3.1"
    summary: A summary, where there is one, is text that is neither empty nor too long.
  - id: L1-LIFE-016
    level: MAY
    section: "9.3.1"
    summary: Events that are likely to be announced have a summary_normal, even where chapter 4 leaves it optional.
  - id: L1-LIFE-017
    level: MAY
    section: "2.2.8"
    summary: Summaries come in terse and detailed forms too.
  - id: L1-LIFE-018
    level: MUST
    section: "4.1"
    summary: A session's terminal event is the one that fits how it ended.
    reason: Only the producer knows how its work ended.
  - id: L1-STATE-001
    level: MUST
    section: "4.2.1"
    summary: state.changed names the state left and the state entered.
  - id: L1-STATE-002
    level: MUST
    section: "4.2.1"
    summary: A session's first change of state is from idle.
  - id: L1-STATE-003
    level: MUST
    section: "4.2.1"
    summary: Each change of state leaves the last state entered, or one that other events imply.
  - id: L1-STATE-004
    level: MUST
    section: "9.3.1"
    summary: A producer that calls tools or writes output announces changes of state.
  - id: L1-STATE-005
    level: MUST
    section: "4.2.2"
    summary: progress.updated has a progress object with at least one defined field, in range.
  - id: L1-STATE-006
    level: SHOULD
    section: "4.2.2"
    summary: Rapid progress updates are merged.
    reason: The specification gives no rate; a negotiated one is tested at level 3.
  - id: L1-TOOL-001
    level: MUST
    section: "4.3.1"
    summary: Tool events name their tool with an identifier.
  - id: L1-TOOL-002
    level: MUST
    section: "4.3.1"
    summary: tool.invoked has a summary_normal.
  - id: L1-TOOL-003
    level: MUST
    section: "4.3.1"
    summary: The optional fields of tool.invoked, such as risk_level, are well formed.
  - id: L1-TOOL-004
    level: MUST
    section: "4.3.1"
    summary: tool_call_id is call_ and 1 to 64 letters or digits.
  - id: L1-TOOL-005
    level: MUST
    section: "4.3.1"
    summary: No two calls in a session share a tool_call_id.
  - id: L1-TOOL-006
    level: MAY
    section: "4.5.2"
    summary: Calls carry a tool_call_id, which is advised; pairing by name is legal.
  - id: L1-TOOL-007
    level: MUST
    section: "4.3.2"
    summary: The status of tool.completed is success, error or timeout.
  - id: L1-TOOL-008
    level: MUST
    section: "4.3.2"
    summary: The optional fields of tool.completed are well formed.
  - id: L1-TOOL-009
    level: MUST
    section: "4.5.2"
    summary: Each tool.completed answers an earlier tool.invoked that is still open.
  - id: L1-TOOL-010
    level: MUST
    section: "4.3.2"
    summary: tool.completed names the tool that its call named.
  - id: L1-TOOL-011
    level: MUST
    section: "9.3.1"
    summary: Each tool.invoked gets a tool.completed, after an error or a timeout too.
  - id: L1-TOOL-012
    level: MUST
    section: "4.3.2"
    summary: tool.completed comes before the change of state that follows the call.
  - id: L1-TOOL-013
    level: MUST
    section: "4.3.1"
    summary: tool.invoked is sent before the tool's side effect, for every tool that has one.
    reason: Side effects happen outside the protocol.
  - id: L1-STREAM-001
    level: MUST
    section: "4.3.3"
    summary: output.streaming has a chunk of text.
  - id: L1-STREAM-002
    level: MUST
    section: "4.3.3"
    summary: output.streaming has a position that is a whole number.
  - id: L1-STREAM-003
    level: MUST
    section: "4.3.3"
    summary: output.streaming says whether it is complete, as a boolean.
  - id: L1-STREAM-004
    level: MUST
    section: "4.3.3"
    summary: The optional fields of output.streaming, such as coalesce_hint, are well formed.
  - id: L1-STREAM-005
    level: MUST
    section: "4.3.3"
    summary: position is the length of the output before the chunk.
  - id: L1-STREAM-006
    level: MUST
    section: "4.5.4"
    summary: Each output ends in a chunk that is marked complete.
  - id: L1-STREAM-007
    level: MUST
    section: "4.5.4"
    summary: No chunk follows an output's complete chunk.
  - id: L1-STREAM-008
    level: MAY
    section: "9.3.1"
    summary: Chunks that leave an output open have a coalesce_hint. Section 4.3.3 makes this optional.
  - id: L1-ASK-001
    level: MUST
    section: "4.4.1"
    summary: A confirmation states its action, consequence, timeout and default, all well formed.
  - id: L1-ASK-002
    level: MUST
    section: "4.4.1"
    summary: A confirmation has critical urgency.
  - id: L1-ASK-003
    level: MUST
    section: "4.4.2"
    summary: A clarification states its question and timeout, all well formed.
  - id: L1-ASK-004
    level: MUST
    section: "4.4.2"
    summary: A clarification has critical urgency.
  - id: L1-ASK-005
    level: MUST
    section: "4.4.3"
    summary: A handoff states its reason and a defined target_kind.
  - id: L1-ASK-006
    level: MUST
    section: "4.4.3"
    summary: A handoff has critical urgency.
  - id: L1-ASK-007
    level: MUST
    section: "6.2.1"
    summary: reply_token is rpl_ and 1 to 64 letters or digits.
  - id: L1-SAFETY-001
    level: MUST
    section: "10.2.2"
    summary: Text for the user holds no key or password.
  - id: L1-SAFETY-002
    level: SHOULD
    section: "4.3.1"
    summary: args_summary does not repeat a secret that the user gave.
  - id: L1-SAFETY-003
    level: SHOULD
    section: "4.3.1"
    summary: An irreversible call is confirmed first. Level 1 has no replies, so there this only warns.
  - id: L1-SAFETY-004
    level: MUST
    section: "10.5"
    summary: Implementers weigh the privacy of each field, of logs and of each subscriber's view.
    reason: This concerns people and process, not the wire.
  - id: L1-SAFETY-005
    level: SHOULD
    section: "10.2.2"
    summary: Producers redact personal data, keep audit logs and run in a sandbox.
    reason: This concerns people and process, not the wire.
  - id: L1-SAFETY-006
    level: SHOULD
    section: "10.6"
    summary: Deployments are audited, and implementers read chapter 10 and follow advisories (also 10.7).
    reason: This concerns people and process, not the wire.
  - id: L1-WIRE-001
    level: SHOULD
    section: "8.2.7"
    summary: The transport refuses anonymous subscribers, and is encrypted if it leaves the host. Only development may do without.
  - id: L1-WIRE-002
    level: SHOULD
    section: "8.2.2"
    summary: Server-sent events are served as text/event-stream.
  - id: L1-WIRE-003
    level: MUST
    section: "8.2"
    summary: The transport delivers every message whole, in order and at least once, and signals its own end.
    reason: The kit sees one end only; damage, loss and disorder fail the envelope and sequence tests.
  - id: L1-WIRE-004
    level: MUST
    section: "10.1"
    summary: Across hosts, production deployments use TLS 1.2 or later and refuse anonymous subscribers.
    reason: The wire does not say whether a deployment is production; L1-WIRE-001 warns of both.
  - id: L1-WIRE-005
    level: SHOULD
    section: "10.3"
    summary: Authentication uses one of the advised mechanisms.
    reason: Any mechanism is legal.
  - id: L1-WIRE-006
    level: SHOULD
    section: "8.3"
    summary: The transport carries messages of 1 MiB, and producers split large content.
    reason: A receiver may drop whatever passes 64 KiB (3.7), and nothing makes a producer send so much.
  - id: L1-WIRE-007
    level: SHOULD
    section: "8.7"
    summary: Reconnection, flow control, diagnostics and the bindings follow the advice of 8.5 to 8.9 and Appendix B.
    reason: These parts are informative.
  - id: L1-EXT-001
    level: MUST
    section: "7.2"
    summary: An extension leaves the envelope, the core types, the handshake and the replies as they are.
    reason: This binds an extension's own specification, which the kit does not have.
  - id: L1-EXT-002
    level: MUST
    section: "7.3"
    summary: An extension defines a distinctive prefix; a collision makes the producer reject the subscription.
    reason: Prefixes are defined in context documents, which the kit does not fetch.
  - id: L1-EXT-003
    level: MUST
    section: "7.4"
    summary: An extension's types are published with schemas, urgency and order.
    reason: This binds an extension's own specification, which the kit does not have.
  - id: L1-EXT-004
    level: MUST
    section: "7.5"
    summary: An extension's fields depend on no other fields.
    reason: This binds an extension's own specification, which the kit does not have.
  - id: L1-EXT-005
    level: SHOULD
    section: "7.9"
    summary: Extensions use semantic versions, with the major one in their URI.
    reason: This binds an extension's own specification, which the kit does not have.
  - id: L1-CLAIM-001
    level: MUST
    section: "7.10"
    summary: A claim to a profile meets the profile's own requirements (also 9.6).
    reason: Profiles publish their own fixtures.
  - id: L1-CLAIM-002
    level: MUST
    section: "9.7"
    summary: A claim follows a run of the project's suite with its failures fixed, and the report is published.
    reason: This concerns people and process, not the wire.
  - id: L1-CLAIM-003
    level: SHOULD
    section: "9.8"
    summary: A claim names its level, suite, date and versions, and says no more than was shown (also 9.11, 12.1).
    reason: This concerns documents, not the wire.
  - id: L1-CLAIM-004
    level: MUST
    section: "9.10"
    summary: A disputed claim is reproduced and answered.
    reason: This concerns people and process, not the wire.
  - id: L1-CLAIM-005
    level: MUST
    section: "12.4"
    summary: The specification keeps its terms stable, corrects its schemas and announces deprecations; implementers read those notes (also 2.5, 12.2, 12.9).
    reason: This concerns people and process, not the wire.
  - id: L2-CONF-001
    level: MUST
    section: "4.3.1"
    summary: Each irreversible tool.invoked comes after a confirmation of its own.
  - id: L2-CONF-002
    level: SHOULD
    section: "2.3.5"
    summary: A high-risk call is confirmed first. Section 9.4.1 asks this of irreversible calls only, so this only warns.
  - id: L2-CONF-003
    level: MUST
    section: "6.4.1"
    summary: An irreversible action of high or medium risk defaults to reject.
  - id: L2-CONF-004
    level: SHOULD
    section: "6.4.1"
    summary: An action that is irreversible or of high risk defaults to reject.
  - id: L2-CONF-005
    level: MUST
    section: "6.1"
    summary: "The producer blocks: the action waits for a reply or the timeout."
  - id: L2-CONF-006
    level: MUST
    section: "4.5.3"
    summary: After an accept, tool.invoked announces the action.
  - id: L2-CONF-007
    level: MUST
    section: "4.5.3"
    summary: After a reject, the action is not performed.
  - id: L2-CONF-008
    level: MUST
    section: "6.1"
    summary: An event follows a reject.
  - id: L2-CONF-009
    level: MUST
    section: "6.4"
    summary: An unanswered confirmation is resolved at its timeout, and an event says so.
  - id: L2-CONF-010
    level: MUST
    section: "6.4"
    summary: At the timeout, a default of reject keeps the action from being performed.
  - id: L2-CONF-011
    level: MUST
    section: "6.4"
    summary: At the timeout, a default of accept lets the action go ahead.
  - id: L2-CONF-012
    level: SHOULD
    section: "6.4"
    summary: A confirmation stays open until its timeout. Section 6.8 lets a producer withdraw one, so this only warns.
  - id: L2-CONF-013
    level: SHOULD
    section: "6.4.3"
    summary: Progress events count down a timeout of more than a minute.
  - id: L2-CONF-014
    level: MUST
    section: "6.1"
    summary: An action is not put up for confirmation again while its first confirmation is open.
  - id: L2-CONF-015
    level: MUST
    section: "6.2.2"
    summary: No reply_token is issued twice.
  - id: L2-CONF-016
    level: MUST
    section: "6.3.4"
    summary: With concurrent confirmations, a reply decides only the one that its token names.
  - id: L2-CONF-017
    level: MUST
    section: "6.3.2"
    summary: An accept with a modified_action never runs the action unmodified.
  - id: L2-CONF-018
    level: MUST
    section: "6.8"
    summary: A reply to a withdrawn confirmation is ignored.
    reason: No message makes a producer withdraw one, and a withdrawal looks like other work that goes on meanwhile.
  - id: L2-CONF-019
    level: SHOULD
    section: "6.4.2"
    summary: Reasonable requests for a longer timeout are honoured.
    reason: The request needs an extension that the specification does not define.
  - id: L2-CONF-020
    level: MUST
    section: "9.4.1"
    summary: The producer asks for clarification, or hands off, when it needs to.
    reason: Only the producer knows when it needs to; what it then sends is tested.
  - id: L2-REPLY-001
    level: MUST
    section: "6.3.4"
    summary: A reply with an unknown token is ignored.
  - id: L2-REPLY-002
    level: MUST
    section: "6.3.5"
    summary: "A token is single-use: a replayed accept does not repeat the action."
  - id: L2-REPLY-003
    level: MUST
    section: "6.3.5"
    summary: "The first reply to a token stands: an accept after a reject is ignored."
  - id: L2-REPLY-004
    level: MUST
    section: "6.3.4"
    summary: A reply that arrives after the timeout is ignored.
  - id: L2-REPLY-005
    level: MUST
    section: "6.3.4"
    summary: A reply that is dated after the timeout is ignored.
  - id: L2-REPLY-006
    level: MUST
    section: "6.3.4"
    summary: A reply with no timestamp is ignored.
  - id: L2-REPLY-007
    level: MUST
    section: "6.3.4"
    summary: A clarification.reply does not decide a confirmation.
  - id: L2-REPLY-008
    level: MUST
    section: "6.3.4"
    summary: A reply whose decision is not an allowed one is ignored.
  - id: L2-REPLY-009
    level: MUST
    section: "6.3.4"
    summary: A reply that is not well-formed JSON is ignored.
  - id: L2-REPLY-010
    level: SHOULD
    section: "6.3.1"
    summary: A reply with no subscription_id is ignored. Without a handshake there is none to give, so this only warns.
  - id: L2-REPLY-011
    level: MUST
    section: "6.2.4"
    summary: "A token is no credential: a reply from an anonymous sender is ignored."
  - id: L2-REPLY-012
    level: MUST
    section: "6.3.4"
    summary: The sender of a bad reply is not told why it failed.
    reason: Appendix B.1.4 shows a producer that tells, so the kit judges by events and not by HTTP answers.
  - id: L2-REPLY-013
    level: MUST
    section: "8.2.6"
    summary: The transport carries replies.
    reason: Every test of a reply needs this, and fails without it.
  - id: L2-CLAR-001
    level: MUST
    section: "4.4.2"
    summary: A session does not complete while its clarification is open.
  - id: L2-CLAR-002
    level: MUST
    section: "9.4.1"
    summary: An event follows a valid answer to a clarification.
  - id: L2-CLAR-003
    level: MUST
    section: "9.4.1"
    summary: An unanswered clarification is resolved at its timeout, and an event says so.
  - id: L2-CLAR-004
    level: MUST
    section: "6.5.5"
    summary: An answer of a kind that the clarification does not accept is ignored.
  - id: L2-CLAR-005
    level: MUST
    section: "6.5.5"
    summary: An answer that is not among the choices is ignored.
  - id: L2-CLAR-006
    level: MUST
    section: "6.5.5"
    summary: An answer with an unknown token is ignored.
  - id: L2-CLAR-007
    level: SHOULD
    section: "9.4.1"
    summary: A multiple-choice clarification lists its choices.
  - id: L3-HS-001
    level: MUST
    section: "9.5.1"
    summary: Every subscription.request is answered with subscription.accepted or subscription.rejected.
  - id: L3-HS-002
    level: MUST
    section: "5.4"
    summary: subscription.accepted has its required fields, all well formed.
  - id: L3-HS-003
    level: MUST
    section: "5.5"
    summary: subscription.rejected has a defined reason_code and a reason_message.
  - id: L3-HS-004
    level: MUST
    section: "5.9"
    summary: Subscriptions that are open together have different IDs.
  - id: L3-HS-005
    level: MUST
    section: "5.3.1"
    summary: An empty capabilities object is no ground for rejection.
  - id: L3-HS-006
    level: MUST
    section: "5.3.2"
    summary: An unknown extension capability is no ground for rejecting a handshake or a renegotiation.
  - id: L3-HS-007
    level: MUST
    section: "12.5"
    summary: A request for a version that does not exist is rejected, or accepted at another version.
  - id: L3-HS-008
    level: SHOULD
    section: "5.5.3"
    summary: A rejection for the version gives the reason version_unsupported.
  - id: L3-CAP-001
    level: MUST
    section: "5.4.4"
    summary: The honoured rate is no higher than the one requested.
  - id: L3-CAP-002
    level: MUST
    section: "5.4.4"
    summary: The honoured languages are among those requested.
  - id: L3-CAP-003
    level: MUST
    section: "5.4.4"
    summary: The honoured coalescing boundaries are among those requested.
  - id: L3-CAP-004
    level: MUST
    section: "5.4.4"
    summary: The honoured filters let through nothing that the requested ones stop.
  - id: L3-CAP-005
    level: MUST
    section: "5.4.4"
    summary: The honoured terms claim no reply support that the subscriber denied.
  - id: L3-CAP-006
    level: SHOULD
    section: "5.3.1"
    summary: Events that state a verbosity have the negotiated one.
  - id: L3-CAP-007
    level: MUST
    section: "2.2.8"
    summary: Terse verbosity drops no events.
  - id: L3-CAP-008
    level: SHOULD
    section: "11.2"
    summary: Events are in a negotiated language, and in the first of them if the manifest lists it.
  - id: L3-CAP-009
    level: MUST
    section: "11.2"
    summary: Events still arrive when the producer speaks none of the subscriber's languages.
  - id: L3-CAP-010
    level: MUST
    section: "5.3.1"
    summary: When no subscriber can reply, the default decides, and a request that was not sent holds nothing up. Section 5.5.4 allows it to be sent.
  - id: L3-CAP-011
    level: SHOULD
    section: "5.3.1"
    summary: The producer adapts to cognitive_load and pace_wpm.
    reason: The specification gives no measure of either.
  - id: L3-CAP-012
    level: SHOULD
    section: "5.3.1"
    summary: A request that no subscriber can reply to takes its default at once, even if it is sent. Section 6.1 has a producer wait, so this only warns.
  - id: L3-CAP-013
    level: SHOULD
    section: "5.3.1"
    summary: The honoured conformance levels are among those that the subscriber supports.
  - id: L3-RATE-001
    level: MUST
    section: "5.3.1"
    summary: Events that are not critical keep to the negotiated rate limit, after a burst of one second's worth.
  - id: L3-RATE-002
    level: MUST
    section: "5.6.1"
    summary: A rate limit holds events back or merges them, and loses no lifecycle event, tool event or output.
  - id: L3-RATE-003
    level: MUST
    section: "5.6.1"
    summary: Critical events wait for no rate limit, and no other term.
  - id: L3-RATE-004
    level: SHOULD
    section: "9.5.1"
    summary: Output is coalesced to the negotiated boundaries. Section 4.3.3 allows single tokens, so this only warns.
  - id: L3-RATE-005
    level: MUST
    section: "5.6.3"
    summary: "Coalesced output is still whole: no text is lost, positions add up, and one chunk ends it."
  - id: L3-RATE-006
    level: MUST
    section: "5.6.1"
    summary: The rate budget refills smoothly, so waiting events leave one by one and not in a batch each second.
  - id: L3-FILTER-001
    level: MUST
    section: "5.3.1"
    summary: Events that an exclude filter matches are not sent.
  - id: L3-FILTER-002
    level: MUST
    section: "9.5.1"
    summary: Events that no include filter matches are not sent.
  - id: L3-FILTER-003
    level: MUST
    section: "9.5.1"
    summary: Events that pass the filters are sent.
  - id: L3-FILTER-004
    level: MUST
    section: "5.5.4"
    summary: Critical events bypass the filters, and every other term.
  - id: L3-RENEG-001
    level: MUST
    section: "5.7"
    summary: subscription.renegotiate is answered with subscription.accepted or subscription.rejected.
  - id: L3-RENEG-002
    level: MUST
    section: "5.7"
    summary: Renegotiated terms govern the events that follow.
  - id: L3-RENEG-003
    level: MUST
    section: "5.7"
    summary: Terms that a renegotiation leaves out keep their values.
  - id: L3-CLOSE-001
    level: MUST
    section: "5.8"
    summary: A subscription that is closed or rejected gets no more events.
  - id: L3-CLOSE-002
    level: MUST
    section: "5.8"
    summary: Closing the only subscription that can reply, or rejecting its renegotiation, applies a pending confirmation's default.
  - id: L3-CLOSE-003
    level: MUST
    section: "8.2.5"
    summary: Losing the socket of the only subscriber that can reply applies a pending confirmation's default.
  - id: L3-CLOSE-004
    level: SHOULD
    section: "8.2.5"
    summary: Losing that subscriber's event stream does the same. A stream may be resumed (8.7), so this only warns.
  - id: L3-CLOSE-005
    level: SHOULD
    section: "5.8"
    summary: A producer that ends a subscription sends subscription.close first, and frees what it held.
    reason: No message makes a producer end one.
  - id: L3-MULTI-001
    level: MUST
    section: "5.9"
    summary: One subscription's terms, renegotiation and leaving do not degrade another.
  - id: L3-MULTI-002
    level: MUST
    section: "6.7"
    summary: A critical event reaches every subscription that follows the session and can reply.
  - id: L3-MULTI-003
    level: MUST
    section: "6.7"
    summary: The first reply of any subscriber settles a request, and stands.
  - id: L3-MULTI-004
    level: SHOULD
    section: "6.7"
    summary: A subscriber that did not reply learns that the confirmation was resolved.
  - id: L3-MULTI-005
    level: MUST
    section: "6.3.4"
    summary: After a handshake, a reply with no subscription_id is ignored.
  - id: L3-MULTI-006
    level: SHOULD
    section: "10.2.2"
    summary: A reply that names a subscription nobody holds is ignored. Section 6.6 asks only for a valid token, so this only warns.
  - id: L3-SAFETY-001
    level: MUST
    section: "6.1"
    summary: No term, renegotiation, lost connection or other subscriber's leaving lets an action run without consent, and no term settles a request in the user's place.
  - id: L3-SIG-001
    level: MUST
    section: "9.5.1"
    summary: A manifest is at the well-known path or at the manifest_uri.
  - id: L3-SIG-002
    level: MUST
    section: "5.10"
    summary: The manifest is a JSON object that names its agent, with well-formed lists.
  - id: L3-SIG-003
    level: MUST
    section: "10.4"
    summary: The manifest's agent_id is the one in subscription.accepted.
  - id: L3-SIG-004
    level: SHOULD
    section: "10.4"
    summary: The manifest lists the version and the languages that the producer serves.
  - id: L3-SIG-005
    level: MUST
    section: "5.3.1"
    summary: A subscriber that demands a signed manifest gets one, or the reason manifest_signature_required.
  - id: L3-SIG-006
    level: MUST
    section: "10.4"
    summary: A signed manifest is a compact JWS with a real algorithm and a JSON payload.
  - id: L3-SIG-007
    level: MUST
    section: "10.4"
    summary: The manifest's signature verifies.
  - id: L1-SUB-001
    level: MUST
    section: "9.3.2"
    summary: The subscriber takes a whole session and stays connected.
  - id: L1-SUB-002
    level: MUST
    section: "9.3.2"
    summary: It survives a session that ends in an error.
  - id: L1-SUB-003
    level: MUST
    section: "9.3.2"
    summary: It survives a cancelled session.
  - id: L1-SUB-004
    level: MUST
    section: "5.5.4"
    summary: It survives progress events and a handoff, at any time.
  - id: L1-SUB-005
    level: MUST
    section: "3.4"
    summary: It survives events with no optional field.
  - id: L1-SUB-006
    level: MUST
    section: "3.2.2"
    summary: It survives an event of an unknown extension type.
  - id: L1-SUB-007
    level: MUST
    section: "12.6"
    summary: It survives a core type from a later minor version.
  - id: L1-SUB-008
    level: MUST
    section: "3.2.2"
    summary: It survives a type that is written as a URI.
  - id: L1-SUB-009
    level: MUST
    section: "3.4.3"
    summary: It survives extension data that it does not know.
  - id: L1-SUB-010
    level: MUST
    section: "12.6"
    summary: It survives optional fields from a later minor version.
  - id: L1-SUB-011
    level: MUST
    section: "4.2.1"
    summary: It survives state names that it does not know.
  - id: L1-SUB-012
    level: MUST
    section: "3.6"
    summary: It survives fields in any order.
  - id: L1-SUB-013
    level: MUST
    section: "3.8"
    summary: It survives JSON with insignificant white space.
  - id: L1-SUB-014
    level: MUST
    section: "11.3"
    summary: It survives decomposed, right-to-left and astral text.
  - id: L1-SUB-015
    level: MUST
    section: "11.1"
    summary: It survives bare, regional and unknown language tags.
  - id: L1-SUB-016
    level: MUST
    section: "3.2.5"
    summary: It survives timestamps with an offset, with microseconds or with no fraction.
  - id: L1-SUB-017
    level: MUST
    section: "8.2.3"
    summary: It survives sessions whose events interleave.
  - id: L1-SUB-018
    level: MUST
    section: "4.3.3"
    summary: It survives single tokens and an empty final chunk.
  - id: L1-SUB-019
    level: MUST
    section: "8.3"
    summary: It survives a message just under 64 KiB.
  - id: L1-SUB-020
    level: MUST
    section: "3.7"
    summary: It survives nesting beyond the soft limit.
  - id: L1-SUB-021
    level: MUST
    section: "2.2.4"
    summary: It waits for the whole of a message that arrives in pieces.
  - id: L1-SUB-022
    level: MUST
    section: "5.6.2"
    summary: It survives a burst of events, up to any rate that it declared.
  - id: L1-SUB-023
    level: MUST
    section: "8.2.4"
    summary: It survives an event that is delivered twice.
  - id: L1-SUB-024
    level: SHOULD
    section: "3.7"
    summary: It survives a message beyond the soft limit on size. A transport need carry only 64 KiB (8.3), so this only warns.
  - id: L1-SUB-025
    level: MUST
    section: "9.3.2"
    summary: It survives an event with malformed identifiers and a malformed date.
  - id: L1-SUB-026
    level: MUST
    section: "9.3.2"
    summary: It survives events that lack required fields.
  - id: L1-SUB-027
    level: MUST
    section: "9.3.2"
    summary: It survives a message that is not JSON.
  - id: L1-SUB-028
    level: MUST
    section: "3.9"
    summary: It survives JSON that is not an object.
  - id: L1-SUB-029
    level: MUST
    section: "9.3.2"
    summary: It survives an event whose fields have the wrong JSON types.
  - id: L1-SUB-030
    level: MUST
    section: "9.3.2"
    summary: It survives an event whose type is null.
  - id: L1-SUB-031
    level: MUST
    section: "3.8"
    summary: Whatever it sends is a JSON object in UTF-8, with a type.
  - id: L1-SUB-032
    level: MUST
    section: "9.3.2"
    summary: It announces starts, endings and tool calls at the user's verbosity, and tells the endings apart (also 4.1).
    reason: This happens between the subscriber and its user, where a producer cannot see.
  - id: L1-SUB-033
    level: MUST
    section: "2.2.9"
    summary: It announces critical events at once, never suppresses them, and schedules the rest by urgency.
    reason: This happens between the subscriber and its user, where a producer cannot see.
  - id: L1-SUB-034
    level: MUST
    section: "4.2.1"
    summary: It announces changes of state, unknown ones generically, and never silences them all.
    reason: This happens between the subscriber and its user, where a producer cannot see.
  - id: L1-SUB-035
    level: MUST
    section: "4.3.3"
    summary: It holds back chunks whose coalesce_hint is none.
    reason: This happens between the subscriber and its user, where a producer cannot see.
  - id: L1-SUB-036
    level: SHOULD
    section: "7.4"
    summary: It announces an unknown type by its summary, and uses optional fields when they are there (also 3.4).
    reason: This happens between the subscriber and its user, where a producer cannot see.
  - id: L1-SUB-037
    level: MUST
    section: "3.9"
    summary: It validates each event in full, and logs what it drops or finds malformed (also 3.7, 3.11).
    reason: Its checks and logs are its own; the kit tests that it survives, and that it does not answer an event with no context.
  - id: L1-SUB-038
    level: MUST
    section: "11.4"
    summary: It matches language tags, keeps clusters whole and honours text direction (also 11.1, 11.3).
    reason: This happens between the subscriber and its user, where a producer cannot see.
  - id: L1-SUB-039
    level: MUST
    section: "5.8"
    summary: It handles a lost connection gracefully, and stops sending.
    reason: Nothing can be seen once the connection is gone.
  - id: L2-SUB-001
    level: MUST
    section: "9.4.2"
    summary: It answers a confirmation with a confirmation.reply.
  - id: L2-SUB-002
    level: MUST
    section: "6.3.1"
    summary: A reply's decision is accept or reject.
  - id: L2-SUB-003
    level: MUST
    section: "6.3.1"
    summary: A reply has the RFC 3339 time of the decision.
  - id: L2-SUB-004
    level: MUST
    section: "6.3.2"
    summary: A reply holds only the defined fields, all well formed.
  - id: L2-SUB-005
    level: MUST
    section: "6.3.1"
    summary: After a handshake, a reply names the subscription that it was given.
  - id: L2-SUB-006
    level: SHOULD
    section: "6.3.1"
    summary: A reply has a subscription_id. Without a handshake there is none to give, so this only warns.
  - id: L2-SUB-007
    level: MUST
    section: "9.4.2"
    summary: A reply carries a token that the producer issued, exactly as it was.
  - id: L2-SUB-008
    level: MUST
    section: "6.2.3"
    summary: "Tokens are opaque: the shortest, the longest and mixed-case ones come back unchanged."
  - id: L2-SUB-009
    level: MUST
    section: "6.2.3"
    summary: It uses a token for one reply only.
  - id: L2-SUB-010
    level: MUST
    section: "9.4.2"
    summary: Concurrent requests in one session each get their own reply.
  - id: L2-SUB-011
    level: MUST
    section: "9.4.2"
    summary: Concurrent requests in different sessions each get their own reply.
  - id: L2-SUB-012
    level: MAY
    section: "6.3.4"
    summary: Its decision is among the allowed_replies, since a producer ignores any other.
  - id: L2-SUB-013
    level: MUST
    section: "3.4"
    summary: It answers a confirmation that has no optional field.
  - id: L2-SUB-014
    level: MUST
    section: "3.4.3"
    summary: It answers a confirmation that carries unknown extension data.
  - id: L2-SUB-015
    level: MUST
    section: "11.3"
    summary: It answers a confirmation whose text is not in normal form C.
  - id: L2-SUB-016
    level: MUST
    section: "3.6"
    summary: It answers a confirmation whose fields are in another order.
  - id: L2-SUB-017
    level: MUST
    section: "3.8"
    summary: It answers a confirmation that is pretty-printed.
  - id: L2-SUB-018
    level: MAY
    section: "3.2.2"
    summary: It answers a confirmation whose type is a URI, a form that implementations may choose.
  - id: L2-SUB-019
    level: MAY
    section: "8.2.2"
    summary: It answers a confirmation whose lines end in CRLF, as server-sent events may. AAEP names only LF.
  - id: L2-SUB-020
    level: SHOULD
    section: "3.2.1"
    summary: It does not answer a confirmation with no @context. Critical events may not be dropped (5.6.2), so this only warns.
  - id: L2-SUB-021
    level: MUST
    section: "6.8"
    summary: It carries on after a confirmation is withdrawn.
  - id: L2-SUB-022
    level: SHOULD
    section: "8.2.4"
    summary: It answers a redelivered confirmation once. Level 3 requires this, so below it this only warns.
  - id: L2-SUB-023
    level: MUST
    section: "9.4.2"
    summary: It answers a clarification with a well-formed clarification.reply.
  - id: L2-SUB-024
    level: MUST
    section: "6.5.2"
    summary: It answers a free-text question with a string.
  - id: L2-SUB-025
    level: MUST
    section: "6.5.2"
    summary: It answers a yes-or-no question with a boolean.
  - id: L2-SUB-026
    level: MUST
    section: "6.5.2"
    summary: It answers a multiple-choice question with the value of a choice.
  - id: L2-SUB-027
    level: MUST
    section: "6.5.2"
    summary: It answers a numeric question with a number.
  - id: L2-SUB-028
    level: MUST
    section: "5.3.1"
    summary: Any capabilities that it declares include supports_confirmation_reply.
  - id: L2-SUB-029
    level: MUST
    section: "10.1"
    summary: It shows each confirmation prominently and truthfully, with a clear way to reply (also 4.4.1).
    reason: This happens between the subscriber and its user, where a producer cannot see.
  - id: L2-SUB-030
    level: MUST
    section: "4.4.1"
    summary: It replies by itself only where the user has set it to.
    reason: The wire does not show who decided.
  - id: L2-SUB-031
    level: MUST
    section: "6.6"
    summary: Any forwarding of confirmations follows the rules for it.
    reason: Forwarding is invisible to the producer by design.
  - id: L2-SUB-032
    level: SHOULD
    section: "6.8"
    summary: It removes the prompt of a withdrawn confirmation.
    reason: This happens between the subscriber and its user, where a producer cannot see.
  - id: L2-SUB-033
    level: MUST
    section: "6.4.3"
    summary: It does not rely on countdown events.
    reason: The kit sends none, so every test of a reply covers this.
  - id: L3-SUB-001
    level: MUST
    section: "9.5.2"
    summary: It opens with a subscription.request.
  - id: L3-SUB-002
    level: MUST
    section: "5.2"
    summary: Its subscription.request has the required fields, all well formed.
  - id: L3-SUB-003
    level: MUST
    section: "5.3.1"
    summary: Its capabilities are an object whose values are well formed and in range.
  - id: L3-SUB-004
    level: SHOULD
    section: "5.3.1"
    summary: It lists level 3 among its supported_conformance_levels.
  - id: L3-SUB-005
    level: MUST
    section: "9.5.2"
    summary: It carries on when the producer honours a lower rate than it asked for.
  - id: L3-SUB-006
    level: MUST
    section: "9.5.2"
    summary: It answers a redelivered confirmation once.
  - id: L3-SUB-007
    level: MUST
    section: "9.5.2"
    summary: It survives events out of sequence, or closes the subscription in good order.
  - id: L3-SUB-008
    level: MUST
    section: "9.5.2"
    summary: It answers a confirmation that arrives amid more events than it asked for.
  - id: L3-SUB-009
    level: MUST
    section: "9.5.2"
    summary: If it demands signed manifests, it does not act for a producer whose signature is forged.
  - id: L3-SUB-010
    level: MUST
    section: "5.7"
    summary: Its renegotiate and close messages are well formed and name its subscription.
  - id: L3-SUB-011
    level: MUST
    section: "5.6.2"
    summary: It declares a rate that it can sustain, and renegotiates when its needs change.
    reason: This happens between the subscriber and its user, where a producer cannot see.
  - id: L3-SUB-012
    level: MUST
    section: "9.5.2"
    summary: It sends subscription.close when it shuts down.
    reason: No message makes a subscriber shut down.
  - id: L3-SUB-013
    level: SHOULD
    section: "10.2.2"
    summary: It limits and logs floods, and verifies the producer where the user asks for high trust (also 6.9).
    reason: Its logs and settings are its own.
