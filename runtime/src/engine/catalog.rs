//! The four tools in front of a catalog: find an operation, read its schema, call it.

use std::sync::OnceLock;

use indexmap::IndexMap;
use serde_json::{Value, json};

use super::arguments::{Arguments, names_only};
use super::invocation::Context;
use super::listing::{IDEMPOTENCY_KEY, idempotency_key_schema};
use super::{Engine, Entry, Failure, FailureKind, Outcome, describe, no_such};
use crate::answer::{DEFAULT_MAX_TOKENS, Draft, shorten};
use crate::catalog::Index;
use crate::jq::Expression;
use crate::plan::{Access, Plan, Step, Tool};
use crate::schema::portable;
use crate::value;

const SEARCH: &str = "search_operations";
const DESCRIBE: &str = "describe_operation";
const CALL_READ: &str = "call_read";
const CALL_WRITE: &str = "call_write";
const DEFAULT_RESULTS: u64 = 8;

pub(super) struct Catalog {
    entries: IndexMap<String, Entry>,
    index: OnceLock<Index>,
}

impl Catalog {
    pub fn new(tools: Vec<Tool>) -> Self {
        Self { entries: tools.into_iter().map(Entry::new).collect(), index: OnceLock::new() }
    }

    pub fn tools(&self) -> impl Iterator<Item = &Tool> {
        self.entries.values().map(|entry| &entry.tool)
    }

    pub fn is_front(&self, tool: &Tool) -> bool {
        tool.steps.is_empty()
            && !self.entries.is_empty()
            && [SEARCH, DESCRIBE, CALL_READ, CALL_WRITE].contains(&&*tool.name)
    }
}

pub(super) fn fronts(plan: &Plan) -> Vec<Tool> {
    let front = |name: &str, description: &str, required: &str, properties: Value| Tool {
        name: name.into(),
        description: description.into(),
        input:
            json!({ "type": "object", "properties": properties, "required": [required], "additionalProperties": false })
                .into(),
        ..Tool::default()
    };
    let operation = json!({ "type": "string", "description": "A name from search_operations" });
    let arguments = json!({ "type": "object", "description": "As describe_operation gives them" });
    let any = |access| plan.catalog.iter().any(|tool| tool.access == access);
    let search = json!({
        "query": { "type": "string", "minLength": 1, "maxLength": 1000, "description": "What you want to do, in plain words" },
        "limit": { "type": "integer", "minimum": 1, "maximum": 50, "default": DEFAULT_RESULTS },
    });
    let select = json!({ "type": "string", "description": "A jq filter that keeps only what you need of the reply" });
    let read = json!({ "operation": operation, "arguments": arguments, "select": select });
    let write = json!({
        "operation": operation,
        "arguments": arguments,
        IDEMPOTENCY_KEY: idempotency_key_schema(),
    });
    let mut fronts = Vec::new();
    if !plan.catalog.is_empty() {
        fronts.push(front(SEARCH, "Finds this API's operations, best match first. Start here.", "query", search));
        let description = "One operation's description and arguments. Read it before calling the operation.";
        fronts.push(front(DESCRIBE, description, "operation", json!({ "operation": operation })));
    }
    if any(Access::Read) {
        fronts.push(front(CALL_READ, "Calls an operation that only reads.", "operation", read));
    }
    if any(Access::Write) {
        let destructive = plan.catalog.iter().any(|tool| tool.destructive);
        let tool = front(CALL_WRITE, "Calls an operation that changes data.", "operation", write);
        fronts.push(Tool { access: Access::Write, destructive, ..tool });
    }
    fronts
}

