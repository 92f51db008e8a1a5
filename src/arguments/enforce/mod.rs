//! Takes a schema as the spec wrote it and gives the one that the server enforces.
//!
//! `allOf` is merged and unions are multiplied out, so that each object lists all its fields and can be closed. Each
//! result is worked out once: a small one is then copied, and a large or recursive one becomes a definition.

mod conjunction;
mod discriminator;
mod either;
mod keywords;
mod objects;
mod rules;
mod unions;

use std::collections::{HashMap, HashSet};

use indexmap::{IndexMap, IndexSet};
use mcpgen_runtime::schema::{definition_name, references};
use serde_json::{Map, Value, json};

use crate::spec::Schemas;
use conjunction::{Conjunction, Key};
pub(super) use either::either;
pub(super) use keywords::add_note;
pub(super) use objects::required_names;

type Node = Map<String, Value>;

/// In bytes of JSON.
const LARGEST_COPY: usize = 400;

/// Anything deeper becomes a definition and is worked out later, which bounds the stack and the output's nesting.
const DEEPEST_NESTING: usize = 20;

/// How many of the spec's schemas may be visited for one argument. Unions inside `allOf` multiply.
const MOST_STEPS: usize = 500_000;

/// Each refusal lowers the limit towards this, so that a spec full of such schemas is refused quickly too.
const FEWEST_STEPS: usize = 2_000;

pub(super) struct Enforcer<'a> {
    schemas: &'a Schemas,
    prefix: String,
    results: IndexMap<Key<'a>, Shared>,
    /// Unnamed schemas that were worked out in place once. A second use shares them.
    seen: HashSet<Key<'a>>,
    /// Definitions that no planned operation reaches so far. An unfinished one is `null`.
    definitions: IndexMap<String, Value>,
    published: Node,
    name_counts: HashMap<String, usize>,
    postponed: Vec<(String, Conjunction<'a>)>,
    patterns: HashMap<&'a str, bool>,
    ancestors: HashMap<&'a str, IndexSet<&'a str>>,
    nesting: usize,
    step_limit: usize,
    steps_left: usize,
}

enum Shared {
    InProgress,
    Copy(Value),
    Definition(String),
}

impl<'a> Enforcer<'a> {
    pub fn new(schemas: &'a Schemas, api_name: Option<&str>) -> Self {
        Self {
            schemas,
            prefix: api_name.map(|name| format!("{name}.")).unwrap_or_default(),
            results: IndexMap::new(),
            seen: HashSet::new(),
            definitions: IndexMap::new(),
            published: Node::new(),
            name_counts: HashMap::new(),
            postponed: Vec::new(),
            patterns: HashMap::new(),
            ancestors: HashMap::new(),
            nesting: 0,
            step_limit: MOST_STEPS,
            steps_left: 0,
        }
    }

    /// `label` is the parameter or field that has this schema.
    pub fn enforce(&mut self, schema: &'a Value, label: &'a str) -> Result<Value, String> {
        let (results, definitions) = (self.results.len(), self.published.len() + self.definitions.len());
        self.steps_left = self.step_limit;
        let enforced = self.schema(Conjunction::new(label, true).and(&[schema], self.schemas));
        while let Some((name, conjunction)) = self.postponed.pop() {
            self.definitions[&name] = self.work_out(&conjunction);
        }
        if self.steps_left > 0 {
            return Ok(enforced);
        }
        self.results.truncate(results);
        self.definitions.truncate(definitions - self.published.len());
        let limit = self.step_limit;
        self.step_limit = (limit / 4).max(FEWEST_STEPS);
        Err(format!(
            "the schema of `{label}` is too large: merging its allOf, oneOf and anyOf takes over {limit} steps"
        ))
    }

    /// Adds the definitions that `schema` reaches to [`Self::published`].
    pub fn publish(&mut self, schema: &Value) {
        let mut waiting: Vec<_> = references(schema).into_iter().map(str::to_owned).collect();
        while let Some(name) = waiting.pop() {
            if let Some(definition) = self.definitions.swap_remove(&name) {
                waiting.extend(references(&definition).into_iter().map(str::to_owned));
                self.published.insert(name, definition);
            }
        }
    }

