//! Makes the calls of a sequence's steps, and writes the trace. It judges nothing.
//! Called by the check `sequence`.

use std::{collections::HashMap, mem, time::Duration};

use serde_json::json;

use super::{
    Action, Step,
    trace::{CallInfo, Repeat, Task, Trace, TracedCall},
};
use crate::{
    a2a::{
        binding::{Call, Next},
        fixtures,
        model::{
            Operation, state,
            view::{event_task_id, payload, state_of, text},
        },
        session::{Intent, Session, Stream, capacity::Held},
    },
    engine::{Halt, sort_by_key},
};

/// The search for an order that explains overlapping calls doubles with each.
const MOST_IN_FLIGHT: usize = 4;
/// The wait for what need not come, such as a first webhook call (§13.2). No verdict rests on it.
pub const A_MOMENT: Duration = Duration::from_millis(300);
/// How often a call that got an internal error is made again, and the pause before each.
const REPEATS: usize = 3;
const REPEAT_PAUSE: Duration = Duration::from_millis(100);

pub struct Open<'a> {
    pub info: CallInfo,
    pub stream: Stream<'a>,
    operation: Operation,
}

impl Open<'_> {
    fn blocks(&self) -> bool {
        self.operation == Operation::SendMessage && !self.info.returns_immediately
    }
}

/// Whether a call in flight has asked a task to work until it is canceled.
#[derive(Clone, Copy, PartialEq)]
enum EndlessWork {
    None,
    GoesOn,
    /// A cancel is in flight too.
    BeingCanceled,
}

pub struct Player<'a> {
    pub sessions: &'a [Session],
    pub trace: Trace,
    /// Calls whose answer has not been read.
    in_flight: Vec<Open<'a>>,
    /// Streams that have begun, the oldest first.
    pub streams: Vec<Open<'a>>,
    pub contexts: HashMap<u8, String>,
    pub clock: usize,
    /// Taken before calls that overlap, so that none of them has to queue behind other trials.
    places: Option<Held>,
}

pub async fn run(sessions: &[Session], steps: &[Step]) -> (Trace, Result<(), Halt>) {
    let mut player = Player {
        sessions,
        trace: Trace::default(),
        in_flight: Vec::new(),
        streams: Vec::new(),
        contexts: HashMap::new(),
        clock: 0,
        places: None,
    };
    let result = async {
        for step in steps {
            player.step(step).await?;
        }
        player.end().await
    };
    let result = result.await;
    for hook in &player.trace.webhooks {
        hook.webhook.close();
    }
    sort_by_key(&mut player.trace.calls, |call| call.info.answered);
    (player.trace, result)
}

impl<'a> Player<'a> {
    fn tick(&mut self) -> usize {
        self.clock += 1;
        self.clock
    }

    async fn step(&mut self, step: &Step) -> Result<(), Halt> {
        // A step cannot overlap the call that gives it an ID or a token.
        let gives_what_it_needs = |open: &Open| match (&open.info.starts, step.action) {
            (Some((task, context)), _) => {
                *task == step.task
                    || (*context == step.context && !self.contexts.contains_key(context))
            }
            (_, Action::List | Action::NextPage) => open.info.walk.is_some(),
            (_, Action::RemoveWebhook | Action::GetWebhook) => open.info.webhook.is_some(),
            _ => false,
        };
        if self.in_flight.len() >= MOST_IN_FLIGHT || self.in_flight.iter().any(gives_what_it_needs)
        {
            self.await_answers().await?;
        }
        let interface = (self.sessions.iter())
            .position(|it| it.client().ok().map(|it| it.label()) == step.on.as_deref());
        self.trace.has_gaps |= step.on.is_some() && interface.is_none();
        let mut info = CallInfo {
            interface: interface.unwrap_or(0),
            mistake: step.mistake,
            task: self.trace.tasks.iter().position(|it| it.name == step.task),
            ..CallInfo::default()
        };
        if step.needs_task() && info.task.is_none() {
            self.trace.has_gaps = true;
            return Ok(());
        }
        if let Some(call) = self.request(step, &mut info).await? {
            if step.overlap_ms.is_some() && self.places.is_none() {
                self.places = Some(self.sessions[0].take_places(true, true).await);
            }
            self.begin(call, info).await?;
            if step.overlap_ms.is_some() && step.intent() == Intent::LONG_RUNNING {
                self.await_work().await?;
            }
        } else {
            // A stream may have closed, and a listing have ended, with no harm to the rest.
            self.trace.has_gaps |= !matches!(step.action, Action::HangUp | Action::NextPage);
        }
        match step.overlap_ms {
            Some(gap) => tokio::time::sleep(Duration::from_millis(gap)).await,
            None => self.await_answers().await?,
        }
        Ok(())
    }

