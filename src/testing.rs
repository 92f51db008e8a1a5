//! Takes the intents' tests, reads their fixtures, and checks those against the spec.
//!
//! A fixture that no longer matches the spec would keep a test green while the real API has moved on.

use std::collections::HashMap;

use mcpgen_runtime::schema::Validator;
use mcpgen_runtime::testing::{Exchange, Fixture, Test};
use serde_json::{Value, json};

use crate::bind::{Bound, BoundTool, Target};
use crate::diagnostic::{Diagnostic, Span};
use crate::intents::{self, Text};
use crate::shape::FieldRead;
use crate::source;

/// Kept apart from the project's other diagnostics, so that a fixture can be recorded while it is missing or stale.
#[derive(Debug, Default)]
pub struct Tests {
    pub cases: Vec<Case>,
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Debug)]
pub struct Case {
    /// The author's, else its number among the tool's tests.
    pub name: String,
    pub span: Span,
    /// The name of its fixture's file, without the extension.
    pub fixture: Option<String>,
    pub test: Test,
}

pub fn load(bound: &Bound, reads: &[FieldRead]) -> Tests {
    let mut tests = Tests::default();
    let mut schemas = Schemas::default();
    for tool in &bound.tools {
        let name = &tool.intents.name.value;
        let reads: Vec<_> = reads.iter().filter(|read| read.tool == *name).collect();
        for (index, test) in tool.intents.tests.iter().enumerate() {
            let replies = Diagnostic::about(name, &mut tests.diagnostics, |found| {
                found.extend(check_keys(test));
                let path = test.replies.as_ref()?;
                let (text, fixture) = read(path).map_err(|fault| found.push(fault.at(&path.span))).ok()?;
                let faults = fixture.exchanges.iter().filter_map(|it| check(it, tool, test, &reads, &mut schemas));
                let worst = faults.min_by_key(|fault| fault.severity);
                found.extend(worst.map(|fault| Diagnostic {
                    message: format!("in {}, {}", path.value, fault.message),
                    ..fault.at(&path.span)
                }));
                Some(text)
            });
            tests.cases.push(case(name, index, test, replies));
        }
    }
    tests
}

fn case(tool: &str, index: usize, test: &intents::Test, replies: Option<String>) -> Case {
    let value = |text: &Option<Text>| text.as_ref().map(|text| text.value.clone());
    Case {
        name: value(&test.name).unwrap_or_else(|| (index + 1).to_string()),
        span: test.span.clone(),
        fixture: test.replies.as_ref().and_then(|path| Some(path.path().file_stem()?.to_string_lossy().into_owned())),
        test: Test {
            tool: tool.into(),
            arguments: test.arguments.clone().into(),
            caller: test.caller.clone().map(Into::into),
            replies,
            result: test.result.clone().map(Into::into),
            text: value(&test.text),
            error: value(&test.error),
        },
    }
}

fn check_keys(test: &intents::Test) -> Option<Diagnostic> {
    let fault = match (test.result.is_some() || test.text.is_some(), &test.error) {
        (false, None) => {
            Diagnostic::error("missing-key", "this test expects nothing").fix("add `result`, `text` or `error`")
        }
        (true, Some(_)) => Diagnostic::error("conflicting-keys", "this test expects both an answer and an error")
            .fix("keep `error`, or keep `result` and `text`"),
        _ => return None,
    };
    Some(fault.at(&test.span))
}

fn read(path: &Text) -> Result<(String, Fixture), Diagnostic> {
    let record = format!("record it with `mcpgen call … --record {}`", path.path().display());
    let source = source::read(&path.path()).map_err(|fault| fault.fix(&record))?;
    let fixture = Fixture::parse(&source.text)
        .map_err(|why| Diagnostic::error("invalid-fixture", format!("{} {why}", path.value)).fix(record))?;
    // The crate gets a copy, which should not change with the way that an editor saves the file.
    let copy =
        serde_json::from_str::<Value>(&source.text).map_or_else(|_| source.text.clone(), |it| format!("{it:#}\n"));
    Ok((copy, fixture))
}

/// Real APIs stray from their specs, so a difference is an error only in what the tool reads.
fn check(
    exchange: &Exchange,
    tool: &BoundTool,
    test: &intents::Test,
    reads: &[&FieldRead],
    schemas: &mut Schemas,
) -> Option<Diagnostic> {
    let mut targets = tool.steps.iter().filter_map(|step| step.target.as_ref());
    let target = targets.find(|target| target.plan.qualified_id() == exchange.operation)?;
    let status = exchange.status.filter(|status| (200..300).contains(status) && !exchange.body.is_null())?;
    let reply = format!("the reply to `{}`", exchange.request);
    let fix = "record it again; if the API does answer so, mend the spec with an overlay";
    // A test that expects an error may be about just such a reply.
    let mut reads = reads.iter().filter(|read| read.operation == target.plan.id && test.error.is_none());
    if let Some(why) = reads.find_map(|read| read.contradiction(&exchange.body)) {
        return Some(Diagnostic::error("stale-fixture", format!("{reply} {why}")).fix(fix));
    }
    let faults = schemas.validator(target, status)?.check(&mut json!({ "body": exchange.body })).err()?;
    Some(
        Diagnostic::warning("stale-fixture", format!("{reply} differs from the spec: {}", faults.first()?.prose))
            .fix(fix),
    )
}

#[derive(Default)]
struct Schemas {
    /// By API.
    definitions: HashMap<Option<String>, Value>,
    validators: HashMap<(String, u16), Option<Validator>>,
}

impl Schemas {
    /// `None` where the spec describes no JSON for this status, or its schema does not compile.
    fn validator(&mut self, target: &Target, status: u16) -> Option<&Validator> {
        let definitions = &mut self.definitions;
        let compile = || {
            let keys = [status.to_string(), "2XX".into(), "default".into()];
            let reply = keys.iter().find_map(|key| target.operation.replies.iter().find(|it| it.status == *key))?;
            let media = reply.content.iter().find(|media| media.may_be_json())?;
            let definitions = definitions.entry(target.plan.api.clone()).or_insert_with(|| json!(target.api.schemas));
            Validator::new(&json!({ "properties": { "body": media.schema } }), definitions).ok()
        };
        self.validators.entry((target.plan.qualified_id(), status)).or_insert_with(compile).as_ref()
    }
}
