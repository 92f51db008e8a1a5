//! A model chooses among tools by their descriptions.

use crate::diagnostic::Diagnostic;
use crate::intents::Tool;

pub fn check(tool: &Tool) -> Option<Diagnostic> {
    tool.description.as_ref().is_none_or(|text| text.value.trim().is_empty()).then(|| {
        Diagnostic::warning("missing-description", format!("the tool `{}` has no description", tool.name.value))
            .at(&tool.name.span)
            .fix("add `description`: what it gives or does, and when another tool suits better")
    })
}
