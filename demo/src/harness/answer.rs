//! The result of a tool call, with the assertions that most tests make of it.

use serde_json::Value;

#[derive(Clone, Debug)]
pub struct Answer {
    pub is_error: bool,
    /// The text blocks of `content`, joined by newlines.
    pub text: String,
    /// `structuredContent`, or null.
    pub structured: Value,
    /// The whole JSON-RPC `result`.
    pub raw: Value,
}

impl From<Value> for Answer {
    fn from(raw: Value) -> Answer {
        let blocks = raw["content"].as_array().into_iter().flatten();
        let text = blocks.filter_map(|block| block["text"].as_str()).collect::<Vec<_>>().join("\n");
        Answer { is_error: raw["isError"] == true, text, structured: raw["structuredContent"].clone(), raw }
    }
}

impl Answer {
    /// Asserts that the call worked.
    #[track_caller]
    pub fn ok(self) -> Answer {
        assert!(!self.is_error, "the call failed: {}", self.text);
        self
    }

    /// Asserts that the call failed.
    #[track_caller]
    pub fn error(self) -> Answer {
        assert!(self.is_error, "the call worked: {}", self.text);
        self
    }

    /// Asserts that the text holds `part`.
    #[track_caller]
    pub fn says(self, part: &str) -> Answer {
        assert!(self.text.contains(part), "{part:?} is not in:\n{}", self.text);
        self
    }

    /// Asserts that `part` is nowhere in the result.
    #[track_caller]
    pub fn never_says(self, part: &str) -> Answer {
        assert!(!self.text.contains(part) && !self.raw.to_string().contains(part), "{part:?} is in {}", self.raw);
        self
    }

    /// The value on the `confirm_token:` line of a call that asks first.
    #[track_caller]
    pub fn confirm_token(&self) -> &str {
        let token = self.text.lines().find_map(|line| line.strip_prefix("confirm_token: "));
        token.unwrap_or_else(|| panic!("no token in:\n{}", self.text))
    }
}
