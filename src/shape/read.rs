//! A field of a reply that a tool depends on.

use mcpgen_runtime::plan::{FieldPath, Segment};
use serde_json::Value;

use super::kinds::{ANY, Kinds, NULL};
use crate::diagnostic::Span;

#[derive(Clone, Debug, PartialEq)]
pub struct FieldRead {
    pub tool: String,
    /// The step's position in its tool.
    pub step: usize,
    pub operation: String,
    pub path: FieldPath,
    /// What the spec says it holds.
    pub kinds: Kinds,
    /// The spec requires it of every object at its place.
    pub is_required: bool,
    /// The first place that reads it.
    pub span: Span,
}

impl FieldRead {
    /// Specs add and drop `nullable`, or stop describing a field, far more often than their APIs change.
    pub fn has_new_type_since(&self, old: &Self) -> bool {
        self.kinds != ANY && (self.kinds - NULL - old.kinds).meets(ANY)
    }

    /// How a reply differs here from what the spec says, as the rest of a sentence.
    pub fn contradiction(&self, body: &Value) -> Option<String> {
        let (Segment::Field(name), above) = self.path.0.split_last()? else { return None };
        let holders = above
            .iter()
            .fold(vec![body], |values, segment| values.into_iter().flat_map(|value| inside(value, segment)).collect());
        let objects: Vec<_> = holders.into_iter().filter_map(Value::as_object).collect();
        let found: Vec<_> = objects.iter().filter_map(|object| object.get(name)).collect();
        let path = self.path.pattern();
        if self.is_required && found.is_empty() && !objects.is_empty() {
            return Some(format!("lacks `{path}`, which the spec requires and the tool reads"));
        }
        let is_stray =
            |value: &&Value| **value != mcpgen_runtime::upstream::MASK && !Kinds::of(value).meets(self.kinds | NULL);
        let stray = found.into_iter().find(is_stray)?;
        Some(format!("has {} at `{path}`, which the tool reads, where the spec has {}", Kinds::of(stray), self.kinds))
    }
}

fn inside<'v>(value: &'v Value, segment: &Segment) -> Vec<&'v Value> {
    match (segment, value) {
        (Segment::Field(name), _) => Vec::from_iter(value.get(name)),
        (Segment::Each, Value::Array(items)) => items.iter().collect(),
        (Segment::Each, Value::Object(fields)) => fields.values().collect(),
        (Segment::Each, _) => Vec::new(),
    }
}
