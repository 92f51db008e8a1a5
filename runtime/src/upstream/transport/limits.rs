//! How many requests one API gets at once, and how often.

use std::num::NonZeroU32;
use std::time::Duration;

use governor::clock::Clock;
use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use tokio::sync::{Mutex, Semaphore, SemaphorePermit};
use tokio::time::Instant;

use crate::ledger::Meter;
use crate::plan::{Api, Rate};

const MAX_CONCURRENT: usize = 64;

/// Past this, the agent is better served by hearing how long to wait.
const MAX_RATE_WAIT: Duration = Duration::from_secs(5);

pub(in crate::upstream) struct Limits {
    api: String,
    turns: Semaphore,
    /// The lock makes waiting requests go in the order they came.
    rate: Option<(Rate, Quota, Mutex<DefaultDirectRateLimiter>)>,
}

impl Limits {
    pub fn new(api: &Api) -> Self {
        let rate = api.rate.and_then(|rate| quota(rate).map(|quota| (rate, quota, RateLimiter::direct(quota).into())));
        Self { api: api.name.clone().unwrap_or_default(), turns: Semaphore::new(MAX_CONCURRENT), rate }
    }

    /// The turn lasts until the result is dropped.
    pub(super) async fn enter(&self) -> Option<SemaphorePermit<'_>> {
        self.turns.acquire().await.ok()
    }

    /// Waits until the rate allows one more request, unless that is too long.
    pub(super) async fn pace(&self, deadline: Instant, meter: Option<&dyn Meter>) -> Result<(), String> {
        let Some((rate, quota, limiter)) = &self.rate else { return Ok(()) };
        let limiter = limiter.lock().await;
        loop {
            let shared = match meter {
                Some(meter) => meter.take(["requests", &self.api, ""], *quota).await,
                None => None,
            };
            let local = || limiter.check().map_err(|refusal| refusal.wait_time_from(limiter.clock().now()));
            let Err(wait) = shared.unwrap_or_else(local) else { return Ok(()) };
            if wait > MAX_RATE_WAIT || Instant::now() + wait >= deadline {
                let seconds = wait.as_secs() + 1;
                return Err(format!("This server's rate limit of {rate} for the API is reached. Wait {seconds} s."));
            }
            tokio::time::sleep(wait).await;
        }
    }
}

/// A burst comes on top of the steady rate, so a rate per second is spread evenly. A longer period's allowance can
/// be spent at once, or `5000/day` would put 17 s between a call's steps.
fn quota(rate: Rate) -> Option<Quota> {
    let even = NonZeroU32::new(rate.calls.get() / 100).unwrap_or(NonZeroU32::MIN);
    let burst = if rate.per > Duration::from_secs(1) { rate.calls } else { even };
    Some(Quota::with_period(rate.per / rate.calls.get())?.allow_burst(burst))
}
