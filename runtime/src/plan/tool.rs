use std::time::Duration;

use super::{Errors, Jq, Json, Rate, Step, Template};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tool {
    pub name: String,
    pub title: Option<String>,
    pub description: String,
    /// Further words under which a catalog's search finds it.
    pub tags: Vec<String>,
    pub access: Access,
    /// Stated by the author, or true because a step is a DELETE.
    pub destructive: bool,
    pub confirm: Confirm,
    /// The enforced schema: a closed object with a property per argument. Clients see its portable form.
    pub input: Json,
    /// The schema of the result itself; the server adds the `result` wrapper and `_notes`.
    pub output: Option<Json>,
    /// Only the arguments that need more than `input` says.
    pub arguments: Vec<Argument>,
    /// In file order. A step uses only steps above it.
    pub steps: Vec<Step>,
    /// When set, it gives the result, and `steps` are the calls that it may make, in any order and any number of times.
    pub handler: Option<Handler>,
    /// `None` gives the value of the last step that has one.
    pub result: Option<Jq>,
    pub text: Option<Template>,
    pub empty: Option<Template>,
    /// For a prompt: the URIs of resources that go with it.
    pub embeds: Vec<Template>,
    pub errors: Errors,
    pub untrusted: bool,
    pub scopes: Vec<String>,
    pub rate: Option<Rate>,
    pub timeout: Option<Duration>,
    pub max_tokens: Option<usize>,
}

/// A tool's body in Rust. To a Plan, all are alike.
#[derive(Clone, Default)]
pub struct Handler {
    /// Only a compiled crate has it.
    pub code: Option<crate::handler::Code>,
}

impl PartialEq for Handler {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl std::fmt::Debug for Handler {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("Handler")
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Access {
    #[default]
    Read,
    Write,
}

/// Whether the user is asked before the first write, apart from `confirm` steps.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Confirm {
    #[default]
    IfDestructive,
    Ask(Template),
    Never,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Argument {
    pub name: String,
    /// Used when the caller gives none. A `default` in the schema alone is never applied.
    pub default: Option<Json>,
    /// Said when the argument is refused.
    pub invalid: Option<Template>,
    /// Masked in logs.
    pub sensitive: bool,
}
