//! Variants that are tested together. A full run for each alone would take many minutes.
//!
//! Those of one group touch different things, so none hides another: what one variant makes
//! untestable, no other in its group is about.

#[rustfmt::skip]
pub const GROUPS: &[&[&str]] = &[
    // These wait the longest, so they start first.
    &["slow", "grpc-only"],
    &["slow-network", "purges", "jsonrpc-only"],
    // The plain agent.
    &[],
    &[
        "everything", "tls", "tenant", "deep-paths", "signed-with-presence", "nanoseconds", "sse-crlf",
        "webhook-plain-json", "codes-of-1.0.0", "rest-plain-json", "subscribe-by-post", "error-info-last",
    ],
    &[
        "bearer-only", "signed-without-defaults", "root-paths", "grpc-bare-address", "final-snapshot",
        "streams-stay-open", "sse-multiline", "unknown-fields", "webhook-repeats", "second-cancel-refused",
        "rest-a2a-json", "subscribe-by-get", "drops-repeated-messages",
    ],
    &[
        "basic-only", "signed-without-empties", "foreign-interfaces-first", "whole-seconds", "charsets",
        "streams-close-when-interrupted", "sse-fields", "errors-in-streams", "writes-defaults",
        "webhook-snapshots", "cancels-later", "second-delete-not-found", "short-history",
    ],
    &[
        "api-key-only", "signed-as-served", "also-0.3", "no-timestamps", "subscriptions-close-when-waiting",
        "sse-cr", "free-form-lookalikes", "webhook-results-only", "never-cancels", "delete-no-content",
        "refuses-client-contexts", "jsonrpc-http-statuses", "subscribe-by-get-404", "caps-history",
    ],
    &[
        "api-key-in-cookie", "legacy-card-fields", "grpc-address-with-path", "odd-transitions", "odd-parts",
        "one-stream-per-task", "sse-no-space", "omits-defaults", "webhook-slow", "assigns-config-ids",
        "short-pages", "rest-errors-without-status", "subscribe-by-get-501", "mismatch-is-not-found",
    ],
    &[
        "api-key-in-query", "skips-working", "replaces-artifacts", "sse-bom-in-pieces", "bare-messages",
        "configs-end-with-task", "hides-webhook-secrets", "pages-configs", "ids-must-be-uuids",
        "invalid-is-bad-request", "takes-any-media-type", "no-history", "rate-limited",
    ],
    &["optional-credentials", "official-behaviors", "no-last-modified", "text-only", "never-calls-webhooks"],
    &["extended-card-missing", "acts-behaviors", "refuses-webhooks"],
    &["no-extended-card", "echo-only", "no-progress-events", "whole-numbers-as-floats"],
    &["message-only", "credentials-before-capability", "card-of-few-words", "jsonrpc-bare-errors"],
    &["always-asks", "rich-card", "takes-no-references"],
    &["takes-no-text", "http-json-only"],
    &["takes-only-json", "listing-in-whole-seconds", "listing-lags", "grpc-only"],
    &["takes-only-pdf", "0.3-undeclared"],
    &["takes-no-follow-ups", "webhook-queue", "jsonrpc-only"],
    &["always-rejects", "jsonrpc-only"],
    &["always-needs-authorization", "http-json-only"],
    &["finishes-at-once", "http-json-only"],
    &["no-context-ids", "no-capabilities"],
    &["no-streaming", "no-timestamps", "listing-lags", "grpc-only"],
    &["no-push", "purges-canceled", "fails-without-text", "jsonrpc-only"],
    &["everything", "tls", "only-0.3", "0.3-rest-bare-configs", "0.3-own-errors", "0.3-local-times"],
    &["0.3-streams-without-task", "0.3-rest-wrapped-configs", "0.3-rest-errors-in-words", "0.3-unknown-state", "0.3-own-members"],
    &["0.3-rest-with-kinds", "0.3-rest-configs-with-task", "0.3-rest-errors-as-jsonrpc", "http-json-only"],
    &["0.3-core-methods", "0.2-card", "secured", "0.3-needs-output-modes"],
    &["0.3-never-blocks", "0.3-refuses-other-versions"],
    &["0.3-merged-card", "no-capabilities", "jsonrpc-only"],
];
