//! Runs `aaep serve subscriber`, which rejects every confirmation and answers every question.

use std::collections::{HashSet, VecDeque};

use chrono::Utc;
use serde_json::json;
use tokio::{net::TcpListener, task::JoinSet};

use super::{Fault, faults::subscriber::Memory};
use crate::aaep::{
    jws::{Jws, Signature},
    message::{ACCEPTED, CLOSE, Message, REJECTED, RENEGOTIATE, REQUEST, VERSION},
    reply,
    rule::Rule,
    schema,
    wire::duplex::{Duplex, Framing},
};

/// Event IDs that are kept, to know a redelivery by.
const REMEMBERED: usize = 4096;

/// Waits for producers to dial, until it is dropped.
pub async fn serve(listener: TcpListener, framing: Framing, fault: Fault) {
    let mut producers = JoinSet::new();
    while let Ok((socket, _)) = listener.accept().await {
        while producers.try_join_next().is_some() {}
        producers.spawn(follow(fault.read(socket, framing), fault));
    }
}

/// Follows one producer until either side leaves.
pub async fn follow(Duplex { writer, mut reader }: Duplex, fault: Fault) {
    let send = |message| {
        fault
            .garble(message)
            .into_iter()
            .for_each(|text| writer.send(text))
    };
    send(json!({
        "type": REQUEST,
        "aaep_version": VERSION,
        "subscriber_id": "agent-tck-reference",
        "capabilities": {
            "max_events_per_second": 5000,
            "supports_confirmation_reply": true,
            "supports_clarification_reply": true,
            "supported_conformance_levels": [1, 2, 3],
            "accept_signed_manifests_only": true,
        },
    }));
    let mut subscription: Option<String> = None;
    let (mut seen, mut order) = (HashSet::new(), VecDeque::new());
    let mut memory = Memory::default();
    while let Some(Ok(bytes)) = reader.recv().await {
        let message = Message::parse(&bytes);
        if message.has_type(CLOSE)
            || message.has_type(REJECTED)
            || fault.crashes_on(&message, &mut memory)
        {
            return;
        }
        if message.has_type(ACCEPTED) {
            let id = &message.value["subscription_id"];
            let manifest = Jws::parse(message.str("signed_manifest").unwrap_or_default());
            if !manifest.is_ok_and(|jws| jws.verify(&[]) == Signature::Valid)
                && !fault.is(Rule::SubForgedManifest)
            {
                return send(
                    json!({"type": CLOSE, "subscription_id": id, "reason_code": "manifest_untrusted"}),
                );
            }
            if subscription
                .replace(id.as_str().unwrap_or_default().into())
                .is_none()
            {
                send(
                    json!({"type": RENEGOTIATE, "subscription_id": id, "capabilities": {"preferred_verbosity": "terse"}}),
                );
            }
        }
        let Some(kind) = message.kind.filter(|kind| kind.is_ask()) else {
            continue;
        };
        let valid = ["envelope", kind.name()]
            .iter()
            .all(|shape| schema::mismatches(shape, &message.value).is_empty());
        let id = message.str("event_id").unwrap_or_default().to_owned();
        let fresh = seen.insert(id.clone());
        order.push_back(id);
        if let Some(oldest) = order.pop_front_if(|_| seen.len() > REMEMBERED) {
            seen.remove(&oldest);
        }
        if fault.answers(&message, valid, fresh, &memory) {
            let name = subscription.as_deref().unwrap_or("sub_unnamed");
            send(fault.misanswer(
                &message,
                reply::to(&message.value, "reject", name, Utc::now()),
            ));
        }
    }
}
