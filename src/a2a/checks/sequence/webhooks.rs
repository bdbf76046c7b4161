//! The invariants of a task's webhooks: they are listed from registration to deletion as they were
//! given, and hear the story that GetTask tells (§3.1.7 to §3.1.10, §4.3.3).
//! Asked when a sequence ends.

use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::{
    tasks::sightings,
    trace::{InvariantFindings, Repeat, Trace, TracedCall, TracedWebhook},
};
use crate::{
    a2a::{
        judge::blame,
        model::{
            Operation::{CreatePushConfig, DeletePushConfig, GetPushConfig, ListPushConfigs},
            order::{self, Effect, Timed},
            state,
            view::{brief, event_state, event_task_id, list, member, payload, text},
        },
    },
    engine::{Failure, text::count},
};

impl Trace {
    /// The calls that gave a task a webhook. Whether one in a reply does, §3.2.2 leaves open.
    fn registrations(&self, task: usize) -> impl Iterator<Item = (&TracedCall, &TracedWebhook)> {
        let calls = self.calls_on(task).filter(|call| {
            call.is_served()
                && call.info.mistake.is_none()
                && call.info.repeat == Repeat::None
                && (call.is(CreatePushConfig) || call.info.starts.is_some())
        });
        calls.filter_map(|call| Some((call, &self.webhooks[call.info.webhook?])))
    }

    fn deletion(&self, registration: &TracedCall) -> Option<&TracedCall> {
        let mut calls = self.calls.iter();
        calls.find(|it| it.is(DeletePushConfig) && it.info.webhook == registration.info.webhook)
    }

    /// The webhooks that were surely there when the task ended.
    pub fn listening(&self, task: usize) -> impl Iterator<Item = (&TracedCall, &TracedWebhook)> {
        self.registrations(task).filter(move |(call, _)| {
            let is_in_time =
                call.info.starts.is_some() || self.is_live_after(task, call.info.answered);
            is_in_time && self.deletion(call).is_none()
        })
    }

    /// An agent may decline to call the kit's address at all (§13.2).
    pub fn has_deliveries(&self) -> bool {
        (self.webhooks.iter()).any(|hook| !hook.webhook.deliveries().is_empty())
    }
}

pub fn judge(trace: &Trace, report: &mut InvariantFindings) {
    for task in 0..trace.tasks.len() {
        for (registration, hook) in trace.registrations(task) {
            is_listed(trace, task, registration, hook, report);
            is_readable(trace, task, registration, hook, report);
            hears(trace, task, registration, hook, report);
        }
        let refused = trace.calls_on(task).filter(|call| call.is_refused());
        for call in refused.filter(|call| {
            let registers = call.is(CreatePushConfig) || call.sends_message();
            registers && !call.info.may_fail && call.info.repeat == Repeat::None
        }) {
            let Some(hook) = call.info.webhook.map(|it| &trace.webhooks[it]) else {
                continue;
            };
            for page in listings(trace, task).filter(|it| it.info.sent > call.info.answered) {
                let failure = entry(page, hook).map(|(at, _)| {
                    let expected = "no webhook from a request that was refused";
                    Failure::new(at, expected, "that webhook")
                });
                report.judge(page, "CORE-ERR-007", failure);
            }
        }
    }
}

fn listings(trace: &Trace, task: usize) -> impl Iterator<Item = &TracedCall> {
    let calls = trace.calls_on(task);
    calls.filter(|call| call.is(ListPushConfigs) && call.is_served())
}

/// A webhook's configuration on a page, and its path there.
fn entry<'a>(page: &'a TracedCall, hook: &TracedWebhook) -> Option<(String, &'a Value)> {
    let mut configs = list(&page.record.payloads[0], "configs").iter().enumerate();
    let (index, config) = configs.find(|(_, it)| it["url"] == hook.webhook.url())?;
    Some((format!("configs[{index}]"), config))
}

