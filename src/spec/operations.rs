//! Walks a spec's paths and sorts each operation into those that load and those that are skipped.

use indexmap::{IndexMap, IndexSet};
use serde_json::Value;

use super::definitions::{Definitions, Reach};
use super::documents::Node;
use super::limits::{Spent, weight};
use super::security::{self, Scopes};
use super::upgrade::Upgrade;
use super::{Api, Operation, Skipped, lenient, servers, syntax, typed};
use crate::diagnostic::Diagnostic;

const METHODS: [&str; 9] = ["get", "put", "post", "delete", "options", "head", "patch", "trace", "query"];

/// A path item's fields. Those beside a `$ref` add to those that it points to.
type PathItem<'a> = IndexMap<&'a str, Node<'a>>;

/// Fills in the API's operations, and gives the OAuth scopes that they ask for.
pub fn read<'a>(definitions: &mut Definitions<'a>, root: Node<'a>, api: &mut Api) -> Result<Scopes, Diagnostic> {
    let too_large = |spent: Spent| {
        let message = format!("the shared parts of {} expand {spent}", root.document.source.name);
        Diagnostic::error("expands-too-far", message).fix("move large inline schemas to `components.schemas`")
    };
    let mut scopes = Scopes::new();
    let mut drafts: Vec<(Operation, Result<Reach, String>)> = Vec::new();
    for (path, node) in paths(definitions, root)? {
        let item = path_item(definitions, node);
        for (method, node) in methods(&item) {
            let path = if path.starts_with('/') { path.to_owned() } else { format!("/{path}") };
            let mut operation = Operation { method: method.to_ascii_uppercase(), path, ..Operation::default() };
            let mut copied = operation.path.len();
            let outcome = definitions.documents.follow(node).and_then(|node| {
                describe(&mut operation, node.value, &item)?;
                let own = [Some(&node.value["servers"]), item.get("servers").map(|servers| servers.value)];
                operation.base_url = servers::of_operation(root, node.value, own, api.base_url.as_deref());
                let requirements = node.value.get("security").filter(|stated| !stated.is_null());
                let requirements = requirements.unwrap_or(&root.value["security"]);
                operation.security = security::alternatives(requirements, &mut scopes);
                let draft = Upgrade::new(definitions, root, node).operation(item.get("parameters").copied())?;
                copied +=
                    weight(requirements) + weight(&draft.operation) + draft.schemas.iter().map(weight).sum::<usize>();
                typed::fill(&mut operation, draft.operation, draft.schemas)?;
                Ok(draft.request)
            });
            let texts = [&operation.summary, &operation.description, &operation.base_url];
            copied += texts.into_iter().flatten().chain(&operation.tags).map(String::len).sum::<usize>();
            definitions.documents.budget.spend(copied).map_err(too_large)?;
            definitions.reach = Reach::default();
            drafts.push((operation, outcome));
        }
    }
    definitions.complete().map_err(too_large)?;
    for (operation, outcome) in drafts {
        match outcome.map_or_else(Some, |reach| definitions.fault(reach)) {
            None => api.operations.push(operation),
            Some(reason) => {
                let Operation { id, method, path, tags, .. } = operation;
                let operation = Operation { id, method, path, tags, ..Operation::default() };
                api.skipped.push(Skipped { operation, reason });
            }
        }
    }
    Ok(scopes)
}

fn paths<'a>(definitions: &mut Definitions<'a>, root: Node<'a>) -> Result<Vec<(&'a str, Node<'a>)>, Diagnostic> {
    let source = &root.document.source;
    let invalid = |why: String| Diagnostic {
        span: syntax::find(source, "paths", 0),
        ..Diagnostic::error("invalid-paths", format!("the `paths` of {} cannot be read: {why}", source.name))
    };
    let Some(paths) = definitions.documents.child(root, "paths").map_err(invalid)? else { return Ok(Vec::new()) };
    if !paths.value.is_object() && paths.value.as_array().is_none_or(|list| !list.is_empty()) {
        return Err(invalid(format!("it is {}, not a map from paths to operations", lenient::kind(paths.value))));
    }
    let entries = lenient::entries(paths.value).filter(|(path, _)| !path.starts_with("x-"));
    Ok(entries.map(|(path, item)| (path, paths.with(item))).collect())
}

/// Nothing tells which operations a broken `$ref` hides, so it is reported only as a warning.
fn path_item<'a>(definitions: &mut Definitions<'a>, node: Node<'a>) -> PathItem<'a> {
    let target = node.reference().and_then(|_| definitions.documents.follow(node).ok());
    let fields = |node: Node<'a>| lenient::entries(node.value).map(move |(key, value)| (key, node.with(value)));
    target.into_iter().chain([node]).flat_map(fields).collect()
}

fn methods<'a>(item: &PathItem<'a>) -> Vec<(&'a str, Node<'a>)> {
    let mut methods = Vec::new();
    for (&key, &node) in item {
        if key == "additionalOperations" {
            methods.extend(lenient::entries(node.value).map(|(method, value)| (method, node.with(value))));
        } else if METHODS.iter().any(|method| method.eq_ignore_ascii_case(key)) && !node.value.is_null() {
            methods.push((key, node));
        }
    }
    methods
}

/// Reads what names an operation first, since a skipped one needs it too.
fn describe(operation: &mut Operation, source: &Value, item: &PathItem<'_>) -> Result<(), String> {
    if !source.is_object() {
        return Err(format!("there is {} where the operation belongs", lenient::kind(source)));
    }
    operation.id = lenient::prose(&source["operationId"]);
    operation.tags = IndexSet::<_>::from_iter(lenient::texts(&source["tags"])).into_iter().collect();
    operation.deprecated = lenient::is_set(&source["deprecated"]);
    let own = ["summary", "description"].map(|key| lenient::prose(&source[key]));
    let of_path = || ["summary", "description"].map(|key| lenient::prose(item.get(key)?.value));
    [operation.summary, operation.description] = if own == [None, None] { of_path() } else { own };
    match reqwest::Method::from_bytes(operation.method.as_bytes()) {
        Ok(_) => Ok(()),
        Err(_) => Err(format!("`{}` is not an HTTP method", operation.method)),
    }
}