    /// Lets the latest call begin its work if it is a reply that blocks, so that the next step meets it.
    async fn await_work(&self) -> Result<(), Halt> {
        let latest = (self.in_flight.last()).filter(|it| it.blocks() && it.info.mistake.is_none());
        let Some(task) = latest.and_then(|it| it.info.task) else {
            return Ok(());
        };
        let (session, id) = (&self.sessions[0], &self.trace.tasks[task].id);
        let waiting = json!({ "id": id, "status": { "state": state::INPUT_REQUIRED } });
        let has_begun = |now: &str| !state::is_interrupted(now);
        match fixtures::poll(session, waiting, session.grace(), has_begun).await {
            // The task may have been purged, which later steps show.
            Ok(_) | Err(Halt::NotTestable(_)) => Ok(()),
            Err(halt) => Err(halt),
        }
    }

    /// Sends a call, unless the agent or the version has no such operation.
    pub async fn begin(&mut self, call: Call, mut info: CallInfo) -> Result<(), Halt> {
        let (session, operation) = (&self.sessions[info.interface], call.operation);
        if !session.dialect().has(operation) || !session.target().offers(operation) {
            self.trace.has_gaps = true;
            return Ok(());
        }
        info.sent = self.tick();
        let stream = session.open(call).await?.taking_any_refusal();
        self.in_flight.push(Open {
            info,
            stream,
            operation,
        });
        Ok(())
    }

    pub async fn await_answers(&mut self) -> Result<(), Halt> {
        let before = self.trace.calls.len();
        self.read_answers().await?;
        for index in before..self.trace.calls.len() {
            let call = &self.trace.calls[index];
            if call.has_crashed() && !call.sends_message() {
                self.repeat(index).await?;
            }
        }
        Ok(())
    }

    /// Makes a call of the trace again, alone. Only a repeat that ends better stays in the trace.
    async fn repeat(&mut self, index: usize) -> Result<(), Halt> {
        let TracedCall { info, record } = &self.trace.calls[index];
        let (Some(operation), None) = (record.operation, info.mistake) else {
            return Ok(());
        };
        let (call, mut info) = (Call::new(operation, record.params.clone()), info.clone());
        info.repeat = Repeat::Recovery;
        let before = self.trace.calls.len();
        for _ in 0..REPEATS {
            tokio::time::sleep(REPEAT_PAUSE).await;
            self.begin(call.clone(), info.clone()).await?;
            self.read_answers().await?;
            if !self
                .trace
                .calls
                .get(before)
                .is_some_and(TracedCall::has_crashed)
            {
                let first = &mut self.trace.calls[index].info;
                (first.repeat, first.walk) = (Repeat::Recovered, None);
                break;
            }
            self.trace.calls.truncate(before);
        }
        Ok(())
    }

