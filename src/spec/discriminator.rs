//! Takes a schema with a discriminator and gives one whose `mapping` lists every subtype, the implied ones too.

use std::collections::{HashMap, HashSet};

use serde_json::{Map, Value};

use super::definitions::Definitions;
use super::documents::Node;
use super::lenient;

/// For each schema, the named components that extend it with `allOf`.
pub type Family<'a> = HashMap<*const Value, Vec<(&'a str, Node<'a>)>>;

pub fn upgrade<'a>(definitions: &mut Definitions<'a>, node: Node<'a>) -> Option<Value> {
    let source = &node.value["discriminator"];
    // Swagger gives the property's name alone.
    let property = source.as_str().or_else(|| source["propertyName"].as_str())?;
    let mut mapping = Map::new();
    let mut mapped = HashSet::new();
    for (tag, reference) in lenient::entries(&source["mapping"]) {
        let Some(reference) = reference.as_str() else { continue };
        let component = definitions.components.and_then(|all| Some(all.with(all.value.get(reference)?)));
        // An entry that leads nowhere costs only its own subtype.
        if let Some(target) = component.or_else(|| definitions.documents.resolve(node, reference).ok()) {
            mapped.extend(definitions.documents.follow(target).map(Node::identity));
            mapping.insert(tag.to_owned(), definitions.refer(target, reference).into());
        }
    }
    for (reference, subtype) in subtypes(definitions, node) {
        let Ok(body) = definitions.documents.follow(subtype) else { continue };
        if mapped.insert(body.identity()) {
            let name = definitions.own_name(subtype, reference).to_owned();
            // Some generators repeat the whole family's enum in each subtype.
            let stated = stated_tags(body.value, property).filter(|tags| !tags.contains(&name));
            for tag in stated.unwrap_or_else(|| vec![name]) {
                mapping.entry(tag).or_insert_with(|| definitions.refer(subtype, reference).into());
            }
        }
    }
    Some(lenient::object([("propertyName", property.into()), ("mapping", mapping.into())]))
}

/// The schema's named branches, or if it has none, all that extend it. Each comes with its reference or its name.
fn subtypes<'a>(definitions: &mut Definitions<'a>, node: Node<'a>) -> Vec<(&'a str, Node<'a>)> {
    if node.value.get("oneOf").or(node.value.get("anyOf")).is_some() {
        let branches = ["oneOf", "anyOf"].into_iter().flat_map(|keyword| lenient::list(&node.value[keyword]));
        let references = branches.filter_map(|branch| node.with(branch).reference());
        return references.filter_map(|to| Some((to, definitions.documents.resolve(node, to).ok()?))).collect();
    }
    let family = definitions.family.take().unwrap_or_else(|| family(definitions));
    let mut seen = HashSet::from([node.identity()]);
    let mut parents = vec![node];
    let mut found = Vec::new();
    while let Some(parent) = parents.pop() {
        for &(name, child) in family.get(&parent.identity()).into_iter().flatten() {
            if seen.insert(child.identity()) {
                found.push((name, child));
                parents.push(child);
            }
        }
    }
    definitions.family = Some(family);
    found
}

fn family<'a>(definitions: &mut Definitions<'a>) -> Family<'a> {
    let mut family = Family::new();
    let Some(components) = definitions.components else { return family };
    for (name, value) in lenient::entries(components.value) {
        let Ok(child) = definitions.documents.follow(components.with(value)) else { continue };
        for parent in lenient::list(&child.value["allOf"]) {
            if let Ok(parent) = definitions.documents.follow(child.with(parent)) {
                family.entry(parent.identity()).or_default().push((name, child));
            }
        }
    }
    family
}

/// The tags that a subtype gives itself. Its name would be wrong where it fixes the property to something else.
fn stated_tags(subtype: &Value, property: &str) -> Option<Vec<String>> {
    let parts = std::iter::once(subtype).chain(lenient::list(&subtype["allOf"]));
    let stated = parts.flat_map(|part| {
        let property = &part["properties"][property];
        [&part["x-discriminator-value"], &part["x-ms-discriminator-value"], &property["const"], &property["enum"]]
    });
    stated.map(lenient::texts).find(|tags| !tags.is_empty())
}
