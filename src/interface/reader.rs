//! Takes schemas and gives types. What no plain type can say, such as a string or a list, is any value.

use std::collections::HashMap;

use mcpgen_runtime::schema::allowed_values;
use serde_json::{Map, Value};

use super::parts::Parts;
use super::{Definition, Field, Form, Role, Type};

/// In some specs every schema leads to every other. What lies deeper than this, or past so many, is any value.
const MAX_DEPTH: usize = 8;
const MAX_TYPES_PER_ROOT: usize = 200;

/// Keywords under which an argument may have fields that a record would drop.
const OPENING: [&str; 4] = ["additionalProperties", "patternProperties", "then", "dependentSchemas"];

type Address = *const Map<String, Value>;

#[derive(Default)]
pub struct Reader {
    pub types: Vec<Definition>,
    /// Records by the addresses of the schemas that make them.
    records: HashMap<(Role, Vec<Address>), usize>,
    /// The records whose fields are being read.
    open: Vec<usize>,
    depth: usize,
    /// How many types there were when the outermost schema was entered.
    before_root: usize,
}

impl Reader {
    /// `place` names a type that the spec does not.
    pub fn of(&mut self, parts: &Parts, place: &str, role: Role) -> Type {
        if self.depth == 0 {
            self.before_root = self.types.len();
        }
        self.depth += 1;
        let format = parts.keyword("format").and_then(Value::as_str);
        let of = match parts.kind() {
            Some("boolean") => Type::Boolean,
            Some("integer") if format == Some("uint64") => Type::Unsigned,
            Some("integer") => Type::Integer,
            Some("number") => Type::Number,
            // Specs give a file's type to bodies that turn out to be anything.
            Some("string") if format == Some("binary") => Type::Any,
            Some("string") => self.text(parts, place, role),
            _ if self.depth > MAX_DEPTH => Type::Any,
            Some("array") => Type::List(self.of(&parts.items(), place, role).unboxed().into()),
            Some("object") => self.object(parts, place, role),
            _ => Type::Any,
        };
        self.depth -= 1;
        if parts.is_nullable { of.or_null() } else { of }
    }

    pub fn fields(&mut self, parts: &Parts, place: &str, role: Role) -> Vec<Field> {
        let field = |name: &str| {
            let field = parts.field(name);
            let is_withheld = role == Role::Reply && field.keyword("writeOnly").is_some_and(|flag| *flag == true);
            Field {
                name: name.to_owned(),
                description: field.keyword("description").and_then(Value::as_str).map(str::to_owned),
                is_required: parts.requires(name) && !is_withheld,
                of: self.of(&field, &format!("{place} {name}"), role),
            }
        };
        parts.names().into_iter().map(field).collect()
    }

    /// APIs add values to their replies without notice, so only an argument is a choice.
    fn text(&mut self, parts: &Parts, place: &str, role: Role) -> Type {
        let values = parts.certain.iter().find_map(|node| allowed_values(node)).unwrap_or_default();
        let mut values = Vec::from_iter(values.iter().filter_map(Value::as_str).map(str::to_owned));
        if role == Role::Reply || values.is_empty() {
            return Type::Text;
        }
        let mut seen = std::collections::HashSet::new();
        values.retain(|value| seen.insert(value.clone()));
        self.types.push(Definition { name: parts.name.unwrap_or(place).to_owned(), role, form: Form::Choice(values) });
        Type::Named(self.share(self.types.len() - 1))
    }

    fn object(&mut self, parts: &Parts, place: &str, role: Role) -> Type {
        if parts.holders().next().is_none() {
            return Type::Map(self.of(&parts.other_fields(), place, role).unboxed().into());
        }
        let opens = |node: &Map<_, _>| OPENING.iter().any(|key| node.get(*key).is_some_and(|it| *it != false));
        if role == Role::Argument && parts.nodes().any(opens) {
            return Type::Any;
        }
        let shaping = parts.nodes().filter(|node| node.contains_key("properties") || node.contains_key("required"));
        let key = (role, shaping.map(std::ptr::from_ref).collect());
        match self.records.get(&key) {
            Some(&known) if self.open.contains(&known) => return Type::Recursive(known),
            Some(&known) => return Type::Named(known),
            None if self.types.len() - self.before_root >= MAX_TYPES_PER_ROOT => return Type::Any,
            None => {}
        }
        let (index, name) = (self.types.len(), parts.name.unwrap_or(place));
        self.types.push(Definition { name: name.to_owned(), role, form: Form::Record(Vec::new()) });
        self.records.insert(key.clone(), index);
        self.open.push(index);
        self.types[index].form = Form::Record(self.fields(parts, name, role));
        self.open.pop();
        let index = if role == Role::Argument { self.share(index) } else { index };
        self.records.insert(key, index);
        Type::Named(index)
    }

    /// Equal arguments get one type, so that a handler can pass the tool's own on to an operation.
    fn share(&mut self, index: usize) -> usize {
        let new = &self.types[index];
        match self.types[..index].iter().position(|known| (known.role, &known.form) == (new.role, &new.form)) {
            Some(known) if index + 1 == self.types.len() => {
                self.types.pop();
                known
            }
            _ => index,
        }
    }
}

impl Type {
    /// A list or a map keeps its elements apart already.
    fn unboxed(self) -> Self {
        if let Self::Recursive(index) = self { Self::Named(index) } else { self }
    }
}
