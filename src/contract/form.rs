//! Takes schemas that all hold at one place, and gives the forms that a value there may take.
//!
//! References, `allOf` and unions vanish here, so renaming or regrouping schemas makes no difference.

use std::collections::HashSet;

use indexmap::{IndexMap, IndexSet};
use serde_json::{Map, Value};

/// Finds the schema behind `#/$defs/NAME`.
pub type Lookup<'l, 's> = &'l dyn Fn(&str) -> Option<&'s Value>;

/// Unions inside `allOf` multiply. Past this many forms, the rest are compared as they are written.
const MAX_FORMS: usize = 512;

/// A `number` is `integer` together with `number` here, so that one may widen to the other.
pub const TYPES: [&str; 7] = ["string", "integer", "number", "boolean", "array", "object", "null"];

/// One choice in every union: a value has this form if it satisfies all the parts.
#[derive(Clone, Default, PartialEq)]
pub struct Form<'s> {
    parts: Vec<&'s Map<String, Value>>,
    /// Unions that are not expanded.
    pub unions: Vec<&'s [Value]>,
}

pub fn forms<'s>(schemas: &[&'s Value], lookup: Lookup<'_, 's>) -> Vec<Form<'s>> {
    let target = |schema| target(schema, lookup);
    let mut forms = Vec::new();
    let mut made = 1;
    let mut open = vec![(Form::default(), schemas.to_vec(), HashSet::new())];
    'forms: while let Some((mut form, mut pending, mut seen)) = open.pop() {
        while let Some(schema) = pending.pop() {
            match schema {
                Value::Bool(false) => continue 'forms,
                Value::Object(part) if seen.insert(std::ptr::from_ref(schema)) => {
                    let list = |keyword| part.get(keyword).and_then(Value::as_array).map(Vec::as_slice);
                    form.parts.push(part);
                    form.unions.extend(list("anyOf").into_iter().chain(list("oneOf")));
                    pending.extend(list("allOf").into_iter().flatten().rev().chain(target(schema)));
                }
                _ => {}
            }
        }
        // A subtype that extends the union that lists it has made its choice already.
        let is_chosen = |branch: &'s Value| target(branch).is_some_and(|to| seen.contains(&std::ptr::from_ref(to)));
        form.unions.retain(|branches| !branches.iter().any(is_chosen));
        match form.unions.pop_if(|branches| made + branches.len() <= MAX_FORMS) {
            Some(branches) => {
                made += branches.len();
                open.extend(branches.iter().rev().map(|branch| (form.clone(), vec![branch], seen.clone())));
            }
            None => forms.push(form),
        }
    }
    forms
}

pub fn target<'s>(schema: &Value, lookup: Lookup<'_, 's>) -> Option<&'s Value> {
    lookup(schema["$ref"].as_str()?.strip_prefix("#/$defs/")?)
}

impl<'s> Form<'s> {
    /// The keyword's value in each part that has it.
    pub fn all(&self, keyword: &str) -> impl Iterator<Item = &'s Value> {
        self.parts.iter().filter_map(move |part| part.get(keyword))
    }

    /// The parts that have an `if`.
    pub fn conditionals(&self) -> Vec<&'s Map<String, Value>> {
        self.parts.iter().copied().filter(|part| part.contains_key("if")).collect()
    }

    pub fn admits(&self, name: &str) -> bool {
        let is = |stated: &Value| stated == name || (stated == "number" && name == "integer");
        let listed = |stated: &Value| stated.as_array().map_or_else(|| is(stated), |names| names.iter().any(is));
        // An author who gives `properties` and no `type` means an object.
        let implied = [("properties", "object"), ("items", "array")]
            .into_iter()
            .find(|(keyword, _)| self.all(keyword).next().is_some() && self.all("type").next().is_none());
        self.all("type").all(listed)
            && implied.is_none_or(|(_, implied)| implied == name)
            && self.values(name).is_none_or(|values| !values.is_empty())
    }

    /// The only values of that type that it takes, as JSON; `None` if it lists none.
    pub fn values(&self, name: &str) -> Option<IndexSet<String>> {
        let lists = self.all("enum").filter_map(Value::as_array).map(Vec::as_slice);
        let sets = lists.chain(self.all("const").map(std::slice::from_ref)).map(|values| {
            values.iter().filter(|value| type_of(value) == name).map(Value::to_string).collect::<IndexSet<_>>()
        });
        sets.reduce(|left, right| &left & &right)
    }

    /// The schemas that a map of schemas, such as `properties`, gives each name.
    pub fn named(&self, keyword: &str) -> IndexMap<&'s str, Vec<&'s Value>> {
        let mut named = IndexMap::<_, Vec<_>>::new();
        for (name, schema) in self.all(keyword).filter_map(Value::as_object).flatten() {
            named.entry(name.as_str()).or_default().push(schema);
        }
        named
    }

    pub fn required(&self) -> IndexSet<&'s str> {
        self.all("required").filter_map(Value::as_array).flatten().filter_map(Value::as_str).collect()
    }

    /// The schemas of the fields that it does not name.
    pub fn others(&self) -> Vec<&'s Value> {
        self.all("additionalProperties").chain(self.all("unevaluatedProperties")).collect()
    }

    pub fn is_closed(&self) -> bool {
        self.others().into_iter().any(|others| others == false)
    }
}

fn type_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(number) if number.as_f64().is_some_and(|number| number.fract() != 0.0) => "number",
        Value::Number(_) => "integer",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}
