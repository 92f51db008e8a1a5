//! A resumed handler starts again from its top. Told what it was told before, it comes to the same writes.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Finished, Told};
use crate::engine::arguments::canonical;
use crate::engine::run::{Stop, Writer};
use crate::ledger::digest;
use crate::ledger::journal::StepValue;
use crate::value;

pub(super) struct Replay {
    /// How many writes this run has come past that were or may have been done.
    pub writes: usize,
    pub now_micros: i64,
    /// The keys of the writes that earlier runs sent.
    past_writes: Vec<String>,
    next_number: usize,
    past: HashMap<String, Told>,
    /// Since the last write. `None` when there is no journal.
    recent: Option<Vec<(String, Told)>>,
    /// How often each request was made.
    counts: HashMap<String, usize>,
}

/// Journalled with each write: a change here needs a new ledger version and a migration.
#[derive(Serialize, Deserialize)]
struct Leg {
    told: Vec<(String, Told)>,
    write: String,
}

impl Replay {
    pub fn new(writer: &Writer, now_micros: i64) -> Result<Self, Stop> {
        let (mut past_writes, mut past) = (Vec::new(), HashMap::new());
        for number in 0..writer.history.writes.len() {
            let stored = writer.history.steps.get(&leg_name(number)).ok_or_else(diverged)?;
            let leg: Leg = serde_json::from_str(&stored.json).map_err(|_| diverged())?;
            past.extend(leg.told);
            past_writes.push(leg.write);
        }
        // A write is replayed from the journal's own record of it, which counts it.
        past_writes.iter().for_each(|write| drop(past.remove(write)));
        let recent = writer.journal.is_some().then(Vec::new);
        Ok(Self { writes: 0, next_number: 0, now_micros, past_writes, past, recent, counts: HashMap::new() })
    }

    pub fn key(&mut self, step: &str, arguments: &Value) -> String {
        let request = digest([step, &canonical(&value::from_json(arguments))]);
        let count = self.counts.entry(request.clone()).or_default();
        *count += 1;
        format!("{request}.{count}")
    }

    /// For a read, or a refused write, that came before the last write of an earlier run.
    pub fn told_before(&mut self, key: &str) -> Option<Told> {
        self.past.remove(key)
    }

    pub fn tell(&mut self, (key, told, reply): Finished) {
        if let Some(recent) = &mut self.recent {
            recent.push((key, told.clone()));
        }
        // The handler may have stopped waiting.
        let _ = reply.send(told);
    }

    /// Gives what to journal with the next write, unless an earlier run sent another at this point.
    pub fn leg(&self, write: &str) -> Result<(String, StepValue), Stop> {
        if self.past_writes.get(self.writes).is_some_and(|past| past != write) {
            return Err(diverged());
        }
        let leg = Leg { told: self.recent.clone().unwrap_or_default(), write: write.to_owned() };
        let json = serde_json::to_string(&leg).expect("a leg holds only JSON");
        Ok((leg_name(self.writes), StepValue { json, notes: Vec::new() }))
    }

    /// The next write's number in the journal. The upstream's idempotency key follows from it, so that of a refused
    /// write is not used again.
    pub fn number(&mut self, writer: &Writer) -> usize {
        let number = writer.history.writes.get(self.writes).map_or(self.next_number, |past| past.place.1);
        self.next_number = number + 1;
        number
    }

    pub fn pass_write(&mut self) {
        self.writes += 1;
        self.recent.iter_mut().for_each(Vec::clear);
    }
}

/// No step can have such a name.
fn leg_name(number: usize) -> String {
    format!("write {number}")
}

pub(super) fn diverged() -> Stop {
    Stop::Failed(
        "This is a retry of a call that failed part-way, and its handler did not come to the same writes as then, so \
         it cannot be resumed. Nothing more was sent."
            .into(),
    )
}
