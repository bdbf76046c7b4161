//! Slows all of `client`'s requests when a peer asks for that or sheds them, and speeds them up as answers come.

use std::{sync::Mutex, time::Duration};

use chrono::{DateTime, Utc};
use tokio::time::{Instant, sleep_until};

use super::{NetError, NetErrorKind};
use crate::engine::lock;

/// The pause after a refusal that names none. It doubles while one request keeps being refused.
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_GUESSED_PAUSE: Duration = Duration::from_secs(4);
/// The gap between requests doubles with each pause, and shrinks a little with each answer. It
/// stays a fraction of the pause, so spacing requests never costs much more than being refused.
const NARROWEST_GAP: Duration = Duration::from_millis(4);
const GAPS_IN_A_PAUSE: u32 = 8;
const WIDEST_GAP: Duration = Duration::from_secs(1);
const GAP_DECAY: f64 = 0.9;
/// A narrow gap costs less than the pause that follows a refusal, so it shrinks more slowly.
const CHEAP_GAP: Duration = Duration::from_millis(50);
const CHEAP_GAP_DECAY: f64 = 0.97;
/// A request that a bare 503 turns away may cost a whole trial, so such a limit is seldom probed.
const SHEDDING_GAP_DECAY: f64 = 0.997;
/// So many bare 503s among the last 8 answers are a rate limit, and not chance.
const DENSE: u32 = 6;
/// Once there is such a limit, so many among the last 32 mean that the pace is too quick again.
const SPARSE: u32 = 3;
/// An explicit pause this long is a quota, which no change in the kit's conduct would lift.
const QUOTA_PAUSE: Duration = Duration::from_secs(2);
/// With the default timeout, this outlasts a quota that is counted by the minute.
const TIMEOUTS_OF_PATIENCE: u32 = 4;
/// One request can be unlucky a few times while others get through.
const FAIR_CHANCES: u32 = 8;

/// The refusals that one request has met.
#[derive(Default)]
pub struct Refusals {
    refusals: u32,
    since: Option<Instant>,
}

pub struct Throttle {
    patience: Duration,
    /// Fair, so a request that was refused is not overtaken for ever.
    queue: tokio::sync::Mutex<()>,
    pace: Mutex<Pace>,
}

struct Pace {
    next_turn: Instant,
    gap: Duration,
    last_slowed: Instant,
    /// When the refusals began, if nothing has got through since.
    shut_out_since: Option<Instant>,
    /// The pauses since anything got through.
    pauses: u32,
    quota_lifts: Instant,
    served: u64,
    /// A bit for each of the latest answers, the newest lowest: whether it was a bare 503.
    shed: u32,
    shed_since_slowed: u32,
    /// The peer limits the rate with bare 503s, as nginx does by default.
    sheds: bool,
}

impl Throttle {
    pub fn new(timeout: Duration) -> Self {
        Self {
            patience: timeout.saturating_mul(TIMEOUTS_OF_PATIENCE),
            queue: tokio::sync::Mutex::new(()),
            pace: Mutex::new(Pace {
                next_turn: Instant::now(),
                gap: Duration::ZERO,
                last_slowed: Instant::now(),
                shut_out_since: None,
                pauses: 0,
                quota_lifts: Instant::now(),
                served: 0,
                shed: 0,
                shed_since_slowed: 0,
                sheds: false,
            }),
        }
    }

    pub async fn wait_turn(&self) {
        let _first_in_line = self.queue.lock().await;
        loop {
            let turn = {
                let (mut pace, now) = (lock(&self.pace), Instant::now());
                if pace.next_turn <= now {
                    pace.next_turn = now + pace.gap;
                    return;
                }
                pace.next_turn
            };
            sleep_until(turn).await;
        }
    }

    pub fn served(&self) {
        let mut pace = lock(&self.pace);
        (pace.shut_out_since, pace.pauses) = (None, 0);
        pace.served += 1;
        pace.shed <<= 1;
        let decay = match pace.gap {
            _ if pace.sheds => SHEDDING_GAP_DECAY,
            gap if gap < CHEAP_GAP => CHEAP_GAP_DECAY,
            _ => GAP_DECAY,
        };
        pace.gap = Some(pace.gap.mul_f64(decay))
            .filter(|gap| *gap >= NARROWEST_GAP / 4)
            .unwrap_or_default();
    }

    pub fn served_count(&self) -> u64 {
        lock(&self.pace).served
    }

    pub fn gap(&self) -> Duration {
        lock(&self.pace).gap
    }

    pub fn awaits_quota(&self) -> bool {
        lock(&self.pace).quota_lifts > Instant::now()
    }

