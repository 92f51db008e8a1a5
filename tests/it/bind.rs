//! From a spec and intents to a Plan. Each folder under `tests/cases/bind/` holds intents and what they give.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use expect_test::expect_file;
use mcpgen::diagnostic::Diagnostic;
use mcpgen::project::{self, Inputs, Project};
use mcpgen_runtime::plan::{Action, Call, Plan, Tool};
use serde_json::{Map, Value, json};

const CASES: &str = "tests/cases/bind";

#[test]
fn each_case_gives_what_is_expected() {
    for folder in cases() {
        let project = project::load(&inputs(&folder));
        let mut lines: Vec<_> = project.diagnostics.iter().map(diagnostic).collect();
        lines
            .extend(project.skipped.iter().map(|skipped| format!("skipped {}: {}", skipped.operation, skipped.reason)));
        lines.extend(project.plan.iter().flat_map(plan));
        let text = (lines.join("\n") + "\n").replace(&format!("{}/", folder.display()), "");
        expect_file![folder.canonicalize().unwrap().join("expected.txt")].assert_eq(&text);
    }
}

#[test]
fn an_operation_used_twice_is_planned_once() {
    let plan = project::load(&inputs(&Path::new(CASES).join("short_form"))).plan.unwrap();
    let operation = |name: &str| &calls(plan.tools.iter().find(|tool| tool.name == name).unwrap())[0].operation;
    assert!(Arc::ptr_eq(operation("open_orders"), operation("chosen")));
}

#[test]
fn exposed_names_are_unique_and_do_not_depend_on_the_specs_order() {
    let named = |numbers: &mut dyn Iterator<Item = usize>| -> HashSet<_> {
        let path = |n: usize| {
            (format!("/things/{n}"), json!({ "get": { "operationId": "Thing".repeat(n % 20), "responses": {} } }))
        };
        let paths: Map<_, _> = numbers.map(path).collect();
        let spec = json!({ "openapi": "3.0.3", "info": { "title": "t", "version": "1" }, "paths": paths });
        let plan = load(&spec.to_string(), "server.name = 't'\n[[expose]]").plan.unwrap();
        plan.tools.iter().map(|tool| (tool.name.clone(), calls(tool)[0].operation.path.clone())).collect()
    };
    let tools = named(&mut (0..1000));
    assert_eq!(tools, named(&mut (0..1000).rev()));
    assert_eq!(tools.iter().map(|(name, _)| name).filter(|name| name.len() <= 60).collect::<HashSet<_>>().len(), 1000);
}

#[test]
fn damaged_intents_give_a_plan_or_an_error_in_the_file() {
    const PIECES: [&str; 12] =
        ["\"", "'''", "{{", "}}", "$", "\\", "é", " = false\n#", " = []\n#", " = {}\n#", ".x", "\n"];
    let spec = fs::read_to_string(Path::new(CASES).join("spec.yaml")).unwrap();
    let mut random = fastrand::Rng::with_seed(7);
    for original in cases().iter().filter_map(|folder| fs::read_to_string(folder.join("intents.toml")).ok()) {
        for _ in 0..12 {
            let mut lines: Vec<_> = original.lines().map(str::to_owned).collect();
            let (line, other) = (random.usize(..lines.len()), random.usize(..lines.len()));
            let at = lines[line].floor_char_boundary(random.usize(..=lines[line].len()));
            match random.u8(..3) {
                0 => lines.swap(line, other),
                1 => drop(lines.remove(line)),
                _ => lines[line].insert_str(at, random.choice(PIECES).unwrap()),
            }
            let intents = lines.join("\n");
            let project = load(&spec, &intents);
            assert_ne!(project.plan.is_some(), project.diagnostics.iter().any(Diagnostic::is_error), "{intents}");
            for span in project.diagnostics.iter().filter_map(|diagnostic| diagnostic.span.as_ref()) {
                assert!(span.source.text.get(span.range.clone()).is_some(), "{intents}");
            }
        }
    }
}

pub fn load(spec: &str, intents: &str) -> Project {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("spec.yaml"), spec).unwrap();
    fs::write(folder.path().join("intents.toml"), intents).unwrap();
    project::load(&inputs(folder.path()))
}

fn cases() -> Vec<PathBuf> {
    let mut folders: Vec<_> =
        fs::read_dir(CASES).unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_dir()).collect();
    folders.sort();
    folders
}

