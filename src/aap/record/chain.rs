//! Adds actions to a chain in memory or in a file. Used by the public API and by `aap record`.

use std::{
    fmt,
    path::{Path, PathBuf},
    sync::{Mutex, MutexGuard, PoisonError},
};

use serde_json::Value;

use super::{
    AgentAction,
    action::{Sealed, random_session},
    file::ChainFile,
};
use crate::aap::{
    Digest, Error,
    json::{self, Document},
    rules::Rule,
    verify::{Expectations, Inspector, Verification, verify},
};

/// The most room that is asked for before a tool starts, however many others are running.
const MOST_ROOM: usize = 64 << 10;

/// The actions of one session, each linked to the one before, in memory or in a file.
///
/// A chain is valid at all times: it refuses to load or add anything that breaks a rule. Threads
/// and tasks can share it.
///
/// ```
/// use agent_tck::aap::{AgentAction, Decision, SessionChain, hash_context};
///
/// let chain = SessionChain::new();
/// chain.add(AgentAction::new("planner", Decision::Route, hash_context("step 1")?))?;
/// chain.add(AgentAction::new("planner", Decision::Complete, hash_context("step 2")?))?;
/// assert_eq!(chain.len(), 2);
/// # Ok::<(), agent_tck::aap::Error>(())
/// ```
pub struct SessionChain(Mutex<State>);

struct State {
    end: End,
    store: Store,
    inspector: Inspector,
}

enum Store {
    Memory(String),
    File(ChainFile),
}

/// All that the next action depends on.
pub(super) struct End {
    /// A JSON string in canonical form.
    session: String,
    head: Option<Digest>,
    actions: u64,
}

impl End {
    /// What text that follows must agree with.
    pub fn expectations(&self) -> Expectations {
        Expectations {
            after: self.head.map(|head| (self.session.clone(), head)),
            ..Expectations::default()
        }
    }

    /// Moves past actions that were read and found valid.
    pub fn advance(&mut self, read: Verification) {
        if let Some(session) = read.session {
            self.session = session;
        }
        self.head = read.head;
        self.actions += read.actions;
    }

    /// Seals the next action, and holds it to the verifier's rules, warnings included.
    fn seal(&self, action: AgentAction, inspector: &mut Inspector) -> Result<Sealed, Error> {
        let sealed = action.seal(&self.session, self.head)?;
        let entry = inspector
            .inspect(sealed.line.as_bytes())
            .map_err(Error::Refused)?;
        if let Some(violation) = entry.violations.first() {
            let advice = match violation.rule {
                Rule::LooksRaw => "; hash or redact it, or rename the key if it is safe to store",
                _ => "",
            };
            return Err(Error::Refused(format!(
                "{}: {violation}{advice}",
                violation.rule.id()
            )));
        }
        if entry.session.as_deref() != Some(&self.session) {
            let session = &self.session;
            return Err(Error::Refused(format!(
                "session_id: the chain's is {session}"
            )));
        }
        Ok(sealed)
    }
}

impl SessionChain {
    /// An empty chain in memory, with a random session id.
    ///
    /// ```
    /// assert!(agent_tck::aap::SessionChain::new().is_empty());
    /// ```
    pub fn new() -> Self {
        Self(Mutex::new(State {
            end: End {
                session: random_session(),
                head: None,
                actions: 0,
            },
            store: Store::Memory(String::new()),
            inspector: Inspector::default(),
        }))
    }

