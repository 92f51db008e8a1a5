//! Takes a result's schema and gives the form that hosts accept: no schema that says nothing, and one `type` per node.
//!
//! A value that is only copied from a reply has no schema to state, so its name goes into a description.

use serde_json::{Value, json};

pub(crate) fn make_portable(schema: &mut Value) {
    settle(schema);
}

/// For a schema that asserts nothing, gives the paths of the fields that it named.
fn settle(schema: &mut Value) -> Option<Vec<String>> {
    let Some(node) = schema.as_object_mut() else { return (*schema == true).then(Vec::new) };
    let mut loose = Vec::new();
    // Beside this keyword, to drop a property would change what is allowed.
    let is_open = !node.contains_key("additionalProperties");
    if let (Some(Value::Object(properties)), true) = (node.get_mut("properties"), is_open) {
        properties.retain(|name, property| {
            let Some(paths) = settle(property) else { return true };
            loose.extend(paths.is_empty().then(|| format!(".{name}")));
            loose.extend(paths.iter().map(|path| format!(".{name}{path}")));
            false
        });
        if properties.is_empty() {
            node.shift_remove("properties");
        }
    }
    if let Some(paths) = node.get_mut("items").and_then(settle) {
        loose.extend(paths.iter().map(|path| format!("[]{path}")));
        node.shift_remove("items");
    }
    if node.is_empty() {
        return Some(loose);
    }
    if let (Some(Value::Array(types)), false) = (node.get("type"), node.contains_key("anyOf")) {
        let branches = types.iter().map(|name| json!({ "type": name })).collect();
        node.shift_remove("type");
        node.insert("anyOf".into(), branches);
    }
    if !loose.is_empty() {
        let before = node.get("description").and_then(Value::as_str).unwrap_or_default();
        node.insert("description".into(), format!("{before} Has {}", loose.join(", ")).trim_start().into());
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn copied_fields_are_named_in_words_and_type_lists_become_unions() {
        let people = json!({ "items": { "properties": { "id": {}, "name": true } } });
        let properties = json!({ "total": { "type": ["number", "null"] }, "people": people, "next": {} });
        let mut schema = json!({ "type": "object", "properties": properties });
        make_portable(&mut schema);
        let total = json!({ "anyOf": [{ "type": "number" }, { "type": "null" }] });
        let description = "Has .people[].id, .people[].name, .next";
        assert_eq!(schema, json!({ "type": "object", "properties": { "total": total }, "description": description }));
    }
}
