//! A model cannot choose well between two tools that read alike.

use std::collections::HashSet;

use heck::ToSnakeCase;

use crate::diagnostic::Diagnostic;
use crate::intents::Tool;

/// The share of their words that two descriptions must have in common.
const ALIKE: f64 = 0.8;
/// Keeps the work linear. A server with more tools than this has a warning of its own.
const MOST_COMPARED: usize = 128;
const FILLERS: [&str; 10] = ["a", "an", "the", "one", "of", "by", "for", "its", "with", "and"];

pub fn check(tools: &[Tool]) -> Vec<Diagnostic> {
    let readings: Vec<_> = tools.iter().map(|tool| (tool, tool.name.value.to_snake_case(), words(tool))).collect();
    let check = |(index, (tool, name, words)): (usize, &(&Tool, String, HashSet<String>))| {
        let mut earlier = readings[..index].iter().rev().take(MOST_COMPARED);
        let (other, ..) =
            earlier.find(|(_, other_name, other_words)| other_name == name || are_alike(words, other_words))?;
        let message = format!("the tools `{}` and `{}` read alike", other.name.value, tool.name.value);
        let fix = "merge them, or say in their names and descriptions when to choose each";
        Some(Diagnostic::warning("similar-tools", message).at(&tool.name.span).fix(fix))
    };
    readings.iter().enumerate().filter_map(check).collect()
}

fn words(tool: &Tool) -> HashSet<String> {
    let description = tool.description.as_ref().map(|text| text.value.to_lowercase()).unwrap_or_default();
    let words = description.split(|next: char| !next.is_alphanumeric());
    words.filter(|word| !word.is_empty() && !FILLERS.contains(word)).map(str::to_owned).collect()
}

fn are_alike(left: &HashSet<String>, right: &HashSet<String>) -> bool {
    !left.is_empty() && left.intersection(right).count() as f64 >= ALIKE * left.union(right).count() as f64
}
