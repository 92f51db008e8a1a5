//! TOML text to a tree of spanned values, with each table in file order.

use std::ops::Range;
use std::sync::Arc;

use indexmap::IndexMap;
use serde_json::Number;
use toml::de::{DeTable, DeValue};

use super::{Spanned, Text};
use crate::diagnostic::{Diagnostic, Source, Span};

const MAX_DEPTH: usize = 48;

pub type Node = Spanned<Value>;

#[derive(Clone, Debug)]
pub enum Value {
    /// Dates and times too, as written.
    Text(String),
    Bool(bool),
    Number(Number),
    List(Vec<Node>),
    Table(Table),
    /// Stands for a value whose fault has been reported, so that later stages do not report its absence.
    Invalid,
}

#[derive(Clone, Debug, Default)]
pub struct Table(pub IndexMap<String, Entry>);

#[derive(Clone, Debug)]
pub struct Entry {
    pub key: Span,
    pub node: Node,
    /// Which file gave it its place, counted in the order in which files are merged.
    pub layer: usize,
}

pub fn parse(source: &Arc<Source>, diagnostics: &mut Vec<Diagnostic>) -> Option<Table> {
    let mut reader = Reader { source, diagnostics };
    match DeTable::parse(&source.text) {
        Ok(table) => Some(reader.table(table.get_ref(), 0)),
        // Only the first: what a parser finds after it loses its way is mostly noise.
        Err(error) => {
            let span = reader.span(error.span().unwrap_or_default());
            let message = format!("this is not valid TOML: {}", error.message());
            let fix = "correct the syntax; jq is easiest to write in 'single quotes', which have no escapes";
            diagnostics.push(Diagnostic::error("invalid-toml", message).at(&span).fix(fix));
            None
        }
    }
}

struct Reader<'a> {
    source: &'a Arc<Source>,
    diagnostics: &'a mut Vec<Diagnostic>,
}

impl Reader<'_> {
    fn span(&self, range: Range<usize>) -> Span {
        Span { source: self.source.clone(), range }
    }

    fn table(&mut self, table: &DeTable<'_>, depth: usize) -> Table {
        let mut entries = IndexMap::with_capacity(table.len());
        for (key, value) in table {
            let entry = Entry { key: self.span(key.span()), node: self.node(value, depth + 1), layer: 0 };
            entries.insert(key.get_ref().to_string(), entry);
        }
        // The parser moves a table whose header comes after that of one of its own tables.
        entries.sort_by_cached_key(|_, entry| entry.first_mention());
        Table(entries)
    }

    fn node(&mut self, value: &toml::Spanned<DeValue<'_>>, depth: usize) -> Node {
        let span = self.span(value.span());
        let value = self.value(value.get_ref(), &span, depth).unwrap_or_else(|diagnostic| {
            self.diagnostics.push(diagnostic.at(&span));
            Value::Invalid
        });
        Node { value, span }
    }

    fn value(&mut self, value: &DeValue<'_>, span: &Span, depth: usize) -> Result<Value, Diagnostic> {
        if depth > MAX_DEPTH {
            let message = format!("this value is nested more than {MAX_DEPTH} deep");
            return Err(Diagnostic::error("invalid-value", message).fix("flatten it"));
        }
        let number = |number: Option<Number>| {
            let fault = || Diagnostic::error("invalid-value", "JSON has no such number").fix("write a finite decimal");
            number.map(Value::Number).ok_or_else(fault)
        };
        let decimal = |digits: &str| number(digits.trim_start_matches('+').parse().ok());
        match value {
            DeValue::String(text) => Ok(Value::Text(text.to_string())),
            DeValue::Datetime(_) => Ok(Value::Text(self.source.text[span.range.clone()].to_owned())),
            DeValue::Boolean(value) => Ok(Value::Bool(*value)),
            DeValue::Float(float) => decimal(float.as_str()),
            DeValue::Integer(integer) if integer.radix() == 10 => decimal(integer.as_str()),
            DeValue::Integer(integer) => {
                number(u64::from_str_radix(integer.as_str(), integer.radix()).ok().map(Number::from))
            }
            DeValue::Array(items) => Ok(Value::List(items.iter().map(|item| self.node(item, depth + 1)).collect())),
            DeValue::Table(table) => Ok(Value::Table(self.table(table, depth))),
        }
    }
}

impl Entry {
    fn first_mention(&self) -> usize {
        let first = self.node.table().and_then(|table| table.0.values().next());
        first.map_or(usize::MAX, Entry::first_mention).min(self.key.range.start)
    }
}

impl Table {
    pub fn get(&self, key: &str) -> Option<&Node> {
        self.0.get(key).map(|entry| &entry.node)
    }

    pub fn text(&self, key: &str) -> Option<Text> {
        self.get(key)?.text()
    }

    /// The strings of a list, or the one string.
    pub fn texts(&self, key: &str) -> Vec<Text> {
        self.get(key).map_or(&[][..], Node::items).iter().filter_map(Node::text).collect()
    }

    pub fn named(&self) -> impl Iterator<Item = (Text, &Entry)> {
        self.0.iter().map(|(name, entry)| (Text { value: name.clone(), span: entry.key.clone() }, entry))
    }

    pub fn is_damaged(&self) -> bool {
        self.0.values().any(|entry| entry.node.is_damaged())
    }
}

impl Node {
    pub fn with<T>(&self, value: T) -> Spanned<T> {
        Spanned { value, span: self.span.clone() }
    }

    pub fn text(&self) -> Option<Text> {
        if let Value::Text(text) = &self.value { Some(self.with(text.clone())) } else { None }
    }

    pub fn integer(&self) -> Option<i64> {
        if let Value::Number(number) = &self.value { number.as_i64() } else { None }
    }

    pub fn table(&self) -> Option<&Table> {
        if let Value::Table(table) = &self.value { Some(table) } else { None }
    }

    /// The elements of a list; any other value stands for a list of itself.
    pub fn items(&self) -> &[Node] {
        if let Value::List(items) = &self.value { items } else { std::slice::from_ref(self) }
    }

    pub fn is_damaged(&self) -> bool {
        match &self.value {
            Value::Invalid => true,
            Value::List(items) => items.iter().any(Node::is_damaged),
            Value::Table(table) => table.is_damaged(),
            _ => false,
        }
    }

    pub fn json(&self) -> serde_json::Value {
        match &self.value {
            Value::Text(text) => text.as_str().into(),
            Value::Bool(value) => (*value).into(),
            Value::Number(number) => number.clone().into(),
            Value::List(items) => items.iter().map(Node::json).collect(),
            Value::Table(table) => table.0.iter().map(|(key, entry)| (key.clone(), entry.node.json())).collect(),
            Value::Invalid => serde_json::Value::Null,
        }
    }
}
