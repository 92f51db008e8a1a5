//! Finds a required field that a reply has lost, which jq would read as a quiet `null`.

use crate::plan::{FieldPath, Segment};
use crate::value::{self, Val};

/// The first path whose field is missing from every object at its place, written as in jq.
pub(super) fn first_missing(body: &Val, paths: &[FieldPath]) -> Option<String> {
    let FieldPath(segments) = paths.iter().find(|path| is_present(body, &path.0) == Some(false))?;
    let written: String = segments
        .iter()
        .map(|segment| match segment {
            Segment::Field(name) => format!(".{name}"),
            Segment::Each => "[]".into(),
        })
        .collect();
    Some(if written.starts_with('.') { written } else { format!(".{written}") })
}

/// `None` when there is no object at the place.
fn is_present(value: &Val, segments: &[Segment]) -> Option<bool> {
    let in_any = |values: &mut dyn Iterator<Item = &Val>, rest| {
        let mut verdicts = values.filter_map(|value| is_present(value, rest)).peekable();
        verdicts.peek()?;
        Some(verdicts.any(|present| present))
    };
    match (segments, value) {
        ([Segment::Field(name)], Val::Obj(_)) => Some(value::field(value, name).is_some()),
        ([Segment::Field(name), rest @ ..], _) => is_present(value::field(value, name)?, rest),
        ([Segment::Each, rest @ ..], Val::Arr(items)) => in_any(&mut items.iter(), rest),
        ([Segment::Each, rest @ ..], Val::Obj(fields)) => in_any(&mut fields.values(), rest),
        _ => None,
    }
}
