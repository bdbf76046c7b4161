//! Filters, coalesces and paces the events for one subscriber. Used by the `Dispatcher`.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
    time::Duration,
};

use serde_json::{Value, json};
use tokio::{sync::mpsc, time::sleep};

use super::Fault;
use crate::{
    aaep::{
        message::{Kind, core_name},
        terms::Terms,
        wire::{Task, duplex::Writer},
    },
    engine::lock,
};

/// Events that wait for a slow subscriber, beyond which it loses some.
const BACKLOG: usize = 10_000;

#[derive(Default)]
pub struct Recipient {
    /// None for a stream that has made no handshake, and is sent everything as it is.
    pub subscription: Option<String>,
    /// What the subscriber was told.
    pub honoured: Value,
    /// What is applied.
    pub terms: Terms,
    /// The connection's number, and the way to write to it.
    pub connection: Option<(usize, Writer)>,
    /// The text and position of chunks that wait for a boundary, by output.
    held: HashMap<String, (String, Value)>,
    limiter: Option<RateLimiter>,
}

struct RateLimiter {
    queue: mpsc::Sender<Vec<u8>>,
    interval: Arc<Mutex<Duration>>,
    _task: Task,
}

impl RateLimiter {
    fn new(writer: Writer, fault: Fault) -> Self {
        let (queue, mut waiting) = mpsc::channel::<Vec<u8>>(BACKLOG);
        let interval = Arc::new(Mutex::new(Duration::ZERO));
        let shared = Arc::clone(&interval);
        let _task = Task::spawn(async move {
            for sent in 1.. {
                let Some(bytes) = waiting.recv().await else {
                    return;
                };
                writer.send(bytes);
                let interval = *lock(&shared);
                sleep(fault.pause(interval, sent)).await;
            }
        });
        Self {
            queue,
            interval,
            _task,
        }
    }
}

impl Recipient {
    pub fn can_reply(&self, ask: &Value) -> bool {
        let term = match Kind::of(ask) {
            Some(Kind::Clarification) => "supports_clarification_reply",
            _ => "supports_confirmation_reply",
        };
        self.connection.is_some() && (self.subscription.is_none() || self.honoured[term] == true)
    }

    pub fn holds(&self, subscription: &str) -> bool {
        self.subscription.as_deref() == Some(subscription)
    }

    pub fn is_on(&self, number: usize) -> bool {
        self.connection
            .as_ref()
            .is_some_and(|(own, _)| *own == number)
    }

    pub fn tell(&self, message: &Value) {
        if let Some((_, writer)) = &self.connection {
            writer.send(message.to_string());
        }
    }

    pub fn deliver(&mut self, event: &Value, fault: Fault) {
        let Some(event) = self
            .shape(event, fault)
            .and_then(|event| fault.deliver(&self.terms, event))
        else {
            return;
        };
        let Some((_, writer)) = &self.connection else {
            return;
        };
        let bytes = fault.encode(&event);
        match self.terms.rate().filter(|_| !fault.passes_rate(&event)) {
            Some(rate) => {
                let limiter = self
                    .limiter
                    .get_or_insert_with(|| RateLimiter::new(writer.clone(), fault));
                *lock(&limiter.interval) = Duration::from_secs_f64(1.0 / rate as f64);
                limiter.queue.try_send(bytes).ok();
            }
            None => writer.send(bytes),
        }
    }

    fn shape(&mut self, event: &Value, fault: Fault) -> Option<Value> {
        let mut event = event.clone();
        if self.subscription.is_none() {
            return Some(event);
        }
        let written = event["type"].as_str().unwrap_or_default();
        let name = core_name(written).map_or(written.into(), |name| format!("aaep:{name}"));
        if !fault.passes_filters(&event) && !self.terms.admits_name(&name) {
            return None;
        }
        if let (Some(verbosity), None) = (
            self.terms.0.get("preferred_verbosity"),
            event.get("verbosity"),
        ) {
            event["verbosity"] = verbosity.clone();
        }
        match Kind::of(&event) {
            Some(Kind::Output) if !self.terms.boundaries().contains(&"none") => {
                self.coalesce(event)
            }
            _ => Some(event),
        }
    }

    fn coalesce(&mut self, mut event: Value) -> Option<Value> {
        let output = event["output_id"].to_string();
        let (mut text, position) = self
            .held
            .remove(&output)
            .unwrap_or((String::new(), event["position"].clone()));
        text += event["chunk"].as_str().unwrap_or_default();
        let boundary = self
            .terms
            .boundaries()
            .iter()
            .any(|boundary| event["coalesce_hint"] == *boundary);
        if !boundary && event["complete"] != true {
            self.held.insert(output, (text, position));
            return None;
        }
        event["chunk"] = json!(text);
        event["position"] = position;
        Some(event)
    }
}
