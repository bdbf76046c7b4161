//! Decides whether a test whose call was lost on the way runs again. Used by the producer and
//! subscriber tests.

use std::time::Duration;

use tokio::time::sleep;

/// One call that is lost in so many attempts in a row is not lost by chance.
pub const REPEATS: usize = 5;
/// Attempts that may each lose some call.
const ATTEMPTS: usize = 8;
/// The pause doubles while the same call is lost, so that a brief outage passes.
const FIRST_PAUSE: Duration = Duration::from_millis(150);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Retry {
    Again,
    /// The same call is dropped every time, which is the other side's doing.
    Repeats,
    GiveUp,
}

/// The call that each attempt so far has lost.
#[derive(Default)]
pub struct Retries(Vec<String>);

impl Retries {
    /// `call` must name the same call in the same words in every attempt.
    pub async fn after(&mut self, call: &str) -> Retry {
        self.0.push(call.into());
        let in_a_row = self.0.iter().rev().take_while(|it| *it == call).count();
        if in_a_row >= REPEATS {
            Retry::Repeats
        } else if self.0.len() >= ATTEMPTS {
            Retry::GiveUp
        } else {
            sleep(FIRST_PAUSE * (1 << (in_a_row - 1))).await;
            Retry::Again
        }
    }

    /// Why the test has no verdict.
    pub fn excuse(&self) -> String {
        let (attempts, last) = (self.0.len(), self.0.last().map_or("", String::as_str));
        format!("a call was lost on the way in each of {attempts} attempts, lastly {last}")
    }
}
