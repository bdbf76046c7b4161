//! The calls that an attempt made, which a failure carries as its lead-up. A protocol's session
//! writes them, and reports derive a replay script from them.

use std::sync::{Arc, Mutex, MutexGuard};

use super::{Exchange, lock};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Call {
    pub exchange: Arc<Exchange>,
    /// It may have changed something in the target.
    pub writes: bool,
    pub streams: bool,
    /// The kit hung up before the answer ended.
    pub hung_up: bool,
    /// Another trial made it, for a fixture that this one shares.
    pub borrowed: bool,
    /// The end of the path to a state in the answer that later calls may have waited for.
    pub awaited: Option<&'static str>,
}

/// Clones share their calls, so a failure that is found early still gets a stream that ends late.
#[derive(Clone, Debug, Default)]
pub struct History {
    calls: Arc<Mutex<Vec<Call>>>,
    /// The verdict may rest on calls that came after the one that shows the failure.
    pub later_calls_count: bool,
}

impl History {
    pub fn of(calls: Vec<Call>) -> Self {
        Self {
            calls: Arc::new(Mutex::new(calls)),
            later_calls_count: false,
        }
    }

    /// In the order in which they were added. A call may be there twice.
    pub fn calls(&self) -> MutexGuard<'_, Vec<Call>> {
        lock(&self.calls)
    }
}

impl PartialEq for History {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.calls, &other.calls) || *self.calls() == *other.calls()
    }
}
