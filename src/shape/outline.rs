//! Takes a schema and gives its fields as a tree, with `$ref`, `allOf` and unions resolved as the checker resolves them.

use indexmap::IndexSet;
use mcpgen_runtime::schema::{is_marked_secret, types};
use serde::Serialize;
use serde_json::{Map, Value};

use super::declared::{self, Declared, Definitions};
use super::kinds::{ANY, ARRAY, NULL};
use super::model::Shape;
use super::object::Object;
use super::replies;
use crate::bind::Target;

/// Past this many fields, objects are no longer opened.
const MAX_FIELDS: usize = 20_000;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Outline {
    /// `*` for the values of a map, and empty at the root.
    pub name: String,
    /// Such as `integer`, `string or null` or `list of object`.
    #[serde(rename = "type")]
    pub kind: String,
    pub required: bool,
    pub in_some_variants: bool,
    pub secret: bool,
    pub format: Option<String>,
    pub description: Option<String>,
    /// The strings that it may be, where the schema lists them.
    pub values: Vec<String>,
    /// Its own, or those of its items.
    pub fields: Vec<Outline>,
    /// It has fields that are not given: they lie too deep, or repeat those of an object around it.
    pub abridged: bool,
}

impl Outline {
    pub fn of_reply(target: &Target, depth: usize) -> Self {
        Walk::default().outline(&replies::success(target, None), depth)
    }

    pub fn of_arguments(target: &Target, definitions: &Value, depth: usize) -> Self {
        let shape = declared::shape(vec![target.plan.input.value()], Definitions::Plan(definitions), None);
        Walk::default().outline(&shape, depth)
    }

    pub fn is(&self, kind: &str) -> bool {
        self.kind.trim_end_matches(" or null") == kind
    }

    pub fn is_scalar(&self) -> bool {
        ["string", "integer", "number", "boolean"].into_iter().any(|kind| self.is(kind))
    }
}

#[derive(Default)]
struct Walk {
    /// The objects around the current one, each by the addresses of its schemas' `properties`.
    around: Vec<Vec<usize>>,
    fields: usize,
}

impl Walk {
    fn outline(&mut self, shape: &Shape, depth: usize) -> Outline {
        let levels =
            std::iter::successors(Some(shape.clone()), |level| level.kinds.meets(ARRAY).then(|| level.items()));
        let inner = Shape::any_of(levels.take(3).filter(|level| !level.is_unknown));
        let values = inner.strings.iter().flat_map(|strings| strings.iter().map(ToString::to_string)).collect();
        let mut outline = Outline { kind: kind(shape), values, ..Outline::default() };

        let objects: Vec<_> = inner.objects.iter().filter_map(Object::declared).collect();
        let names: IndexSet<_> = objects.iter().flat_map(|object| object.names()).collect();
        let identity: Vec<_> = objects.iter().flat_map(|object| object.addresses()).collect();
        if depth == 0 || self.fields > MAX_FIELDS || (!names.is_empty() && self.around.contains(&identity)) {
            return Outline { abridged: !names.is_empty(), ..outline };
        }
        self.fields += names.len();
        self.around.push(identity);
        outline.fields = names.iter().map(|name| self.field(name, &objects, depth - 1)).collect();
        let others = Shape::any_of(objects.iter().filter_map(|object| object.others()));
        if !objects.is_empty() && names.is_empty() && !others.is_unknown {
            outline.fields.push(Outline { name: "*".into(), ..self.outline(&others, depth - 1) });
        }
        self.around.pop();
        outline
    }

    fn field(&mut self, name: &str, objects: &[&Declared], depth: usize) -> Outline {
        let shapes: Vec<_> = objects.iter().filter_map(|object| object.field(name)).collect();
        let in_some_variants = shapes.len() < objects.len();
        let outline = self.outline(&Shape::any_of(shapes), depth);
        let nodes: Vec<&Map<_, _>> = objects.iter().flat_map(|object| object.nodes_of(name)).collect();
        let text = |keyword: &str| nodes.iter().find_map(|node| Some(node.get(keyword)?.as_str()?.to_owned()));
        let is_integer = |node: &&Map<_, _>| types(node).is_some_and(|types| types.contains(&"integer"));
        Outline {
            name: name.into(),
            kind: if nodes.iter().any(is_integer) { outline.kind.replace("number", "integer") } else { outline.kind },
            required: objects.iter().all(|object| object.requires(name)),
            in_some_variants,
            secret: nodes.iter().copied().any(is_marked_secret),
            format: text("format"),
            description: text("description"),
            ..outline
        }
    }
}

fn kind(shape: &Shape) -> String {
    if shape.is_unknown {
        return "anything".into();
    }
    let is_map = shape.objects.iter().all(|object| object.names().is_empty() && !object.values().is_unknown);
    let name = |name| match name {
        "array" => match kind(&shape.items().only(ANY - NULL)) {
            items if items.contains(" or ") => format!("list of ({items})"),
            items => format!("list of {}", if items.is_empty() { "null" } else { &items }),
        },
        "object" if is_map => "map".into(),
        _ => name.to_owned(),
    };
    shape.kinds.names().into_iter().map(name).collect::<Vec<_>>().join(" or ")
}
