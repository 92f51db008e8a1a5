//! What a server does, as plain data.
//!
//! The generator makes a [`Plan`] from a spec and intents; a generated crate states the same Plan as Rust.

mod api;
mod builders;
mod json;
mod operation;
mod queries;
mod resource;
mod step;
mod tool;

pub use api::{Api, Grant, OAuth, Rate, Scheme, SchemeKind};
pub use json::Json;
pub use operation::{Body, BodyArguments, Encoding, Location, Operation, Parameter, Style};
pub use resource::{PROMPTS, RESOURCES, Resource};
pub use step::{Action, Binding, Call, FieldPath, Optional, Pages, Paging, Segment, Step, Until};
pub use tool::{Access, Argument, Confirm, Handler, Tool};

/// One server.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Plan {
    pub name: String,
    pub version: String,
    pub instructions: Option<String>,
    /// The object behind `$vars`.
    pub vars: Json,
    /// jq definitions that every expression may call.
    pub defs: String,
    /// JSON Schemas by name. Any input schema in the Plan may point to one as `#/$defs/NAME`.
    pub definitions: Json,
    pub apis: Vec<Api>,
    pub tools: Vec<Tool>,
    /// Tools that are not listed, but found and called through the catalog's own four.
    pub catalog: Vec<Tool>,
    pub resources: Vec<Resource>,
    /// Read tools whose `text` is the message.
    pub prompts: Vec<Tool>,
}

/// The source of a jq expression.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Jq(pub String);

/// Literal text in which `{{ jq }}` embeds an expression.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Template(pub String);

/// Prose for failed replies, by `404`, `4XX` or `default`.
pub type Errors = Vec<(String, Template)>;
