//! Takes a JSON Schema and gives its shape. An object's fields are looked at only when an expression reads them.

use std::rc::Rc;

use mcpgen_runtime::plan::{FieldPath, Segment};
use mcpgen_runtime::schema::definition_name;
use serde_json::{Map, Value};

use super::kinds::{ANY, ARRAY, Kinds, NONE, NULL, OBJECT, STRING};
use super::model::{MAX_VARIANTS, Shape};
use super::object::{Layer, Object};
use crate::spec::Schemas;

type Node = Map<String, Value>;

/// Schemas visited to make one shape, and lists within lists. Past these it is unknown.
const MAX_VISITS: usize = 2000;
const MAX_LIST_DEPTH: usize = 4;

/// Where `$ref`s lead.
#[derive(Clone, Copy)]
pub enum Definitions<'a> {
    Spec(&'a Schemas),
    Plan(&'a Value),
}

impl<'a> Definitions<'a> {
    pub fn get(self, name: &str) -> Option<&'a Value> {
        match self {
            Self::Spec(schemas) => schemas.get(name),
            Self::Plan(schemas) => schemas.get(name),
        }
    }
}

/// A place in the reply of a tool's step.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Origin {
    pub step: usize,
    pub path: FieldPath,
}

impl Origin {
    pub fn then(&self, segment: Segment) -> Origin {
        Origin { step: self.step, path: FieldPath([&self.path.0[..], &[segment]].concat()) }
    }
}

/// An object that satisfies all of `nodes`.
pub struct Declared<'a> {
    nodes: Vec<&'a Node>,
    definitions: Definitions<'a>,
    pub origin: Option<Origin>,
}

pub fn shape<'a>(schemas: Vec<&'a Value>, definitions: Definitions<'a>, origin: Option<Origin>) -> Shape<'a> {
    Reader { definitions, visits: 0 }.shape(schemas, origin, 0)
}

struct Reader<'a> {
    definitions: Definitions<'a>,
    visits: usize,
}

/// One way through the `anyOf`s and `oneOf`s.
#[derive(Clone, Default)]
struct Variant<'a> {
    nodes: Vec<&'a Node>,
    pending: Vec<&'a Value>,
    choices: Vec<Vec<&'a Value>>,
}

impl<'a> Reader<'a> {
    fn shape(&mut self, mut schemas: Vec<&'a Value>, origin: Option<Origin>, depth: usize) -> Shape<'a> {
        schemas.reverse();
        let mut waiting = vec![Variant { pending: schemas, ..Variant::default() }];
        let mut shape = Shape::never();
        while let Some(mut variant) = waiting.pop() {
            self.gather(&mut variant);
            if self.visits > MAX_VISITS || waiting.len() > MAX_VARIANTS || depth > MAX_LIST_DEPTH {
                return Shape::unknown();
            }
            // A subtype that extends its union has made that union's choice already.
            let is_taken = |branch: &&Value| self.target(branch).is_some_and(|target| variant.has(target));
            let choices = variant.choices.clone().into_iter();
            variant.choices = choices.filter(|branches| !branches.iter().any(is_taken)).collect();
            match variant.choices.pop() {
                Some(branches) => {
                    waiting.extend(
                        branches.into_iter().rev().map(|branch| Variant { pending: vec![branch], ..variant.clone() }),
                    );
                }
                None => shape = shape.or(self.variant(variant.nodes, &origin, depth)),
            }
        }
        // A schema that allows nothing is a mistake in the spec, and says nothing of the API.
        if shape.kinds == NONE { Shape::unknown() } else { shape.unsure() }
    }

    /// Follows `$ref` and `allOf`, and sets the unions aside.
    fn gather(&mut self, variant: &mut Variant<'a>) {
        while let Some(schema) = variant.pending.pop().filter(|_| self.visits <= MAX_VISITS) {
            self.visits += 1;
            let schema = if schema.is_string() { self.target(schema).unwrap_or(schema) } else { schema };
            let Some(node) = schema.as_object().filter(|_| !variant.has(schema)) else { continue };
            variant.nodes.push(node);
            variant.pending.extend(list(node, "allOf").iter().rev().chain(node.get("$ref")));
            let mut unions: Vec<Vec<_>> =
                ["oneOf", "anyOf"].iter().map(|key| list(node, key).iter().collect()).collect();
            if unions.iter().all(Vec::is_empty) {
                let subtypes = schema["discriminator"]["mapping"].as_object().into_iter().flat_map(Map::values);
                unions.push(
                    subtypes
                        .filter(|subtype| !self.target(subtype).is_some_and(|target| std::ptr::eq(target, schema)))
                        .collect(),
                );
            }
            variant.choices.extend(unions.into_iter().filter(|branches| !branches.is_empty()));
        }
    }

    /// Takes `{ "$ref": … }`, or the reference itself.
    fn target(&self, schema: &Value) -> Option<&'a Value> {
        self.definitions.get(definition_name(schema.get("$ref").unwrap_or(schema))?)
    }

