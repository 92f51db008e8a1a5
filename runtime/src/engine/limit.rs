//! A rate limit that each caller has to themselves.

use std::sync::atomic::{AtomicUsize, Ordering};

use governor::clock::Clock;
use governor::{DefaultKeyedRateLimiter, Quota};

use super::{Caller, Failure, FailureKind};
use crate::plan::Rate;

const CALLS_BETWEEN_SWEEPS: usize = 4096;

pub(super) struct Limiter {
    rate: Rate,
    callers: DefaultKeyedRateLimiter<String>,
    calls: AtomicUsize,
}

impl Limiter {
    pub fn new(rate: Rate) -> Self {
        let quota = Quota::with_period(rate.per / rate.calls.get()).unwrap_or(Quota::per_second(rate.calls));
        Self {
            rate,
            callers: DefaultKeyedRateLimiter::keyed(quota.allow_burst(rate.calls)),
            calls: AtomicUsize::new(0),
        }
    }

    pub fn admit(&self, caller: &Caller, limited: &str) -> Result<(), Failure> {
        if self.calls.fetch_add(1, Ordering::Relaxed).is_multiple_of(CALLS_BETWEEN_SWEEPS) {
            self.callers.retain_recent();
        }
        self.callers.check_key(&caller.id).map_err(|refusal| {
            let seconds = refusal.wait_time_from(self.callers.clock().now()).as_secs_f64().ceil().max(1.0);
            let prose = format!(
                "Too many calls: {limited} has a rate limit of {}. Nothing was sent. Wait {seconds} s, then try again.",
                self.rate
            );
            Failure::new(FailureKind::RateLimited, prose)
        })
    }
}
