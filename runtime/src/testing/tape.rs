//! Stands between the engine and the upstream: records each exchange, or answers from a fixture and sends nothing.

use std::sync::{Mutex, OnceLock};

use super::fixture::{Exchange, FORMAT, Fixture};
use crate::engine::lock;
use crate::upstream::{Failure, Reply};

pub(crate) struct Tape {
    pub now: jiff::Timestamp,
    pub is_replaying: bool,
    /// Those recorded so far, or those not yet replayed.
    fixture: Mutex<Fixture>,
    misses: Mutex<Vec<String>>,
    /// Why the recording would not replay as the call does when it is made afresh.
    pub spoiled: OnceLock<&'static str>,
}

impl Tape {
    pub fn recording() -> Self {
        let now = jiff::Timestamp::now();
        let fixture = Fixture { format: FORMAT, now: now.to_string(), ..Fixture::default() };
        Self { now, is_replaying: false, fixture: fixture.into(), misses: Mutex::default(), spoiled: OnceLock::new() }
    }

    pub fn replaying(fixture: Fixture) -> Self {
        let now = fixture.now.parse().unwrap_or_else(|_| jiff::Timestamp::now());
        Self { now, is_replaying: true, fixture: fixture.into(), misses: Mutex::default(), spoiled: OnceLock::new() }
    }

    /// A call that was confirmed keeps the `now` of its question, which is earlier than the tape's.
    pub fn record(&self, exchange: Exchange, now_micros: i64, base_url: Option<(String, String)>) {
        let mut fixture = lock(&self.fixture);
        fixture.now = jiff::Timestamp::from_microsecond(now_micros).unwrap_or(self.now).to_string();
        fixture.exchanges.push(exchange);
        fixture.base_urls.extend(base_url);
    }

    /// Requests that differ may come in any order. Equal ones get their replies in the file's order.
    pub fn replay(&self, asked: &Exchange) -> Result<Reply, Failure> {
        let exchanges = &mut lock(&self.fixture).exchanges;
        let is_it =
            |it: &Exchange| (&it.operation, &it.request, &it.sent) == (&asked.operation, &asked.request, &asked.sent);
        let found = exchanges.iter().position(is_it).and_then(|at| exchanges.remove(at).reply().ok());
        found.unwrap_or_else(|| {
            let nearest = exchanges.iter().find(|it| it.operation == asked.operation);
            let nearest = nearest.map(|it| format!("; it has {}", describe(it))).unwrap_or_default();
            let prose = format!("the fixture has no reply for {}{nearest}", describe(asked));
            lock(&self.misses).push(prose.clone());
            Err(Failure { prose, may_have_arrived: false, statuses: Vec::new() })
        })
    }

    /// The first request that had no reply.
    pub fn miss(&self) -> Option<String> {
        lock(&self.misses).first().cloned()
    }

    pub fn unsent_write(&self) -> Option<String> {
        let is_write =
            |it: &&Exchange| !["GET ", "HEAD ", "QUERY "].iter().any(|method| it.request.starts_with(method));
        lock(&self.fixture).exchanges.iter().find(is_write).map(describe)
    }

    /// Sorted, so that a file does not depend on which concurrent reply came first.
    pub fn text(&self) -> String {
        let mut fixture = lock(&self.fixture);
        fixture.exchanges.sort_by(|left, right| left.request.cmp(&right.request));
        format!("{:#}\n", serde_json::json!(*fixture))
    }
}

fn describe(Exchange { request, sent, .. }: &Exchange) -> String {
    if sent.is_null() { format!("`{request}`") } else { format!("`{request}` with {sent}") }
}