fn inputs(folder: &Path) -> Inputs {
    let own = |name: &str| Some(folder.join(name)).filter(|path| path.exists());
    let spec = own("spec.yaml").unwrap_or(Path::new(CASES).join("spec.yaml"));
    Inputs { spec: spec.display().to_string(), intents: own("intents.toml"), allowed_origins: Vec::new() }
}

fn diagnostic(diagnostic: &Diagnostic) -> String {
    let place = diagnostic.span.as_ref().map(|span| format!(" {span:?} «{}»", &span.source.text[span.range.clone()]));
    let Diagnostic { severity, code, message, fix, .. } = diagnostic;
    format!(
        "{severity:?} {code}{}\n  {message}\n  fix: {}",
        place.unwrap_or_default(),
        fix.as_deref().unwrap_or("none")
    )
}

fn plan(plan: &Plan) -> Vec<String> {
    let mut lines = vec![format!("server {} {} vars {:?} defs {:?}", plan.name, plan.version, plan.vars, plan.defs)];
    for api in plan.apis.iter().filter(|api| !api.schemes.is_empty()) {
        lines.push(format!("api {:?} {:?} {:?}", api.name, api.base_url, api.schemes));
    }
    lines.extend(plan.tools.iter().flat_map(|each| tool("tool", each)));
    lines.extend(plan.catalog.iter().flat_map(|each| tool("catalog", each)));
    lines
}

fn tool(place: &str, tool: &Tool) -> Vec<String> {
    let destructive = if tool.destructive { " destructive" } else { "" };
    let mut lines = vec![format!("{place} {} {:?}{destructive} {:?}", tool.name, tool.access, tool.description)];
    let input = tool.input.value();
    for (name, schema) in input["properties"].as_object().into_iter().flatten() {
        let required = input["required"].as_array().is_some_and(|names| names.contains(&Value::from(name.as_str())));
        lines.push(format!("  {name}{}: {schema}", if required { "" } else { "?" }));
    }
    lines.extend(tool.arguments.iter().map(|argument| format!("  {argument:?}")));
    lines.extend(tool.errors.iter().map(|error| format!("  error {error:?}")));
    for step in &tool.steps {
        let action = if let Action::Call(each) = &step.action { call(each) } else { format!("{:?}", step.action) };
        lines.push(format!("  step {}: {action}", step.name));
    }
    lines
}

fn call(call: &Call) -> String {
    let operation = &call.operation;
    let mut parts = vec![format!("{:?} {}", call.access, operation.id)];
    parts.extend(call.forward.then(|| "forward".to_owned()));
    parts.extend(call.with.iter().map(|(name, binding)| format!("{name} = {binding:?}")));
    parts.extend(call.pages.iter().map(|pages| format!("{:?}", pages.paging)));
    parts.extend(call.result.iter().map(|result| format!("result {result:?}")));
    parts.extend(operation.security.iter().map(|schemes| format!("security {schemes:?}")));
    parts.extend(operation.base_url.iter().chain(&operation.idempotency_header).cloned());
    parts.join(", ")
}

fn calls(tool: &Tool) -> Vec<&Call> {
    tool.steps
        .iter()
        .filter_map(|step| if let Action::Call(call) = &step.action { Some(&**call) } else { None })
        .collect()
}

#[test]
fn vendors_names_for_paging_are_known() {
    let codes = |name: &str, kind: &str, keys: &str| -> Vec<_> {
        let list = json!({ "content": { "application/json": { "schema": { "type": "array" } } } });
        let parameter = json!({ "name": name, "in": "query", "schema": { "type": kind } });
        let get = json!({ "parameters": [parameter], "responses": { "200": list } });
        let spec = json!({ "openapi": "3.0.3", "paths": { "/a": { "get": get } } });
        let intents = format!("server.name = 't'\n[tools.count]\ncall = 'GET /a'\nresult = 'length'\n{keys}");
        load(&spec.to_string(), &intents).diagnostics.iter().map(|found| found.code).collect()
    };
    for name in ["startAt", "startIndex", "pageNo", "page_index", "$skiptoken", "pagination_token"] {
        assert_eq!(codes(name, "integer", ""), ["missing-paginate"], "{name}");
    }
    assert!(codes("start_at", "string", "").is_empty());
    assert_eq!(codes("startIndex", "integer", "paginate.offset = 'startIndex'"), ["missing-key"]);
    assert!(codes("startIndex", "integer", "paginate = { offset = 'startIndex', first = 1 }").is_empty());
    // A line break beside the braces is text too.
    assert_eq!(codes("size", "integer", "with.size = \"{{ 1 + 1 }}\\n\""), ["value-breaks-schema"]);
}