impl Engine {
    pub(super) async fn call_catalog(
        &self,
        front: &Entry,
        given: Value,
        context: &Context<'_>,
        logged: &mut Value,
    ) -> Result<Outcome, Failure> {
        let admitted = self.admit(front, given, context, logged, self.limiter.as_ref()).await;
        if let Some(arguments) = logged.get_mut("arguments") {
            *arguments = names_only(arguments);
        }
        let (_, Arguments { values, confirm_token, .. }) = admitted?;
        let mut given = value::to_json(&values);
        if front.tool.name == SEARCH {
            return Ok(self.search(&given, context));
        }
        let entry = self.operation(given["operation"].as_str().unwrap_or_default(), context)?;
        let tool = &entry.tool;
        if front.tool.name == DESCRIBE {
            return Ok(self.describe_operation(tool));
        }
        if tool.access != front.tool.access {
            return Err(invalid(format!("Call {} through {}. Nothing was sent.", tool.name, caller_of(tool))));
        }
        let select = given["select"].as_str().map(|source| self.selection(source)).transpose()?;
        let arguments = given.get_mut("arguments").map_or_else(|| json!({}), Value::take);
        let (program, mut arguments) = self.admit(entry, arguments, context, &mut logged["arguments"], None).await?;
        arguments.idempotency_key = given[IDEMPOTENCY_KEY].as_str().map(str::to_owned).or(arguments.idempotency_key);
        arguments.confirm_token = confirm_token.or(arguments.confirm_token);
        self.execute(tool, program, arguments, select.as_ref(), context).await
    }

    fn search(&self, given: &Value, context: &Context) -> Outcome {
        let Catalog { entries, index } = &self.catalog;
        let index = index.get_or_init(|| Index::new(entries.values().map(|entry| &entry.tool)));
        let limit = given["limit"].as_u64().unwrap_or(DEFAULT_RESULTS) as usize;
        let is_offered = |at: usize| self.is_offered(&entries[at].tool, context.caller);
        let found = index.search(given["query"].as_str().unwrap_or_default(), limit, &is_offered);
        let row = |at: usize| {
            let tool = &entries[at].tool;
            let summary = shorten(tool.description.lines().next().unwrap_or_default(), 160);
            json!({ "operation": tool.name, "request": request_line(tool), "summary": summary })
        };
        let empty = found.is_empty().then(|| "No operation matches. Try other or fewer words.".into());
        answer(&found.into_iter().map(row).collect(), None, empty)
    }

    fn describe_operation(&self, tool: &Tool) -> Outcome {
        let described = json!({
            "operation": tool.name,
            "request": request_line(tool),
            "description": tool.description,
            "call_with": caller_of(tool),
            "arguments": portable(tool.input.value(), self.plan.definitions.value()),
        });
        answer(&described, Some(described.to_string()), None)
    }

    /// By its name in the catalog, or the spec's own id for it.
    fn operation(&self, name: &str, context: &Context) -> Result<&Entry, Failure> {
        let entries = &self.catalog.entries;
        let offered = || entries.values().filter(|entry| self.is_offered(&entry.tool, context.caller));
        let has_id =
            |entry: &&Entry| entry.tool.steps.iter().filter_map(Step::as_call).any(|call| call.operation.id == name);
        let found = offered().find(|entry| entry.tool.name == name).or_else(|| offered().find(has_id));
        found.ok_or_else(|| {
            let unknown = no_such("operation", name, offered().map(|entry| entry.tool.name.as_str()));
            invalid(format!("{unknown} Names come from {SEARCH}."))
        })
    }

    fn selection(&self, source: &str) -> Result<Expression, Failure> {
        let refuse =
            |reason: String| invalid(format!("`select` is not a usable jq filter: {reason}. Nothing was sent."));
        // The author's `defs` and `vars` are not the caller's to read.
        let library = crate::jq::Library::new("").map_err(|errors| refuse(describe(&errors)))?;
        let expression = library.expression(source).map_err(|errors| refuse(describe(&errors)))?;
        match expression.variables().first() {
            Some(name) => Err(refuse(format!("${name} is not defined"))),
            None => Ok(expression),
        }
    }
}

fn request_line(tool: &Tool) -> Option<String> {
    let operation = &tool.steps.iter().find_map(Step::as_call)?.operation;
    Some(format!("{} {}", operation.method, operation.path))
}

fn caller_of(tool: &Tool) -> &'static str {
    if tool.access == Access::Write { CALL_WRITE } else { CALL_READ }
}

fn invalid(prose: String) -> Failure {
    Failure::new(FailureKind::InvalidArguments, prose)
}

fn answer(result: &Value, text: Option<String>, empty: Option<String>) -> Outcome {
    let (result, notes, attachments) = (value::from_json(result), Vec::new(), Vec::new());
    Outcome::Answered(
        Draft { result, text, empty, notes, untrusted: false, max_tokens: DEFAULT_MAX_TOKENS, attachments }.finish(),
    )
}
