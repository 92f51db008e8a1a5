//! Takes the shape of a tool's result and gives its JSON Schema, which no real result can break.
//!
//! `type` is stated only where the expression guarantees it. Of the rest, `properties` and `items` give the names, and
//! hold for any value. Nothing is `required`, since a long result is cut.

use indexmap::IndexSet;
use serde_json::{Map, Value};

use super::kinds::{ARRAY, NONE, NUMBER, OBJECT, STRING};
use super::model::Shape;
use super::object::Object;

/// Every call's context pays for the schema, so it stops growing at this many fields.
const MAX_FIELDS: usize = 200;

/// `None` when nothing is known.
pub fn schema(result: &Shape) -> Option<Value> {
    Some(Writer { fields_left: MAX_FIELDS }.schema(result, false))
        .filter(|schema| !schema.is_empty())
        .map(Value::Object)
}

struct Writer {
    fields_left: usize,
}

impl Writer {
    /// An object that is copied from a reply lists its own fields, but not those of the objects inside it.
    fn schema(&mut self, shape: &Shape, is_in_copy: bool) -> Map<String, Value> {
        let mut schema = Map::new();
        if shape.is_sure && shape.kinds != NONE {
            let is_quoted = shape.may_be_huge && shape.kinds.meets(NUMBER);
            let names = (shape.kinds | if is_quoted { STRING } else { NONE }).names();
            schema.insert("type".into(), if let [only] = names[..] { only.into() } else { names.into() });
        }
        let is_copy = shape.objects.iter().all(|object| object.declared().is_some());
        if shape.kinds.meets(OBJECT) && !(is_in_copy && is_copy) {
            let names: IndexSet<_> = shape.objects.iter().flat_map(Object::names).take(self.fields_left).collect();
            self.fields_left -= names.len();
            let property = |name: &str| {
                let is_copied = shape.objects.iter().any(|object| !object.find(name).schemas.is_empty());
                (name.to_owned(), Value::Object(self.schema(&shape.field_or_null(name), is_in_copy || is_copied)))
            };
            let properties: Map<_, _> = names.into_iter().map(property).collect();
            schema.extend((!properties.is_empty()).then(|| ("properties".into(), properties.into())));
        }
        if shape.kinds.meets(ARRAY) && (!shape.is_unknown || shape.is_sure) {
            schema.insert("items".into(), self.schema(&shape.items(), is_in_copy).into());
        }
        schema
    }
}
