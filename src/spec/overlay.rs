//! Takes an OpenAPI Overlay (1.0 or 1.1) and applies its actions, in order, to a document.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use indexmap::IndexSet;
use serde_json::Value;
use serde_json_path::JsonPath;

use super::limits::{Budget, MAX_DEPTH, weight};
use super::{lenient, syntax};
use crate::diagnostic::Diagnostic;
use crate::source;

/// The cost of a JSONPath is exponential in its nested brackets and in its `..` segments.
const MAX_TARGET_NESTING: usize = 8;
const MAX_TARGET_DESCENTS: usize = 3;

pub fn apply(path: &Path, document: &mut Value) -> Vec<Diagnostic> {
    let (source, overlay) = match source::read(path).and_then(|source| Ok((source.clone(), syntax::parse(&source)?))) {
        Ok(read) => read,
        Err(diagnostic) => return vec![diagnostic],
    };
    let Some(actions) = overlay["actions"].as_array() else {
        let message = format!("{} is not an OpenAPI Overlay: it has no list of `actions`", source.name);
        return vec![invalid(message).fix("write `overlay: 1.0.0` and `actions`, each with a `target`")];
    };
    let mut budget = Budget::for_input(weight(document) + source.text.len());
    let mut diagnostics = Vec::new();
    let mut searched = 0;
    for action in actions {
        let target = action["target"].as_str().and_then(|target| syntax::find(&source, target, searched));
        let span = target.or_else(|| syntax::find(&source, "target", searched));
        searched = span.as_ref().map_or(source.text.len(), |span| span.range.end);
        if let Err(diagnostic) = act(action, document, &mut budget) {
            diagnostics.push(Diagnostic { span: span.or_else(|| syntax::find(&source, "actions", 0)), ..diagnostic });
        }
    }
    diagnostics
}

fn act(action: &Value, document: &mut Value, budget: &mut Budget) -> Result<(), Diagnostic> {
    let target = action["target"].as_str().ok_or_else(|| invalid("an overlay's action has no `target`"))?;
    let matches = parse(target)?.query_located(document);
    let pointers: IndexSet<String> = matches.locations().map(|location| location.to_json_pointer()).collect();
    if pointers.is_empty() {
        let message = format!("the overlay's target `{target}` matches nothing in the spec");
        return Err(Diagnostic::warning("unmatched-target", message).fix("correct the target, or remove the action"));
    }
    if lenient::is_set(&action["remove"]) {
        return remove(document, &pointers);
    }
    let update = match (action.get("update"), action["copy"].as_str()) {
        (Some(update), _) => update.clone(),
        (None, Some(copy)) => match parse(copy)?.query(document).exactly_one() {
            Ok(value) => value.clone(),
            Err(_) => return Err(invalid(format!("`copy` must match exactly one value, and `{copy}` does not"))),
        },
        (None, None) => {
            let warning = Diagnostic::warning("empty-action", format!("the action on `{target}` does nothing"));
            return Err(warning.fix("give it `update`, `copy` or `remove: true`"));
        }
    };
    let growth = weight(&update).saturating_mul(pointers.len());
    budget.spend(growth).map_err(|spent| invalid(format!("the overlay makes the spec grow {spent}")))?;
    let update_depth = depth(&update);
    for pointer in &pointers {
        if pointer.matches('/').count() + update_depth >= MAX_DEPTH {
            return Err(invalid(format!("the overlay nests the spec deeper than the limit of {MAX_DEPTH} levels")));
        }
        match document.pointer_mut(pointer) {
            Some(Value::Array(items)) if !update.is_array() => items.push(update.clone()),
            Some(Value::Object(_)) if !update.is_object() => {
                let kind = lenient::kind(&update);
                return Err(invalid(format!("`{target}` matches a map, which cannot be updated with {kind}")));
            }
            Some(value) => merge(value, &update),
            None => {}
        }
    }
    Ok(())
}

fn parse(path: &str) -> Result<JsonPath, Diagnostic> {
    let nesting = path.bytes().scan(0_usize, |open, byte| {
        *open = (*open + usize::from(b"[(".contains(&byte))).saturating_sub(usize::from(b"])".contains(&byte)));
        Some(*open)
    });
    if nesting.max() > Some(MAX_TARGET_NESTING) || path.matches("..").count() > MAX_TARGET_DESCENTS {
        let limit = format!("{MAX_TARGET_NESTING} nested brackets or {MAX_TARGET_DESCENTS} `..` segments");
        return Err(invalid(format!("an overlay's JSONPath is past the limit of {limit}")));
    }
    JsonPath::parse(path.trim()).map_err(|error| {
        invalid(format!("`{path}` is not a JSONPath: {error}"))
            .fix("follow RFC 9535, and quote names with `/` or `-` in them: `$.paths['/pets'].get['x-internal']`")
    })
}

