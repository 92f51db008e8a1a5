//! The bounds on what a spec may cost to load. Each is far above real use; `docs/reference/specs.md` lists them.

use std::time::Duration;

use serde_json::Value;

/// Lists and maps inside one another. Both parsers have this limit built in.
pub const MAX_DEPTH: usize = 128;
/// `$ref`s followed to reach one value.
pub const MAX_HOPS: usize = 64;
pub const MAX_DOCUMENTS: usize = 10_000;
pub const MAX_REDIRECTS: usize = 10;
/// A server URL, with its variables filled in.
pub const MAX_URL_BYTES: usize = 8192;
pub const FETCH_TIMEOUT: Duration = Duration::from_secs(60);

/// Of one kind. Finding a warning's place takes a search of the text, and nobody reads more.
pub const MAX_WARNINGS: usize = 20;

/// What a value weighs apart from its text.
pub const NODE_WEIGHT: usize = 16;

/// Bounds the copies that aliases, shared components and overlays make, in proportion to the input.
pub struct Budget {
    left: usize,
}

/// A [`Budget`] has run out.
pub struct Spent;

impl Budget {
    pub fn for_input(bytes: usize) -> Self {
        let mut budget = Self { left: 16 << 20 };
        budget.add_input(bytes);
        budget
    }

    pub fn add_input(&mut self, bytes: usize) {
        self.left = self.left.saturating_add(bytes.saturating_mul(16));
    }

    pub fn spend(&mut self, weight: usize) -> Result<(), Spent> {
        let left = self.left.checked_sub(weight);
        self.left = left.unwrap_or(0);
        left.map(drop).ok_or(Spent)
    }
}

impl std::fmt::Display for Spent {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("past the limit of 16 MiB plus 16 times the input's size")
    }
}

pub fn weight(value: &Value) -> usize {
    NODE_WEIGHT
        + match value {
            Value::String(text) => text.len(),
            Value::Number(number) => number.as_str().len(),
            Value::Array(items) => items.iter().map(weight).sum(),
            Value::Object(fields) => fields.iter().map(|(key, value)| key.len() + weight(value)).sum(),
            Value::Null | Value::Bool(_) => 0,
        }
}
