//! The kinds of client that a server meets: two protocol eras, each with or without a user to ask.

use serde_json::{Map, Value, json};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Era {
    /// Opens with `initialize`; the server may send requests.
    Legacy,
    /// No handshake: every request states its version and capabilities.
    Modern,
}

impl Era {
    pub const BOTH: [Era; 2] = [Era::Legacy, Era::Modern];

    pub fn version(self) -> &'static str {
        match self {
            Era::Legacy => "2025-06-18",
            Era::Modern => "2026-07-28",
        }
    }

    /// The parameters of a legacy client's `initialize`.
    pub fn greeting(capabilities: Value) -> Value {
        let client = json!({ "name": "harness", "version": "1" });
        json!({ "protocolVersion": Era::Legacy.version(), "capabilities": capabilities, "clientInfo": client })
    }

    /// Adds what this era wants in every request's parameters.
    pub fn stamp(self, params: &mut Value, capabilities: Value) {
        if self == Era::Modern {
            params["_meta"]["io.modelcontextprotocol/protocolVersion"] = self.version().into();
            params["_meta"]["io.modelcontextprotocol/clientCapabilities"] = capabilities;
        }
    }

    /// A client that declares elicitation, and gives `user`'s answer to the parameters of each question.
    pub fn eliciting(self, user: impl FnMut(&Value) -> Value + Send + 'static) -> Options {
        Options { era: self, user: Some(Box::new(user)) }
    }

    /// A client whose user accepts every question and ticks every box in it.
    pub fn accepting(self) -> Options {
        self.eliciting(|question| {
            let fields = question["requestedSchema"]["properties"].as_object().into_iter().flatten();
            let boxes = fields.filter(|(_, field)| field["type"] == "boolean");
            let content: Map<String, Value> = boxes.map(|(name, _)| (name.clone(), json!(true))).collect();
            json!({ "action": "accept", "content": content })
        })
    }

    pub fn declining(self) -> Options {
        self.eliciting(|_| json!({ "action": "decline" }))
    }
}

type User = Box<dyn FnMut(&Value) -> Value + Send>;

/// What kind of client to be. An [`Era`] alone is a client without elicitation.
pub struct Options {
    pub(super) era: Era,
    pub(super) user: Option<User>,
}

impl From<Era> for Options {
    fn from(era: Era) -> Options {
        Options { era, user: None }
    }
}