    fn variant(&mut self, nodes: Vec<&'a Node>, origin: &Option<Origin>, depth: usize) -> Shape<'a> {
        let has = |keyword: &str| nodes.iter().any(|node| node.contains_key(keyword));
        let kinds = match nodes.iter().fold(ANY, |kinds, node| kinds & stated_kinds(node)) {
            // Specs give a file's type to bodies that turn out to be JSON.
            _ if nodes.iter().any(|node| node.get("format").is_some_and(|format| format == "binary")) => ANY,
            // Specs often write `type: object` on a list, or around a union of other types.
            OBJECT if has("items") => ANY,
            ANY if has("properties") || has("additionalProperties") => OBJECT,
            ANY if has("items") => ARRAY,
            kinds => kinds,
        };
        // The null of a nullable schema that an object extends, or that stands in a union of objects.
        if kinds == NONE && nodes.iter().any(|node| stated_kinds(node) == NULL) {
            return Shape::never();
        }
        if kinds == ANY || kinds == NONE {
            return Shape::unknown();
        }
        let mut shape = Shape::scalar(kinds - ARRAY - OBJECT);
        if let Some(values) = nodes.iter().find_map(|node| listed_values(node)).filter(|_| kinds.meets(STRING)) {
            shape.strings = Shape::one_of(values.iter().filter_map(Value::as_str)).strings;
        }
        if kinds.meets(ARRAY) {
            let schemas = nodes.iter().filter(|_| !has("prefixItems")).filter_map(|node| node.get("items")).collect();
            let origin = origin.as_ref().map(|origin| origin.then(Segment::Each));
            shape = shape.or(Shape::array(self.shape(schemas, origin, depth + 1)));
        }
        if kinds.meets(OBJECT) {
            let declared = Declared { nodes, definitions: self.definitions, origin: origin.clone() };
            shape = shape.or(Shape::layered(Object::of(Layer::Declared(Rc::new(declared)))));
        }
        shape
    }
}

impl Variant<'_> {
    fn has(&self, schema: &Value) -> bool {
        schema.as_object().is_some_and(|node| self.nodes.iter().any(|known| std::ptr::eq(*known, node)))
    }
}

impl<'a> Declared<'a> {
    pub fn field(&self, name: &str) -> Option<Shape<'a>> {
        let schemas: Vec<_> = self.properties().filter_map(|properties| properties.get(name)).collect();
        let origin = || self.origin.as_ref().map(|origin| origin.then(Segment::Field(name.to_owned())));
        (!schemas.is_empty() || self.required().any(|required| required == name))
            .then(|| shape(schemas, self.definitions, origin()))
    }

    /// The fields that it does not name, unless it is taken to have none.
    ///
    /// Few specs close their objects, so one that lists properties and is silent on the rest counts as complete.
    pub fn others(&self) -> Option<Shape<'a>> {
        const VAGUE: [&str; 5] = ["patternProperties", "then", "else", "dependentSchemas", "propertyNames"];
        if self.nodes.iter().any(|node| VAGUE.iter().any(|keyword| node.contains_key(*keyword))) {
            return Some(Shape::unknown());
        }
        let stated = self
            .nodes
            .iter()
            .flat_map(|node| ["additionalProperties", "unevaluatedProperties"].map(|key| node.get(key)));
        let schemas: Vec<_> = stated.flatten().filter(|schema| **schema != false).collect();
        let is_map = self.names().next().is_none();
        let origin = self.origin.as_ref().filter(|_| is_map).map(|origin| origin.then(Segment::Each));
        (is_map || !schemas.is_empty()).then(|| shape(schemas, self.definitions, origin))
    }

    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        self.properties().flat_map(Map::keys).map(String::as_str)
    }

    /// A `writeOnly` field is required of requests only.
    pub fn requires(&self, name: &str) -> bool {
        let is_write_only = |node: &Node| node.get("writeOnly").is_some_and(|flag| *flag == true);
        self.required().any(|required| required == name) && !self.nodes_of(name).into_iter().any(is_write_only)
    }

    /// The schemas that a field meets, whichever variant it is.
    pub fn nodes_of(&self, name: &str) -> Vec<&'a Node> {
        let pending = self.properties().filter_map(|properties| properties.get(name)).collect();
        let mut variant = Variant { pending, ..Variant::default() };
        Reader { definitions: self.definitions, visits: 0 }.gather(&mut variant);
        variant.nodes
    }

    /// Equal for two objects with the same fields, however they were reached.
    pub fn addresses(&self) -> impl Iterator<Item = usize> {
        self.properties().map(|properties| std::ptr::from_ref(properties).addr())
    }

    pub fn required(&self) -> impl Iterator<Item = &'a str> {
        self.nodes.iter().flat_map(|node| list(node, "required")).filter_map(Value::as_str)
    }

    pub fn is_closed(&self) -> bool {
        self.nodes.iter().any(|node| node.get("additionalProperties").is_some_and(|others| *others == false))
    }

    pub fn is_same(&self, other: &Self) -> bool {
        let addresses =
            |declared: &Self| declared.nodes.iter().map(|node| std::ptr::from_ref(*node)).collect::<Vec<_>>();
        self.origin == other.origin && addresses(self) == addresses(other)
    }

    fn properties(&self) -> impl Iterator<Item = &'a Node> {
        self.nodes.iter().filter_map(|node| node.get("properties")?.as_object())
    }
}

fn stated_kinds(node: &Node) -> Kinds {
    let all = |kinds: &mut dyn Iterator<Item = Kinds>| kinds.fold(NONE, |all, kinds| all | kinds);
    match (node.get("type"), listed_values(node)) {
        (Some(Value::String(name)), _) => Kinds::named(name),
        (Some(Value::Array(names)), _) => all(&mut names.iter().filter_map(Value::as_str).map(Kinds::named)),
        (_, Some(values)) => all(&mut values.iter().map(Kinds::of)),
        _ => ANY,
    }
}

fn listed_values(node: &Node) -> Option<&[Value]> {
    node.get("const").map(std::slice::from_ref).or_else(|| Some(list(node, "enum")).filter(|values| !values.is_empty()))
}

/// The elements of a keyword that holds a list.
pub fn list<'a>(node: &'a Node, keyword: &str) -> &'a [Value] {
    node.get(keyword).and_then(Value::as_array).map_or(&[], Vec::as_slice)
}
