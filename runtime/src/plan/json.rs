use std::fmt;
use std::sync::{Arc, OnceLock};

use serde_json::Value;

/// A JSON document in the Plan. Text is parsed on first use, so a server with many tools starts at once.
#[derive(Clone)]
pub struct Json {
    text: &'static str,
    value: OnceLock<Arc<Value>>,
}

impl Json {
    /// # Panics
    /// If this was made from text that is not JSON, which takes an edit to a generated file.
    pub fn value(&self) -> &Value {
        self.value.get_or_init(|| Arc::new(serde_json::from_str(self.text).expect("generated files hold valid JSON")))
    }
}

/// The empty object.
impl Default for Json {
    fn default() -> Self {
        Self::from("{}")
    }
}

impl From<&'static str> for Json {
    fn from(text: &'static str) -> Self {
        Self { text, value: OnceLock::new() }
    }
}

impl From<Value> for Json {
    fn from(value: Value) -> Self {
        Self { text: "", value: OnceLock::from(Arc::new(value)) }
    }
}

impl PartialEq for Json {
    fn eq(&self, other: &Self) -> bool {
        (!self.text.is_empty() && self.text == other.text) || self.value() == other.value()
    }
}

impl fmt::Debug for Json {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}", self.value())
    }
}
