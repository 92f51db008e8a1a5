//! Checks that every expression compiles and uses only variables that exist where it stands.

use indexmap::IndexSet;
use mcpgen_runtime::suggest::nearest;

use super::language::{Language, Syntax};
use super::{BoundTool, usage::Uses};
use crate::diagnostic::Diagnostic;
use crate::intents::{self, Confirm, Given, Paging, Spanned, Text};

/// An expression, and what exists where it stands.
pub struct Site<'a> {
    pub text: &'a Text,
    pub syntax: Syntax,
    has_item: bool,
    has_reply: bool,
}

impl<'a> Site<'a> {
    fn jq(text: &'a Text) -> Self {
        Self { text, syntax: Syntax::Jq, has_item: false, has_reply: false }
    }

    fn template(text: &'a Text) -> Self {
        Self { syntax: Syntax::Template, ..Self::jq(text) }
    }

    fn on_reply(self) -> Self {
        Self { has_reply: true, ..self }
    }

    fn built_ins(&self) -> impl Iterator<Item = &'static str> + use<> {
        let (item, reply) = (self.has_item, self.has_reply);
        let all = [("vars", true), ("caller", true), ("item", item), ("status", reply), ("headers", reply)];
        all.into_iter().filter_map(|(name, exists)| exists.then_some(name))
    }
}

pub fn sites(step: &intents::Step) -> Vec<Site<'_>> {
    let mut request = Vec::new();
    step.with.iter().for_each(|(_, given)| templates(given, &mut request));
    request
        .extend([&step.result, &step.expect, &step.until].into_iter().flatten().map(|text| Site::jq(text).on_reply()));
    request.extend(errors(&step.errors).chain(step.paginate.iter().flat_map(paginate)));
    let has_item = step.keys.has("for_each") || step.damaged;
    let conditions = [&step.when, &step.for_each, &step.value, &step.require].into_iter().flatten().map(Site::jq);
    let prose = [&step.otherwise, &step.confirm].into_iter().flatten().map(Site::template);
    conditions.chain(prose).chain(request.into_iter().map(|site| Site { has_item, ..site })).collect()
}

fn templates<'a>(given: &'a Spanned<Given>, sites: &mut Vec<Site<'a>>) {
    match &given.value {
        Given::Template(text) => sites.push(Site::template(text)),
        Given::Scalar(_) => {}
        Given::List(items) => items.iter().for_each(|item| templates(item, sites)),
        Given::Table(entries) => entries.iter().for_each(|(_, value)| templates(value, sites)),
    }
}

fn errors(errors: &[(Text, Text)]) -> impl Iterator<Item = Site<'_>> {
    errors.iter().map(|(_, prose)| Site::template(prose).on_reply())
}

fn paginate(paginate: &intents::Paginate) -> impl Iterator<Item = Site<'_>> {
    let link = if let Some(Paging::Link(link)) = &paginate.paging { Some(link) } else { None };
    [&paginate.items, &paginate.next, &paginate.more]
        .into_iter()
        .flatten()
        .chain(link)
        .map(|text| Site::jq(text).on_reply())
}

pub fn check_api(api: &intents::Api, language: &Language, diagnostics: &mut Vec<Diagnostic>) {
    let plain = api.headers.iter().map(|(_, value)| Site::template(value)).chain(api.redact.iter().map(Site::jq));
    let replies = api.fail_when.iter().map(|text| Site::jq(text).on_reply()).chain(errors(&api.errors));
    let mut scope = Scope { language, arguments: Some(&IndexSet::new()), steps: IndexSet::new(), diagnostics };
    for site in plain.chain(replies).chain(api.paginate.iter().flat_map(paginate)) {
        scope.check(&site, 0);
    }
}