fn merge(value: &mut Value, update: &Value) {
    match (value, update) {
        (Value::Object(fields), Value::Object(updates)) => {
            for (key, update) in updates {
                merge(fields.entry(key).or_insert(Value::Null), update);
            }
        }
        (Value::Array(items), Value::Array(more)) => items.extend_from_slice(more),
        (value, update) => *value = update.clone(),
    }
}

/// Goes through each parent once, the innermost first, so that no removal shifts the index of another.
fn remove(document: &mut Value, pointers: &IndexSet<String>) -> Result<(), Diagnostic> {
    let mut by_parent: BTreeMap<Reverse<&str>, HashSet<String>> = BTreeMap::new();
    for pointer in pointers {
        let (parent, key) =
            pointer.rsplit_once('/').ok_or_else(|| invalid("an overlay cannot remove the whole spec"))?;
        by_parent.entry(Reverse(parent)).or_default().insert(key.replace("~1", "/").replace("~0", "~"));
    }
    for (Reverse(parent), keys) in by_parent {
        match document.pointer_mut(parent) {
            Some(Value::Object(fields)) => fields.retain(|key, _| !keys.contains(key)),
            Some(Value::Array(items)) => {
                let mut indices = 0_usize..;
                items.retain(|_| indices.next().is_some_and(|index| !keys.contains(&index.to_string())));
            }
            _ => {}
        }
    }
    Ok(())
}

fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(fields) => 1 + fields.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

fn invalid(message: impl Into<String>) -> Diagnostic {
    Diagnostic::error("invalid-overlay", message)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn overlaid(mut document: Value, actions: Value) -> (Value, Vec<String>) {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, json!({ "overlay": "1.1.0", "actions": actions }).to_string()).unwrap();
        let diagnostics = apply(file.path(), &mut document);
        (document, diagnostics.into_iter().map(|diagnostic| diagnostic.message).collect())
    }

    #[test]
    fn updates_merge_maps_extend_lists_and_replace_the_rest() {
        let actions = json!([
            { "target": "$", "update": { "map": { "b": 2, "list": [2] } } },
            { "target": "$.map.list", "update": { "c": 3 } },
            { "target": "$.map.a", "update": "one" },
            { "target": "$['a/~b']", "copy": "$.map" },
        ]);
        let map = json!({ "a": "one", "list": [1, 2, { "c": 3 }], "b": 2 });
        let document = json!({ "map": { "a": 1, "list": [1] }, "a/~b": {} });
        assert_eq!(overlaid(document, actions), (json!({ "map": map, "a/~b": map }), vec![]));
    }

    #[test]
    fn removals_do_not_shift_each_other() {
        let old = json!({ "old": true });
        let document = json!([old, { "inner": [old, 1, old] }, old, 2]);
        let actions = json!([{ "target": "$..[?@.old]", "remove": true }]);
        assert_eq!(overlaid(document, actions), (json!([{ "inner": [1] }, 2]), vec![]));
    }

    #[test]
    fn growth_and_costly_targets_are_refused() {
        let doubling = vec![json!({ "target": "$.list", "copy": "$.list" }); 60];
        let deepening = vec![json!({ "target": "$..[?@.leaf && !@.next]", "update": { "next": { "leaf": 1 } } }); 130];
        let costly = vec![json!({ "target": "$..*..*..*..*", "remove": true })];
        for (actions, limit) in [(doubling, "grow past"), (deepening, "128 levels"), (costly, "3 `..` segments")] {
            let document = json!({ "list": ["x".repeat(9999)], "map": { "leaf": 1 } });
            let (_, messages) = overlaid(document, actions.into());
            assert!(messages[0].contains(limit), "{messages:?}");
        }
    }

    #[test]
    #[ignore = "needs the Overlay Specification's compliant sets in the folder MCPGEN_OVERLAY_SETS"]
    fn the_compliant_sets_pass() {
        let folder = std::env::var("MCPGEN_OVERLAY_SETS").expect("MCPGEN_OVERLAY_SETS names a folder");
        let entries = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
        let sets: Vec<_> = entries.filter(|path| path.is_dir()).collect();
        assert!(!sets.is_empty());
        for set in sets {
            let read = |name| syntax::parse(&source::read(&set.join(name)).unwrap()).unwrap();
            let mut document = read("openapi.yaml");
            let diagnostics = apply(&set.join("overlay.yaml"), &mut document);
            assert!(!diagnostics.iter().any(Diagnostic::is_error), "{diagnostics:?}");
            assert_eq!(document, read("output.yaml"), "{}", set.display());
        }
    }
}
