//! Takes the errors that only the new spec gives, and gives each with the change in the spec that caused it.

use std::collections::HashSet;

use super::calls::{Call, Calls};
use crate::diagnostic::Diagnostic;

#[derive(Debug)]
pub struct Break {
    pub diagnostic: Diagnostic,
    /// The change in the spec, where it can be told.
    pub cause: Option<String>,
    /// The likely new name of the field, parameter or operation.
    pub renamed_to: Option<String>,
}

pub fn explain(calls: &Calls<'_>, errors: Vec<Diagnostic>) -> Vec<Break> {
    let explained = errors.into_iter().map(|mut diagnostic| {
        let calls = diagnostic.tool.as_deref().map_or(&[][..], |tool| calls.of_tool(tool));
        let cause = match diagnostic.code {
            "unknown-operation" => lost_operation(&diagnostic, calls),
            _ => changed_field(&diagnostic, calls),
        };
        let (cause, renamed_to) = cause.unzip();
        let renamed_to = renamed_to.flatten();
        // The old spec tells more than spelling does.
        if let Some(name) = &renamed_to {
            diagnostic.fix = Some(format!("write `{name}`"));
        }
        Break { diagnostic, cause, renamed_to }
    });
    explained.collect()
}

type Cause = Option<(String, Option<String>)>;

fn lost_operation(diagnostic: &Diagnostic, calls: &[Call<'_>]) -> Cause {
    let is_quoted = |name: &str| diagnostic.message.contains(&format!("`{name}`"));
    let pair =
        calls.iter().map(|call| call.pair).find(|pair| is_quoted(&pair.old.name()) || is_quoted(&pair.old.route()))?;
    let by_route = is_quoted(&pair.old.route());
    let name = if by_route { pair.old.route() } else { pair.old.name() };
    Some(match pair.successor().map(|new| if by_route { new.route() } else { new.name() }) {
        Some(successor) => (format!("`{name}` is gone, probably renamed to `{successor}`"), Some(successor)),
        None => (format!("`{name}` is gone, and no new operation resembles it"), None),
    })
}

/// The difference whose field the diagnostic points to; else one whose field it names.
fn changed_field(diagnostic: &Diagnostic, calls: &[Call<'_>]) -> Cause {
    let marked = diagnostic.span.as_ref().and_then(|span| span.source.text.get(span.range.clone())).unwrap_or_default();
    let quoted: Vec<_> = diagnostic.message.split('`').skip(1).step_by(2).collect();
    let first = quoted.first().copied().unwrap_or_default();
    [marked, first].into_iter().find_map(|text| {
        let words: HashSet<_> =
            text.split(|letter: char| !letter.is_alphanumeric() && !"_-".contains(letter)).collect();
        let candidates = calls.iter().flat_map(|call| {
            let replies =
                call.pair.reply.iter().filter(|found| found.kind.breaks_input() || found.kind.breaks_output());
            let requests = call.pair.request.iter().filter(|found| found.kind.breaks_input());
            let replies = replies.map(move |found| (call, found, found.of("the reply", "reply field")));
            replies.chain(requests.map(move |found| (call, found, found.of("the request", "parameter"))))
        });
        let named = candidates.filter(|(_, found, _)| words.contains(found.field()));
        let (call, found, sentence) = named.min_by_key(|(call, found, _)| {
            (!quoted.contains(&call.pair.old.name().as_str()), found.renamed_to.is_none(), found.path.len())
        })?;
        Some((format!("`{}`: {sentence}", call.pair.old.name()), found.renamed_to.clone()))
    })
}