/// `arguments` is `None` when a fault hides what the tool's variables are.
pub fn check_tool(
    tool: &BoundTool,
    arguments: Option<&IndexSet<String>>,
    language: &Language,
    diagnostics: &mut Vec<Diagnostic>,
) -> Uses {
    let named = tool.steps.iter().filter(|_| tool.intents.names_steps());
    let steps = named.map(|step| step.intents.name.value.as_str()).collect();
    let mut scope = Scope { language, arguments, steps, diagnostics };
    let mut uses = Uses::new(tool.steps.len());
    for (index, step) in tool.steps.iter().enumerate() {
        for site in sites(step.intents) {
            uses.record(Some(index), scope.check(&site, index));
        }
    }
    let (intents, all) = (tool.intents, tool.steps.len());
    let prose = [&intents.text, &intents.empty].into_iter().flatten().chain(intents.embeds()).map(Site::template);
    for site in intents.result.iter().map(Site::jq).chain(prose).chain(errors(&intents.errors)) {
        uses.record(None, scope.check(&site, all));
    }
    if let Some(Confirm::Ask(question)) = &intents.confirm {
        uses.record(None, scope.check(&Site::template(question), tool.first_write().unwrap_or(all)));
    }
    for prose in intents.arguments.iter().filter_map(|argument| argument.invalid.as_ref()) {
        scope.check(&Site::template(prose), 0);
    }
    uses
}

struct Scope<'a> {
    language: &'a Language,
    arguments: Option<&'a IndexSet<String>>,
    steps: IndexSet<&'a str>,
    diagnostics: &'a mut Vec<Diagnostic>,
}

impl Scope<'_> {
    /// Gives the arguments and steps that the expression uses or was meant to, unless a fault hides them.
    fn check(&mut self, site: &Site, steps_done: usize) -> Option<Vec<String>> {
        let analysis = self.language.analyse(site.text, site.syntax);
        self.diagnostics.extend(analysis.faults(site.text));
        let arguments = self.arguments?;
        let mut meant = Vec::new();
        for (name, range) in analysis.variables.as_ref()? {
            let is_declared = arguments.contains(name) || self.steps.contains(name.as_str());
            let is_later = !arguments.contains(name) && self.steps.get_index_of(name.as_str()) >= Some(steps_done);
            let (fault, used) = match (site.built_ins().any(|built_in| built_in == name), is_declared) {
                (true, false) => continue,
                (true, true) if is_later => continue,
                (true, true) => (Some(hidden(name)), Some(name.clone())),
                (false, true) => (is_later.then(|| later(name)), Some(name.clone())),
                (false, false) => {
                    let steps = self.steps.iter().take(steps_done).copied();
                    let known = arguments
                        .iter()
                        .map(String::as_str)
                        .chain(steps)
                        .chain(site.built_ins().map(|name| -> &str { name }));
                    let (fault, used) = unknown(name, &known.collect::<Vec<_>>());
                    (Some(fault), used)
                }
            };
            meant.push(used);
            self.diagnostics.extend(fault.map(|fault| fault.at(&site.text.span_of(range.clone()))));
        }
        meant.into_iter().collect()
    }
}

fn hidden(name: &str) -> Diagnostic {
    Diagnostic::error("name-clash", format!("`${name}` here could be the built-in variable or the tool's own `{name}`"))
        .fix(format!("rename the argument or step `{name}`"))
}

fn later(name: &str) -> Diagnostic {
    Diagnostic::error("step-used-too-early", format!("the step `{name}` has not run where `${name}` is used"))
        .fix(format!("move `{name}` above this; a step's own reply is `.`"))
}

/// Also gives the name that was probably meant.
fn unknown(name: &str, known: &[&str]) -> (Diagnostic, Option<String>) {
    let place = match name {
        "item" => "in a step with `for_each`, apart from `when` and `for_each` itself",
        "status" | "headers" => {
            "where a reply is at hand: in `errors`, and a step's `result`, `expect`, `until` and `paginate`"
        }
        _ => {
            let meant = nearest(name, known.iter().copied());
            let fix = match meant {
                Some(meant) if super::names::is_variable(meant) => format!("did you mean `${meant}`?"),
                Some(meant) => format!("jq cannot spell `${meant}`: rename it with only letters, digits and `_`"),
                None => format!("add an argument or a step of that name, or use one of: ${}", known.join(", $")),
            };
            let message = format!("`${name}` is neither an argument nor an earlier step");
            return (Diagnostic::error("unknown-variable", message).fix(fix), meant.map(str::to_owned));
        }
    };
    let diagnostic = Diagnostic::error("variable-out-of-scope", format!("`${name}` does not exist here"));
    (diagnostic.fix(format!("use it only {place}")), None)
}
