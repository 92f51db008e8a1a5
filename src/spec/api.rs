//! A spec in one form, whatever its version and however many files it had.

use indexmap::IndexMap;
use mcpgen_runtime::plan::{Encoding, Location, Scheme, Style};
use mcpgen_runtime::upstream::media;
use serde_json::Value;

/// Named schemas in JSON Schema 2020-12, as the spec wrote them: open, and with `allOf` unmerged.
///
/// Every `$ref` in an [`Api`] is `#/$defs/NAME`, with `NAME` a key here, made of `[A-Za-z0-9_.-]`.
/// So is every value of a `discriminator.mapping`, which lists all subtypes, implied ones included.
pub type Schemas = IndexMap<String, Value>;

#[derive(Clone, Debug, Default)]
pub struct Api {
    pub title: String,
    pub version: String,
    /// Absolute, with its variables' defaults. `None` when the spec names no host.
    pub base_url: Option<String>,
    pub schemes: Vec<Scheme>,
    pub operations: Vec<Operation>,
    pub skipped: Vec<Skipped>,
    pub schemas: Schemas,
}

#[derive(Clone, Debug, Default)]
pub struct Operation {
    pub id: Option<String>,
    /// In upper case.
    pub method: String,
    pub path: String,
    pub summary: Option<String>,
    pub description: Option<String>,
    pub tags: Vec<String>,
    pub deprecated: bool,
    /// Absolute; set only where the operation or its path has `servers` of its own.
    pub base_url: Option<String>,
    /// Alternatives, each a set of scheme names, with the document's default applied.
    pub security: Vec<Vec<String>>,
    /// Those of the path included.
    pub parameters: Vec<Parameter>,
    pub body: Option<RequestBody>,
    pub replies: Vec<Reply>,
}

impl Operation {
    /// The `operationId`, else `GET /path`.
    pub fn name(&self) -> String {
        self.id.clone().unwrap_or_else(|| self.route())
    }

    /// `GET /path`.
    pub fn route(&self) -> String {
        format!("{} {}", self.method, self.path)
    }

    /// The 2XX replies. Where there is none, `default` stands for success.
    pub fn successes(&self) -> impl Iterator<Item = &Reply> {
        let status = if self.replies.iter().any(|reply| reply.status.starts_with('2')) { "2" } else { "default" };
        self.replies.iter().filter(move |reply| reply.status.starts_with(status))
    }
}

/// An operation that a fault in the spec makes unusable.
#[derive(Clone, Debug)]
pub struct Skipped {
    /// Only its id, method, path and tags are filled in.
    pub operation: Operation,
    pub reason: String,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: String,
    pub location: Location,
    pub required: bool,
    pub description: Option<String>,
    pub style: Style,
    pub explode: bool,
    pub allow_reserved: bool,
    /// Set when the parameter has `content`.
    pub media_type: Option<String>,
    pub schema: Value,
}

#[derive(Clone, Debug)]
pub struct RequestBody {
    pub required: bool,
    pub description: Option<String>,
    pub content: Vec<Media>,
}

#[derive(Clone, Debug)]
pub struct Media {
    pub media_type: String,
    /// `{}` when the spec gives none. A Swagger file is `{ "type": "string", "format": "binary" }`.
    pub schema: Value,
    /// As the spec states them; `file` is left false.
    pub encodings: Vec<Encoding>,
}

impl Media {
    /// Also true of a range such as `*/*`.
    pub fn may_be_json(&self) -> bool {
        media::kind(&self.media_type) == media::Kind::Json || media::essence(&self.media_type).ends_with("/*")
    }
}

#[derive(Clone, Debug)]
pub struct Reply {
    /// `200`, `2XX` or `default`.
    pub status: String,
    /// Names, in lower case.
    pub headers: Vec<String>,
    pub content: Vec<Media>,
}
