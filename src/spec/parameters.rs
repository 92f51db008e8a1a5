//! Takes the parameters of a path and of its operation, in any version, and gives each as OpenAPI 3.0 JSON.

use indexmap::IndexMap;
use serde_json::Value;

use super::documents::{Documents, Node};
use super::identify::Version;
use super::lenient::{self, object};
use super::swagger;
use super::upgrade::Upgrade;

/// The extension that holds a style. Swagger and 3.2 have styles that 3.0 lacks, or allows only in a query.
pub const STYLE: &str = "x-style";
/// The extension that marks a query parameter as 3.2's `in: querystring`.
pub const WHOLE_QUERY: &str = "x-querystring";

pub struct Declared<'a> {
    pub name: String,
    /// Its `in`, in lower case.
    pub location: String,
    pub description: Option<String>,
    pub node: Node<'a>,
}

/// Resolves the lists. A later parameter replaces an earlier one of the same name and location.
pub fn declared<'a>(
    documents: &mut Documents<'a>,
    lists: impl Iterator<Item = Node<'a>>,
) -> Result<Vec<Declared<'a>>, String> {
    let mut declared = IndexMap::new();
    for list in lists {
        let list = documents.follow(list)?;
        let is_blank = |entry: &Value| entry.is_null() || entry.as_object().is_some_and(|fields| fields.is_empty());
        for entry in lenient::list(list.value).iter().filter(|entry| !is_blank(entry)) {
            let node = documents.follow(list.with(entry))?;
            let location = node.value["in"].as_str().map(str::to_ascii_lowercase);
            let needs_no_name = matches!(location.as_deref(), Some("body" | "querystring"));
            let name = lenient::prose(&node.value["name"]).or(location.clone().filter(|_| needs_no_name));
            let name = name.ok_or("a parameter has no `name`")?;
            let location = location.ok_or_else(|| format!("the parameter `{name}` has no `in`"))?;
            let name = if location == "header" { name.trim().to_owned() } else { name };
            let key = match location.as_str() {
                "header" => name.to_ascii_lowercase(),
                _ if needs_no_name => String::new(),
                _ => name.clone(),
            };
            let description =
                lenient::prose(&entry["description"]).or_else(|| lenient::prose(&node.value["description"]));
            declared.insert((location.clone(), key), Declared { name, location, description, node });
        }
    }
    Ok(declared.into_values().collect())
}

pub fn upgrade<'a>(upgrade: &mut Upgrade<'_, 'a>, parameter: &Declared<'a>) -> Result<Value, String> {
    let source = parameter.node.value;
    let whole_query = parameter.location == "querystring";
    let location = if whole_query { "query" } else { &parameter.location };
    if !matches!(location, "path" | "query" | "header" | "cookie") {
        return Err(format!("the parameter `{}` is in `{location}`, which is no part of a request", parameter.name));
    }
    let content = upgrade.content(parameter.node)?;
    let holds = if content.is_empty() {
        let schema = schema(upgrade, parameter);
        ("schema", upgrade.set_aside(schema))
    } else {
        ("content", content.into())
    };
    let (style, explode) = match source["style"].as_str() {
        None if upgrade.definitions.version == Version::Swagger2 || source.get("collectionFormat").is_some() => {
            swagger::style(source)
        }
        style => (style, lenient::flag(&source["explode"])),
    };
    Ok(object([
        ("name", parameter.name.as_str().into()),
        ("in", location.into()),
        ("required", (location == "path" || lenient::is_set(&source["required"])).into()),
        ("description", parameter.description.as_deref().into()),
        ("explode", explode.into()),
        ("allowReserved", lenient::flag(&source["allowReserved"]).into()),
        (STYLE, style.into()),
        (WHOLE_QUERY, whole_query.then_some(true).into()),
        holds,
    ]))
}

/// Swagger writes a schema's keywords on the parameter itself. Specs of each version borrow the other's way.
pub fn schema<'a>(upgrade: &mut Upgrade<'_, 'a>, parameter: &Declared<'a>) -> Value {
    let node = parameter.node;
    if let Some(schema) = node.value.get("schema") {
        return upgrade.schema(node.with(schema));
    }
    let mut schema = upgrade.schema(node);
    if let Value::Object(keywords) = &mut schema {
        keywords.shift_remove("description");
    }
    schema
}
