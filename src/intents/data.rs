//! What an intents file says, after its packs are merged. `keys` gives each field's meaning.
//!
//! A value with a fault is absent here. `damaged` marks the tables that held one, so that nothing reports the absence.

use std::time::Duration;

use mcpgen_runtime::plan::{Access, Grant, Optional, Rate};
use serde_json::{Map, Value};

use super::{Spanned, Text};
use crate::diagnostic::Span;

#[derive(Clone, Debug)]
pub struct Intents {
    pub server: Server,
    pub vars: Map<String, Value>,
    /// One for each file that has any, packs first.
    pub defs: Vec<Text>,
    /// The main API, then those under `[apis]`.
    pub apis: Vec<Api>,
    pub tools: Vec<Tool>,
    /// Each resource followed by its list, then the prompts.
    pub provided: Vec<Tool>,
    pub exposes: Vec<Expose>,
    pub damaged: bool,
}

/// The keys that a table was written with, faulty ones included.
#[derive(Clone, Debug, Default)]
pub struct Keys(pub Vec<Text>);

impl Keys {
    pub fn get(&self, name: &str) -> Option<&Text> {
        self.0.iter().find(|key| key.value == name)
    }

    pub fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }
}

#[derive(Clone, Debug)]
pub struct Server {
    /// Of the table, else the start of the file.
    pub span: Span,
    pub name: Option<Text>,
    pub version: Option<Text>,
    pub instructions: Option<Text>,
    pub damaged: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Api {
    /// `None` for the main API.
    pub name: Option<Text>,
    pub spec: Option<Text>,
    pub overlays: Vec<Text>,
    pub base_url: Option<Text>,
    pub headers: Vec<(Text, Text)>,
    pub timeout: Option<Duration>,
    pub rate: Option<Rate>,
    pub paginate: Option<Paginate>,
    pub fail_when: Option<Text>,
    pub idempotency_header: Option<Text>,
    pub redact: Vec<Text>,
    pub errors: Vec<(Text, Text)>,
    pub auth: Vec<Auth>,
    pub damaged: bool,
}

#[derive(Clone, Debug)]
pub struct Auth {
    pub scheme: Text,
    pub keys: Keys,
    pub kind: Option<Text>,
    pub name: Option<Text>,
    pub prefix: Option<Text>,
    pub token_url: Option<Text>,
    pub scopes: Option<Vec<String>>,
    pub grant: Option<Grant>,
    pub from_header: Option<Text>,
    pub damaged: bool,
}

#[derive(Clone, Debug)]
pub struct Expose {
    pub span: Span,
    pub api: Option<Text>,
    pub tags: Vec<Text>,
    pub operations: Vec<Text>,
    pub paths: Vec<Text>,
    /// A filter is written, be it an empty list.
    pub filtered: bool,
    pub exclude: Vec<Text>,
    pub access: Access,
    pub catalog: bool,
    pub damaged: bool,
}

#[derive(Clone, Debug)]
pub struct Tool {
    /// With `resources.` or `prompts.` before it where it is one of those.
    pub name: Text,
    pub role: Role,
    pub keys: Keys,
    pub title: Option<Text>,
    pub description: Option<Text>,
    pub arguments: Vec<Argument>,
    pub access: Option<Spanned<Access>>,
    pub destructive: Option<Spanned<bool>>,
    pub confirm: Option<Confirm>,
    /// The tool has `call`. Its step is then the only one, bears the tool's name, and holds `result`.
    pub short_form: bool,
    /// The tool has `handler`. Its steps are then the entries of `uses`, each named after its operation.
    pub has_handler: bool,
    /// In file order, with those that an including file adds last.
    pub steps: Vec<Step>,
    pub result: Option<Text>,
    pub text: Option<Text>,
    pub empty: Option<Text>,
    pub errors: Vec<(Text, Text)>,
    pub untrusted: bool,
    pub scopes: Vec<Text>,
    pub rate: Option<Rate>,
    pub timeout: Option<Duration>,
    pub max_tokens: Option<usize>,
    pub tests: Vec<Test>,
    pub damaged: bool,
}

#[derive(Clone, Debug)]
pub struct Test {
    pub span: Span,
    pub name: Option<Text>,
    pub arguments: Value,
    pub caller: Option<Value>,
    pub replies: Option<Text>,
    pub result: Option<Value>,
    pub text: Option<Text>,
    pub error: Option<Text>,
}

#[derive(Clone, Debug)]
pub enum Role {
    Tool,
    Resource {
        uri: Option<Text>,
        media_type: Option<Text>,
    },
    /// A resource's `list`, whose items must have these.
    List {
        variables: Vec<String>,
    },
    Prompt {
        embeds: Vec<Text>,
    },
}

impl Tool {
    pub fn embeds(&self) -> &[Text] {
        if let Role::Prompt { embeds } = &self.role { embeds } else { &[] }
    }

    /// A short form without `args` offers its operation's own.
    pub fn offers_operation(&self) -> bool {
        self.short_form && !self.keys.has("args")
    }

    /// Whether expressions can read its steps by name.
    pub fn names_steps(&self) -> bool {
        !self.short_form && !self.has_handler
    }
}

#[derive(Clone, Debug)]
pub enum Confirm {
    Ask(Text),
    Never,
}

#[derive(Clone, Debug)]
pub struct Argument {
    pub name: Text,
    /// Its JSON Schema keywords, but for `default`.
    pub schema: Map<String, Value>,
    pub default: Option<Spanned<Value>>,
    pub optional: bool,
    pub invalid: Option<Text>,
    pub sensitive: bool,
}

#[derive(Clone, Debug)]
pub struct Step {
    pub name: Text,
    pub keys: Keys,
    /// Above that of the tool's first step when an including file adds this one.
    pub layer: usize,
    pub before: Option<Text>,
    pub when: Option<Text>,
    pub call: Option<Text>,
    pub value: Option<Text>,
    pub require: Option<Text>,
    pub otherwise: Option<Text>,
    pub confirm: Option<Text>,
    pub access: Option<Spanned<Access>>,
    pub with: Vec<(Text, Spanned<Given>)>,
    pub for_each: Option<Text>,
    /// `None` for `paginate = false` too, which `keys` tells apart.
    pub paginate: Option<Paginate>,
    pub until: Option<Text>,
    pub every: Option<Duration>,
    pub result: Option<Text>,
    pub expect: Option<Text>,
    pub optional: Optional,
    pub partial: bool,
    pub errors: Vec<(Text, Text)>,
    pub timeout: Option<Duration>,
    pub damaged: bool,
}

/// A value in `with`.
#[derive(Clone, Debug)]
pub enum Given {
    /// A string with `{{` in it.
    Template(Text),
    Scalar(Value),
    List(Vec<Spanned<Given>>),
    Table(Vec<(Text, Spanned<Given>)>),
}

#[derive(Clone, Debug)]
pub struct Paginate {
    pub span: Span,
    pub keys: Keys,
    /// The first kind that is written.
    pub paging: Option<Paging>,
    pub first: Option<i64>,
    pub next: Option<Text>,
    pub items: Option<Text>,
    pub more: Option<Text>,
    pub max_items: Option<usize>,
    pub damaged: bool,
}

#[derive(Clone, Debug)]
pub enum Paging {
    Page(Text),
    Offset(Text),
    Cursor(Text),
    LinkHeader,
    Link(Text),
}
