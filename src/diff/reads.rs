//! Takes the reply fields that tools read under each spec, and gives those whose type changed.
//!
//! A tool that only copies such a field still builds, but its result is no longer what its callers know.

use std::collections::BTreeMap;

use mcpgen_runtime::plan::{FieldPath, Segment};

use super::Break;
use crate::diagnostic::Diagnostic;
use crate::shape::FieldRead;

pub fn retyped(old: &[FieldRead], new: &[FieldRead]) -> Vec<Break> {
    let before: BTreeMap<_, _> = old.iter().map(|read| ((&read.tool, read.step, &read.path), read)).collect();
    let retyped = |read: &FieldRead| {
        let old = before.get(&(&read.tool, read.step, &read.path)).filter(|old| read.has_new_type_since(old))?;
        let (was, is) = (old.kinds, read.kinds);
        let message = format!("`{}` in the reply of `{}` was {was} and is now {is}", path(&read.path), read.operation);
        let diagnostic = Diagnostic::error("retyped-field", message).at(&read.span);
        let diagnostic = diagnostic.fix("check what the tool does with it, and convert it if callers rely on its type");
        Some(Break {
            diagnostic: Diagnostic { tool: Some(read.tool.clone()), ..diagnostic },
            cause: None,
            renamed_to: None,
        })
    };
    new.iter().filter_map(retyped).collect()
}

/// As a [`Difference`](crate::contract::Difference) spells it.
pub fn path(path: &FieldPath) -> String {
    let segments = path.0.iter().map(|segment| match segment {
        Segment::Field(name) => format!(".{name}"),
        Segment::Each => "[]".to_owned(),
    });
    segments.collect::<String>().trim_start_matches('.').to_owned()
}
