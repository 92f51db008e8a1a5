//! One pass over a tool's steps. Barriers go in file order; between them, each read starts when its inputs arrive.

mod confirm;
mod exchange;
mod handler;
mod pages;
mod prose;
mod read;
mod required;
mod result;
mod scope;
mod taped;
mod write;
mod writer;

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, try_join_all};
use tokio::sync::OnceCell;
use tokio::time::Instant;

pub(super) use self::writer::Writer;

use self::exchange::Received;
use self::scope::Scope;
use super::Engine;
use super::invocation::Context;
use super::program::Program;
use crate::answer::{Attachment, shorten};
use crate::jq;
use crate::plan::{Action, Tool};
use crate::value::{self, Val};

pub(super) struct Run<'a> {
    engine: &'a Engine,
    tool: &'a Tool,
    program: &'a Program,
    context: &'a Context<'a>,
    arguments: Val,
    now_micros: i64,
    deadline: Instant,
    values: Vec<OnceCell<Result<Val, Stop>>>,
    /// The first barrier that has not passed. Nothing from there on may start.
    frontier: AtomicUsize,
    /// Each with its step and its element.
    notes: Mutex<Vec<(usize, usize, String)>>,
    /// Each with the value that stands for it in expressions.
    attachments: Mutex<Vec<(Val, Attachment)>>,
}

/// Why a run ended early. It becomes prose only after the run, since prose may need reads of its own.
#[derive(Clone)]
pub(super) enum Stop {
    Failed(String),
    Rejected(Arc<Rejection>),
    /// The `require` at this index is false.
    Unmet(usize),
    Ask {
        question: String,
        digest: String,
    },
    Declined,
    /// Another run claimed the ledger entry first.
    Raced,
    Store(String),
    Cancelled,
    TimedOut,
}

/// A reply that reports a failure.
pub(super) struct Rejection {
    step: usize,
    item: Val,
    reply: Received,
}

impl Stop {
    pub fn is_not_found(&self) -> bool {
        matches!(self, Self::Rejected(rejection) if matches!(rejection.reply.status, 404 | 410))
    }
}

impl From<jq::Fault> for Stop {
    fn from(fault: jq::Fault) -> Self {
        Self::Failed(fault.to_string())
    }
}

impl<'a> Run<'a> {
    pub fn new(
        engine: &'a Engine,
        tool: &'a Tool,
        program: &'a Program,
        context: &'a Context<'a>,
        arguments: Val,
        now_micros: i64,
    ) -> Self {
        Self {
            engine,
            tool,
            program,
            context,
            arguments,
            now_micros,
            deadline: Instant::now() + program.timeout,
            values: tool.steps.iter().map(|_| OnceCell::new()).collect(),
            frontier: AtomicUsize::new(0),
            notes: Mutex::default(),
            attachments: Mutex::default(),
        }
    }

    async fn steps(&self, writer: &mut Writer) -> Result<(), Stop> {
        let steps = &self.tool.steps;
        let mut start = writer.resume_at;
        loop {
            let barrier = (start..steps.len()).find(|index| steps[*index].is_barrier()).unwrap_or(steps.len());
            self.frontier.store(barrier, Ordering::Relaxed);
            let reads: Vec<_> = (start..barrier).filter(|index| self.program.steps[*index].eager).collect();
            if !reads.is_empty() {
                self.bounded(self.demand_all(&reads)).await?;
            }
            if barrier == steps.len() {
                return Ok(());
            }
            let value = Box::pin(self.pass(barrier, writer)).await?;
            self.trace_value(barrier, &value);
            let _ = self.values[barrier].set(Ok(value));
            start = barrier + 1;
        }
    }

