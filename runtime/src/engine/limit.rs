//! A rate limit that each caller has to themselves.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use governor::clock::Clock;
use governor::{DefaultKeyedRateLimiter, Quota};

use super::{Caller, Failure, FailureKind};
use crate::ledger::Meter;
use crate::plan::Rate;

const CALLS_BETWEEN_SWEEPS: usize = 4096;

pub(super) struct Limiter {
    rate: Rate,
    quota: Quota,
    callers: DefaultKeyedRateLimiter<String>,
    calls: AtomicUsize,
}

impl Limiter {
    pub fn new(rate: Rate) -> Self {
        let quota = Quota::with_period(rate.per / rate.calls.get()).unwrap_or(Quota::per_second(rate.calls));
        let quota = quota.allow_burst(rate.calls);
        Self { rate, quota, callers: DefaultKeyedRateLimiter::keyed(quota), calls: AtomicUsize::new(0) }
    }

    /// While the `meter` is down, each replica counts for itself.
    pub async fn admit(&self, caller: &Caller, limited: &str, meter: Option<&dyn Meter>) -> Result<(), Failure> {
        let shared = match meter {
            Some(meter) => meter.take(["calls", limited, &caller.id], self.quota).await,
            None => None,
        };
        shared.unwrap_or_else(|| self.take(caller)).map_err(|wait| {
            let seconds = wait.as_secs_f64().ceil().max(1.0);
            let prose = format!(
                "Too many calls: {limited} has a rate limit of {}. Nothing was sent. Wait {seconds} s, then try again.",
                self.rate
            );
            Failure::new(FailureKind::RateLimited, prose)
        })
    }

    fn take(&self, caller: &Caller) -> Result<(), Duration> {
        if self.calls.fetch_add(1, Ordering::Relaxed).is_multiple_of(CALLS_BETWEEN_SWEEPS) {
            self.callers.retain_recent();
        }
        self.callers.check_key(&caller.id).map_err(|refusal| refusal.wait_time_from(self.callers.clock().now()))
    }
}