    pub fn published(&self) -> &Node {
        &self.published
    }

    /// The definition that an enforced schema refers to, else the schema itself.
    pub fn resolve<'s>(&'s self, schema: &'s Value) -> &'s Value {
        let definition = |name| self.definitions.get(name).or_else(|| self.published.get(name));
        definition_name(&schema["$ref"]).and_then(definition).filter(|found| !found.is_null()).unwrap_or(schema)
    }

    /// The resolved variants of an enforced union, else the one resolved schema.
    pub fn variants<'s>(&'s self, schema: &'s Value) -> Vec<&'s Value> {
        let mut variants = Vec::new();
        let mut followed = HashSet::new();
        let mut waiting = vec![schema];
        while let Some(schema) = waiting.pop().map(|schema| self.resolve(schema)) {
            match either::branches(schema) {
                Some(branches) if followed.insert(std::ptr::from_ref(schema)) => waiting.extend(branches.iter().rev()),
                Some(_) => {}
                None => variants.push(schema),
            }
        }
        variants
    }

    /// The enforced form of `schemas`, which all hold of a value inside `outer`.
    fn inner(&mut self, outer: &Conjunction<'a>, schemas: &[&'a Value]) -> Value {
        self.schema(Conjunction::new(outer.label, outer.closes).and(schemas, self.schemas))
    }

    fn schema(&mut self, conjunction: Conjunction<'a>) -> Value {
        self.steps_left = self.steps_left.saturating_sub(1 + conjunction.nodes.len() + conjunction.names.len());
        if conjunction.is_false || self.steps_left == 0 {
            return false.into();
        }
        let is_shared = conjunction.is_named
            || conjunction.has_subschemas()
                && (self.nesting >= DEEPEST_NESTING || !self.seen.insert(conjunction.key()));
        let mut schema = if is_shared { self.shared(&conjunction) } else { self.work_out(&conjunction) };
        keywords::annotate(&mut schema, &conjunction.wrappers);
        schema
    }

    fn shared(&mut self, conjunction: &Conjunction<'a>) -> Value {
        let entry = self.results.entry(conjunction.key());
        let (index, is_new) = (entry.index(), matches!(entry, indexmap::map::Entry::Vacant(_)));
        entry.or_insert(Shared::InProgress);
        if is_new && self.nesting >= DEEPEST_NESTING {
            let name = self.name(index, conjunction.label);
            self.postponed.push((name, conjunction.clone()));
        } else if is_new {
            let schema = self.work_out(conjunction);
            if matches!(self.results[index], Shared::InProgress) && schema.to_string().len() <= LARGEST_COPY {
                self.results[index] = Shared::Copy(schema);
            } else {
                let name = self.name(index, conjunction.label);
                self.definitions[&name] = schema;
            }
        }
        match &self.results[index] {
            Shared::Copy(schema) => schema.clone(),
            _ => json!({ "$ref": format!("#/$defs/{}", self.name(index, conjunction.label)) }),
        }
    }

    /// Makes a result a definition, unless it is one.
    fn name(&mut self, index: usize, label: &str) -> String {
        if let Shared::Definition(name) = &self.results[index] {
            return name.clone();
        }
        let is_safe = |letter: char| letter.is_ascii_alphanumeric() || "_.-".contains(letter);
        let stem = format!("{}{label}", self.prefix).replace(|letter| !is_safe(letter), "_");
        let count = self.name_counts.entry(stem.clone()).or_default();
        let name = loop {
            *count += 1;
            let name = if *count == 1 { stem.clone() } else { format!("{stem}_{count}") };
            if !name.is_empty() && !self.definitions.contains_key(&name) && !self.published.contains_key(&name) {
                break name;
            }
        };
        self.definitions.insert(name.clone(), Value::Null);
        self.results[index] = Shared::Definition(name.clone());
        name
    }

    fn work_out(&mut self, conjunction: &Conjunction<'a>) -> Value {
        self.nesting += 1;
        let variants = self.union(conjunction).or_else(|| self.subtypes(conjunction));
        let mut schema = variants.map_or_else(|| self.plain(conjunction), either);
        self.nesting -= 1;
        keywords::annotate(&mut schema, &conjunction.nodes[conjunction.inherited..]);
        schema
    }
}