    async fn pass(&self, index: usize, writer: &mut Writer) -> Result<Val, Stop> {
        match &self.tool.steps[index].action {
            Action::Call(call) => return self.write(index, call, writer).await,
            _ if !self.is_due(index, &self.scope())? => {}
            Action::Require { condition, .. } if !self.scope().holds(condition)? => return Err(Stop::Unmet(index)),
            Action::Confirm(question) => self.confirm(index, self.scope().say(question)?, writer).await?,
            Action::Require { .. } | Action::Value(_) => {}
        }
        Ok(Val::Null)
    }

    /// Runs reads and `value` steps, each once however many need it.
    fn demand_all<'r>(&'r self, indexes: &'r [usize]) -> BoxFuture<'r, Result<(), Stop>> {
        async move {
            let demand = |index: &usize| {
                let index = *index;
                async move {
                    self.values[index].get_or_init(|| self.compute(index)).await.as_ref().map(drop).map_err(Stop::clone)
                }
            };
            match indexes {
                [only] => demand(only).await,
                _ => try_join_all(indexes.iter().map(demand)).await.map(drop),
            }
        }
        .boxed()
    }

    async fn compute(&self, index: usize) -> Result<Val, Stop> {
        let inputs = &self.program.steps[index].inputs;
        if !inputs.is_empty() {
            self.demand_all(inputs).await?;
        }
        let step = &self.tool.steps[index];
        let value = match &step.action {
            _ if step.is_barrier() || !self.is_due(index, &self.scope())? => Val::Null,
            Action::Call(call) => self.read(index, call).await?,
            Action::Value(expression) => self.scope().evaluate(expression)?,
            Action::Require { .. } | Action::Confirm(_) => Val::Null,
        };
        self.trace_value(index, &value);
        Ok(value)
    }

    fn is_due(&self, index: usize, scope: &Scope) -> Result<bool, Stop> {
        self.tool.steps[index].when.as_ref().map_or(Ok(true), |condition| scope.holds(condition))
    }

    fn value_of(&self, index: usize) -> Option<&Val> {
        self.values[index].get()?.as_ref().ok()
    }

    /// For reads only: a write must never be dropped half-way.
    async fn bounded<T>(&self, work: impl Future<Output = Result<T, Stop>>) -> Result<T, Stop> {
        self.unless_cancelled(tokio::time::timeout_at(self.deadline, work)).await?.unwrap_or(Err(Stop::TimedOut))
    }

    pub async fn unless_cancelled<T>(&self, work: impl Future<Output = T>) -> Result<T, Stop> {
        tokio::select! {
            biased;
            () = self.context.cancel.cancelled() => Err(Stop::Cancelled),
            () = self.engine.stopping.cancelled() => Err(Stop::Cancelled),
            value = work => Ok(value),
        }
    }

    fn note(&self, step: usize, element: usize, note: String) {
        lock(&self.notes).push((step, element, self.engine.upstreams.scrub(&note)));
    }

    /// In the order of steps and elements, whichever finished first.
    fn notes(&self) -> Vec<String> {
        const MOST: usize = 10;
        let mut notes = lock(&self.notes).clone();
        notes.sort();
        let more = notes.len().saturating_sub(MOST);
        let rest = (more > 0).then(|| format!("{more} more requests failed or were cut short, and are missing too."));
        notes.into_iter().take(MOST).map(|(_, _, note)| note).chain(rest).collect()
    }

    fn progress(&self, message: impl FnOnce() -> String) {
        if let Some(progress) = self.context.progress {
            progress.send_replace(message());
        }
    }

    fn trace(&self, index: usize, line: impl FnOnce() -> String) {
        if let Some(trace) = self.context.trace {
            trace(&format!(
                "{}: {}",
                self.tool.steps[index].name,
                shorten(&self.engine.upstreams.scrub(&line()), 2000)
            ));
        }
    }

    fn trace_value(&self, index: usize, value: &Val) {
        self.trace(index, || match self.tool.steps[index].action {
            Action::Require { .. } | Action::Confirm(_) => "passed".into(),
            _ => format!("= {}", value::to_string(value)),
        });
    }
}

/// Nothing guarded here is left half-changed by a panic.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