    /// Takes note that a request sent at `sent` got a 503 that names no pause.
    pub fn shed(&self, sent: Instant) {
        let mut pace = lock(&self.pace);
        pace.shed = pace.shed << 1 | 1;
        pace.shed_since_slowed += u32::from(sent >= pace.last_slowed);
        let is_dense = (pace.shed & 0xff).count_ones() >= DENSE;
        pace.sheds |= is_dense;
        let is_too_quick = pace.sheds && pace.shed.count_ones() >= SPARSE;
        if is_too_quick && pace.shed_since_slowed >= SPARSE {
            let wider = pace.gap.mul_f64(if is_dense { 2.0 } else { 1.4 });
            pace.gap = wider.clamp(NARROWEST_GAP, self.widest_shedding_gap());
            (pace.last_slowed, pace.shed_since_slowed) = (Instant::now(), 0);
        }
    }

    /// A peer that is down sheds at any pace, and must not be waited for at a crawl.
    fn widest_shedding_gap(&self) -> Duration {
        (self.patience / 240).clamp(NARROWEST_GAP, WIDEST_GAP)
    }

    /// Takes note that a request sent at `sent` was refused. An error means: do not try again.
    pub fn refused(
        &self,
        sent: Instant,
        asked: Option<Duration>,
        request: &mut Refusals,
    ) -> Result<(), NetError> {
        let (mut pace, now) = (lock(&self.pace), Instant::now());
        let guessed = (FIRST_PAUSE * (1 << request.refusals.min(pace.pauses).min(8)))
            .min(LONGEST_GUESSED_PAUSE);
        // A `Retry-After` of zero must not turn the retries into a flood.
        let pause = asked.map_or(guessed, |asked| asked.max(guessed / 16));
        request.refusals += 1;
        let too_long = |since: Instant| (now - since).saturating_add(pause) > self.patience;
        let all_shut_out = too_long(*pace.shut_out_since.get_or_insert(now));
        let this_shut_out = too_long(*request.since.get_or_insert(now));
        if all_shut_out || (this_shut_out && request.refusals > FAIR_CHANCES) {
            // Those in the queue should learn the same at once, and not one a second.
            pace.gap = Duration::ZERO;
            return Err(self.exhausted(asked));
        }
        // Requests that were already on their way say nothing about the new pace.
        if sent >= pace.last_slowed {
            let widest = (pause / GAPS_IN_A_PAUSE).min(WIDEST_GAP);
            pace.gap = (pace.gap * 2).max(NARROWEST_GAP).min(widest);
            pace.last_slowed = now;
            pace.pauses += 1;
        }
        if asked.is_some_and(|asked| asked >= QUOTA_PAUSE) {
            pace.quota_lifts = now + pause;
        }
        pace.next_turn = pace.next_turn.max(now + pause);
        Ok(())
    }

    fn exhausted(&self, asked: Option<Duration>) -> NetError {
        let asked = asked.map(|pause| format!(" and asks for a pause of {pause:?}"));
        let message = format!(
            "the agent keeps to a rate limit{}, and the kit waits at most {:?} for one to lift \
             ({TIMEOUTS_OF_PATIENCE} times --timeout); raise the limit or --timeout, or lower --jobs",
            asked.unwrap_or_default(),
            self.patience,
        );
        NetError::new(NetErrorKind::RateLimited, message)
    }
}

/// Reads `Retry-After`, which holds seconds or a date.
pub fn retry_after(value: &str, now: DateTime<Utc>) -> Option<Duration> {
    if let Ok(seconds) = value.trim().parse() {
        return Duration::try_from_secs_f64(seconds).ok();
    }
    let date = DateTime::parse_from_rfc2822(value.trim()).ok()?;
    let seconds = u64::try_from(date.timestamp() - now.timestamp()).ok()?;
    Some(Duration::from_secs(seconds))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retry_after_is_seconds_or_a_date() {
        let now = "2026-03-01T10:00:00Z".parse().unwrap();
        let seconds = |value| retry_after(value, now).map(|pause| pause.as_secs_f64());
        assert_eq!(seconds(" 2"), Some(2.0));
        assert_eq!(seconds("0.5"), Some(0.5));
        assert_eq!(seconds("Sun, 01 Mar 2026 10:00:07 GMT"), Some(7.0));
        for useless in ["-1", "NaN", "1e99", "soon", "Sun, 01 Mar 2026 09:00:00 GMT"] {
            assert_eq!(seconds(useless), None, "{useless}");
        }
    }

    #[test]
    fn bare_503s_slow_the_pace_only_when_they_come_thickly() {
        let gap_after = |one_in: usize| {
            let throttle = Throttle::new(Duration::from_secs(30));
            for request in 0..200 {
                match request % one_in == 0 {
                    true => throttle.shed(Instant::now()),
                    false => throttle.served(),
                }
            }
            lock(&throttle.pace).gap
        };
        assert_eq!(gap_after(5), Duration::ZERO);
        assert!(gap_after(1) > NARROWEST_GAP);
    }

    #[test]
    fn a_pause_beyond_all_patience_is_not_waited_for() {
        let throttle = Throttle::new(Duration::from_secs(30));
        let refuse =
            |pause| throttle.refused(Instant::now(), Some(pause), &mut Refusals::default());
        assert_eq!(refuse(Duration::from_secs(60)), Ok(()));
        let error = refuse(Duration::MAX).unwrap_err();
        assert_eq!(error.kind, NetErrorKind::RateLimited);
    }
}
