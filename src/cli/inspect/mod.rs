//! `mcpgen inspect`: finds operations, and shows one's arguments and reply fields.

mod tree;

use std::fmt::Write as _;
use std::process::ExitCode;

use mcpgen_runtime::catalog::Index;
use mcpgen_runtime::suggest::nearest;
use serde_json::{Value, json};

use super::inputs::Inputs;
use super::output::{self, counted};
use super::report;
use crate::bind::{self, Survey, Surveyed};
use crate::diagnostic::Diagnostic;
use crate::draft::{Listing, Paging};
use crate::printable;
use crate::project::Project;
use crate::shape::Outline;

/// Beyond those whose id or route holds the query as it is.
const MOST_BY_MEANING: usize = 10;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    inputs: Inputs,
    /// An operation's id or `GET /path`, or words to search for. Without any, all are listed
    query: Vec<String>,
    /// How many levels of fields to show
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u8).range(1..=12))]
    depth: u8,
    /// Print the operations as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(Arguments { inputs, query, depth, json }: Arguments) -> ExitCode {
    // The intents give overlays and credentials. A fault in their tools is often why someone is looking.
    let Project { plan, partial, api, diagnostics, .. } = inputs.load();
    let Some((plan, api)) = plan.or(partial).zip(api) else { return report::fail(&diagnostics) };
    let survey = Survey::of(&api, &plan.apis[0]);
    let query = query.join(" ");
    if let Some(skipped) = survey.skipped.iter().find(|skipped| skipped.operation == query) {
        let message = format!("`{query}` cannot be used: {}", skipped.reason);
        return report::fail(&[Diagnostic::error("unusable-operation", message).fix("mend the spec with an overlay")]);
    }
    let found = find(&survey, query.trim());
    let text = match found[..] {
        [] if !query.is_empty() => {
            let nothing = Diagnostic::error("unknown-operation", format!("no operation matches `{query}`"));
            return report::fail(&[nothing.fix("try other words, or leave them out to list all operations")]);
        }
        [only] => {
            let details = Details::of(only, &survey, depth.into());
            if json { printable::json(&json!({ "operations": [details.data()] })) } else { details.text() }
        }
        _ if json => printable::json(&json!({ "operations": Vec::from_iter(found.into_iter().map(row)) })),
        _ => table(&found),
    };
    if query.is_empty() {
        report::print_skipped(&survey.skipped);
    }
    output::finish(&text, true)
}

/// The operation so named; else those whose name or route holds the query; else the best by their words.
fn find<'s>(survey: &'s Survey<'s>, query: &str) -> Vec<&'s Surveyed<'s>> {
    let lower = query.to_lowercase();
    let spellings = |it: &Surveyed| [it.target.operation.name(), it.target.operation.route(), it.tool.name.clone()];
    let matching = |test: &dyn Fn(&str) -> bool| {
        let found = survey.operations.iter().filter(|it| spellings(it).iter().any(|name| test(&name.to_lowercase())));
        Some(found.collect::<Vec<_>>()).filter(|found| !found.is_empty())
    };
    let by_words = || {
        let index = Index::new(survey.operations.iter().map(|it| &it.tool));
        let found = index.search(query, MOST_BY_MEANING, &|_| true);
        let meant =
            nearest(query, survey.operations.iter().map(|it| it.call.as_str())).filter(|_| !query.contains(' '));
        let meant = survey.operations.iter().position(|it| Some(&*it.call) == meant).filter(|at| !found.contains(at));
        meant.into_iter().chain(found).map(|at| &survey.operations[at]).collect()
    };
    matching(&|name| name == lower).or_else(|| matching(&|name| name.contains(&lower))).unwrap_or_else(by_words)
}

fn summary(operation: &Surveyed) -> String {
    let summary = bind::summary(&operation.tool.description);
    if summary == operation.target.operation.route() { String::new() } else { summary }
}

fn row(operation: &Surveyed) -> Value {
    let spec = operation.target.operation;
    json!({ "call": operation.call, "method": spec.method, "path": spec.path, "summary": summary(operation), "tags": spec.tags })
}

fn table(operations: &[&Surveyed]) -> String {
    const WIDEST_NAME: usize = 40;
    let width = operations.iter().map(|it| it.call.chars().count()).filter(|width| *width <= WIDEST_NAME).max();
    let mut text = String::new();
    for operation in operations {
        let (route, width) = (operation.target.operation.route(), width.unwrap_or_default());
        let route = if route == operation.call { "" } else { &route };
        text += &tree::line(&format!("{:width$}  {route}", operation.call), &summary(operation));
    }
    text + &format!("{}. Name one to see its arguments and reply.\n", counted(operations.len(), "operation"))
}

struct Details<'s> {
    operation: &'s Surveyed<'s>,
    arguments: Outline,
    reply: Outline,
    /// A `paginate` that seems to suit it.
    paginate: Option<String>,
}

impl<'s> Details<'s> {
    fn of(operation: &'s Surveyed<'s>, survey: &Survey, depth: usize) -> Self {
        let target = &operation.target;
        let whole = Outline::of_reply(target, 4);
        let paginate = match Listing::of(&whole).map(|listing| Paging::of(target, &whole, &listing)) {
            Some(Paging::Known(keys)) => Some(format!("{{ {keys} }}")),
            _ => None,
        };
        let arguments = Outline::of_arguments(target, &survey.definitions, depth);
        Self { operation, arguments, reply: Outline::of_reply(target, depth), paginate }
    }

    fn data(&self) -> Value {
        let mut data = row(self.operation);
        data["arguments"] = json!(self.arguments.fields);
        data["reply"] = json!(self.reply);
        data["paginate"] = json!(self.paginate);
        data
    }

    fn text(&self) -> String {
        let Surveyed { call, target, tool } = self.operation;
        let route = target.operation.route();
        let mut text = tree::line(call, if route == *call { "" } else { &route });
        if tool.description != route {
            let _ = writeln!(text, "{}", printable::lines(&tool.description));
        }
        let schemes: Vec<_> =
            target.plan.security.iter().filter(|all| !all.is_empty()).map(|all| all.join(" and ")).collect();
        if !schemes.is_empty() {
            text += &tree::line(&format!("Credentials: {}", schemes.join(", or ")), "");
        }
        text += if self.arguments.fields.is_empty() { "\nArguments: none\n" } else { "\nArguments\n" };
        text += &tree::fields(&self.arguments.fields, "");
        let content = target.operation.successes().flat_map(|reply| &reply.content);
        let kind = match (content.map(|media| &*media.media_type).next(), self.reply.is("anything")) {
            (None, _) => "not described".into(),
            (Some(media_type), true) => format!("{media_type}, with no fields described"),
            _ => self.reply.kind.clone(),
        };
        text += "\n";
        text += &tree::line(&format!("Reply: {kind}"), "");
        text += &tree::fields(&self.reply.fields, "");
        if let Some(paginate) = &self.paginate {
            let _ = writeln!(text, "\nTo read every page, probably:\npaginate = {paginate}");
        }
        text
    }
}
