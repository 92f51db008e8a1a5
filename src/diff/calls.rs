//! Ties each tool's calls to the operations that changed, and sorts those changes by whether they concern a tool.

use std::collections::{BTreeMap, HashMap, HashSet};

use indexmap::IndexSet;
use mcpgen_runtime::plan::{self, Action, Tool};

use super::operations::{Operations, Pair};
use super::{Side, Unrelated, reads};
use crate::arguments::argument_name;
use crate::contract::{Change, Difference};

/// By tool, the calls that it made to the old spec's operations.
pub struct Calls<'p>(BTreeMap<&'p str, Vec<Call<'p>>>);

pub struct Call<'p> {
    pub pair: &'p Pair<'p>,
    planned: &'p plan::Call,
    /// The reply reaches the caller as it came, so every field of it concerns the tool.
    passes_reply: bool,
    /// The paths of the reply fields that it reads.
    reads: Vec<String>,
    /// The tool in the new Plan.
    successor: Option<&'p Tool>,
}

/// The tool's calls to the main API.
pub fn made_by(tool: &Tool) -> impl Iterator<Item = &plan::Call> {
    tool.steps.iter().filter_map(|step| match &step.action {
        Action::Call(call) if call.operation.api.is_none() => Some(&**call),
        _ => None,
    })
}

impl<'p> Calls<'p> {
    pub fn of(old: Side<'p>, new: Side<'p>, operations: &'p Operations<'p>) -> Self {
        let mut by_name: HashMap<String, Vec<&Pair<'_>>> = HashMap::new();
        for pair in &operations.pairs {
            by_name.entry(pair.old.name()).or_default().push(pair);
        }
        let new_tools: HashMap<_, _> = new.plan.all_tools().map(|tool| (&tool.name, tool)).collect();
        let mut reads: HashMap<_, Vec<_>> = HashMap::new();
        for read in &old.project.reads {
            reads.entry((&read.tool, &read.operation)).or_default().push(reads::path(&read.path));
        }
        let calls = |tool: &'p Tool| {
            let call = |planned: &'p plan::Call| {
                let plan::Operation { id, method, path, .. } = &*planned.operation;
                let namesakes = by_name.get(id)?;
                let exact = namesakes.iter().find(|pair| pair.old.method == *method && pair.old.path == *path);
                let passes_reply = tool.result.is_none() && planned.result.is_none();
                let reads = reads.get(&(&tool.name, id)).cloned().unwrap_or_default();
                let successor = new_tools.get(&tool.name).copied();
                Some(Call { pair: exact.or(namesakes.first())?, planned, passes_reply, reads, successor })
            };
            (tool.name.as_str(), made_by(tool).filter_map(call).collect())
        };
        Self(old.plan.all_tools().map(calls).collect())
    }

    pub fn of_tool(&self, tool: &str) -> &[Call<'p>] {
        self.0.get(tool).map_or(&[], Vec::as_slice)
    }

    /// Tools that would silently call another operation, because the id that they use has passed to it.
    pub fn redirected(&self) -> impl Iterator<Item = Change> {
        self.0.iter().flat_map(|(tool, calls)| calls.iter().map(move |call| (tool, call))).filter_map(|(tool, call)| {
            let (heir, original) = (call.pair.new?, call.pair.at_route?);
            let calls_original = made_by(call.successor?).any(|now| now.operation.id == original.name());
            let message = || {
                format!(
                    "`{}` now means `{}`, while `{}` has become `{}`",
                    heir.name(),
                    heir.route(),
                    original.route(),
                    original.name()
                )
            };
            (!std::ptr::eq(heir, original) && !calls_original).then(|| Change {
                tool: (*tool).to_owned(),
                code: "operation-replaced",
                breaking: true,
                message: message(),
            })
        })
    }

    /// The changes that are worth a tool's author's notice, and a count of the rest. `broken` tools have had their say.
    pub fn sort_out(&self, operations: &Operations<'_>, broken: &HashSet<&str>) -> (Vec<Change>, Unrelated) {
        let mut changes = Vec::new();
        let mut called = HashSet::new();
        let mut unused = HashSet::new();
        let mut used = HashSet::new();
        for (tool, calls) in &self.0 {
            let mut notes = IndexSet::new();
            for call in calls {
                called.insert(std::ptr::from_ref(call.pair));
                let name = call.pair.old.name();
                let mut note = |code, message: &str| notes.insert((code, format!("`{name}`: {message}")));
                for (code, message) in &call.pair.moves {
                    note(*code, message);
                }
                for difference in &call.pair.reply {
                    let is_read = call.reads(difference);
                    if is_read && (call.passes_reply || !broken.contains(tool)) {
                        note(difference.kind.code(), &difference.of("the reply", "reply field"));
                    }
                    if is_read { &mut used } else { &mut unused }.insert(std::ptr::from_ref(difference));
                }
                for difference in &call.pair.request {
                    let is_bound = call.binds(difference);
                    if is_bound && difference.kind.breaks_input() && !broken.contains(tool) {
                        note(difference.kind.code(), &difference.of("the request", "parameter"));
                    }
                    if is_bound || call.planned.forward { &mut used } else { &mut unused }
                        .insert(std::ptr::from_ref(difference));
                }
            }
            let change = |(code, message)| Change { tool: (*tool).to_owned(), code, breaking: false, message };
            if calls.iter().all(|call| call.successor.is_some()) {
                changes.extend(notes.into_iter().map(change));
            }
        }
        let others = || operations.pairs.iter().filter(|pair| !called.contains(&std::ptr::from_ref(*pair)));
        let differs = |pair: &&Pair<'_>| !(pair.moves.is_empty() && pair.request.is_empty() && pair.reply.is_empty());
        let unrelated = Unrelated {
            operations_added: operations.added,
            operations_removed: others().filter(|pair| pair.new.is_none()).count(),
            operations_changed: others().filter(differs).count(),
            unused_fields: unused.difference(&used).count(),
        };
        (changes, unrelated)
    }
}

impl Call<'_> {
    /// The field is read, or lies in one that is taken whole: one that is read, with nothing read inside it.
    fn reads(&self, difference: &Difference) -> bool {
        let is_inside =
            |inner: &str, outer: &str| inner.strip_prefix(outer).is_some_and(|rest| rest.starts_with(['.', '[']));
        let path = difference.path.replace(".*", "[]");
        let holds = |read: &String| is_inside(&path, read) && !self.reads.iter().any(|other| is_inside(other, read));
        self.passes_reply
            || (path.is_empty() && !self.reads.is_empty())
            || self.reads.contains(&path)
            || self.reads.iter().any(holds)
    }

    fn binds(&self, difference: &Difference) -> bool {
        let top = difference.path.split(['.', '[']).next().unwrap_or_default();
        let names = [argument_name(&difference.path), argument_name(top)];
        self.planned.with.iter().any(|(argument, _)| argument == "body" || names.contains(argument))
    }
}