    /// A chain in a file, which is created if need be, or verified and continued.
    ///
    /// Each action is on disk when [`add`](Self::add) returns, so a crash loses at most the line
    /// being written. The next `open` moves such a fragment to `PATH.torn`. Several processes may
    /// append to one file.
    ///
    /// ```
    /// use agent_tck::aap::{AgentAction, Decision, SessionChain, hash_context};
    ///
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("session.jsonl");
    /// let action = AgentAction::new("planner", Decision::Abort, hash_context("over budget")?);
    /// let head = SessionChain::open(&path)?.add(action)?;
    /// assert_eq!(SessionChain::open(&path)?.head(), Some(head));
    /// # Ok::<(), agent_tck::aap::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the file cannot be opened, or holds anything but a valid chain. It is then left as it is.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let chain = Self::new();
        {
            let state = &mut *chain.state();
            state.store = Store::File(ChainFile::open(path.as_ref(), &mut state.end)?);
        }
        Ok(chain)
    }

    /// A chain in memory that continues the one in `text`.
    ///
    /// ```
    /// use agent_tck::aap::{AgentAction, Decision, Error, SessionChain, hash_context};
    ///
    /// let chain = SessionChain::new();
    /// chain.add(AgentAction::new("planner", Decision::Abort, hash_context("")?))?;
    /// let text = chain.to_jsonl()?;
    /// assert_eq!(SessionChain::from_jsonl(&text)?.head(), chain.head());
    ///
    /// let edited = SessionChain::from_jsonl(&text.replace("abort", "complete"));
    /// assert!(matches!(edited, Err(Error::Invalid { line: 1, rule: "AAP-HASH-001", .. })));
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Unreadable`] or [`Error::Invalid`], with the first line at fault.
    pub fn from_jsonl(text: &str) -> Result<Self, Error> {
        let read = verify(text.as_bytes(), &Expectations::default()).into_result()?;
        let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim);
        let lines = lines.filter(|line| !line.is_empty());
        let chain = Self::new();
        chain.state().end.advance(read);
        chain.state().store = Store::Memory(lines.flat_map(|line| [line, "\n"]).collect());
        Ok(chain)
    }

    /// Links and seals an action, stores it, and returns its hash: the chain's new head.
    ///
    /// ```
    /// use agent_tck::aap::{AgentAction, Decision, SessionChain, hash_context};
    /// use serde_json::json;
    ///
    /// let chain = SessionChain::new();
    /// let action = AgentAction::new("planner", Decision::Route, hash_context("")?);
    /// assert!(chain.add(action.clone().intent_metadata(json!({"prompt": "Dear…"}))).is_err());
    /// assert!(chain.add(action.intent_metadata(json!({"next": "reply"}))).is_ok());
    /// # Ok::<(), agent_tck::aap::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Refused`] if the action would draw a finding or a warning from the verifier, as raw
    /// text under a key such as `prompt` does. For a file, also the errors of [`open`](Self::open),
    /// and [`Error::Io`] if it has been deleted, renamed, replaced or cut since then.
    pub fn add(&self, action: AgentAction) -> Result<Digest, Error> {
        let hash = self.add_unsynced(action)?;
        self.sync()?;
        Ok(hash)
    }

    /// Checks the stored chain again, and that it still ends at [`head`](Self::head). For a file,
    /// this shows an edit or a dropped tail since it was opened.
    ///
    /// ```
    /// use agent_tck::aap::{AgentAction, Decision, SessionChain, hash_context};
    ///
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("session.jsonl");
    /// let chain = SessionChain::open(&path)?;
    /// chain.add(AgentAction::new("alice", Decision::Complete, hash_context("")?))?;
    /// chain.verify()?;
    ///
    /// std::fs::write(&path, chain.to_jsonl()?.replace("alice", "alina"))?;
    /// assert!(chain.verify().is_err());
    /// # Ok::<(), agent_tck::aap::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// With the first line at fault, or if the file cannot be read, has shrunk or is gone.
    pub fn verify(&self) -> Result<(), Error> {
        let State { end, store, .. } = &mut *self.state();
        let check = |input: &mut dyn std::io::Read, end: &End| {
            let expectations = Expectations {
                head: end.head,
                ..Expectations::default()
            };
            verify(input, &expectations).into_result().map(drop)
        };
        match store {
            Store::Memory(text) => check(&mut text.as_bytes(), end),
            Store::File(file) => file.read(end, check).and_then(|()| file.check(end)),
        }
    }

    /// The chain as JSON Lines.
    ///
    /// ```
    /// use agent_tck::aap::{AgentAction, Decision, SessionChain, hash_context};
    ///
    /// let chain = SessionChain::new();
    /// chain.add(AgentAction::new("planner", Decision::Route, hash_context("")?))?;
    /// assert!(chain.to_jsonl()?.contains(r#""decision":"route","hash_prev":null"#));
    /// # Ok::<(), agent_tck::aap::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Only for a file, if it cannot be read.
    pub fn to_jsonl(&self) -> Result<String, Error> {
        let State { end, store, .. } = &mut *self.state();
        match store {
            Store::Memory(text) => Ok(text.clone()),
            Store::File(file) => file.read(end, |input, _| Ok(std::io::read_to_string(input)?)),
        }
    }

    /// The last action's hash. Keep it apart from the chain: only it can show a dropped tail.
    ///
    /// ```
    /// # use agent_tck::aap::*;
    /// # let action = AgentAction::new("support", Decision::InvokeTool, hash_prompt(""));
    /// let chain = SessionChain::new();
    /// let hash = chain.add(action)?;
    /// assert_eq!(chain.head(), Some(hash));
    /// # Ok::<(), Error>(())
    /// ```
    pub fn head(&self) -> Option<Digest> {
        self.state().end.head
    }

    /// The id that all its actions carry.
    ///
    /// ```
    /// # use agent_tck::aap::*;
    /// assert_ne!(SessionChain::new().session_id(), SessionChain::new().session_id());
    /// # Ok::<(), Error>(())
    /// ```
    pub fn session_id(&self) -> String {
        let state = self.state();
        let content = json::content(state.end.session.as_bytes()).unwrap_or_default();
        String::from_utf8_lossy(&json::unquote(content)).into_owned()
    }

    /// The number of actions.
    ///
    /// ```
    /// # use agent_tck::aap::*;
    /// assert_eq!(SessionChain::new().len(), 0);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn len(&self) -> u64 {
        self.state().end.actions
    }

    /// Whether there is no action yet.
    ///
    /// ```
    /// # use agent_tck::aap::*;
    /// assert!(SessionChain::from_jsonl("")?.is_empty());
    /// # Ok::<(), Error>(())
    /// ```
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Gives an empty chain your own session id, which AAP requires to be unguessable.
    ///
    /// ```
    /// # use agent_tck::aap::*;
    /// let id = "d98eef8f-bcdc-4251-8d4e-54a945928605";
    /// assert_eq!(SessionChain::new().with_session_id(id)?.session_id(), id);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the chain has begun under another id.
    pub fn with_session_id(mut self, id: &str) -> Result<Self, Error> {
        let quoted = Document::of(Value::from(id).to_string().as_bytes())
            .map_err(|error| Error::Refused(error.to_string()))?;
        let session = String::from_utf8_lossy(&quoted.canonical()).into_owned();
        let end = &mut self.0.get_mut().unwrap_or_else(PoisonError::into_inner).end;
        if end.head.is_some() && end.session != session {
            let message = format!("the chain has the session {}, not {session}", end.session);
            return Err(Error::Refused(message));
        }
        end.session = session;
        Ok(self)
    }

    /// Until [`sync`](Self::sync), the action outlives this process but not the machine.
    pub(crate) fn add_unsynced(&self, action: AgentAction) -> Result<Digest, Error> {
        let State {
            end,
            store,
            inspector,
        } = &mut *self.state();
        let sealed = match store {
            Store::Memory(text) => {
                let sealed = end.seal(action, inspector)?;
                text.extend([&sealed.line, "\n"]);
                sealed
            }
            Store::File(file) => file.append(end, |end| end.seal(action, inspector))?,
        };
        end.head = Some(sealed.hash);
        end.actions += 1;
        Ok(sealed.hash)
    }

    /// Fails unless a file is in its place and still holds the chain.
    pub(crate) fn check(&self) -> Result<(), Error> {
        let State { end, store, .. } = &mut *self.state();
        match store {
            Store::Memory(_) => Ok(()),
            Store::File(file) => file.check(end),
        }
    }

    /// Fails unless a tool call could be recorded now, beside `running` others of its size. Asked
    /// before the tool runs, since a refusal afterwards undoes nothing.
    pub(crate) fn check_call(&self, invocation: &AgentAction, running: usize) -> Result<(), Error> {
        self.check()?;
        let State {
            end,
            store,
            inspector,
        } = &mut *self.state();
        let line = end.seal(invocation.clone(), inspector)?.line;
        // An abort may follow, and each of the two lines may gain a hash or an error's name.
        let room = 2 * (line.len() + 128);
        match store {
            Store::Memory(_) => Ok(()),
            Store::File(file) => {
                file.check_room(room + running.saturating_mul(room).min(MOST_ROOM))
            }
        }
    }

    pub(crate) fn sync(&self) -> Result<(), Error> {
        match &self.state().store {
            Store::Memory(_) => Ok(()),
            Store::File(file) => file.sync(),
        }
    }

    /// Where a fragment from a crash was moved, if there has been one since the last call.
    pub(crate) fn take_torn(&self) -> Option<PathBuf> {
        match &mut self.state().store {
            Store::Memory(_) => None,
            Store::File(file) => file.torn.take(),
        }
    }

    /// None of the caller's code runs under this lock, so a panic of theirs cannot leave it half done.
    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Default for SessionChain {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for SessionChain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SessionChain")
            .field("session_id", &self.session_id())
            .field("len", &self.len())
            .field("head", &self.head())
            .finish()
    }
}