    async fn read_answers(&mut self) -> Result<(), Halt> {
        self.places = None;
        let in_flight = mem::take(&mut self.in_flight);
        let tasks_with = |is_meant: fn(&Open) -> bool| {
            Vec::from_iter(
                (in_flight.iter().filter(|it| is_meant(it))).filter_map(|it| it.info.task),
            )
        };
        let held = tasks_with(|it| it.info.is_held);
        let canceled = tasks_with(|it| it.operation == Operation::CancelTask);
        for mut open in in_flight {
            let is_among = |tasks: &[usize]| open.info.task.is_some_and(|it| tasks.contains(&it));
            let work = match (is_among(&held), is_among(&canceled)) {
                (false, _) => EndlessWork::None,
                (true, false) => EndlessWork::GoesOn,
                (true, true) => EndlessWork::BeingCanceled,
            };
            // A message may be queued behind that work. The kit then hangs up on it.
            let is_queued = work != EndlessWork::None
                && open.operation.sends_message()
                && !open.blocks()
                && !open.stream.await_opening().await?;
            if !is_queued {
                self.read_answer(&mut open, work).await?;
            }
            open.info.answered = self.tick();
            self.note_task(&mut open);
            if open.operation.streams() && open.stream.is_open() && !is_queued {
                self.streams.push(open);
            } else {
                self.close(open)?;
            }
        }
        Ok(())
    }

    /// Reads a stream's first event, or as much of another answer as is due.
    async fn read_answer(&self, open: &mut Open<'a>, work: EndlessWork) -> Result<(), Halt> {
        // A reply that blocks beside work without end returns only if a cancel ends that.
        let may_never_return = open.blocks() && work != EndlessWork::None;
        if open.stream.may_open_quietly() {
            open.stream.await_opening().await?;
        } else if open.operation.streams() {
            if open.stream.events().is_empty() {
                open.stream.next().await?;
            }
        } else if open.blocks() && work == EndlessWork::GoesOn {
            open.stream.next_within(A_MOMENT).await;
        } else if self.outlasts_its_task(open).await? {
            open.info.was_awaited = true;
        } else if !may_never_return {
            while open.stream.next().await?.is_some() {}
        }
        Ok(())
    }

    /// Whether a reply that blocks gets no answer, though its task has ended.
    async fn outlasts_its_task(&self, open: &mut Open<'a>) -> Result<bool, Halt> {
        let (Some(task), Operation::SendMessage) = (open.info.task, open.operation) else {
            return Ok(false);
        };
        if open.stream.read_while_due(|_| false).await? {
            return Ok(false);
        }
        let session = &self.sessions[open.info.interface];
        let (task, _) = session.read_task(&self.trace.tasks[task].id).await?;
        if !state::is_terminal(state_of(&task)) {
            return Ok(false);
        }
        // Work that cannot be interrupted, such as a model's, may take as long as any send.
        Ok(open.stream.next_within(session.timeout()).await == Next::Silent)
    }

    /// Takes note of the task that a message has started or moved on.
    fn note_task(&mut self, open: &mut Open) {
        let Some(first) = open.stream.events().first() else {
            if let Some(task) = open.info.task.filter(|_| open.stream.is_open()) {
                self.trace.tasks[task].is_held |= open.info.is_held;
            }
            return;
        };
        let id = event_task_id(first);
        if let (Some((name, context)), Some((kind, content))) = (&open.info.starts, payload(first))
            && kind != "message"
            && !id.is_empty()
        {
            let context_id = text(content, "contextId").to_owned();
            if !context_id.is_empty() {
                let known = self.contexts.entry(*context);
                known.or_insert_with(|| context_id.clone());
            }
            self.sessions[0].holds_running(id);
            open.info.task = Some(self.trace.tasks.len());
            self.trace.tasks.push(Task {
                name: name.clone(),
                id: id.to_owned(),
                context_id,
                is_held: false,
            });
        }
        if let Some(task) = open.info.task {
            self.trace.tasks[task].is_held |= open.info.is_held;
        }
    }

    /// Hangs up if need be, and adds the call to the trace.
    pub fn close(&mut self, open: Open) -> Result<(), Halt> {
        let (info, record) = (open.info, open.stream.finish()?);
        match (open.operation, record.payloads.first(), info.task) {
            (Operation::CancelTask, Some(_), Some(task)) => self.trace.tasks[task].is_held = false,
            (Operation::CreatePushConfig, Some(config), _) => {
                let id = Some(text(config, "id")).filter(|id| !id.is_empty());
                if let Some(hook) = info.webhook {
                    self.trace.webhooks[hook].id = id.map(str::to_owned);
                }
            }
            _ => {}
        }
        self.trace.calls.push(TracedCall { info, record });
        Ok(())
    }
}