fn is_listed(
    trace: &Trace,
    task: usize,
    registration: &TracedCall,
    hook: &TracedWebhook,
    report: &mut InvariantFindings,
) {
    let deletion = trace.deletion(registration);
    let mut calls = Vec::from_iter(
        sightings(trace, task)
            .into_iter()
            .map(|it| (it.call, it.timed)),
    );
    let timed = |calls: &[(&TracedCall, Timed<'_>)]| {
        order::unexplained(&Vec::from_iter(calls.iter().map(|it| it.1)))
    };
    if timed(&calls).is_some() || deletion.is_some_and(|it| it.record.error.is_some()) {
        return;
    }
    let mut effects = vec![(registration, Effect::SetsWebhook(true))];
    effects.extend(deletion.map(|it| (it, Effect::SetsWebhook(false))));
    // An agent may keep the webhooks of each version apart.
    let pages = listings(trace, task).filter(|it| it.record.dialect == registration.record.dialect);
    for page in pages {
        let is_whole = text(&page.record.payloads[0], "nextPageToken").is_empty();
        let entry = entry(page, hook);
        if entry.is_some() || is_whole {
            effects.push((page, Effect::ShowsWebhook(entry.is_some())));
        }
        let failure = entry.and_then(|(at, config)| wrong_token(trace, registration, &at, config));
        report.judge(page, "PUSH-LIST-001", failure);
    }
    calls.extend(effects.into_iter().map(|(call, effect)| {
        let (sent, answered) = (call.info.sent, call.info.answered);
        let timed = Timed {
            sent,
            answered,
            effect,
        };
        (call, timed)
    }));
    let Some(wrong) = timed(&calls).map(|index| calls[index]) else {
        let later =
            |it: &&TracedCall| deletion.is_some_and(|gone| it.info.sent > gone.info.answered);
        if let Some(page) = listings(trace, task).find(later) {
            report.judge(page, "PUSH-DEL-001", None);
        }
        return;
    };
    if let (page, Effect::ShowsWebhook(true)) = (wrong.0, wrong.1.effect) {
        let at = entry(page, hook).map(|(at, _)| at).unwrap_or_default();
        let failure = Failure::new(at, "no webhook that was deleted", "that webhook");
        return report.judge(page, "PUSH-DEL-001", Some(failure));
    }
    // Only a later answer shows that the task had not ended when its webhook went missing.
    let lacking = calls.iter().find(|(_, it)| {
        it.effect == Effect::ShowsWebhook(false) && it.sent > registration.info.answered
    });
    if let Some((page, _)) = lacking {
        let count = list(&page.record.payloads[0], "configs").len();
        let failure = Failure::new(
            "configs",
            "every webhook of a live task that was registered and not deleted",
            format!("{count} webhooks, without one of them"),
        );
        report.judge(page, "PUSH-LIST-001", Some(failure));
    }
}

/// An agent may hide a token behind any text, but not give a garbled one or another webhook's.
fn wrong_token(
    trace: &Trace,
    registration: &TracedCall,
    at: &str,
    config: &Value,
) -> Option<Failure> {
    let (sent, kept) = (
        text(&registration.record.params, "token"),
        text(config, "token"),
    );
    let decoded = |token: &str| {
        percent_decode_str(token)
            .decode_utf8_lossy()
            .replace('+', " ")
    };
    let is_anothers = (trace.calls.iter()).any(|it| it.record.params["token"] == kept);
    let is_garbled =
        decoded(kept) == decoded(sent) || decoded(kept) == sent || kept == decoded(sent);
    (kept != sent && !kept.is_empty() && (is_garbled || is_anothers)).then(|| {
        let expected = format!("{}, as registered", brief(&sent.into()));
        Failure::new(member(at, "token"), expected, brief(&config["token"]))
    })
}

/// A webhook that is not deleted can be read by its ID for as long as its task is live.
fn is_readable(
    trace: &Trace,
    task: usize,
    registration: &TracedCall,
    hook: &TracedWebhook,
    report: &mut InvariantFindings,
) {
    let deleted = trace
        .deletion(registration)
        .map_or(usize::MAX, |it| it.info.sent);
    let reads = trace.calls_on(task).filter(|it| {
        it.is(GetPushConfig)
            && it.info.webhook == registration.info.webhook
            && it.record.dialect == registration.record.dialect
            && it.info.answered < deleted
            && blame::optional_method(&it.record).is_none()
    });
    for read in reads {
        let failure = match read.record.payloads.first() {
            Some(config) if config["url"] == hook.webhook.url() => {
                wrong_token(trace, registration, "", config)
            }
            Some(config) => {
                let expected = "that of the webhook which was registered under this ID";
                Some(Failure::new("url", expected, brief(&config["url"])))
            }
            None if read.is_refused() && trace.is_live_after(task, read.info.answered) => {
                let expected = "the webhook that was registered under this ID";
                Some(Failure::new("error", expected, read.record.describe()))
            }
            None => continue,
        };
        report.judge(read, "PUSH-GET-001", failure);
    }
}

fn hears(
    trace: &Trace,
    task: usize,
    registration: &TracedCall,
    hook: &TracedWebhook,
    report: &mut InvariantFindings,
) {
    let (deliveries, id) = (hook.webhook.deliveries(), &trace.tasks[task].id);
    let stored = trace.stored(task);
    let end = stored.as_ref().map(|it| it.state());
    let end = end.filter(|it| state::is_terminal(it));
    let mut heard_end = None;
    for delivery in &deliveries {
        let Some((kind, _)) = payload(&delivery.payload) else {
            return;
        };
        let shown = |at: &str, expected: String, got: &str| {
            Failure::new(format!("{kind}.{at}"), expected, got).shown_by(&delivery.exchange)
        };
        let named = event_task_id(&delivery.payload);
        let key = if kind == "task" { "id" } else { "taskId" };
        let failure = (!named.is_empty() && named != id)
            .then(|| shown(key, format!("{id}, the webhook's task"), named));
        report.judge(registration, "PUSH-DELIVER-005", failure);
        let now = event_state(&delivery.payload).filter(|it| state::is_terminal(it));
        if let (Some(now), Some(end), true) = (now, end, named == id) {
            heard_end = Some(&delivery.exchange);
            let failure =
                (now != end).then(|| shown("status.state", format!("{end}, as GetTask has"), now));
            report.judge(registration, "PUSH-DELIVER-007", failure);
        }
    }
    let Some(end) = end.filter(|_| trace.has_deliveries()) else {
        return;
    };
    if (trace.listening(task)).any(|(call, _)| std::ptr::eq(call, registration)) {
        let failure = heard_end.is_none().then(|| {
            let got = format!("{}, and none about that", count(deliveries.len(), "call"));
            Failure::new("deliveries", format!("a call that tells of {end}"), got)
        });
        report.judge(registration, "PUSH-DELIVER-002", failure);
    }
    if let Some(deletion) = trace.deletion(registration)
        && deletion.record.error.is_none()
        && trace.is_live_after(task, deletion.info.answered)
    {
        let failure = heard_end.map(|exchange| {
            let expected = "no call about what happened after the webhook was deleted";
            Failure::new("body", expected, format!("a call that tells of {end}")).shown_by(exchange)
        });
        report.judge(deletion, "PUSH-DEL-004", failure);
    }
}
