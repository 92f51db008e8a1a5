//! Stops a run until the user has agreed to this very question and these very writes.

use std::fmt::Write as _;

use super::write::Resolved;
use super::{Run, Stop, Writer, lock};
use crate::answer::shorten;
use crate::engine::arguments::{canonical, for_log};
use crate::ledger::digest;
use crate::plan::{Action, Call, Confirm};
use crate::value;

const WRITES_NAMED: usize = 10;

impl Run<'_> {
    pub(super) async fn confirm(&self, index: usize, question: String, writer: &mut Writer) -> Result<(), Stop> {
        let writes = self.foreseen_writes(index).await;
        approve(question, &writes, writer)
    }

    /// The question that a destructive tool, or one with `confirm = "…"`, asks of itself.
    pub(super) async fn confirm_first_write(&self, index: usize, writer: &mut Writer) -> Result<(), Stop> {
        let is_covered = writer.has_confirmed && self.tool.confirm == Confirm::IfDestructive;
        if !self.tool.asks_before_writing() || writer.has_written() || is_covered {
            return Ok(());
        }
        let writes = self.foreseen_writes(index).await;
        approve(self.own_question(&writes)?, &writes, writer)
    }

    pub(super) fn own_question(&self, writes: &[(&Call, Option<Resolved>)]) -> Result<String, Stop> {
        match &self.tool.confirm {
            Confirm::Ask(question) => self.scope().say(question),
            _ => Ok(self.default_question(writes)),
        }
    }

    /// The writes from this step on. One that rests on a later read or write is known only by its operation.
    async fn foreseen_writes(&self, from: usize) -> Vec<(&Call, Option<Resolved>)> {
        let notes = lock(&self.notes).len();
        let mut writes = Vec::new();
        for (index, step) in self.tool.steps.iter().enumerate().skip(from) {
            let is_ready = self.program.steps[index].inputs.iter().all(|input| self.value_of(*input).is_some());
            if is_ready && matches!(step.action, Action::Value(_)) {
                // It sends nothing, and a fault in it is reported when its turn comes.
                let _ = self.demand_all(&[index]).await;
            }
            let Some(call) = step.as_write() else { continue };
            let resolve = || match self.is_due(index, &self.scope())? {
                true => self.resolve(index, call, &self.scope()),
                false => Ok(Vec::new()),
            };
            match is_ready.then(resolve) {
                Some(Ok(resolved)) => writes.extend(resolved.into_iter().map(|write| (call, Some(write)))),
                _ => writes.push((call, None)),
            }
        }
        // The writes make their own notes when they run.
        lock(&self.notes).truncate(notes);
        writes
    }

    fn default_question(&self, writes: &[(&Call, Option<Resolved>)]) -> String {
        let mut arguments = for_log(self.tool, self.program, &value::to_json(&self.arguments));
        arguments.sort_all_objects();
        let name = self.tool.title.as_ref().unwrap_or(&self.tool.name);
        let mut question =
            format!("Allow {name} with {}? It cannot be undone here, and sends:", shorten(&arguments.to_string(), 500));
        for (call, write) in writes.iter().take(WRITES_NAMED) {
            let path = write.as_ref().map_or(call.operation.path.as_str(), |write| write.request.url.path());
            let maybe = if write.is_none() && self.tool.handler.is_some() { "and perhaps " } else { "" };
            let _ = write!(question, "\n- {maybe}{} {path}", call.operation.method);
        }
        if writes.len() > WRITES_NAMED {
            let _ = write!(question, "\n- and {} more", writes.len() - WRITES_NAMED);
        }
        question
    }
}

pub(super) fn approve(question: String, writes: &[(&Call, Option<Resolved>)], writer: &mut Writer) -> Result<(), Stop> {
    let described = writes.iter().flat_map(|(call, write)| {
        [call.operation.id.clone(), write.as_ref().map(|write| canonical(&write.arguments)).unwrap_or_default()]
    });
    let digest = digest([question.clone()].into_iter().chain(described));
    if !writer.approves_all && !writer.approved.contains(&digest) {
        return Err(Stop::Ask { question, digest });
    }
    writer.has_confirmed = true;
    Ok(())
}
