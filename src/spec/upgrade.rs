//! Takes one operation of any version and gives it as OpenAPI 3.0 JSON, with its references resolved.
//!
//! Schemas are set aside, since 3.0 cannot hold them: each leaves a `$ref` whose text is its index. What else 3.0
//! cannot say goes in extensions. Examples, links and callbacks are left out, so no fault in them matters.

use indexmap::IndexMap;
use mcpgen_runtime::upstream::media::{self, Kind};
use serde_json::{Map, Value};

use super::definitions::{Definitions, Reach};
use super::documents::Node;
use super::lenient::{self, object};
use super::{parameters, schema, swagger};

pub struct Draft {
    pub operation: Value,
    pub schemas: Vec<Value>,
    /// What the request's schemas lead to. A fault that only a reply reaches does not cost the operation.
    pub request: Reach,
}

pub struct Upgrade<'u, 'a> {
    pub definitions: &'u mut Definitions<'a>,
    root: Node<'a>,
    operation: Node<'a>,
    schemas: Vec<Value>,
}

impl<'u, 'a> Upgrade<'u, 'a> {
    pub fn new(definitions: &'u mut Definitions<'a>, root: Node<'a>, operation: Node<'a>) -> Self {
        Self { definitions, root, operation, schemas: Vec::new() }
    }

    pub fn operation(mut self, of_path: Option<Node<'a>>) -> Result<Draft, String> {
        let own = self.operation.with(&self.operation.value["parameters"]);
        let declared = parameters::declared(&mut self.definitions.documents, of_path.into_iter().chain([own]))?;
        let (payload, declared): (Vec<_>, Vec<_>) = declared.into_iter().partition(swagger::is_payload);
        let parameters = declared.iter().map(|parameter| parameters::upgrade(&mut self, parameter));
        let parameters = parameters.collect::<Result<Value, _>>()?;
        let body = match self.definitions.documents.child(self.operation, "requestBody")? {
            Some(body) => self.body(body)?,
            None => swagger::body(&mut self, &payload),
        };
        let request = std::mem::take(&mut self.definitions.reach);
        let operation = object([("parameters", parameters), ("requestBody", body), ("responses", self.replies())]);
        Ok(Draft { operation, schemas: self.schemas, request })
    }

    /// The operation's `consumes` or `produces`, else the document's.
    pub fn media_types(&self, key: &str) -> Vec<String> {
        let stated = lenient::texts(self.operation.value.get(key).unwrap_or(&self.root.value[key]));
        stated.iter().map(|name| media_type(name).to_owned()).collect()
    }

    pub fn schema(&mut self, node: Node<'a>) -> Value {
        schema::upgrade(self.definitions, node)
    }

    /// Gives what stands in for the schema.
    pub fn set_aside(&mut self, schema: Value) -> Value {
        self.schemas.push(schema);
        object([("$ref", (self.schemas.len() - 1).to_string().into())])
    }

    /// A map from media types to what they hold.
    pub fn content(&mut self, holder: Node<'a>) -> Result<Map<String, Value>, String> {
        let Some(content) = self.definitions.documents.child(holder, "content")? else { return Ok(Map::new()) };
        if !content.value.is_object() && content.value.as_array().is_none_or(|list| !list.is_empty()) {
            return Err(format!("`content` is {}, not a map of media types", lenient::kind(content.value)));
        }
        let entries = lenient::entries(content.value);
        entries.map(|(name, media)| Ok((media_type(name).to_owned(), self.media(content.with(media))?))).collect()
    }

    fn body(&mut self, body: Node<'a>) -> Result<Value, String> {
        if !body.value.is_object() {
            return Err(format!("`requestBody` is {}, not a map", lenient::kind(body.value)));
        }
        let content = match held_schema(body).filter(|_| body.value.get("content").is_none()) {
            Some(schema) => swagger::content(self, schema, "consumes"),
            None => self.content(body)?,
        };
        Ok(request_body(body.value, content))
    }

    fn media(&mut self, media: Node<'a>) -> Result<Value, String> {
        let media = self.definitions.documents.follow(media)?;
        let schema = match (media.value.get("schema"), media.value.get("itemSchema")) {
            (None, Some(item)) => object([("type", "array".into()), ("items", self.schema(media.with(item)))]),
            _ => self.schema(held_schema(media).unwrap_or(media.with(&Value::Null))),
        };
        let encodings = lenient::entries(&media.value["encoding"]).map(|(field, stated)| (field, encoding(stated)));
        let encodings = encodings.collect();
        Ok(object([("schema", self.set_aside(schema)), ("encoding", encodings)]))
    }

    fn replies(&mut self) -> Value {
        let Ok(Some(replies)) = self.definitions.documents.child(self.operation, "responses") else {
            return object([]);
        };
        let statuses = lenient::entries(replies.value).filter(|(status, _)| !status.starts_with("x-"));
        let statuses: IndexMap<_, _> = statuses.map(|(status, reply)| (status.trim().to_lowercase(), reply)).collect();
        statuses.into_iter().map(|(status, reply)| (status, self.reply(replies.with(reply)))).collect()
    }

    /// What is broken in a reply is left out: the request can still be made.
    fn reply(&mut self, reply: Node<'a>) -> Value {
        let reply = self.definitions.documents.follow(reply).unwrap_or(reply);
        let content = match reply.value.get("schema") {
            Some(schema) if reply.value.get("content").is_none() => {
                swagger::content(self, reply.with(schema), "produces")
            }
            _ => self.content(reply).unwrap_or_default(),
        };
        let headers = lenient::entries(&reply.value["headers"]).map(|(name, _)| (name, object([("$ref", "".into())])));
        object([("description", "".into()), ("headers", headers.collect()), ("content", content.into())])
    }
}

/// Its `schema`; or itself, where the spec put a schema in place of the object that should hold one.
fn held_schema(holder: Node<'_>) -> Option<Node<'_>> {
    let is_schema = ["type", "properties", "allOf", "anyOf", "oneOf"].iter().any(|key| holder.value.get(key).is_some());
    holder.value.get("schema").map(|schema| holder.with(schema)).or(is_schema.then_some(holder))
}

/// The one type that a name means. Of `application/xml, application/json`, that is JSON.
fn media_type(name: &str) -> &str {
    match name.trim() {
        name if name.is_empty() || name.eq_ignore_ascii_case("json") => "application/json",
        name if name.contains(';') => name,
        list => list.split(',').map(str::trim).min_by_key(|name| media::kind(name) != Kind::Json).unwrap_or(list),
    }
}

/// `source` is a request body, or the Swagger parameter that stands for one. With no content there is no body.
pub fn request_body(source: &Value, content: Map<String, Value>) -> Value {
    if content.is_empty() {
        return Value::Null;
    }
    object([
        ("required", lenient::is_set(&source["required"]).into()),
        ("description", lenient::prose(&source["description"]).into()),
        ("content", content.into()),
    ])
}

/// Any one of `style`, `explode` and `allowReserved` makes a field be written like a query parameter.
fn encoding(stated: &Value) -> Value {
    let (explode, allow_reserved) = (lenient::flag(&stated["explode"]), lenient::flag(&stated["allowReserved"]));
    let style = stated["style"].as_str().or((explode.is_some() || allow_reserved.is_some()).then_some("form"));
    object([
        ("contentType", lenient::prose(&stated["contentType"]).into()),
        (parameters::STYLE, style.into()),
        ("explode", explode.unwrap_or(style == Some("form")).into()),
        ("allowReserved", allow_reserved.into()),
    ])
}
