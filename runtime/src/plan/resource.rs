//! Resources and prompts are worked out by read tools, which no client can call.

use super::Tool;

/// What the name of a resource's tool begins with, as in the intents file. No tool that clients call has a dot.
pub const RESOURCES: &str = "resources.";
pub const PROMPTS: &str = "prompts.";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Resource {
    /// An RFC 6570 template whose variables are the arguments of `read`.
    pub uri: String,
    pub media_type: Option<String>,
    pub read: Tool,
    /// Takes no arguments, and gives a list of objects with the template's variables.
    pub list: Option<Tool>,
}

impl Resource {
    pub fn new(uri: &str, read: Tool) -> Self {
        Self { uri: uri.into(), read, ..Self::default() }
    }

    pub fn media_type(self, media_type: &str) -> Self {
        Self { media_type: Some(media_type.into()), ..self }
    }

    pub fn list(self, list: Tool) -> Self {
        Self { list: Some(list), ..self }
    }
}
