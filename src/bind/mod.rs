//! Takes intents and the specs that they name, and gives the Plan, with a diagnostic for everything that does not fit.
//!
//! Reads no file. One mistake gives one diagnostic: a check for something missing or unused keeps quiet when a fault
//! that is already reported could explain it.

mod access;
mod api;
mod auth;
mod expose;
mod filter;
mod handler;
mod input;
mod language;
mod names;
mod operations;
mod order;
mod paging;
mod provided;
mod replies;
mod schemas;
mod scope;
mod server;
mod step;
mod survey;
mod tool;
mod usage;
mod with;

use mcpgen_runtime::plan::{Access, Plan};
use serde_json::Value;

pub(crate) use self::expose::{MOST_LISTED, summary};
pub(crate) use self::input::unbound;
use self::language::Language;
pub(crate) use self::names::CATALOG_TOOLS;
use self::operations::Operations;
pub use self::operations::Target;
pub(crate) use self::paging::{first_of, paging_arguments, takes_text};
pub use self::survey::{Survey, Surveyed};
pub use self::with::argument;
use crate::diagnostic::{Diagnostic, Span};
use crate::intents::{self, Intents};
use crate::spec;

pub struct Bound<'a> {
    /// After an error, this is what could be made, and must not be run.
    pub plan: Plan,
    /// Where each of the first tools of `plan.tools` came from. Exposed operations follow those. Until
    /// [`Bound::set_apart`], resources and prompts are among them.
    pub tools: Vec<BoundTool<'a>>,
    pub skipped: Vec<Skipped>,
}

pub struct BoundTool<'a> {
    pub intents: &'a intents::Tool,
    /// In the order of the Plan's steps.
    pub steps: Vec<BoundStep<'a>>,
}

pub struct BoundStep<'a> {
    pub intents: &'a intents::Step,
    /// `None` when it sends no request, or names an operation that cannot be used.
    pub target: Option<Target<'a>>,
    /// The one in force: its own or its API's.
    pub paginate: Option<&'a intents::Paginate>,
    pub access: Access,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Skipped {
    pub operation: String,
    pub reason: String,
}

/// What binding a tool needs from the rest of the file.
struct Context<'a> {
    language: &'a Language,
    /// The schemas that operations' arguments refer to.
    definitions: &'a Value,
}

/// `specs` has an entry for each of `intents.apis`, `None` where the spec did not load.
pub fn bind<'a>(intents: &'a Intents, specs: &'a [Option<spec::Api>], diagnostics: &mut Vec<Diagnostic>) -> Bound<'a> {
    let language = Language::new(intents, diagnostics);
    let mut plan = server::plan(intents, diagnostics);
    plan.defs = language.defs.clone();
    let mut operations = Operations::default();
    for (settings, spec) in intents.apis.iter().zip(specs) {
        let api = api::plan(settings, spec.as_ref(), diagnostics);
        scope::check_api(settings, &language, diagnostics);
        operations.add(Some(settings), spec.as_ref(), &api);
        plan.apis.push(api);
    }
    api::check_names(&intents.apis, diagnostics);

    let resolve = |tool: &'a intents::Tool| {
        Diagnostic::about(&tool.name.value, diagnostics, |found| tool::resolve(tool, &mut operations, found))
    };
    let mut tools: Vec<_> = intents.tools.iter().chain(&intents.provided).map(resolve).collect();
    provided::check(&intents.provided, diagnostics);
    let context = Context { language: &language, definitions: &operations.definitions() };
    for tool in &mut tools {
        let name = &tool.intents.name.value;
        plan.tools.push(Diagnostic::about(name, diagnostics, |found| tool::plan(tool, &context, found)));
    }

    let skipped = expose::add(&intents.exposes, &mut operations, &mut plan, diagnostics);
    plan.definitions = operations.definitions().into();
    if tools.is_empty() && intents.exposes.is_empty() && !intents.damaged {
        let diagnostic = Diagnostic::warning("no-tools", "the intents give the server no tools");
        diagnostics.push(diagnostic.at(&intents.server.span).fix("add a [tools.NAME] or an [[expose]]"));
    }
    Bound { plan, tools, skipped }
}

/// Exposes every GET.
pub fn without_intents<'a>(spec: &'a spec::Api, diagnostics: &mut Vec<Diagnostic>) -> Bound<'a> {
    let mut plan = server::named_after(spec);
    let api = api::plan(&intents::Api::default(), Some(spec), diagnostics);
    let mut operations = Operations::default();
    operations.add(None, Some(spec), &api);
    plan.apis.push(api);
    let skipped = expose::add_every_get(&mut operations, &mut plan, diagnostics);
    plan.definitions = operations.definitions().into();
    Bound { plan, tools: Vec::new(), skipped }
}

fn conflict(span: &Span, message: impl Into<String>, fix: impl Into<String>) -> Diagnostic {
    Diagnostic::error("conflicting-keys", message).at(span).fix(fix)
}

fn missing_key(span: &Span, message: impl Into<String>, fix: impl Into<String>) -> Diagnostic {
    Diagnostic::error("missing-key", message).at(span).fix(fix)
}

fn invalid_value(span: &Span, message: impl Into<String>, fix: impl Into<String>) -> Diagnostic {
    Diagnostic::error("invalid-value", message).at(span).fix(fix)
}
